package playbook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Task is a task, a handler or a block, as written.
type Task struct {
	At       diag.Pos
	Keywords *value.Dict // the whole mapping, checked for unknown keys
	Vars     *value.Dict

	Action   string // as written; may be a template
	ActionAt diag.Pos
	Args     *value.Dict // never nil
	// ArgsTemplates evaluate to further arguments, which Args overrides.
	ArgsTemplates []*value.Template
	Local         bool // written as local_action

	// Projections holds a template for each variable of register, if that is a mapping.
	Projections *value.Dict

	LoopKey string // "loop", "with_items" and so on; empty for a task that does not loop

	IsBlock               bool
	Block, Rescue, Always []*Task

	// Err says why the task could not be read. Only At and Keywords, which may be nil, are then set.
	Err error
}

// ParseTasks reads a list of tasks that was written at a place. None is an empty list.
// A task that cannot be read has an Err, so that it does not hide the faults of the others.
func ParseTasks(raw any, at diag.Pos, handlers bool) ([]*Task, error) {
	if raw == nil {
		return nil, nil
	}
	list, ok := raw.(*value.List)
	if !ok {
		return nil, diag.Syntaxf(at, "expected a list of tasks, but found a %s", value.TypeName(raw)).
			WithHint("Start each task with '- '.")
	}
	tasks := make([]*Task, 0, len(list.Items))
	for i, item := range list.Items {
		d, ok := item.(*value.Dict)
		if !ok {
			tasks = append(tasks, &Task{At: list.Pos(i), Err: diag.Syntaxf(list.Pos(i), "a task must be a mapping, not a %s", value.TypeName(item))})
			continue
		}
		task, err := ParseTask(d, list.Pos(i), handlers)
		if err != nil {
			task = &Task{At: list.Pos(i), Keywords: d, Err: err}
		}
		tasks = append(tasks, task)
	}
	return tasks, nil
}

// ParseTask reads one task or block.
func ParseTask(d *value.Dict, at diag.Pos, handler bool) (*Task, error) {
	vars, err := varsOf(d)
	if err != nil {
		return nil, err
	}
	t := &Task{At: at, Keywords: d, Vars: vars, IsBlock: d.Has("block") || d.Has("rescue") || d.Has("always")}
	if t.IsBlock {
		return t, t.parseBlock(handler)
	}
	if err := t.parseAction(handler); err != nil {
		return nil, err
	}
	return t, t.checkKeywords()
}

func (t *Task) parseBlock(handler bool) (err error) {
	if err := refuseUnknown(t.Keywords, blockKeywords, "Block"); err != nil {
		return err
	}
	for i, section := range []*[]*Task{&t.Block, &t.Rescue, &t.Always} {
		key := []string{"block", "rescue", "always"}[i]
		if *section, err = ParseTasks(t.Keywords.Get(key), t.Keywords.Pos(key), handler); err != nil {
			return err
		}
		if len(*section) > 0 && len(t.Block) == 0 {
			return diag.Syntaxf(t.Keywords.Pos(key), "'%s' keyword cannot be used without 'block'", key)
		}
		if inner := slices.IndexFunc(*section, func(t *Task) bool { return t.IsBlock }); handler && inner >= 0 {
			return diag.Syntaxf((*section)[inner].At, "Using a block as a handler is not supported.")
		}
	}
	return nil
}

func (t *Task) parseAction(handler bool) error {
	known := taskKeywords
	if handler {
		known = handlerKeywords
	}
	var actionKeys []string
	for key := range t.Keywords.All() {
		switch {
		case key == "loop" || strings.HasPrefix(key, "with_"):
			if t.LoopKey != "" {
				return diag.Errorf(t.Keywords.Pos(key), "duplicate loop in task: %s and %s", t.LoopKey, key)
			}
			if t.Keywords.Get(key) != nil {
				t.LoopKey = key
			} else if key != "loop" {
				return diag.Syntaxf(t.Keywords.Pos(key), "you must specify a value when using %s", key)
			}
		case key == "action" || key == "local_action" || !slices.Contains(known, key):
			actionKeys = append(actionKeys, key)
		}
	}
	if len(actionKeys) == 0 {
		return diag.Syntaxf(t.At, "no module/action detected in task")
	}
	if len(actionKeys) > 1 {
		return t.conflict(actionKeys, known)
	}
	key := actionKeys[0]
	t.Action, t.ActionAt, t.Local = key, t.Keywords.Pos(key), key == "local_action"
	t.Args = value.NewDict(0)
	if err := t.addArgs(t.Keywords.Get("args"), t.Keywords.Pos("args")); err != nil {
		return err
	}
	if key == "action" || t.Local {
		return t.parseActionKeyword(t.Keywords.Get(key))
	}
	return t.addArgs(t.Keywords.Get(key), t.ActionAt)
}

// conflict explains two keys that are no keywords. Usually one of them is a misspelt keyword.
func (t *Task) conflict(keys, known []string) error {
	for _, key := range slices.Backward(keys) {
		if hint := diag.DidYouMean(key, known); hint != "" && t.Keywords.Dict(key) == nil {
			return diag.Syntaxf(t.Keywords.Pos(key), "'%s' is not a valid attribute for a Task", key).WithCode(diag.UnknownKeyword).WithHint(hint)
		}
	}
	return diag.Syntaxf(t.Keywords.Pos(keys[1]), "conflicting action statements: %s", strings.Join(keys, ", ")).
		WithHint("A task has one module. If '" + keys[1] + "' is an option of '" + keys[0] + "', indent it further.")
}

// parseActionKeyword reads `action: name k=v` and `action: {module: name, k: v}`.
func (t *Task) parseActionKeyword(raw any) error {
	options, isMapping := raw.(*value.Dict)
	if isMapping {
		options, raw = options.Clone(), options.Get("module")
		options.Delete("module")
	}
	text, _ := value.Text(raw)
	words, _ := splitWords(text)
	if len(words) == 0 {
		return diag.Syntaxf(t.ActionAt, "no module/action detected in task")
	}
	t.Action = words[0].text
	var rest any = strings.TrimPrefix(strings.TrimSpace(text), t.Action)
	if template, trusted := raw.(*value.Template); trusted {
		rest = value.Trusted(rest.(string), template.At)
	}
	if isMapping {
		if nested := options.Get("args"); nested != nil {
			options.Delete("args")
			if err := t.addArgs(nested, t.ActionAt); err != nil {
				return err
			}
		}
		t.Args.Update(options)
	}
	return t.addArgs(rest, t.ActionAt)
}

func (t *Task) addArgs(raw any, at diag.Pos) error {
	switch raw := raw.(type) {
	case nil:
		return nil
	case *value.Dict:
		t.Args.Update(raw)
		return nil
	case string, *value.Template:
		return t.addKeyValues(raw, at)
	}
	return diag.Syntaxf(at, "the arguments of '%s' must be a mapping or text, not a %s", t.Action, value.TypeName(raw)).
		WithHint("If this is meant as text, quote it.")
}

func (t *Task) addKeyValues(raw any, at diag.Pos) error {
	template, isTemplate := raw.(*value.Template)
	if isTemplate && raw == t.Keywords.Get("args") {
		t.ArgsTemplates = append(t.ArgsTemplates, template)
		return nil
	}
	name := strings.TrimPrefix(ShortName(t.Action), "ansible.windows.")
	args, err := ParseKeyValues(raw, spec.IsFreeForm(name), at)
	if err != nil {
		return err
	}
	if rest := args.Get(spec.RawParams); rest != nil && !spec.TakesText(name) && !value.HasTemplateSyntax(name) {
		template, isTemplate := rest.(*value.Template)
		if !isTemplate {
			// Ansible refuses this while parsing or while running, depending on the level.
			t.Args.Update(args)
			return nil
		}
		t.ArgsTemplates = append(t.ArgsTemplates, template)
		args.Delete(spec.RawParams)
	}
	t.Args.Update(args)
	return nil
}

// FileArg returns the file that an include or import names, as written.
func (t *Task) FileArg() any { return cmp.Or(t.Args.Get(spec.RawParams), t.Args.Get("file")) }

// HasStrayText reports whether free-form text was given to an action that takes none.
func (t *Task) HasStrayText() bool {
	name := strings.TrimPrefix(ShortName(t.Action), "ansible.windows.")
	return t.Args.Has(spec.RawParams) && !spec.TakesText(name) && !value.HasTemplateSyntax(name)
}

func (t *Task) checkKeywords() error {
	if raw := t.Keywords.Get("loop_control"); raw != nil {
		control, ok := raw.(*value.Dict)
		if !ok {
			return diag.Syntaxf(t.Keywords.Pos("loop_control"), "loop_control must be a mapping, though it can contain variables")
		}
		if err := refuseUnknown(control, loopControlKeywords, "LoopControl"); err != nil {
			return err
		}
	}
	if err := t.readRegister(); err != nil {
		return err
	}
	action := ShortName(t.Action)
	if traits := spec.FlowTraits(action); !traits.Has(spec.Includes) || traits.Has(spec.PassesAll) {
		return nil
	}
	for key := range t.Keywords.All() {
		if key != t.Action && key != t.LoopKey && !slices.Contains(dynamicIncludeKeywords, key) {
			return diag.Syntaxf(t.Keywords.Pos(key), "'%s' is not a valid attribute for %s", key, action).WithCode(diag.UnknownKeyword).
				WithHint("To give it to the included tasks, put it under 'apply'.")
		}
	}
	return nil
}
