// Package expand expands roles and imports into tasks that never change afterwards, and that
// carry everything they inherit.
package expand

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// Task is a task, a handler or a block. An import is a block of what it imports.
type Task struct {
	*playbook.Task
	Context
	Module routing.Module

	Group                bool // a block: it has the three lists below and no action
	Body, Rescue, Always []*Task

	Implicit   bool // added by gplay, not written by the user
	Deselected bool // left out by --tags or --skip-tags
	// outer is the context without the task's own keywords, which a dynamic include does not pass on.
	outer *Context
}

// Keyword is a keyword that the innermost setting of decides.
type Keyword int

// The keywords that a task inherits from its play, roles, blocks and imports.
const (
	AnyErrorsFatal Keyword = iota
	Become
	BecomeExe
	BecomeFlags
	BecomeMethod
	BecomeUser
	CheckMode
	Connection
	Debugger
	DelegateFacts
	DelegateTo
	Diff
	IgnoreErrors
	IgnoreUnreachable
	NoLog
	Notify
	Port
	RemoteUser
	RunOnce
	Throttle
	Timeout
	keywordCount
)

var keywordNames = strings.Fields(`any_errors_fatal become become_exe become_flags become_method become_user
	check_mode connection debugger delegate_facts delegate_to diff ignore_errors ignore_unreachable no_log notify
	port remote_user run_once throttle timeout`)

func (k Keyword) String() string { return keywordNames[k] }

// Context is what a task gets from where it stands, its own keywords included.
type Context struct {
	Play    *Play
	Role    *RoleUse // nil outside any role
	Vars    vars.Place
	Handler bool
	Trail   *Step

	When                        []playbook.Item // outermost first, as are the lists below
	Environment, ModuleDefaults []playbook.Item
	Tags                        []string
	Collections                 []string

	// LeftOut is set in a dependency that a teardown entry point does not install.
	LeftOut bool
	// Teardown is set in such an entry point, if it left any dependency out.
	Teardown *Teardown

	keywords [keywordCount]*value.Entry
	depth    int
	roster   *Roster // takes the roles and handlers that are met while expanding
}

// Step is a role, include or import that leads to a task.
type Step struct {
	Outer *Step
	What  string // such as "include_tasks install.yml"
	At    diag.Pos
	// Inherited is how many of a task's When were in force here.
	Inherited int
	// Conditions holds a dynamic include's own conditions, which its tasks do not inherit.
	Conditions []playbook.Item
	// Names holds the templates that chose the file or role.
	Names []any
}

// Keyword returns the innermost setting of a keyword, or nil.
func (c *Context) Keyword(k Keyword) *value.Entry { return c.keywords[k] }

// MayBeOn reports whether a switch is set to anything but a plain false.
func (t *Task) MayBeOn(k Keyword) bool { return t.Keyword(k) != nil && t.Keyword(k).Value != false }

// inherit returns c with the keywords of a play, role entry, block or task laid over it.
func (c Context) inherit(keywords, variables *value.Dict) (Context, error) {
	if variables.Len() > 0 {
		c.Vars.TaskVars = append(slices.Clip(c.Vars.TaskVars), variables)
	}
	extend := func(list *[]playbook.Item, key string) {
		*list = append(slices.Clip(*list), playbook.ItemsOf(keywords, key)...)
	}
	entries := keywords.Entries()
	for i := range entries {
		switch key, _ := entries[i].Key.(string); key {
		case "when":
			extend(&c.When, key)
		case "environment":
			extend(&c.Environment, key)
		case "module_defaults":
			extend(&c.ModuleDefaults, key)
			for _, item := range c.ModuleDefaults {
				if _, isMapping := item.Value.(*value.Dict); !isMapping {
					return c, diag.Syntaxf(item.At, "module_defaults must be a mapping whose keys are not templates")
				}
			}
		case "collections":
			c.Collections = append(value.Strings(entries[i].Value), c.Collections...)
		case "tags":
			tags, err := c.tagsOf(keywords)
			if err != nil {
				return c, err
			}
			c.Tags = append(slices.Clip(c.Tags), tags...)
		default:
			if k := slices.Index(keywordNames, key); k >= 0 {
				c.keywords[k] = c.override(Keyword(k), &entries[i])
			}
		}
	}
	return c, nil
}

// Overriding is the value of a keyword that is a template. If it comes out as omit, Outer applies.
type Overriding struct {
	Template *value.Template
	Outer    *value.Entry
}

// blanks holds what a keyword with no value comes to, where that undoes a flag or setting too. In Ansible it also undoes
// --check, --become-user and the setting no_log, which gplay keeps.
var blanks = map[Keyword]any{AnyErrorsFatal: false, Become: false, Diff: false, Timeout: 0}

// override returns what a keyword is once inner is laid over the inherited one. With no value, it inherits nothing.
func (c *Context) override(k Keyword, inner *value.Entry) *value.Entry {
	if inner.Value == nil || k == DelegateTo && !value.Truthy(inner.Value) {
		if blank, undoes := blanks[k]; undoes {
			return &value.Entry{Key: inner.Key, At: inner.At, Value: blank}
		}
		return nil
	}
	outer := c.keywords[k]
	if k == DelegateTo && c.Play.Level().OmitEndsDelegation {
		return inner
	}
	if template, isTemplate := inner.Value.(*value.Template); isTemplate && outer != nil {
		return &value.Entry{Key: inner.Key, At: inner.At, Value: &Overriding{template, outer}}
	}
	return inner
}

// Innermost returns a keyword's value as it was written.
func Innermost(raw any) any {
	if overriding, overrides := raw.(*Overriding); overrides {
		return overriding.Template
	}
	return raw
}

func (c *Context) tagsOf(keywords *value.Dict) ([]string, error) {
	raw := keywords.Get("tags")
	if text, isText := raw.(string); isText {
		return value.Map(strings.Split(text, ","), strings.TrimSpace), nil
	}
	v, err := c.static(raw, keywords.Pos("tags"))
	if _, isMapping := v.(*value.Dict); isMapping {
		return nil, diag.Errorf(keywords.Pos("tags"), "tags must be specified as a list")
	}
	return value.FlatStrings(v), err
}

// static evaluates raw before any host is known.
func (c *Context) static(raw any, at diag.Pos) (any, error) {
	if !HasTemplate(raw) {
		return raw, nil
	}
	place := c.Vars
	scope, err := c.Play.planner.Vars.Scope(nil, &place)
	if err != nil {
		return nil, err
	}
	v, err := scope.Value(raw)
	if vars.IsUndefined(err) {
		return nil, (&diag.Error{Kind: diag.Syntax, At: at, Msg: diag.Message(err), Err: err}).
			WithHint("This is read before any host is known, so only play, role and extra vars can be used.")
	}
	return v, diag.Locate(err, at)
}

// HasTemplate reports whether raw needs evaluating.
func HasTemplate(raw any) bool {
	return value.Holds(raw, func(v any) bool { return value.Is[*value.Template](v) || value.Is[*value.Vaulted](v) })
}

// RawName returns the task's name as written, or nil.
func (t *Task) RawName() any { return t.Keywords.Get("name") }

// Title gives the task's name as banners show it, from its evaluated name, which may be empty.
func (t *Task) Title(name string) string {
	if t.IncludesRole() {
		if name == "" {
			return t.Action + " : " + t.Args.Text("name") + t.Args.Text("role")
		}
		return name
	}
	name = cmp.Or(name, t.Action)
	if t.Role != nil {
		return t.Role.FullName() + " : " + name
	}
	return name
}

// SearchedFolder is the folder of a role in which with_first_found looks, by the task's action.
func (t *Task) SearchedFolder() string {
	for _, kind := range []string{"template", "var"} {
		if strings.Contains(t.Action, kind) {
			return kind + "s"
		}
	}
	return "files"
}

// Notifiers lists what notifies a handler, given its evaluated name. Its topics are never templates.
func (t *Task) Notifiers(name string) (byName, byTopic []string) {
	aliases := func(name string) []string {
		switch {
		case name == "":
			return nil
		case t.Role == nil:
			return []string{name}
		}
		return []string{name, t.Role.Name + " : " + name, t.Role.FullName() + " : " + name}
	}
	for _, topic := range value.Strings(t.Keywords.Get("listen")) {
		byTopic = append(byTopic, aliases(topic)...)
	}
	return aliases(name), byTopic
}

// Is reports whether the task's module has any of the traits.
func (t *Task) Is(traits spec.Trait) bool { return t.Module.Is(traits) }

// VerdictKeywords hold the conditionals about a task's own result.
var VerdictKeywords = []string{"until", "changed_when", "failed_when"}

// Verdicts lists those conditionals, and the loop's break_when.
func (t *Task) Verdicts() (conditions []playbook.Item) {
	for _, key := range VerdictKeywords {
		conditions = append(conditions, playbook.ItemsOf(t.Keywords, key)...)
	}
	return append(conditions, playbook.ItemsOf(t.Keywords.Dict("loop_control"), "break_when")...)
}

// Assertions lists the conditionals among the task's arguments.
func (t *Task) Assertions() (conditions []playbook.Item) {
	for _, name := range value.Filter(t.Args.Names(), t.Module.Spec.HoldsConditions) {
		conditions = append(conditions, playbook.ItemsOf(t.Args, name)...)
	}
	return conditions
}

// LoopVariable returns the name of the task's item, as it is written.
func (t *Task) LoopVariable() string {
	return cmp.Or(t.Keywords.Dict("loop_control").Text("loop_var"), "item")
}

// IncludesRole reports whether the task is an include_role.
func (t *Task) IncludesRole() bool { return t.Is(spec.Includes) && t.Is(spec.OfRole) }

// Walk calls visit for every task that is no block, in order, deselected ones included.
func Walk(tasks []*Task, visit func(*Task)) {
	for _, t := range tasks {
		if !t.Group {
			visit(t)
		}
		Walk(t.Body, visit)
		Walk(t.Rescue, visit)
		Walk(t.Always, visit)
	}
}

// selects applies --tags and --skip-tags.
func selects(tags, only, skip []string) bool {
	has := func(tag string) bool { return slices.Contains(tags, tag) }
	named := func(list []string) bool {
		return slices.ContainsFunc(list, has) || len(tags) == 0 && slices.Contains(list, "untagged")
	}
	byDefault := len(only) == 0 || slices.Contains(only, "all") || len(tags) > 0 && slices.Contains(only, "tagged")
	if !has("always") && !named(only) && (!byDefault || has("never")) {
		return false
	}
	if slices.Contains(skip, "all") {
		return has("always") && !slices.Contains(skip, "always")
	}
	return !named(skip) && (len(tags) == 0 || !slices.Contains(skip, "tagged"))
}
