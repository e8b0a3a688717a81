package rules

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// Call is a task in one scope, with the module that its action came to.
type Call struct {
	Task   *expand.Task
	Module routing.Module
	Scope  *vars.Scope
	Router *routing.Router
	// Sketch, if set, gives a stand-in for an argument that needs what is unknown in a plan.
	Sketch func(name string, raw any, unknown string) any
}

// Arguments lays the task's own arguments over those from args templates and module_defaults.
func (c Call) Arguments() (*value.Dict, error) {
	if c.Task.HasStrayText() {
		return nil, expand.StrayText(c.Task.Task)
	}
	mark := c.Scope.Mark()
	args, err := c.Defaults(c.Module)
	if err != nil {
		return nil, err
	}
	for _, template := range c.Task.ArgsTemplates {
		v, err := c.Scope.Value(template)
		if err != nil {
			return nil, err
		}
		if v == value.Omit && c.Task.Play.Level().OmitStandsForArgs {
			continue
		}
		more, isMapping := v.(*value.Dict)
		if !isMapping {
			if c.Scope.TaintSince(mark)&vars.Secret != 0 {
				v = template
			}
			return nil, diag.Errorf(template.At, "invalid or malformed argument: '%s'", value.Str(v)).
				WithHint("The arguments of '" + c.Task.Action + "' must come out as a mapping.")
		}
		args.Update(more)
	}
	return args, c.addOwnArgs(args)
}

func (c Call) addOwnArgs(args *value.Dict) error {
	evaluate := c.Scope.Value
	if c.Module.Is(spec.SetsVariables) {
		evaluate = c.Scope.FactValue
	}
	for _, e := range c.Task.Args.Entries() {
		name := value.Str(e.Key)
		if c.Module.Kind == routing.Flow && name == "apply" {
			continue // see Applied
		}
		var err error
		if c.Module.Spec.HoldsConditions(name) {
			e.Value = c.conditionList(e.Value)
		} else if e.Value, err = evaluate(e.Value); c.Sketch != nil && jinja.Awaits(err) != "" {
			e.Value = c.Sketch(name, c.Task.Args.Get(name), jinja.Awaits(err))
		} else if err != nil {
			return err
		}
		if c.Module.Is(spec.SetsVariables) {
			if e.Key, err = c.Scope.Value(value.Trusted(name, c.Task.Args.Pos(name))); err != nil {
				return err
			}
		}
		if e.Value != value.Omit {
			args.Put(e)
		} else {
			args.Delete(name) // and with it the value from module_defaults
		}
	}
	return nil
}

// Applied evaluates an include's apply, as Ansible does from 2.19. It is nil where the included tasks
// evaluate it for themselves.
func (c Call) Applied() (*value.Dict, error) {
	written, level := c.Task.Args.Dict("apply"), c.Task.Play.Level()
	if !level.IncludesValidated || written == nil || !expand.HasTemplate(written) {
		return nil, nil
	}
	applied := written.Clone()
	for _, e := range written.Entries() {
		mark := c.Scope.Mark()
		v, err := c.Scope.Value(e.Value)
		switch taint := c.Scope.TaintSince(mark); {
		case err != nil && level.Unpinned:
			c.Scope.Warn(diag.Errorf(c.Task.Args.Pos("apply"), "apply cannot be evaluated before its tasks run (accepted, but ansible-core 2.19 and later refuse it)"))
			return nil, nil
		case err != nil:
			return nil, err
		case e.Key == "when" || taint&vars.Secret != 0: // as a value it would be taken for an expression, or for no secret
		case v == value.Omit:
			applied.Delete(e.Key)
		case taint != 0:
			applied.Put(value.Entry{Key: e.Key, Value: c.Scope.Distrusted(v), At: e.At})
		default:
			applied.Put(value.Entry{Key: e.Key, Value: v, At: e.At})
		}
	}
	return applied, nil
}

// conditionList expands `that: "{{ conditions }}"` where the variable is a list of the user's own conditionals.
func (c Call) conditionList(raw any) any {
	template, isTemplate := raw.(*value.Template)
	if !isTemplate {
		return raw
	}
	mark := c.Scope.Mark()
	v, err := c.Scope.Value(template)
	if _, isList := v.(*value.List); err == nil && (v == true || isList && c.Scope.TaintSince(mark) == 0) {
		return v // a lone template that holds draws no warning about its braces, as in Ansible
	}
	return raw
}

// Defaults returns the defaults in force for a module. The innermost entry for it wins whole.
func (c Call) Defaults(module routing.Module) (*value.Dict, error) {
	if len(c.Task.ModuleDefaults) == 0 {
		return value.NewDict(c.Task.Args.Len()), nil
	}
	var own any = value.NewDict(0)
	byGroup := value.NewDict(0)
	for _, item := range c.Task.ModuleDefaults {
		defaults, _ := item.Value.(*value.Dict)
		for name, raw := range defaults.All() {
			if group, isGroup := strings.CutPrefix(name, "group/"); isGroup {
				if c.Router.InGroup(module, group) {
					byGroup.Set(group, raw)
				}
			} else if c.namesModule(name, defaults.Pos(name), module) {
				own = raw
			}
		}
	}
	args := value.NewDict(c.Task.Args.Len())
	byGroup.Set("", own)
	for _, raw := range byGroup.All() {
		if defaults, isMapping := raw.(*value.Dict); isMapping && c.Task.Play.Level().DeferredUndefined && module == c.Module {
			raw = withoutKeysOf(c.Task.Args, defaults) // a default that is not used may be undefined
		}
		v, err := c.Scope.Value(raw)
		if err != nil {
			return nil, err
		}
		more, isMapping := v.(*value.Dict)
		if items, isList := value.Items(v); !isMapping && (!isList || len(items) > 0) {
			return nil, diag.Errorf(c.Task.At, "the module_defaults for '%s' must be a mapping of options", c.Task.Action)
		}
		args.Update(more)
	}
	return args, nil
}

// CheckAllDefaults fails on an undefined value in any module's defaults, as Ansible does up to 2.18.
func (c Call) CheckAllDefaults() error {
	if c.Task.Play.Level().DeferredUndefined {
		return nil
	}
	for _, item := range c.Task.ModuleDefaults {
		if _, err := c.Scope.Value(item.Value); vars.IsUndefined(err) {
			return diag.Locate(err, item.At)
		}
	}
	return nil
}

func withoutKeysOf(own, defaults *value.Dict) *value.Dict {
	if !slices.ContainsFunc(own.Names(), defaults.Has) {
		return defaults
	}
	return defaults.Clone().Drop(own.Names()...)
}

// namesModule reports whether a key of module_defaults stands for a module.
func (c Call) namesModule(key string, at diag.Pos, module routing.Module) bool {
	// A short name covers the builtin module even where the project has its own of that name.
	if short, isBuiltin := strings.CutPrefix(module.FullName, "ansible.builtin."); isBuiltin && short == strings.TrimPrefix(key, "ansible.legacy.") {
		return true
	}
	named, err := c.Router.Resolve(key, nil, at)
	return err == nil && cmp.Or(named.ActsAs, named.FullName) == cmp.Or(module.ActsAs, module.FullName)
}

// Environment evaluates the environment keyword to NAME=value pairs. warn is told of what it leaves out.
func (c Call) Environment(warn func(*diag.Error)) (pairs []string, secret vars.Taint, err error) {
	pairs = []string{}
	for _, item := range c.Task.Context.Environment {
		mark := c.Scope.Mark()
		v, err := c.environmentValue(item.Value)
		if err != nil {
			return nil, secret, diag.Locate(err, item.At)
		}
		c.Scope.HideIfSecret(mark, v)
		if c.Module.Kind != routing.Flow && !c.Module.Is(spec.ControllerOnly) {
			secret |= c.Scope.TaintSince(mark) & vars.Secret // the program may print it in any encoding
		}
		mappings, isList := value.Items(v)
		if !isList {
			mappings = []any{v}
		}
		for _, mapping := range mappings {
			variables, isMapping := mapping.(*value.Dict)
			if !isMapping && value.Truthy(mapping) && mapping != value.Omit {
				warn(diag.Errorf(item.At, "could not parse environment value, skipping: it is a %s, not a mapping", value.TypeName(mapping)))
			}
			for name, v := range variables.All() {
				pairs = append(pairs, name+"="+value.Str(v))
			}
		}
	}
	return pairs, secret, nil
}

// environmentValue evaluates one item of environment. It leaves out the entries that need facts
// which are not there yet: any while they are being gathered, and ansible_env at any time.
func (c Call) environmentValue(raw any) (any, error) {
	v, err := c.Scope.Value(raw)
	missing, undefined := errors.AsType[*templating.UndefinedError](err)
	gathers := c.Module.Is(spec.GathersFacts)
	if !undefined || missing.Name != "ansible_env" && (!gathers || !strings.Contains(missing.Path, "ansible_")) {
		return v, err
	}
	entries, isMapping := raw.(*value.Dict)
	if !isMapping {
		return value.Omit, nil
	}
	known := value.NewDict(entries.Len())
	for name, entry := range entries.All() {
		if v, err := c.environmentValue(entry); err != nil {
			return nil, err
		} else if v != value.Omit {
			known.Set(name, v)
		}
	}
	return known, nil
}
