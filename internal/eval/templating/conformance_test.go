package templating_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/filters/filtertest"
	"github.com/gplay-project/gplay/internal/eval/lookups"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/yaml"
)

// TestRecordedAnswers compares with what ansible-core answered. Each line of a file in testdata
// has a source, its kind (value, when, file or yaml), its vars, and the answer at each level.
func TestRecordedAnswers(t *testing.T) {
	files, err := filepath.Glob("testdata/*.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, level := range filtertest.Levels {
		scratch := filepath.Join(t.TempDir(), "case.j2")
		for _, file := range files {
			engine := newEngine(templating.Config{Level: compat.MustParse(level), Native: filepath.Base(file) == "jinja2_native.jsonl"})
			data, err := os.ReadFile(file)
			require.NoError(t, err)
			for line := range strings.Lines(string(data)) {
				parsed, err := value.ParseJSON(line)
				require.NoError(t, err)
				c := parsed.(*value.Dict)
				want := filtertest.Wanted(c, level)
				if want == nil {
					continue
				}
				t.Run(level+"/"+c.Text("id"), func(t *testing.T) {
					got, err := answer(t, c, compat.MustParse(level), caseEnv(engine, level, c.Dict("vars")), scratch)
					assert.Equal(t, canonical(want), canonical(outcome(got, err)), "%s\nerror: %v", c.Text("source"), err)
				})
			}
		}
	}
}

func caseEnv(engine *templating.Engine, level string, variables *value.Dict) *testEnv {
	raw := value.DictOf("omit", value.Omit, "inventory_hostname", "localhost", "ansible_check_mode", false,
		"groups", value.DictOf("all", []string{"localhost"}), "group_names", []string{"ungrouped"})
	for name, v := range variables.All() {
		raw.Set(name, value.MapLeaves(v, func(leaf any) any {
			if text, ok := leaf.(string); ok {
				return value.Trusted(text, here)
			}
			return leaf
		}))
	}
	env := newEnv(engine, raw)
	env.lazy = compat.MustParse(level).DeferredUndefined
	return env
}

func answer(t *testing.T, c *value.Dict, level compat.Level, env *testEnv, scratch string) (any, error) {
	source := c.Text("source")
	switch c.Text("kind") {
	case "when":
		return env.condition(source, nil)
	case "file":
		require.NoError(t, os.WriteFile(scratch, []byte(source), 0o600))
		return env.engine.RenderFile(scratch, value.DictOf("dest", "/out"), env)
	case "yaml":
		loaded, err := (&yaml.Loader{Level: level}).Load([]byte(source), "case.yml")
		if err != nil {
			return nil, err
		}
		if loaded == nil {
			loaded = value.NewDict(0)
		}
		if _, ok := loaded.(*value.Dict); !ok {
			return nil, errors.New("include_vars needs a mapping")
		}
		env.raw.Set("loaded", loaded)
		text, err := env.value("repr: {{ loaded }}")
		return strings.TrimPrefix(value.Str(text), "repr: "), err
	}
	v, err := env.value(source)
	if text, _ := v.(string); text == value.Omit {
		v = "Hello world!"
	}
	return v, err
}

func outcome(v any, err error) *value.Dict {
	if _, undefined := errors.AsType[*templating.UndefinedError](err); undefined {
		return value.DictOf("error", "undefined")
	} else if err != nil {
		return value.DictOf("error", "other")
	}
	return value.DictOf("value", v)
}

func canonical(d *value.Dict) string { return value.JSON(d, value.JSONStyle{SortKeys: true}) }

// The names are those that ansible-doc lists for ansible.builtin at 2.20.
func TestEveryBuiltinExists(t *testing.T) {
	engine := engineAt("2.20")
	for form, names := range map[string]string{
		"{{ x | ansible.builtin.%s }}": `abs attr b64decode b64encode basename batch bool capitalize center checksum combinations combine comment commonpath count d
			default dict2items dictsort difference dirname e escape expanduser expandvars extract fileglob filesizeformat first flatten
			float forceescape format from_json from_yaml from_yaml_all groupby hash human_readable human_to_bytes indent int intersect
			items items2dict join last length list log lower mandatory map max md5 min normpath password_hash path_join permutations pow
			pprint product quote random realpath regex_escape regex_findall regex_replace regex_search reject rejectattr rekey_on_member
			relpath replace reverse root round safe select selectattr sha1 shuffle slice sort split splitext strftime string striptags
			subelements sum symmetric_difference ternary title to_datetime to_json to_nice_json to_nice_yaml to_uuid to_yaml tojson trim
			truncate type_debug union unique unvault upper urldecode urlencode urlize urlsplit vault win_basename win_dirname
			win_splitdrive wordcount wordwrap xmlattr zip zip_longest`,
		"{{ x is ansible.builtin.%s }}": `abs all any boolean callable change changed contains defined directory divisibleby eq equalto escaped even exists failed failure
			false falsy file filter finished float ge greaterthan gt in integer is_abs is_dir is_file is_link is_mount is_same_file isnan
			issubset issuperset iterable le lessthan link link_exists lower lt mapping match mount nan ne none number odd reachable regex
			same_file sameas search sequence skip skipped started string subset succeeded success successful superset test timedout true
			truthy undefined unreachable upper uri url urn vault_encrypted vaulted_file version version_compare`,
	} {
		for name := range strings.FieldsSeq(names) {
			assert.Empty(t, engine.TemplatesIn(value.Trusted(fmt.Sprintf(form, name), here)).Problems(), name)
		}
	}
	for name := range strings.FieldsSeq(`config csvfile dict env file fileglob first_found indexed_items ini inventory_hostnames items lines list nested password pipe
			random_choice sequence subelements template together unvault url varnames vars`) {
		assert.True(t, lookups.New(lookups.Config{}).Has("ansible.builtin."+name), name)
	}
}
