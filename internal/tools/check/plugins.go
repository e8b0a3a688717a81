package check

import (
	"errors"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/pybridge"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/templating"
)

// severityOfPlugin rates a plugin that is not found. One of a collection may be meant for another controller.
func severityOfPlugin(name string) Severity {
	if strings.Contains(playbook.ShortName(name), ".") {
		return Warning
	}
	return Error
}

func (c *checker) notePython(uses []templating.Use) {
	for _, use := range uses {
		if c.Bridge.InPython(use.Kind, use.Name) {
			c.needsPython(use.Kind.String(), use.Name, use.At)
		}
	}
}

func (c *checker) needsPython(kind, name string, at diag.Pos) {
	if c.first(kind + " " + name) {
		c.add(NeedsPython, Note, diag.Errorf(at, "the %s %s is not native", kind, name).
			WithHint("It runs through the Python bridge, on the controller. This is its first use."))
	}
}

var lookupCall = lazy.Regexp(`(?:\{\{|^|[(\[,|=+~]|\b(?:in|if|and|or|not|else))-?\s*(?:lookup|query|q)\(\s*["']([\w.]+)["']\s*[,)]`)

func (c *checker) checkLookupCalls(source string, at diag.Pos) {
	calls := strings.Contains(source, "lookup(") || strings.Contains(source, "query(") || strings.Contains(source, "q(")
	if !calls || strings.Contains(source, "endraw") {
		return
	}
	for _, call := range lookupCall().FindAllStringSubmatch(source, -1) {
		c.checkLookup(call[1], at)
	}
}

func (c *checker) checkLookup(name string, at diag.Pos) {
	if c.Lookups.Has(name) {
		return
	}
	switch resolved, err := c.Bridge.Resolve(routing.LookupPlugin, name, c.Lookups.Has); {
	case errors.Is(err, pybridge.ErrUnknown):
		c.add(UnknownLookup, c.ceiling, diag.Errorf(at, "no lookup is named '%s'", name).WithHint(diag.DidYouMean(name, c.Lookups.Names())))
	case err != nil:
		c.add(Unavailable, Warning, diag.Errorf(at, "%w", err))
	case !c.Lookups.Has(resolved):
		c.needsPython("lookup", name, at)
	}
}
