package routing

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Lack says why a module or a plugin cannot run on this controller. As an error it is that reason alone.
type Lack struct {
	Subject string // such as "the module community.general.filesize"
	Detail  string // what in it is the obstacle, such as "imports ansible.module_utils.urls"; may be empty
	Reason  string // says what to install, in the same words for all that it would mend
	At      diag.Pos
}

func (l *Lack) Error() string {
	if l.Detail == "" {
		return l.Reason
	}
	return "it " + l.Detail + ", so " + l.Reason
}

// Refusal is the error that ends a run.
func (l *Lack) Refusal() *diag.Error {
	return diag.Syntaxf(l.At, "%s is unavailable: %w", l.Subject, l)
}

// Name is that of the module or the plugin.
func (l *Lack) Name() string { return l.Subject[strings.LastIndexByte(l.Subject, ' ')+1:] }

// Summary lists lacks under what would mend them, with a line for each. place shortens a position.
func Summary(lacks []*Lack, place func(diag.Pos) string) string {
	uses := map[string]string{}
	for _, lack := range lacks {
		uses[lack.Reason] += "\n  " + lack.Subject + " (" + place(lack.At) + ")"
		if lack.Detail != "" {
			uses[lack.Reason] += ", which " + lack.Detail
		}
	}
	var text strings.Builder
	for _, reason := range slices.Sorted(maps.Keys(uses)) {
		text.WriteString(uses[reason] + "\n    => " + reason)
	}
	return text.String()
}

// Names names the first few of some lacks, for a message of one line.
func Names(lacks []*Lack) string {
	const mostNamed = 3
	names := value.Map(lacks[:min(len(lacks), mostNamed)], (*Lack).Name)
	if len(lacks) > mostNamed {
		return fmt.Sprintf("%s or %d more", strings.Join(names, ", "), len(lacks)-mostNamed)
	}
	return strings.Join(names, " or ")
}
