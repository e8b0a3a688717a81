package routing

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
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

// Summary lists lacks under what would mend them, with a line for each. place shortens a position.
func Summary(lacks []*Lack, place func(diag.Pos) string) string {
	var text strings.Builder
	for reason, uses := range byReason(lacks, place) {
		text.WriteString("\n  " + strings.Join(uses, "\n  ") + "\n    => " + reason)
	}
	return text.String()
}

// OneLine is Summary for a warning.
func OneLine(lacks []*Lack, place func(diag.Pos) string) string {
	var sentences []string
	for reason, uses := range byReason(lacks, place) {
		sentences = append(sentences, strings.Join(uses, "; ")+" => "+reason)
	}
	return strings.Join(sentences, ". Also ")
}

func byReason(lacks []*Lack, place func(diag.Pos) string) iter.Seq2[string, []string] {
	uses := map[string][]string{}
	for _, lack := range lacks {
		use := lack.Subject + " (" + place(lack.At) + ")"
		if lack.Detail != "" {
			use += ", which " + lack.Detail
		}
		uses[lack.Reason] = append(uses[lack.Reason], use)
	}
	return func(yield func(string, []string) bool) {
		for _, reason := range slices.Sorted(maps.Keys(uses)) {
			if !yield(reason, uses[reason]) {
				return
			}
		}
	}
}
