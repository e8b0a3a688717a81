package lookups

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/filters"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/py/configparser"
	"github.com/gplay-project/gplay/internal/py/re"
)

const iniOptions = "allow_no_value allow_none case_sensitive default encoding file interpolation re section type"

// iniTerm splits "key name=value ...", in which the key and the values may hold spaces.
func iniTerm(term string, options *value.Dict) string {
	pairs := re.MustCompile(`(?:^|\s+)(`+strings.ReplaceAll(iniOptions, " ", "|")+`)=`, 0).Split(term, 0)
	for pair := range slices.Chunk(pairs[1:], 2) {
		options.Set(pair[0], pair[1])
	}
	return strings.TrimSpace(pairs[0])
}

// isCaseSensitive reads that option as Ansible does: from the keyword alone, and any text as true.
func (c *call) isCaseSensitive(withInline *value.Dict) bool {
	sensitive := value.Truthy(c.options.Get("case_sensitive"))
	if meant, isFlag := value.Bool(withInline.Get("case_sensitive")); isFlag && meant != sensitive {
		c.env.Warn(diag.Errorf(diag.Pos{}, "the ini lookup takes case_sensitive for %t here", sensitive).
			WithHint("Give it as a keyword, with a boolean."))
	}
	return sensitive
}

func ini(c *call) ([]any, error) {
	return c.each(func(term string) ([]any, error) {
		options := c.options.Clone()
		key := iniTerm(term, options)
		if !c.config.Level.INIInterpolationOption && options.Delete("interpolation") {
			c.env.Warn(diag.Errorf(diag.Pos{}, "the ini lookup has no option 'interpolation' before ansible-core 2.18"))
		}
		options = c.withFlagsRead(options)
		if option, _, isPair := strings.Cut(key, "="); isPair && !options.Flag("re") {
			return nil, &unknownOption{option, iniOptions}
		} else if key == "" {
			return nil, fmt.Errorf("No key to lookup was provided as first term with in string inline options: %s", term)
		}
		name, sectionName, kind, encoding := "ansible.ini", "global", "ini", "utf-8"
		dialect, isPattern := iniDialect{Dialect: configparser.Dialect{Headless: true, Repeats: configparser.Refused}, interpolation: true}, false
		err := readOptions(options, "file", &name, "section", &sectionName, "type", &kind, "encoding", &encoding, "re", &isPattern,
			"allow_none", &dialect.BareKeys, "allow_no_value", &dialect.BareKeys,
			"interpolation", &dialect.interpolation)
		if err != nil {
			return nil, err
		}
		dialect.CaseSensitive = c.isCaseSensitive(options)
		if kind != "ini" && kind != "properties" {
			return nil, &templating.OptionError{Option: "type", Want: "ini or properties"}
		}
		text, err := c.readText(name, encoding, false)
		if err != nil {
			return nil, err
		}
		if kind == "properties" {
			sectionName = ""
		} else if sectionName == "" {
			return nil, fmt.Errorf("%s: No section ''", name)
		}
		section, err := dialect.section(text, name, sectionName)
		if err != nil {
			return nil, err
		}
		if isPattern {
			return dialect.matching(section, key)
		}
		if !section.Has(dialect.Fold(key)) {
			if fallback := options.Get("default"); fallback != nil {
				return filters.Flatten([]any{fallback}, 1, false), nil
			}
			return []any{""}, nil
		}
		v, err := dialect.get(section, key, 0)
		if v == nil { // a key with no value
			return nil, err
		}
		return []any{v}, err
	})
}

// iniDialect holds the options of Python's configparser.
type iniDialect struct {
	configparser.Dialect
	interpolation bool
}

// section returns a section's keys over those of [DEFAULT].
func (d iniDialect) section(text, path, name string) (*value.Dict, error) {
	sections, err := d.Parse(text, path)
	if err != nil {
		return nil, err
	} else if !sections.Has(name) {
		return nil, fmt.Errorf("%s: No section '%s'", path, name)
	}
	return sections.Dict(configparser.Default).With(sections.Dict(name)), nil
}

// get returns a key's value, with each %(name)s in it replaced.
func (d iniDialect) get(section *value.Dict, key string, depth int) (any, error) {
	const deepest = 10
	v, found := section.Lookup(d.Fold(key))
	if !found || depth > deepest {
		return nil, fmt.Errorf("the reference to '%s' cannot be resolved", key)
	}
	if v == nil || !d.interpolation {
		return v, nil
	}
	var text strings.Builder
	for _, m := range re.MustCompile(`%\(([^)]+)\)s|%%?|[^%]+`, 0).FindAll(value.Str(v), 0) {
		switch {
		case m.Group(0) == "%":
			return nil, fmt.Errorf("a %% in the value of '%s' must be doubled, or interpolation turned off", key)
		case m.Group(1) == "":
			text.WriteString(strings.Replace(m.Group(0), "%%", "%", 1))
		default:
			inner, err := d.get(section, m.Group(1), depth+1)
			if err != nil {
				return nil, err
			}
			text.WriteString(value.Str(inner))
		}
	}
	return text.String(), nil
}

func (d iniDialect) matching(section *value.Dict, pattern string) (values []any, err error) {
	expr, err := re.Compile(pattern, 0)
	if err != nil {
		return nil, err
	}
	for key := range section.All() {
		v, err := d.get(section, key, 0) // Ansible works out every value before it picks
		if err != nil {
			return nil, err
		}
		if expr.Match(key) != nil {
			values = append(values, v)
		}
	}
	return values, nil
}
