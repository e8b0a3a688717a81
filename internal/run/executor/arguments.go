package executor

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
)

// resolveAction finds the module of a task whose action is a template.
func (p *pass) resolveAction() error {
	if !value.HasTemplateSyntax(p.task.Action) {
		return nil
	}
	name, err := p.Scope.Value(value.Trusted(p.task.Action, p.task.ActionAt))
	if err != nil {
		return err
	}
	if p.Module, err = p.Router.Resolve(value.Str(name), p.task.Collections, p.task.ActionAt); err == nil && p.Module.Kind == routing.Flow {
		return diag.Errorf(p.task.ActionAt, "'%s' cannot be chosen by a template", p.Module.Name)
	}
	return err
}

// evaluateArgs lays the task's own arguments over those from args templates and module_defaults.
func (p *pass) evaluateArgs() error {
	if p.task.HasStrayText() {
		return expand.StrayText(p.task.Task)
	}
	mark := p.Scope.Mark()
	args, err := p.moduleDefaults(p.Module)
	if err != nil {
		return err
	}
	for _, template := range p.task.ArgsTemplates {
		v, err := p.Scope.Value(template)
		if err != nil {
			return err
		}
		more, isMapping := v.(*value.Dict)
		if !isMapping {
			if p.Scope.TaintSince(mark)&vars.Secret != 0 {
				v = template
			}
			return diag.Errorf(template.At, "invalid or malformed argument: '%s'", value.Str(v)).
				WithHint("The arguments of '" + p.task.Action + "' must come out as a mapping.")
		}
		args.Update(more)
	}
	if err := p.addOwnArgs(args); err != nil {
		return err
	}
	p.Args, p.Taint = args, p.Scope.TaintSince(mark)
	return nil
}

func (p *pass) addOwnArgs(args *value.Dict) error {
	evaluate := p.Scope.Value
	if p.Module.Is(spec.SetsVariables) {
		evaluate = p.Scope.FactValue
	}
	for _, e := range p.task.Args.Entries() {
		name := value.Str(e.Key)
		if p.Module.Kind == routing.Flow && name == "apply" {
			continue // its templates belong to the included tasks
		}
		var err error
		if p.Module.Spec.HoldsConditions(name) {
			e.Value = p.conditionList(e.Value)
		} else if e.Value, err = evaluate(e.Value); err != nil {
			return err
		}
		if p.Module.Is(spec.SetsVariables) {
			if e.Key, err = p.Scope.Value(value.Trusted(name, p.task.Args.Pos(name))); err != nil {
				return err
			}
			p.noteBlank(value.Str(e.Key), p.task.Args.Get(name), e.Value)
		}
		if e.Value != value.Omit {
			args.Put(e)
		} else {
			args.Delete(name) // and with it the value from module_defaults
		}
	}
	return nil
}

// conditionList expands `that: "{{ conditions }}"` where the variable is a list of the user's own conditionals.
func (p *pass) conditionList(raw any) any {
	template, isTemplate := raw.(*value.Template)
	if !isTemplate {
		return raw
	}
	mark := p.Scope.Mark()
	v, err := p.Scope.Value(template)
	if _, isList := v.(*value.List); err == nil && (v == true || isList && p.Scope.TaintSince(mark) == 0) {
		return v // a lone template that holds draws no warning about its braces, as in Ansible
	}
	return raw
}

// moduleDefaults returns the defaults in force for a module. The innermost entry for it wins whole.
func (p *pass) moduleDefaults(module routing.Module) (*value.Dict, error) {
	var own any
	byGroup := value.NewDict(0)
	for _, item := range p.task.ModuleDefaults {
		defaults, isMapping := item.Value.(*value.Dict)
		if !isMapping {
			return nil, diag.Errorf(item.At, "module_defaults must be a mapping whose keys are not templates")
		}
		for name, raw := range defaults.All() {
			if group, isGroup := strings.CutPrefix(name, "group/"); isGroup {
				if p.Router.InGroup(module, group) {
					byGroup.Set(group, raw)
				}
			} else if p.namesModule(name, defaults.Pos(name), module) {
				own = raw
			}
		}
	}
	args := value.NewDict(p.task.Args.Len())
	byGroup.Set("", own)
	for _, raw := range byGroup.All() {
		if defaults, isMapping := raw.(*value.Dict); isMapping && p.Level.DeferredUndefined && module == p.Module {
			raw = withoutKeysOf(p.task.Args, defaults) // a default that is not used may be undefined
		}
		v, err := p.Scope.Value(raw)
		if err != nil {
			return nil, err
		}
		more, _ := v.(*value.Dict)
		args.Update(more)
	}
	return args, nil
}

// checkAllDefaults fails on an undefined value in any module's defaults, as Ansible does up to 2.18.
func (p *pass) checkAllDefaults() error {
	if p.Level.DeferredUndefined {
		return nil
	}
	for _, item := range p.task.ModuleDefaults {
		if _, err := p.Scope.Value(item.Value); vars.IsUndefined(err) {
			return diag.Locate(err, item.At)
		}
	}
	return nil
}

func withoutKeysOf(own, defaults *value.Dict) *value.Dict {
	if !slices.ContainsFunc(own.Names(), defaults.Has) {
		return defaults
	}
	rest := defaults.Clone()
	for name := range own.All() {
		rest.Delete(name)
	}
	return rest
}

// namesModule reports whether a key of module_defaults stands for a module.
func (p *pass) namesModule(key string, at diag.Pos, module routing.Module) bool {
	// A short name covers the builtin module even where the project has its own of that name.
	if short, isBuiltin := strings.CutPrefix(module.FullName, "ansible.builtin."); isBuiltin && short == strings.TrimPrefix(key, "ansible.legacy.") {
		return true
	}
	named, err := p.Router.Resolve(key, nil, at)
	return err == nil && cmp.Or(named.ActsAs, named.FullName) == cmp.Or(module.ActsAs, module.FullName)
}

func (p *pass) evaluateEnvironment() error {
	p.environment = []string{}
	for _, item := range p.task.Context.Environment {
		mark := p.Scope.Mark()
		v, err := p.environmentValue(item.Value)
		if err != nil {
			return diag.Locate(err, item.At)
		}
		p.Scope.HideIfSecret(mark, v)
		if p.Module.Kind != routing.Flow && !p.Module.Is(spec.ControllerOnly) {
			p.Taint |= p.Scope.TaintSince(mark) & vars.Secret // the program may print it in any encoding
		}
		mappings, isList := value.Items(v)
		if !isList {
			mappings = []any{v}
		}
		for _, mapping := range mappings {
			variables, isMapping := mapping.(*value.Dict)
			if !isMapping && value.Truthy(mapping) && mapping != value.Omit {
				p.warn(item.At, "", "could not parse environment value, skipping: it is a %s, not a mapping", value.TypeName(mapping))
			}
			for name, v := range variables.All() {
				p.environment = append(p.environment, name+"="+value.Str(v))
			}
		}
	}
	return nil
}

// environmentValue evaluates one item of environment. It leaves out the entries that need facts
// which are not there yet: any while they are being gathered, and ansible_env at any time.
func (p *pass) environmentValue(raw any) (any, error) {
	v, err := p.Scope.Value(raw)
	missing, undefined := errors.AsType[*templating.UndefinedError](err)
	gathers := p.Module.Is(spec.GathersFacts)
	if !undefined || missing.Name != "ansible_env" && (!gathers || !strings.Contains(missing.Path, "ansible_")) {
		return v, err
	}
	entries, isMapping := raw.(*value.Dict)
	if !isMapping {
		return value.Omit, nil
	}
	known := value.NewDict(entries.Len())
	for name, entry := range entries.All() {
		if v, err := p.environmentValue(entry); err != nil {
			return nil, err
		} else if v != value.Omit {
			known.Set(name, v)
		}
	}
	return known, nil
}
