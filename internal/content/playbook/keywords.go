// Package playbook reads the syntax of plays, tasks and role entries. It opens no file and
// evaluates no template.
package playbook

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

var (
	commonKeywords = strings.Fields(`any_errors_fatal become become_exe become_flags become_method become_user
		check_mode collections connection debugger diff environment ignore_errors ignore_unreachable
		module_defaults name no_log port remote_user run_once tags throttle timeout vars`)
	roleKeywords  = slices.Concat(commonKeywords, []string{"delegate_facts", "delegate_to", "when"})
	blockKeywords = slices.Concat(roleKeywords, []string{"always", "block", "notify", "rescue"})
	taskKeywords  = slices.Concat(roleKeywords, strings.Fields(`action args async changed_when delay failed_when
		local_action loop loop_control notify poll register retries until`))
	handlerKeywords = slices.Concat(taskKeywords, []string{"listen"})
	playKeywords    = slices.Concat(commonKeywords, strings.Fields(`fact_path force_handlers gather_facts
		gather_subset gather_timeout handlers hosts max_fail_percentage order post_tasks pre_tasks roles serial
		strategy tasks user validate_argspec vars_files vars_prompt`))
	importPlaybookKeywords = slices.Concat(commonKeywords, []string{"when"})
	dynamicIncludeKeywords = strings.Fields(`action args collections debugger ignore_errors listen loop
		loop_control name no_log register run_once tags timeout vars when`)
	loopControlKeywords = strings.Fields("break_when extended extended_allitems index_var label loop_var pause")
)

// refuseUnknown reports the first key of d that is not in known.
func refuseUnknown(d *value.Dict, known []string, what string) error {
	for key := range d.All() {
		if !slices.Contains(known, key) {
			return diag.Syntaxf(d.Pos(key), "'%s' is not a valid attribute for a %s", key, what).WithCode(diag.UnknownKeyword).
				WithHint(diag.DidYouMean(key, known))
		}
	}
	return nil
}

// TaskKeywords lists the keywords of a task, for suggestions.
func TaskKeywords() []string { return handlerKeywords }

// IsKeyword reports whether name is a keyword of a play, a block or a task.
func IsKeyword(name string) bool {
	return slices.Contains(playKeywords, name) || slices.Contains(blockKeywords, name) || slices.Contains(taskKeywords, name)
}

// ShortName strips the prefixes under which ansible-core's own plugins also go.
func ShortName(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "ansible.builtin."), "ansible.legacy.")
}

// Item is one element of a keyword that takes one value or a list of them.
type Item struct {
	Value any
	At    diag.Pos
}

// ItemsOf returns the elements of a keyword; none if it is missing or None.
func ItemsOf(keywords *value.Dict, key string) []Item {
	switch v := keywords.Get(key).(type) {
	case nil:
		return nil
	case *value.List:
		items := make([]Item, len(v.Items))
		for i, item := range v.Items {
			if items[i] = (Item{item, v.Pos(i)}); !items[i].At.Known() {
				items[i].At = keywords.Pos(key)
			}
		}
		return items
	default:
		return []Item{{v, keywords.Pos(key)}}
	}
}

// IsIdentifier reports whether name can be a variable's name.
func IsIdentifier(name string) bool {
	for i, r := range name {
		if r != '_' && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (i == 0 || r < '0' || r > '9') {
			return false
		}
	}
	return name != "" && !slices.Contains([]string{"True", "False", "None", "true", "false", "none", "not"}, name)
}

// varsOf reads the vars keyword, which older content also writes as a list of mappings.
func varsOf(keywords *value.Dict) (*value.Dict, error) {
	vars := keywords.Dict("vars")
	if vars == nil {
		for _, item := range ItemsOf(keywords, "vars") {
			part, ok := item.Value.(*value.Dict)
			if !ok {
				return nil, diag.Syntaxf(item.At, "vars must be a mapping of names to values, not a %s", value.TypeName(item.Value))
			}
			vars = vars.With(part)
		}
	}
	for name := range vars.All() {
		if !IsIdentifier(name) {
			return nil, diag.Syntaxf(vars.Pos(name), "'%s' is not a valid variable name", name).
				WithHint("Use letters, digits and underscores, and do not start with a digit.")
		}
	}
	return vars, nil
}
