package roletest

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/routing"
)

// The faults here are those that content can have and still run. One that any run trips over, such as
// a missing required argument, would only flatter the tests.

// droppedKeywords are those whose loss changes what a task does.
var droppedKeywords = strings.Fields("become become_user changed_when check_mode delegate_to environment failed_when ignore_errors no_log run_once until")

// mutants lists the faults that can be planted in the content.
func (c *content) mutants() (all []*mutant) {
	for _, task := range slices.Concat(c.tasks, c.groups) {
		module, _ := c.project.Router.Resolve(task.Action, nil, task.At)
		if task.Err == nil && !module.Is(spec.Prints) {
			all = append(all, taskMutants(task, module)...)
		}
	}
	for _, folder := range c.roles {
		for _, section := range []string{"defaults", "vars", "templates"} {
			_ = filepath.WalkDir(filepath.Join(folder, section)+"/", func(path string, entry fs.DirEntry, err error) error {
				switch {
				case err != nil || entry.IsDir() || entry.Name()[0] == '.':
				case section == "templates":
					all = append(all, templateMutants(c.project.Files, path)...)
				case slices.Contains(loader.Extensions, filepath.Ext(path)):
					all = append(all, variableMutants(c.project.Files, path)...)
				}
				return nil // a role need not have the folder
			})
		}
	}
	return all
}

// taskAt finds the mapping that is an item of some list at a position.
func taskAt(raw any, at diag.Pos) (task *value.Dict) {
	switch raw := raw.(type) {
	case *value.Dict:
		for _, inner := range raw.Values() {
			task = cmp.Or(task, taskAt(inner, at))
		}
	case *value.List:
		for i, item := range raw.Items {
			if found, isMapping := item.(*value.Dict); isMapping && raw.Pos(i).Line == at.Line && raw.Pos(i).Column == at.Column {
				return found
			}
			task = cmp.Or(task, taskAt(item, at))
		}
	}
	return task
}

// brief puts content on one short line.
func brief(raw any) string {
	const longest = 80
	text := []rune(strings.Join(strings.Fields(value.Str(inert(raw))), " "))
	if len(text) > longest {
		return string(text[:longest]) + "…"
	}
	return string(text)
}

// taskPlanter collects the mutants of one task.
type taskPlanter struct {
	task    writtenTask
	isGroup bool
	mutants []*mutant
}

func (p *taskPlanter) plant(needsRun bool, fault string, change func(keywords *value.Dict)) {
	at := p.task.At
	m := &mutant{Note: Note{at, "'" + brief(cmp.Or(p.task.name(), "block")) + "' " + fault}, needs: at, needsRun: needsRun}
	if p.isGroup { // it is no step of a run
		m.needs = diag.Pos{File: at.File}
	}
	m.document = func(raw any) {
		if keywords := taskAt(raw, at); keywords != nil {
			change(keywords)
		}
	}
	p.mutants = append(p.mutants, m)
}

// without returns a keyword's items but for one, in whose place come others.
func without(items []playbook.Item, i int, others ...any) *value.List {
	values := value.Map(items, func(item playbook.Item) any { return item.Value })
	return value.NewList(slices.Replace(values, i, i+1, others...)...)
}

func taskMutants(task writtenTask, module routing.Module) []*mutant {
	p := &taskPlanter{task: task, isGroup: task.IsBlock || module.Is(spec.Imports|spec.Steers)}
	if !task.IsBlock {
		p.plant(true, "never runs", func(k *value.Dict) { k.Set("when", false) })
	}
	conditions := playbook.ItemsOf(task.Keywords, "when")
	for i, condition := range conditions {
		p.plant(false, "does not heed: "+brief(condition.Value), func(k *value.Dict) { k.Set("when", without(conditions, i, true)) })
		if text, isText := condition.Value.(string); isText {
			p.plant(false, "heeds the opposite of: "+brief(text), func(k *value.Dict) { k.Set("when", without(conditions, i, "not ("+text+")")) })
		}
	}
	handlers := playbook.ItemsOf(task.Keywords, "notify")
	for i, handler := range handlers {
		p.plant(true, "does not notify "+brief(handler.Value), func(k *value.Dict) { k.Set("notify", without(handlers, i)) })
	}
	for _, keyword := range droppedKeywords {
		if task.Keywords.Has(keyword) {
			p.plant(false, "loses "+keyword, func(k *value.Dict) { k.Delete(keyword) })
		}
	}
	if items, isList := task.Keywords.Get(task.LoopKey).(*value.List); isList && len(items.Items) > 1 {
		p.plant(true, "loses the last item of its loop", func(k *value.Dict) { k.Set(task.LoopKey, value.NewList(items.Items[:len(items.Items)-1]...)) })
	}
	if !task.IsBlock && task.ArgsTemplates == nil && module.Kind != routing.Flow && !module.Is(spec.Guard|spec.LoadsVariables) {
		p.plantInArguments(module)
	}
	return p.mutants
}

func (p *taskPlanter) plantInArguments(module routing.Module) {
	task := p.task
	rewrite := func(change func(args *value.Dict)) func(*value.Dict) {
		return func(k *value.Dict) {
			args := task.Args.Clone()
			change(args)
			for _, form := range []string{"args", "action", "local_action"} {
				k.Delete(form)
			}
			if k.Put(value.Entry{Key: task.Action, Value: args, At: &task.ActionAt}); task.Local {
				k.Set("delegate_to", "localhost")
			}
		}
	}
	for name, raw := range task.Args.All() {
		option := &spec.Option{Name: name}
		if module.Spec != nil {
			option = cmp.Or(module.Spec.Option(name), option)
		}
		if option.Source != "" {
			continue
		}
		shown := strings.Replace(name, spec.RawParams, "command", 1)
		if other, exists := another(raw, option); exists {
			p.plant(true, "has another "+shown, rewrite(func(args *value.Dict) { args.Set(name, other) }))
		}
		rest := task.Args.Clone()
		rest.Delete(name)
		isDefault := option.Default != "" && sameArgument(raw, option.Default)
		if !option.Required && !isDefault && rest.Len() > 0 && !slices.Contains(essentialArguments, option.Name) {
			p.plant(true, "loses its "+shown, rewrite(func(args *value.Dict) { args.Delete(name) }))
		}
	}
}

// essentialArguments are seldom marked as required, but hardly a task runs without them.
var essentialArguments = []string{spec.RawParams, "cmd", "argv", "name", "src", "dest", "path", "content", "line"}

var opposites = map[string]string{
	"present": "absent", "absent": "present", "latest": "present", "installed": "absent", "directory": "absent", "touch": "absent",
	"started": "stopped", "stopped": "started", "restarted": "started", "reloaded": "started",
	"yes": "no", "no": "yes", "true": "false", "false": "true",
}

// another returns a value that differs from one as written, and that the option would take too.
func another(raw any, option *spec.Option) (other any, exists bool) {
	text, isText := value.Text(raw)
	isSwitch := option.Type == reflect.TypeFor[bool]() || option.Type == reflect.TypeFor[*bool]()
	if opposite := opposites[text]; opposite != "" && (option.Choices == nil || slices.Contains(option.Choices, opposite)) {
		return opposite, true
	} else if i := slices.IndexFunc(option.Choices, func(choice string) bool { return choice != text }); i >= 0 {
		return option.Choices[i], !value.Is[*value.Template](raw) // which may come to that very choice
	}
	switch raw := raw.(type) {
	case bool:
		return !raw, true
	case int:
		return raw ^ 1, true
	case float64:
		return raw + 1, true
	case *value.Template:
		isTyped := isSwitch || option.Name == "mode" || option.Name == "state"
		return value.Trusted(raw.Source+"x", raw.At), !isTyped
	case *value.List:
		return value.NewList(raw.Items[:max(len(raw.Items)-1, 0)]...), len(raw.Items) > 0
	case *value.Dict:
		for key, inner := range raw.All() {
			if other, exists := another(inner, &spec.Option{}); exists {
				return raw.With(value.DictOf(key, other)), true
			}
		}
	}
	if _, err := strconv.ParseUint(text, 10, 64); err == nil { // the last digit's neighbour keeps a mode octal
		return text[:len(text)-1] + string(text[len(text)-1]^1), true
	}
	return strings.TrimSuffix(text, "\n") + "x", isText && !isSwitch
}

func variableMutants(files *loader.Loader, path string) (mutants []*mutant) {
	variables, _ := files.LoadVars(path) // a file that cannot be read has no place for a fault
	for name, raw := range variables.All() {
		if other, exists := another(raw, &spec.Option{}); exists {
			mutants = append(mutants, &mutant{
				Note: Note{variables.Pos(name), name + " has another value"}, needs: diag.Pos{File: path},
				document: func(raw any) {
					if loaded, isMapping := raw.(*value.Dict); isMapping {
						loaded.Set(name, other)
					}
				},
			})
		}
	}
	return mutants
}

var (
	jinjaInert  = lazy.Regexp(`(?s)\{#.*?#\}|\{%[-+]?\s*raw\b.*?endraw\s*[-+]?%\}`)
	jinjaIf     = lazy.Regexp(`(?s)\{%[-+]?\s*(?:el)?if\s+(.+?)\s*[-+]?%\}`)
	jinjaFor    = lazy.Regexp(`(?s)\{%[-+]?\s*for\s.+?\sin\s+(.+?)\s*[-+]?%\}`)
	jinjaOutput = lazy.Regexp(`(?m)^((?:[^{\n]|\{[^{%#\n]|\{\{.*?\}\})*\{\{[^\n]*?\}\}[^{\n]*)$`)
)

// templateMutants turns each if round, empties each for, and drops each line that prints a value.
func templateMutants(files *loader.Loader, path string) (mutants []*mutant) {
	data, err := files.Read(path)
	if err != nil || files.IsVaulted(path) {
		return nil
	}
	text := string(data)
	inert := jinjaInert().FindAllStringIndex(text, -1)
	plant := func(matches [][]int, fault string, change func(string) string) {
		for _, match := range matches {
			from, to := match[2], match[3]
			if slices.ContainsFunc(inert, func(span []int) bool { return span[0] < to && from < span[1] }) {
				continue
			}
			at := diag.Pos{File: path, Line: strings.Count(text[:from], "\n") + 1}
			mutants = append(mutants, &mutant{
				Note: Note{at, fmt.Sprintf(fault, brief(text[from:to]))}, needs: diag.Pos{File: path}, template: []byte(text[:from] + change(text[from:to]) + text[to:]),
			})
		}
	}
	plant(jinjaIf().FindAllStringSubmatchIndex(text, -1), "the template heeds the opposite of: %s", func(test string) string { return "not (" + test + ")" })
	plant(jinjaFor().FindAllStringSubmatchIndex(text, -1), "the template loops over none of: %s", func(string) string { return "[]" })
	lines := slices.DeleteFunc(jinjaOutput().FindAllStringSubmatchIndex(text, -1), func(match []int) bool { return strings.Contains(text[match[2]:match[3]], "{%") })
	plant(lines, "the template loses the line: %s", func(string) string { return "" })
	return mutants
}
