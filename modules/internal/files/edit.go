package files

import (
	"context"
	"errors"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// The rc of an edit whose file is not there to edit.
const (
	rcIsDirectory = 256
	rcMissing     = 257
)

// editOptions are the options of the modules that edit a text file.
type editOptions struct {
	Path     string `arg:"path,required,aliases=dest|destfile|name" doc:"The file to edit. A link is followed for the content, but the owner and mode of what it leads to stay."`
	Encoding string `arg:"encoding,default=utf-8" doc:"The file's encoding."`
	writeOptions

	onlyText bool // at every level, the file must be valid in its encoding
}

// oldFollow is an option that every module with a mode had up to 2.9.
type oldFollow struct {
	Follow bool `arg:"follow" doc:"Only at level 2.9: give the owner and mode to what a link leads to."`
}

func followWithdrawn(module string) []spec.Withdrawn {
	return []spec.Withdrawn{{
		Option: "follow", Unless: func(l compat.Level) bool { return l.EditsTakeFollow },
		Message: "Unsupported parameters for (" + module + ") module: follow. It was removed in 2.10.",
	}}
}

// textFile is a file being edited.
type textFile struct {
	options  *writeOptions
	t        *kit.Task
	path     string // as the task names it
	target   string // what is written
	follow   bool   // the attributes go to what a link leads to, and not to the link
	backupOf string // what a backup is named after
	charset  encoding.Encoding
	exists   bool
	create   bool // save makes the missing file even if it has no text
	text     string
	result   kit.Result
}

// open reads the file, which need not exist. The textFile is never nil.
func (o *editOptions) open(ctx context.Context, t *kit.Task) (*textFile, error) {
	path := t.Path(o.Path)
	f := &textFile{options: &o.writeOptions, t: t, path: path, backupOf: path, target: t.Disk.RealPath(path), result: kit.Result{}}
	if f.t.Disk.IsDir(path) {
		f.result["rc"] = rcIsDirectory
		return f, kit.Failf("Path %s is a directory !", path)
	}
	var err error
	if f.charset, err = sys.Charset(o.Encoding); err != nil {
		return f, kit.Unimplementedf("gplay does not implement the encoding %s", o.Encoding)
	}
	if _, err := f.t.Disk.Stat(path); errors.Is(err, syscall.ENOTDIR) {
		return f, nil
	}
	content, err := t.ReadToEdit(ctx, path)
	if err != nil {
		return f, err
	}
	if (t.Level.EditsAsText || o.onlyText) && f.charset == encoding.Nop && !utf8.ValidString(content) {
		return f, kit.Failf("%s is not valid UTF-8: convert it, or name its encoding if the module takes one", path)
	}
	f.exists = content != "" || f.t.Disk.Exists(path)
	if f.text = content; f.charset != encoding.Nop { // a conversion would copy even UTF-8
		f.text, err = f.charset.NewDecoder().String(content)
	}
	return f, err
}

// missing refuses a file that does not exist. noun is the module's word for it.
func (f *textFile) missing(noun string) (kit.Result, error) {
	return kit.Result{"rc": rcMissing}, kit.Failf("%s %s does not exist !", noun, f.path)
}

// unifyNewlines reads every kind of line ending as \n, as Python does for a file opened as text.
func (f *textFile) unifyNewlines() { f.text = withUnixNewlines(f.text) }

func withUnixNewlines(text string) string {
	if !strings.Contains(text, "\r") {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// lines returns the file's lines with their endings.
func (f *textFile) lines() []string {
	const roomToInsert = 2
	return slices.AppendSeq(make([]string, 0, strings.Count(f.text, "\n")+roomToInsert), strings.Lines(f.text))
}

// save writes the text that pieces make if it is new, applies the attributes and completes the result. The backup's
// name goes under backupKey.
func (f *textFile) save(ctx context.Context, pieces []string, msg, backupKey string) (kit.Result, error) {
	changed := !kit.Spell(pieces, f.text) || f.create
	var attributes kit.AttributeDiff
	if changed && !f.t.Check {
		if err := f.write(ctx, pieces, backupKey, &attributes); err != nil {
			return f.result, err
		}
	}
	if f.t.Disk.Exists(f.path) {
		setByWrite := attributes.Before != nil
		differed, err := f.options.Apply(ctx, f.t, kit.Pick(f.follow, f.target, f.path), &attributes)
		if err != nil {
			return f.result, err
		}
		if differed || setByWrite {
			changed, msg = true, strings.TrimPrefix(msg+" and ownership, perms or SE linux context changed", " and ")
		}
	}
	content := kit.TextDiff(f.path+" (content)", "", "")
	if f.t.DiffAside {
		f.result[wire.DiffKey] = []any{kit.TextDiff(f.path+" (content)", f.text, strings.Join(pieces, "")), attributes.Value(f.path + " (file attributes)")}
	} else if f.t.Diff {
		content["before"], content["after"] = f.text, strings.Join(pieces, "")
	}
	f.t.KeepDiff()
	f.result["changed"], f.result["msg"] = changed, msg
	f.result["diff"] = []any{content, attributes.Value(f.path + " (file attributes)")}
	return f.result, nil
}

func (f *textFile) write(ctx context.Context, pieces []string, backupKey string, changes *kit.AttributeDiff) error {
	if f.charset != encoding.Nop {
		encoded, err := f.charset.NewEncoder().String(strings.Join(pieces, ""))
		if err != nil {
			return kit.Failf("the new content cannot be written in the file's encoding: %v", err)
		}
		pieces = []string{encoded}
	}
	if err := f.makeFolder(); err != nil {
		return err
	}
	options := *f.options
	options.Changes, options.Pieces = changes, pieces
	if !f.follow && f.target != f.path && f.t.Disk.IsLink(f.path) {
		options.FileOptions = kit.FileOptions{UnsafeWrites: options.MayOverwrite(f.t)}
	}
	backup, err := options.replace(ctx, f.t, f.target, f.backupOf, kit.ReadPieces(pieces), f.result)
	if backup != "" {
		f.result[backupKey] = backup
	}
	return err
}

// makeFolder makes the folders of a missing file.
func (f *textFile) makeFolder() error {
	if f.exists || f.t.Check {
		return nil
	}
	if err := f.t.Disk.MkdirAll(sys.Dir(f.path), 0o777); err != nil {
		return kit.Failf("Error creating %s: %s", sys.Dir(f.path), sys.ErrorText(err))
	}
	return nil
}

// insertLines puts more before lines[at], and ends the line before them if it has no ending.
func insertLines(lines []string, at int, more ...string) []string {
	if at > 0 && !strings.HasSuffix(lines[at-1], "\n") && !strings.HasSuffix(lines[at-1], "\r") {
		lines[at-1] += "\n"
	}
	return slices.Insert(lines, at, more...)
}

func withNewline(line string) string {
	if strings.HasSuffix(line, "\n") {
		return line
	}
	return line + "\n"
}

// compileOption compiles the regular expression in an option.
func compileOption(option, pattern string, flags re.Flags) (*re.Regexp, error) {
	expr, err := re.Compile(pattern, flags)
	if err != nil {
		return nil, kit.Failf("%s is not a valid regular expression: %v", option, err)
	}
	return expr, nil
}

// placement says where new lines go.
type placement struct {
	InsertAfter  *string `arg:"insertafter" doc:"New text goes after the last line that matches this regular expression, or with EOF or no match at the end."`
	InsertBefore *string `arg:"insertbefore" doc:"New text goes before the last line that matches this regular expression, with BOF at the start, or with no match at the end."`
}

// anchor returns the pattern that new lines go next to, or nil for one of the file's ends.
func (p placement) anchor(t *kit.Task) (*linePattern, error) {
	switch {
	case p.atStart():
	case p.InsertAfter != nil && *p.InsertAfter != "EOF" && *p.InsertAfter != "":
		return compileLinePattern(t, "insertafter", *p.InsertAfter)
	case p.InsertBefore != nil && *p.InsertBefore != "":
		return compileLinePattern(t, "insertbefore", *p.InsertBefore)
	}
	return nil, nil
}

func (p placement) atStart() bool {
	return p.InsertBefore != nil && *p.InsertBefore == "BOF" || p.InsertAfter != nil && *p.InsertAfter == "BOF"
}

// position returns the index that new lines get.
func (p placement) position(t *kit.Task, lines []string, firstMatch bool) (int, error) {
	anchor, err := p.anchor(t)
	if err != nil || p.atStart() {
		return 0, err
	}
	if anchor != nil {
		if at := findLine(lines, firstMatch, anchor.matches); at >= 0 {
			return p.beside(at), nil
		}
	}
	return len(lines), nil
}

func (p placement) beside(anchorLine int) int {
	if p.InsertAfter != nil {
		return anchorLine + 1
	}
	return anchorLine
}

// findLine returns the index of the first or the last line that matches, or -1.
func findLine(lines []string, first bool, matches func(line string) bool) int {
	if first {
		return slices.IndexFunc(lines, matches)
	}
	for i, line := range slices.Backward(lines) {
		if matches(line) {
			return i
		}
	}
	return -1
}
