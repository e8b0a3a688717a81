package routing

import (
	"cmp"
	"fmt"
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

// Summary lists lacks under what would mend them. place shortens a position.
func Summary(lacks []*Lack, place func(diag.Pos) string) string {
	lacks = slices.SortedFunc(slices.Values(lacks), func(a, b *Lack) int {
		return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Subject, b.Subject))
	})
	var text strings.Builder
	for i, lack := range lacks {
		fmt.Fprintf(&text, "\n  %s (%s)", lack.Subject, place(lack.At))
		if lack.Detail != "" {
			text.WriteString(", which " + lack.Detail)
		}
		if i+1 == len(lacks) || lacks[i+1].Reason != lack.Reason {
			text.WriteString("\n    => " + lack.Reason)
		}
	}
	return text.String()
}
