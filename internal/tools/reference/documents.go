package reference

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/textfile"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/lang/yaml"
)

// A document is the Python or YAML file that describes a plugin, in parts such as DOCUMENTATION.
type document struct{ path, text string }

func readDocument(path string) (document, error) {
	data, err := sys.ReadInput(context.Background(), path)
	if err == nil {
		data, err = textfile.Decode(data, path)
	}
	return document{path, strings.ReplaceAll(string(data), "\r\n", "\n")}, err
}

var (
	assignment = lazy.Regexp(`^(?:\s*:\s*\w+)?\s*=\s*(?:\(\s*)?([uU]?[rR]?)('''|"""|'|")`)
	metadata   = lazy.Regexp(`(?m)^ANSIBLE_METADATA\s*=\s*(\{[^}]*\})`)
	notOneLine = lazy.Regexp(`\\(?s:.)|["\n]`)
)

// constant returns the string that a Python file assigns to a name, and the line on which that starts.
func (d document) constant(name string) (text string, line int, found bool) {
	for at := 0; ; at += len(name) {
		next := strings.Index(d.text[at:], name)
		if next < 0 {
			return "", 0, false
		}
		at += next
		rest := d.text[at+len(name):]
		opening := assignment().FindStringSubmatch(rest)
		if opening == nil || strings.TrimSpace(d.text[strings.LastIndexByte(d.text[:at], '\n')+1:at]) != "" {
			continue
		}
		return stringLiteral(rest[len(opening[0]):], opening[1], opening[2]), strings.Count(d.text[:at], "\n") + 1, true
	}
}

// stringLiteral reads the text that follows a Python string's prefix and opening quote.
func stringLiteral(source, prefix, quote string) string {
	end := 0
	for ; end < len(source) && !strings.HasPrefix(source[end:], quote); end++ {
		if source[end] == '\\' {
			end++
		}
	}
	text := source[:min(end, len(source))]
	if strings.ContainsAny(prefix, "rR") || !strings.Contains(text, `\`) {
		return text
	}
	oneLine := notOneLine().ReplaceAllStringFunc(text, func(found string) string {
		return cmp.Or(map[string]string{`"`: `\"`, "\n": `\n`}[found], found)
	})
	if parsed, ok := jinja.ParseLiteral(`"`+oneLine+`"`, false); ok {
		return value.Str(parsed)
	}
	return text
}

// part returns one part, or nil. That of EXAMPLES is text.
func (d document) part(name string) (any, error) {
	if yaml.IsFileName(d.path) {
		whole, err := yaml.LoadData([]byte(d.text), d.path)
		parts, _ := whole.(*value.Dict)
		return parts.Get(name), err
	}
	text, line, found := d.constant(name)
	if !found {
		return nil, nil
	} else if name == "EXAMPLES" {
		return text, nil
	}
	return yaml.LoadData([]byte(strings.Repeat("\n", line-1)+text), d.path) // so that an error has the file's line
}

// metadata returns the dictionary that older modules have, or nil.
func (d document) metadata() (v any) {
	if found := metadata().FindStringSubmatch(d.text); found != nil {
		v, _ = jinja.ParseLiteral(found[1], false)
	}
	return v
}

// summaryIn parses only the summary's own lines, as a list may have ten thousand plugins.
func summaryIn(path string) string {
	const key = "short_description:"
	d, _ := readDocument(path)
	text := d.text
	if !yaml.IsFileName(d.path) {
		text, _, _ = d.constant("DOCUMENTATION")
	}
	before, after, found := strings.Cut(text, key)
	if !found {
		return undocumented
	}
	indent := before[strings.LastIndexByte(before, '\n')+1:]
	end := regexp.MustCompile(`\n {0,` + value.Str(len(indent)) + `}\S|$`).FindStringIndex(after)
	parsed, _ := yaml.LoadData([]byte(indent+key+after[:end[0]]), path)
	summary, _ := parsed.(*value.Dict)
	return cmp.Or(strings.TrimSpace(summary.Text("short_description")), undocumented)
}

// read describes the plugin of a full name from its document.
func (l *Library) read(kind, name, path string) (Description, error) {
	d, err := readDocument(path)
	if err != nil {
		return Description{}, err
	}
	data := value.DictOf("metadata", d.metadata())
	for key, part := range map[string]string{"doc": "DOCUMENTATION", "examples": "EXAMPLES", "return": "RETURN"} {
		v, err := d.part(part)
		if data.Set(key, v); err != nil {
			return Description{}, err
		}
	}
	doc := data.Dict("doc")
	if doc == nil {
		return Description{}, diag.Errorf(diag.Pos{File: path}, "the %s %s has no DOCUMENTATION", kind, name)
	}
	collection, _ := routing.SplitName(name)
	credit(doc, collection)
	for _, result := range data.Dict("return").Values() {
		credit(result, collection)
	}
	fragments := value.Strings(doc.Get("extends_documentation_fragment"))
	doc.Delete("extends_documentation_fragment")
	for _, fragment := range fragments {
		if err := l.extend(doc, fragment); err != nil {
			l.Warn(diag.Of(err))
		}
	}
	doc.Update(value.DictOf("collection", collection, "filename", path, "plugin_name", name))
	if kind == "module" {
		doc.Set("has_action", l.Router.Has(routing.ActionPlugin, name))
	}
	return Description{data, []Module{pageOf(name, doc, data)}}, nil
}

// credit notes which collection the versions in a part of a document belong to.
func credit(part any, collection string) {
	d, _ := part.(*value.Dict)
	if d == nil {
		return
	}
	if d.Has("version_added") && !d.Has("version_added_collection") {
		d.Set("version_added_collection", collection)
	}
	if deprecated := d.Dict("deprecated"); deprecated != nil && !deprecated.Has("removed_from_collection") {
		deprecated.Set("removed_from_collection", collection)
	}
	for _, key := range []string{"options", "suboptions", "contains", "attributes"} {
		for _, inner := range d.Dict(key).Values() {
			credit(inner, collection)
		}
	}
	for _, key := range []string{"env", "ini", "vars"} {
		sources, _ := value.Items(d.Get(key))
		for _, inner := range sources {
			credit(inner, collection)
		}
	}
}

// fragment finds a text that several plugins share. The end of its name may be that of a part of its file.
func (l *Library) fragment(name string) (*value.Dict, error) {
	const kind = routing.PluginKind("doc_fragments")
	part := "DOCUMENTATION"
	full, path, _ := l.fileOf(kind, name)
	if dot := strings.LastIndexByte(name, '.'); path == "" && dot >= 0 {
		part = strings.ToUpper(name[dot+1:])
		full, path, _ = l.fileOf(kind, name[:dot])
	}
	if path == "" {
		collection, _ := routing.SplitName(full)
		return nil, diag.Errorf(diag.Pos{}, "the options of the fragment %s are left out: %s", name, l.Router.Plugins.Ansible.Advice(collection))
	}
	d, err := readDocument(path)
	if err != nil {
		return nil, err
	}
	v, err := d.part(part)
	fragment, _ := v.(*value.Dict)
	if err == nil && fragment == nil {
		err = diag.Errorf(diag.Pos{File: path}, "the fragment %s is left out, as its %s is not plain text", name, part)
	}
	collection, _ := routing.SplitName(full)
	credit(fragment, collection)
	return fragment, err
}

// extend adds a fragment to a plugin's own text, which wins.
func (l *Library) extend(doc *value.Dict, name string) error {
	fragment, err := l.fragment(name)
	for key, shared := range fragment.All() {
		switch own := doc.Get(key); {
		case key == "notes" || key == "seealso":
			ownItems, _ := value.Items(own)
			if sharedItems, _ := value.Items(shared); len(sharedItems) > 0 {
				doc.Set(key, value.NewList(slices.Concat(ownItems, sharedItems)...))
			}
		case own == nil:
			doc.Set(key, shared)
		case doc.Dict(key) != nil:
			for option, sharedOption := range fragment.Dict(key).All() {
				doc.Dict(key).Set(option, overlaid(sharedOption, doc.Dict(key).Get(option)))
			}
		default:
			doc.Set(key, overlaid(shared, own))
		}
	}
	return err
}

func overlaid(shared, own any) any {
	switch own := own.(type) {
	case nil:
		return shared
	case *value.Dict:
		base, _ := shared.(*value.Dict)
		return base.With(own)
	case *value.List:
		return value.From(slices.Compact(slices.Sorted(slices.Values(append(value.Strings(shared), value.Strings(own)...)))))
	}
	return own
}
