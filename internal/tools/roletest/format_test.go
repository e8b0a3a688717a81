package roletest

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/yaml"
)

const schemaFile = repository + "/docs/test-format.schema.json"

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// schemaValidator returns a function that checks a file against the published schema.
func schemaValidator(t *testing.T) func(path string) error {
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	require.NoError(t, err)
	return func(path string) error {
		document, err := yaml.LoadData([]byte(readText(t, path)), path)
		require.NoError(t, err)
		instance, err := jsonschema.UnmarshalJSON(strings.NewReader(value.JSON(inert(document), value.JSONStyle{})))
		require.NoError(t, err)
		return schema.Validate(instance)
	}
}

func TestPublishedSchemaIsCurrent(t *testing.T) {
	assert.Equal(t, Schema()+"\n", readText(t, schemaFile), "run: go run ./cmd/gplay test --schema > docs/test-format.schema.json")
}

func TestParserAndSchemaAcceptOurFiles(t *testing.T) {
	validate := schemaValidator(t)
	files, _, err := discover([]string{repository + "/roles", repository + "/playbooks", repository + "/docs/examples/kubespray-reset.yml", repository + "/docs/examples/kubespray-upgrade.yml", repository + "/testdata/incidents"})
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		_, err := parseFile(file)
		assert.NoError(t, err)
		assert.NoError(t, validate(file), file)
	}
}

func TestMistakesAreRefused(t *testing.T) {
	inTest := func(keys string) string { return "version: 1\ntests:\n- {name: a, " + keys + "}" }
	expect := func(keys string) string { return inTest("expect: [{" + keys + "}]") }
	validate := schemaValidator(t)
	for _, c := range []struct {
		text, want   string
		beyondSchema bool
	}{
		{text: "", want: ":1: this is not a test file"},
		{text: "- hosts: all", want: ":1: this is not a test file"},
		{text: "version: 2\nfuture: 1\ntests: [{name: a}]", want: ":1: this gplay reads version 1 of the test format, not 2"},
		{text: "version: 1", want: "'tests' is missing"},
		{text: "version: 1\ntests: []", want: ":2: 'tests' must not be empty"},
		{text: "version: 1\ntests: {name: a}", want: ":2: 'tests' must be a list, not a mapping"},
		{text: "version: 1\ntests: [a]", want: ":2: 'tests' must be made of keys and values, not text"},
		{text: "version: 1\ntests: [{role: a}]", want: ":2: 'name' is missing"},
		{text: inTest("expct: []"), want: ":3: unknown key 'expct'. Did you mean 'expect'?"},
		{text: inTest("expect: "), want: ":3: 'expect' must be a list, not empty"},
		{text: inTest("system: ubuntu-24.05"), want: "Did you mean 'ubuntu-24.04'?"},
		{text: inTest("settings: {compat: 2.20}"), want: "'compat' must be text, not a number. Put it in quotes."},
		{text: inTest("settings: {undefined: maybe}"), want: "must be one of safe, strict, lenient"},
		{text: inTest("check_mode: sure"), want: "'check_mode' must be true or false, not text"},
		{text: inTest("hosts: [a]"), want: "'hosts' must be a mapping, not a list"},
		{text: inTest("hosts: {a: {port: 1}}"), want: "unknown key 'port'"},
		{text: inTest("mocks: [{lookup: pipe, value: a, module: b}]"), want: "'module' does not belong here"},
		{text: inTest("mocks: [{module: b, value: a}]"), want: "'value' does not belong here"},
		{text: expect("times: 1"), want: "this needs one of the keys ran, skipped"},
		{text: expect("ran: a, skipped: b"), want: "'skipped' does not belong here"},
		{text: expect("never_ran: a, times: 1"), want: "'times' does not belong here"},
		{text: expect("never_ran: "), want: "'never_ran' must be made of keys and values, not empty"},
		{text: expect("ran: a, times: 0"), want: "Use never_ran"},
		{text: expect("never_ran: a, args: {cmd: {contain: x}}"), want: "Did you mean 'contains'?"},
		{text: expect("never_ran: a, args: {cmd: }"), want: "this checks nothing"},
		{text: expect("failed: ''"), want: "'failed' must not be empty"},
		{text: inTest("files: {/a: {mod: 1}}"), want: "Did you mean 'mode'?"},
		{text: inTest("services: {a: running}"), want: "must be one of started, stopped"},
		{text: inTest("users: [{name: a}]"), want: "'users' must be text, not a mapping"},
		{text: expect("package: a, enabled: true"), want: "'enabled' does not belong here"},

		{inTest("files: {/a: {content: {b: c}}}"), "must be text, not a mapping", true},
		{inTest("files: {/a: {state: link}}"), "a link needs 'target'", true},
		{inTest("include: none.yml"), ":3: cannot read none.yml", true},
		{inTest("before: [{playbook: a, role: b}]"), "'playbook' does not go with", true},
		{expect("file: /a, query: b, equals: c"), "does not tell its format", true},
		{expect("file: /a, state: absent, lacks: b"), "nothing more can be expected", true},
		{expect("file: /a, mode: rw"), "'mode' must be octal", true},
		{expect("service: a, state: absent"), "must be one of started, stopped", true},
		{inTest("role: a, playbook: b"), "'playbook' does not go with", true},
		{inTest("role: a, role: b"), "role", true},
		{inTest("cases: [{name: b}, {name: b}]"), "the name 'b' is used twice", true},
		{inTest("mocks: [{lookup: pipe}]"), "needs either 'value' or 'fail'", true},
		{inTest("mocks: [{fail: a, sequence: [{fail: b}]}]"), "'sequence' does not go with", true},
		{inTest("mocks: [{sequence: [{fail: a, unreachable: b}]}]"), "'unreachable' does not go with", true},
		{expect("var: a"), "'var' needs equals", true},
		{expect("var: a, matches: '('"), ":3: ", true},
		{expect("order: [a, b, a]"), "each named once", true},
		{expect("ran: {}"), "names neither a task nor a module", true},
	} {
		path := filepath.Join(t.TempDir(), "a_test.yml")
		require.NoError(t, os.WriteFile(path, []byte(c.text), 0o644))
		_, err := parseFile(path)
		assert.ErrorContains(t, err, c.want, c.text)
		if !c.beyondSchema {
			assert.Error(t, validate(path), "the schema accepts %s", c.text)
		}
	}
}

func TestDocsAreCurrent(t *testing.T) {
	reference := readText(t, repository+"/docs/test-format.md")
	for _, structure := range []any{testFile{}, test{}, host{}, group{}, Settings{}, mock{}, expectation{}, subject{}, earlier{}, fileState{}, userState{}, serviceState{}} {
		for _, f := range fieldsOf(reflect.TypeOf(structure)) {
			assert.NotEmpty(t, f.Tag.Get("doc"), f.key)
			for _, word := range append(f.choices, f.key) {
				assert.True(t, strings.Contains(reference, "`"+word+"`"), "the reference lacks %s", word)
			}
		}
	}
	_, example, _ := strings.Cut(readText(t, repository+"/docs/examples/kubespray-reset.yml"), "version: 1\n")
	assert.Contains(t, readText(t, repository+"/docs/testing-roles.md"), example)
}
