package inventory

import (
	"cmp"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/textfile"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

// iniComment matches a line that is a comment, which may be in any encoding.
var iniComment = lazy.Regexp(`(?m)^[ \t]*[#;][^\r\n\x00]*`)

// iniReader holds the section that is being read.
type iniReader struct {
	*Builder
	group *Group
	kind  string // "hosts", "vars" or "children"
	// pending holds the mentions of groups that no section has defined yet.
	pending []mention
}

type mention struct {
	name   string
	parent *Group // nil for a vars section
	at     diag.Pos
}

func (b *Builder) readINI(text, path string) error {
	r := &iniReader{Builder: b, group: b.Group("ungrouped"), kind: "hosts"}
	for n, line := range textfile.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' || line[0] == ';' {
			continue
		}
		at := diag.Pos{File: path, Line: n + 1}
		if pasted := cmp.Or(textfile.Fence(line, at), textfile.InPairs.Find(withoutComment(line), at)); pasted != nil {
			b.inv.options.Warn(pasted)
		}
		if err := r.line(line, at); err != nil {
			return err
		}
	}
	if len(r.pending) == 0 {
		return nil
	}
	first := r.pending[0]
	if first.parent == nil {
		return diag.Errorf(first.at, "Section [%s:vars] not valid for undefined group: %s", first.name, first.name)
	}
	return diag.Errorf(first.at, "Section [%s:children] includes undefined group: %s", first.parent.Name, first.name)
}

func withoutComment(line string) string {
	line, _, _ = strings.Cut(line, "#")
	return strings.TrimSpace(line)
}

func (r *iniReader) line(line string, at diag.Pos) error {
	bare := withoutComment(line)
	if bare[0] == '[' && strings.IndexByte(bare, ']') == len(bare)-1 {
		return r.section(bare[1:len(bare)-1], at)
	}
	switch r.kind {
	case "vars":
		key, text, isPair := strings.Cut(line, "=")
		if !isPair {
			return diag.Errorf(at, "Expected key=value in a :vars section")
		}
		key, text = strings.TrimSpace(key), strings.TrimSpace(text)
		vars := value.NewDict(1)
		vars.Put(value.Entry{Key: key, Value: r.typed(text, at), At: &at})
		// After a number or a value in quotes, a comment is one.
		if comment := textfile.Comment(key, text, at); comment != nil && vars.Text(key) == text {
			r.inv.options.Warn(comment)
		}
		return r.SetGroupVars(r.group, vars)
	case "children":
		if strings.ContainsAny(bare, " \t:]") {
			return diag.Errorf(at, "Expected group name, got: %s", bare)
		}
		if r.inv.groups[bare] == nil {
			r.pending = append(r.pending, mention{bare, r.group, at})
			return nil
		}
		return r.Nest(r.group, r.Group(bare), at)
	}
	return r.hostLine(line, at)
}

func (r *iniReader) section(header string, at diag.Pos) error {
	name, kind, hasKind := strings.Cut(header, ":")
	if name == "" || strings.ContainsAny(header, " \t") {
		return diag.Errorf(at, "Invalid section entry: '[%s]'", header).WithHint("A section's name has no blanks.")
	}
	if !hasKind {
		kind = "hosts"
	}
	if kind != "hosts" && kind != "vars" && kind != "children" {
		return diag.Errorf(at, "Section [%s] has unknown type: %s", header, kind).WithHint(diag.DidYouMean(kind, []string{"vars", "children"}))
	}
	if kind == "vars" && r.inv.groups[name] == nil {
		r.pending = append(r.pending, mention{name: name, at: at})
	}
	r.group, r.kind = r.Group(name), kind
	if kind == "vars" {
		return nil
	}
	waiting := r.pending
	r.pending = nil
	for _, m := range waiting {
		if m.name != name {
			r.pending = append(r.pending, m)
		} else if m.parent != nil {
			if err := r.Nest(m.parent, r.group, m.at); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *iniReader) hostLine(line string, at diag.Pos) error {
	words, err := shlex.SplitComments(line)
	if err != nil || len(words) == 0 {
		return diag.Errorf(at, "Error parsing host definition: a quote is not closed")
	}
	if name := words[0]; name == "---" || strings.HasSuffix(name, ":") && !strings.HasSuffix(name, "::") {
		return diag.Errorf(at, "Invalid host pattern '%s'", name).WithHint("If this file is YAML, name it *.yml.")
	}
	vars := value.NewDict(len(words) - 1)
	for i, pair := range words[1:] {
		key, text, isPair := strings.Cut(pair, "=")
		if !isPair {
			return diag.Errorf(at, "Expected key=value host variable assignment in word %d", i+2).WithHint("Quote a value that has blanks.")
		}
		vars.Put(value.Entry{Key: key, Value: r.typed(text, at), At: &at})
	}
	return r.addHosts(words[0], r.group, vars, at)
}

// typed reads text as a Python literal if it is one, as Ansible does in an INI inventory.
func (r *iniReader) typed(text string, at diag.Pos) any {
	var v any = text
	if literal, ok := jinja.ParseLiteral(text, false); ok {
		v = value.WithoutTuples(literal)
	}
	if value.Is[value.Bytes](v) || r.inv.options.Files.YAML.Level.INIHasNoBytes {
		v = value.MapLeaves(v, func(leaf any) any {
			if bytes, isBytes := leaf.(value.Bytes); isBytes {
				return string(bytes)
			}
			return leaf
		})
	}
	return value.TrustAll(v, at)
}
