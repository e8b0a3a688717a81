package roletest

import (
	"cmp"
	"path"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/lang/jmespath"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/py/configparser"
)

var formatsByExtension = map[string]string{
	".yml": "yaml", ".yaml": "yaml", ".json": "json", ".toml": "toml", ".ini": "ini",
	".repo": "ini", ".service": "ini", ".socket": "ini", ".timer": "ini", ".mount": "ini",
}

func (e *expectation) format() string { return cmp.Or(e.Format, formatsByExtension[path.Ext(e.File)]) }

// parse reads a file as data. Several YAML documents make a list.
func parse(format, text, name string) (any, error) {
	switch format {
	case "json":
		return value.ParseJSON(text)
	case "toml":
		data, err := inventory.ParseTOML(text, name)
		return inert(data), err
	case "ini":
		sections, err := configparser.Dialect{BareKeys: true, CaseSensitive: true, Headless: true}.Parse(text, name)
		if err != nil {
			return nil, err
		}
		data := sections.Dict("").With(sections)
		data.Delete("")
		return data, nil
	}
	if twice, _, _ := yaml.Examine(text); twice != nil {
		return nil, diag.Errorf(diag.Pos{File: name, Line: twice[0].Line}, "it has the key '%s' twice", twice[0].Key)
	}
	documents, err := yaml.LoadAll([]byte(text), name)
	if len(documents) == 1 {
		return inert(documents[0]), err
	}
	return inert(value.NewList(documents...)), err
}

// verifyQuery sees that a file can be parsed, and checks what the query finds in it, if there is one.
func (e *expectation) verifyQuery(host, text string) (*Problem, error) {
	data, err := parse(e.format(), text, e.File)
	if err != nil {
		problem := e.unmetf("expected %s on %s to be %s, but it is not", e.File, host, e.format())
		problem.Notes = []Note{{Text: err.Error()}}
		return problem, nil
	} else if e.Query == "" {
		return nil, nil
	}
	found, err := jmespath.Search(e.Query, data)
	if err != nil {
		return nil, diag.Errorf(e.pos("query"), "%w", err).WithHint(`Put a key that has other signs than letters, digits and _ in double quotes: a."b-c"`)
	}
	if wantsNothing := e.Equals.given && e.Equals.value == nil; found == nil && !wantsNothing {
		return e.unmetf("expected %s in %s on %s, but there is none", e.Query, e.File, host), nil
	}
	equal := sameData
	if e.format() == "ini" { // in which all is text
		equal = sameArgument
	}
	if unmet := e.unmet(found, equal); unmet != "" {
		problem := e.unmetf("expected %s in %s on %s %s", e.Query, e.File, host, unmet)
		problem.Notes = []Note{{Text: "it is " + value.Repr(found)}}
		return problem, nil
	}
	return nil, nil
}
