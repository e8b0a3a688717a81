package check

import (
	"cmp"
	"errors"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/pybridge"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/tools/preview"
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
		switch lack, inPython := c.Bridge.LackOf(use.Kind, use.Name), c.Bridge.InPython(use.Kind, use.Name); {
		case lack != nil && inPython:
			c.unavailable(lack, use.At, c.severityOfMention())
		case lack != nil: // it is reported as unknown
			c.noteLack(lack, use.At, c.severityOfMention())
		case inPython:
			c.needsPython(use.Kind.String(), use.Name, use.At)
		}
	}
}

// severityOfMention rates a plugin that cannot run and that some text names. Only an evaluation tells that it is needed.
func (c *checker) severityOfMention() Severity {
	if c.visiting != nil && c.visiting.Reach == preview.Never {
		return Note
	}
	return Warning
}

// lackBehind returns the plugin for want of which an evaluation has failed, or nil.
func (c *checker) lackBehind(err error) *routing.Lack {
	lack, _ := errors.AsType[*routing.Lack](err)
	for ; err != nil && lack == nil; err = errors.Unwrap(err) {
		if unknown, isLocated := errors.AsType[*diag.Error](err); isLocated && unknown.Code == diag.UnknownPlugin {
			lack = cmp.Or(c.Bridge.LackOf(jinja.Filter, unknown.Subject), c.Bridge.LackOf(jinja.Test, unknown.Subject))
		}
	}
	return lack
}

// checkPluginsOf reports such a plugin, and whether there is one.
func (c *checker) checkPluginsOf(v *preview.Visit, each preview.Case, outcome preview.Outcome) bool {
	lack := c.lackBehind(outcome.Err)
	if lack == nil {
		return false
	}
	if !outcome.Known {
		each.Reach = preview.Maybe
	}
	c.unavailable(lack, cmp.Or(diag.Of(outcome.Err).At, v.Task.At), severityAt(v, each.Reach))
	return true
}

func (c *checker) needsPython(kind, name string, at diag.Pos) {
	if c.first(kind + " " + name) {
		c.add(NeedsPython, Note, diag.Errorf(at, "the %s %s is not native", kind, name).
			WithHint("It runs through the Python bridge, on the controller. This is its first use."))
	}
}

var lookupCall = lazy.Regexp(`(?:\{\{|^|[(\[,|=+~]|\b(?:in|if|and|or|not|else))-?\s*(?:lookup|query|q)\(\s*["']([\w.]+)["']\s*[,)]`)

// lookupsIn lists the lookups that a template or a conditional names.
func lookupsIn(source string) []string {
	calls := strings.Contains(source, "lookup(") || strings.Contains(source, "query(") || strings.Contains(source, "q(")
	if !calls || strings.Contains(source, "endraw") {
		return nil
	}
	return value.Map(lookupCall().FindAllStringSubmatch(source, -1), func(call []string) string { return call[1] })
}

func (c *checker) checkLookupCalls(source string, at diag.Pos) {
	for _, name := range lookupsIn(source) {
		c.checkLookup(name, at)
	}
}

func lackOfLookup(p *session.Session, name string) *routing.Lack {
	if p.Lookups.Has(name) {
		return nil
	}
	_, err := p.Bridge.Resolve(routing.LookupPlugin, name, p.Lookups.Has)
	lack, _ := errors.AsType[*routing.Lack](err)
	return lack
}

func lackOfBecome(p *session.Session, method string) *routing.Lack {
	if method == "" || remote.IsBuiltInBecome(spec.ShortName(method)) || value.HasTemplateSyntax(method) {
		return nil
	}
	_, err := p.Bridge.Resolve(routing.BecomePlugin, method, nil)
	lack, _ := errors.AsType[*routing.Lack](err)
	return lack
}

func (c *checker) checkLookup(name string, at diag.Pos) {
	if c.Lookups.Has(name) {
		return
	}
	switch resolved, err := c.Bridge.Resolve(routing.LookupPlugin, name, c.Lookups.Has); {
	case errors.Is(err, pybridge.ErrUnknown):
		c.add(UnknownLookup, c.ceiling, diag.Errorf(at, "no lookup is named '%s'", name).WithHint(diag.DidYouMean(name, c.Lookups.Names())))
	case err != nil:
		c.unavailable(lackOfLookup(c.Session, name), at, c.severityOfMention())
	case !c.Lookups.Has(resolved):
		c.needsPython("lookup", name, at)
	}
}
