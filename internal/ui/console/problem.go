package console

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/lang/vault"
)

const maxExcerpt = 160

// Warning prints a warning on one line of standard error.
func (c *Console) Warning(w *diag.Error) {
	shown := *w
	shown.At.File = Relative(w.At.File)
	c.problem("warning", Purple, "[WARNING]: "+c.Hide(ShortenPaths(shown.Error())))
}

func (c *Console) problem(kind string, color Color, text string) {
	if show := func() { c.Errorln(color, text) }; c.AroundProblem != nil {
		c.AroundProblem(kind, show)
	} else {
		show()
	}
}

// Fatal prints an error that ends the program: what is wrong, where, the offending line, and what to try.
func (c *Console) Fatal(err error) {
	problem := diag.Of(err)
	text := "ERROR! " + problem.Msg
	if at := problem.At; at.Column > 0 && c.AnsiblePlaces {
		text += fmt.Sprintf("\n\nThe error appears to be in '%s': line %d, column %d", at.File, at.Line, at.Column) + excerpt(at)
	} else if at.Known() {
		text += "\n\n  at " + Place(at) + excerpt(at)
	}
	if problem.Hint != "" {
		text += "\n\n" + problem.Hint
	}
	c.problem("error", Red, c.Hide(text))
}

// excerpt quotes the line at a position, with a mark under its column, unless no_log covers it.
func excerpt(at diag.Pos) string {
	lines := SourceLines(at.File)
	if at.Line < 1 || at.Line > len(lines) || underNoLog(lines, at.Line-1) {
		return ""
	}
	line := lines[at.Line-1]
	text := fmt.Sprintf("\n%6d | %s", at.Line, Clip(line, maxExcerpt))
	if runes := []rune(line); at.Column > 0 && at.Column <= min(len(runes)+1, maxExcerpt) {
		text += "\n       | " + strings.Repeat(" ", textWidth(string(runes[:at.Column-1]))) + "^"
	}
	return text
}

// Place gives a position with its file relative to the current folder, where that is shorter.
func Place(at diag.Pos) string {
	at.File = Relative(at.File)
	return at.String()
}

// Relative shortens a path that is inside the current folder.
func Relative(path string) string {
	if here, err := sys.Abs("."); err == nil && filepath.IsAbs(path) {
		if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}

// ShortenPaths does so for the places that a message gives in parentheses.
func ShortenPaths(text string) string {
	if here, err := sys.Abs("."); err == nil && here != "/" {
		return strings.ReplaceAll(text, "("+here+"/", "(")
	}
	return text
}

// SourceLines returns a file's lines, or none if it is encrypted.
func SourceLines(path string) []string {
	data, err := sys.ReadInput(context.Background(), path)
	if err != nil || vault.IsEncrypted(data) {
		return nil
	}
	text := secret.MaskPasswords(strings.TrimPrefix(string(data), "\ufeff"))
	return strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}
