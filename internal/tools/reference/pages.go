package reference

import (
	"cmp"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
)

// pageOf makes a page from a collection's documentation. around has its examples and results, if any.
func pageOf(name string, doc, around *value.Dict) Module {
	m := Module{
		Name: spec.ShortName(name), FullName: name, File: doc.Text("filename"), Summary: plain(doc.Text("short_description")),
		Notes: paragraphs(doc.Get("description")), Remarks: paragraphs(doc.Get("notes")), Examples: strings.TrimSpace(around.Text("examples")),
		Options: optionsIn(doc.Dict("options"), ""), Results: optionsIn(around.Dict("return"), ""),
	}
	if deprecated := doc.Dict("deprecated"); deprecated != nil {
		m.Notes = append(m.Notes, plain("Deprecated. "+deprecated.Text("why")+" "+deprecated.Text("alternative")+deprecated.Text("alternatives")))
	}
	if needs := paragraphs(doc.Get("requirements")); len(needs) > 0 {
		m.Notes = append(m.Notes, "It needs: "+strings.Join(needs, "; "))
	}
	if authors := paragraphs(doc.Get("author")); len(authors) > 0 {
		m.Notes = append(m.Notes, "By "+strings.Join(authors, ", "))
	}
	return m
}

// optionsIn lists options or results, each before those within it, whose names start with its own.
func optionsIn(described *value.Dict, prefix string) (options []Option) {
	for name := range described.All() {
		d := described.Dict(name)
		option := spec.Option{
			Name: prefix + name, Doc: strings.Join(paragraphs(d.Get("description")), " "), TypeName: d.Text("type"),
			Required: d.Flag("required"), Aliases: value.Strings(d.Get("aliases")), Choices: value.Strings(d.Get("choices")), Default: d.Text("default"),
		}
		if d.Dict("choices") != nil {
			option.Choices = d.Dict("choices").Names()
		}
		if d.Has("elements") {
			option.TypeName += " of " + d.Text("elements")
		}
		if d.Has("returned") {
			option.Doc += " Returned: " + strings.TrimSuffix(plain(d.Text("returned")), ".") + "."
		}
		if sources := sourcesOf(d); sources != nil {
			option.Doc += " Set by " + strings.Join(sources, ", ") + "."
		}
		options = append(options, Option{option})
		options = append(options, optionsIn(cmp.Or(d.Dict("suboptions"), d.Dict("contains"), d.Dict("options")), option.Name+".")...)
	}
	return options
}

// sourcesOf names the variables and the keys of ansible.cfg that set a plugin's option.
func sourcesOf(option *value.Dict) (names []string) {
	for _, kind := range []string{"vars", "env", "ini"} {
		sources, _ := value.Items(option.Get(kind))
		for _, source := range sources {
			d, _ := source.(*value.Dict)
			names = append(names, cmp.Or(d.Text("name"), "["+d.Text("section")+"] "+d.Text("key")))
		}
	}
	return names
}

func paragraphs(v any) []string { return value.Map(value.Strings(v), plain) }

var (
	markup  = lazy.Regexp(`\b(?:(RV|[OVE])\(((?:[^\\)]|\\.)+)\)|([IBCMULRP])\(([^)]+)\))`)
	escaped = lazy.Regexp(`\\(.)`)
)

// plain turns the markup of Ansible's documentation, such as C(text), into plain text.
func plain(text string) string {
	return markup().ReplaceAllStringFunc(strings.TrimSpace(text), func(found string) string {
		parts := markup().FindStringSubmatch(found)
		content := cmp.Or(escaped().ReplaceAllString(parts[2], "$1"), parts[4])
		label, target, _ := strings.Cut(content, ",")
		switch parts[1] + parts[3] {
		case "I", "B", "M", "U":
			return content
		case "L":
			return label + " <" + strings.TrimSpace(target) + ">"
		case "R":
			return label
		case "P":
			label, _, _ = strings.Cut(content, "#")
			return label
		}
		return "`" + strings.TrimPrefix(content, "ignore:") + "`"
	})
}
