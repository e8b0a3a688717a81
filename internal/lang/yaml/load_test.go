package yaml

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

func TestLoadAgreesWithAnsible(t *testing.T) {
	data, err := os.ReadFile("testdata/load.jsonl")
	require.NoError(t, err)
	for line := range bytes.Lines(data) {
		var c struct {
			ID, Source string
			Want       map[string]struct{ Value, Error string }
		}
		require.NoError(t, json.Unmarshal(line, &c))
		for level, want := range c.Want {
			loader := Loader{Level: compat.MustParse(strings.Replace(level, "all", "2.20", 1))}
			got, err := loader.Load([]byte(c.Source), "vars.yml")
			if want.Error != "" {
				assert.Error(t, err, c.ID)
			} else if assert.NoError(t, err, c.ID) {
				assert.Equal(t, want.Value, value.Repr(got), c.ID)
			}
		}
	}
}

func TestOnlyOwnContentHoldsTemplates(t *testing.T) {
	source := []byte("a: '{{ x }}'\nb: !unsafe {c: ['{{ x }}']}\nd: !vault |\n  secret\n'{{ key }}':\n  - 1\n  - 2\n")
	loaded, err := Load(source, "f.yml")
	require.NoError(t, err)
	raw := loaded.(*value.Dict)
	assert.Equal(t, diag.Pos{File: "f.yml", Line: 1, Column: 4}, raw.Get("a").(*value.Template).At)
	assert.Equal(t, []any{"{{ x }}"}, raw.Dict("b").Get("c").(*value.List).Items)
	assert.Equal(t, "secret\n", raw.Get("d").(*value.Vaulted).Ciphertext)
	assert.Equal(t, 5, raw.Pos("{{ key }}").Line)
	assert.Equal(t, 7, raw.Get("{{ key }}").(*value.List).Pos(1).Line)

	_, err = LoadData(source, "f.yml")
	require.ErrorContains(t, err, "the YAML tag !unsafe is not known")
	loaded, err = LoadData([]byte(`a: "{{ x }}"`), "f.yml")
	require.NoError(t, err)
	assert.Equal(t, "{{ x }}", loaded.(*value.Dict).Get("a"))

	loaded, err = Load([]byte(`{"a": "{{ x }}", "b": {"__ansible_unsafe": "{{ x }}"}, "c": 1e3}`), "f.json")
	require.NoError(t, err)
	raw = loaded.(*value.Dict)
	assert.IsType(t, &value.Template{}, raw.Get("a"))
	assert.Equal(t, "{{ x }}", raw.Get("b"))
	assert.Equal(t, 1000.0, raw.Get("c"))
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for source, want := range map[string]string{
		"":                                       "None",
		"---\n# nothing\n":                       "None",
		"\ufeffa: 节点\r\n":                        "{'a': '节点'}",
		"\xff\xfea\x00:\x00 \x001\x00":           "{'a': 1}",
		"\xfe\xff\x00a\x00:\x00 \x001":           "{'a': 1}",
		"a: |\n  x\n  \t# kept\n":                `{'a': 'x\n\t# kept\n'}`,
		`[http://h/?a=b, "\\/", '\/', {? k: v}]`: `['http://h/?a=b', '\\/', '\\/', {'k': 'v'}]`,
	} {
		got, err := Load([]byte(source), "f.yml")
		require.NoError(t, err, source)
		assert.Equal(t, want, value.Repr(got))
	}
}

func TestDuplicateKeysAreReported(t *testing.T) {
	var lines []int
	loader := Loader{Warn: func(w *diag.Error) { lines = append(lines, w.At.Line) }}
	_, err := loader.Load([]byte("a: &m {p: 1}\nb: {<<: *m, p: 2}\na: 3\n"), "f.yml")
	require.NoError(t, err)
	assert.Equal(t, []int{3}, lines)
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	bomb := "a0: &a0 [x]\n"
	for i := range 8 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 10))
	}
	for _, c := range []struct {
		source string
		line   int
		says   string
	}{
		{"a: 1\nb: {{ x }}\n", 2, "starts with {{"},
		{"- a: 1\n  b: 2\n  c: {{ x }}/y\n  d: 4\n", 3, "starts with {{"},
		{"a:\n\t- b\n", 2, "tabs"},
		{"a: 1\nb: note: this\n", 2, "colon"},
		{"a: 1\nb: 2\nc: 'x' in y\nd: 1\n", 3, "must end with it"},
		{"a: 1\nb: \"open\nc: 2\n", 2, "never closed"},
		{"a:\n    b: 1\n    c: 1\n  d: 2\n", 4, "indentation"},
		{"a: 1\nb: *.txt\n", 2, "starts with *"},
		{"a: 1\nb: *none\n", 2, "unknown anchor"},
		{"a: 1\n---\nb: 2\n", 2, "single YAML document"},
		{"a: 1\nb: \xb5\n", 2, "UTF-8"},
		{"a: &a [*a]\n", 1, "its own anchor"},
		{strings.Repeat("[", 600) + "a" + strings.Repeat("]", 600), 1, "nested"},
		{bomb, 7, "aliases expand"},
	} {
		_, err := Load([]byte(c.source), "f.yml")
		var problem *diag.Error
		require.ErrorAs(t, err, &problem, c.source)
		assert.Equal(t, diag.Syntax, problem.Kind)
		assert.Equal(t, c.line, problem.At.Line, c.source)
		assert.ErrorContains(t, err, c.says)
	}
}

func BenchmarkLoadTasks(b *testing.B) {
	tasks := bytes.Repeat([]byte(`
- name: Write the unit
  template:
    src: "{{ item }}.j2"
    dest: /etc/systemd/system/{{ item }}
    mode: 0644
  loop: [kubelet.service, etcd.service]
  when: inventory_hostname in groups['nodes']
`), 100)
	b.SetBytes(int64(len(tasks)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Load(tasks, "tasks.yml"); err != nil {
			b.Fatal(err)
		}
	}
}
