package templating

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// Provenance says where a variable's value comes from.
type Provenance uint8

// The provenances.
const (
	Written Provenance = iota // in the user's files
	Stored                    // by the run, as set_fact does
	Outside                   // from a host or a lookup
)

// TracingEnv is a RawEnv that knows where its variables come from.
type TracingEnv interface {
	RawEnv
	Provenance(name string) Provenance
	// MarkLookedUp says that a lookup was called, even one that reads only its terms.
	MarkLookedUp()
}

func (e *Engine) typeDebug(c *jinja.Call, in any) (any, error) {
	name := value.TypeName(in)
	missing, isUndefined := in.(*jinja.Undefined)
	_, isSealed := in.(*value.Vaulted)
	switch text, isText := in.(string); {
	case isUndefined && missing.Fatal && missing.Vaulted == nil && e.level.PlainTypeNames:
		name = "CapturedExceptionMarker"
	case isUndefined && missing.Fatal:
		return nil, missing
	case isUndefined && missing.Blank() && !missing.Nothing():
	case isUndefined && e.level.PlainTypeNames:
		name = "UndefinedMarker"
	case isUndefined:
		name = "AnsibleUndefined"
	case c.IsEscaped():
		name = "Markup"
	case value.IsGroup(in) && e.level.PlainTypeNames:
		name = "GroupTuple"
	case value.IsGroup(in):
		name = "_GroupTuple"
	case c.View() != "":
		name = c.View()
	case isSealed && !e.level.PlainTypeNames:
		name = "AnsibleVaultEncryptedUnicode"
	case isText && !e.level.PlainTypeNames:
		name = e.stringClass(text, c.Origin(), c.Env().(Env))
	}
	return name, c.Bind()
}

// makingPlainText lists the filters whose result is a plain string even if their input is unsafe. Most
// others call a method of the input, which keeps its class.
var makingPlainText = strings.Fields(`b64decode b64encode checksum comment hash join md5 password_hash pprint
	regex_replace regex_search sha1 title to_uuid urlencode wordwrap`)

// stringClass names the class that a string has up to 2.18, which playbooks compare with.
// A Go string carries no mark, so the class is inferred from the expression and its variable.
func (e *Engine) stringClass(text string, origin jinja.Origin, env Env) string {
	provenance := Written
	if env, traces := env.(TracingEnv); traces && origin.Root != "" {
		if origin.Fallback != nil && isMissing(origin.Root, env) {
			origin.Root, origin.Computed = origin.Fallback.Root, origin.Fallback.Computed
		}
		provenance = e.provenanceOf(origin.Root, env, 0)
	}
	if givesVerbatim(origin.Filter) || slices.Contains(makingPlainText, origin.Filter) {
		provenance = Stored
	}
	switch verbatim := givesVerbatim(origin.Filter) || e.verbatim.Has(text); {
	case e.decrypted.Has(text):
		return "AnsibleVaultEncryptedUnicode"
	case provenance == Outside && verbatim && origin.Filter == "":
		return "NativeJinjaUnsafeText"
	case provenance == Outside || e.config.Unsafe.Has(text) && !verbatim:
		return "AnsibleUnsafeText"
	case verbatim:
		return "NativeJinjaText"
	case provenance == Stored || origin.Computed:
		return "str"
	}
	return "AnsibleUnicode"
}

func isMissing(name string, env Env) bool {
	v, found, _ := env.Get(name)
	return jinja.IsUndefined(v) || !found && !slices.Contains(lookupFunctions, name)
}

// provenanceOf looks through the variables that are templates, without evaluating them.
func (e *Engine) provenanceOf(name string, env TracingEnv, depth int) Provenance {
	const deepest = 5
	raw, found := env.Raw(name)
	if !found && slices.Contains(lookupFunctions, name) {
		return Outside
	}
	provenance := env.Provenance(name)
	if e.config.Unsafe.Has(raw) {
		return Outside
	}
	if t, isTemplate := raw.(*value.Template); isTemplate && depth < deepest {
		if loneVariable(t.Source) == "" {
			provenance = max(provenance, Stored)
		}
		if c := e.compiledTemplate(t); c.err == nil {
			for _, r := range c.References() {
				provenance = max(provenance, e.provenanceOf(r.Name, env, depth+1))
			}
		}
	}
	return provenance
}

// WithUnsafeTagged returns data with each text that is tagged !unsafe as Ansible's JSON spells that.
// env is that of a filter's call.
func WithUnsafeTagged(data, env any) any {
	owner, known := env.(interface{ Engine() *Engine })
	return value.MapLeaves(data, func(leaf any) any {
		if known && owner.Engine().config.Unsafe.Has(leaf) {
			return value.DictOf("__ansible_unsafe", leaf)
		}
		return leaf
	})
}

// Settle is value.Dict.Settle, for the env of a filter's call.
func Settle(d, start *value.Dict, env any) {
	if owner, known := env.(interface{ Engine() *Engine }); known {
		d.Settle(start, owner.Engine().IsMarked)
	}
}
