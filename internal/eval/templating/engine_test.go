package templating_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
)

func TestErrorsSayWhereAndWhat(t *testing.T) {
	for _, c := range []struct{ level, source, want string }{
		{"2.17", "{{ prot }}", "site.yml:7: 'prot' is undefined. Did you mean 'port'?"},
		{"2.17", "{{ conf.zome }}", "site.yml:7: 'dict object' has no attribute 'zome'. Did you mean 'zone'?"},
		{"2.20", "{{ conf.zome }}", "site.yml:7: object of type 'dict' has no attribute 'zome'. Did you mean 'zone'?"},
		{"2.20", "{{ indirect }}", "vars.yml:3: 'gone' is undefined"},
		{"2.20", "{{ port | uper }}", "site.yml:7: No filter named 'uper' in `{{ port | uper }}`. Did you mean 'upper'?"},
		{"2.20", "{{ port + }}", "site.yml:7: expected an expression, got '}}' in `{{ port + }}`"},
	} {
		_, err := envOf(t, engineAt(c.level), "port: 1\nconf: {zone: a}\nindirect: '{{ gone }}'").value(c.source)
		assert.EqualError(t, err, c.want)
	}
}

func TestResolveLeavesPlainDataAlone(t *testing.T) {
	env := envOf(t, engineAt("2.20"), "a: [1, {b: c}]")
	var got any
	assert.Zero(t, testing.AllocsPerRun(10, func() { got, _ = env.engine.Resolve(env.raw, env) }))
	assert.Same(t, env.raw, got)
}

func TestEntryThatRefersToItself(t *testing.T) {
	env := envOf(t, engineAt("2.20"), `d: {a: ["{{ d.a }}", "{{ d.a }}"]}`)
	env.lazy = true
	_, err := env.value("{{ d.a }}")
	assert.ErrorContains(t, err, "Recursive loop")
}

func TestRendersShareNothing(t *testing.T) {
	engine := engineAt("2.17")
	raw := envOf(t, engine, "{l: [1], d: {l: [1]}}").raw
	template := value.Trusted("{% set k = [0] %}{{ k.append(1) }}{{ l.append(2) }}{{ d.l.append(3) }}{{ vars.l.append(4) }}{{ k + l + d.l }}", here)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			got, err := engine.Value(template, newEnv(engine, raw))
			assert.NoError(t, err)
			assert.Equal(t, "[0, 1, 1, 2, 1, 3]", value.Repr(got))
		})
	}
	group.Wait()
	assert.Equal(t, "{'l': [1], 'd': {'l': [1]}}", value.Repr(raw))
}

const vaultHeader = "$ANSIBLE_VAULT;"

func fakeDecrypt(data []byte) ([]byte, error) {
	return bytes.TrimPrefix(data, []byte(vaultHeader)), nil
}

func TestVaultedValueIsOpenedOnlyIfUsed(t *testing.T) {
	raw := value.DictOf("d", value.DictOf("open", "a", "secret", &value.Vaulted{Ciphertext: vaultHeader + "{{ b }}"}))
	for _, level := range levels {
		got, err := newEnv(newEngine(templating.Config{Level: compat.MustParse(level), Decrypt: fakeDecrypt}), raw).value("{{ d.secret }}")
		require.NoError(t, err)
		assert.Equal(t, "{{ b }}", got)

		locked := newEnv(engineAt(level), raw)
		_, err = locked.value("{{ d.open }}")
		require.NoError(t, err)
		_, err = locked.value("{{ d.secret | default('x') }}")
		assert.ErrorContains(t, err, "no vault secrets")
	}
}

func TestRenderFile(t *testing.T) {
	role := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(role, "templates"), 0o700))
	write := func(name, text string) string {
		path := filepath.Join(role, "templates", name)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	write("part.j2", "part {{ n }}\n")
	write("broken.j2", "\n{{ gone }}\n")
	engine := newEngine(templating.Config{Level: compat.MustParse("2.17"), Decrypt: fakeDecrypt, AnsibleManaged: "from {file}"})
	env := envOf(t, engine, "n: 7")
	env.folders = []string{role}
	for _, c := range []struct {
		source  string
		options *value.Dict
		want    string
	}{
		{"{% include 'part.j2' %}!\n", nil, "part 7!\n"},
		{vaultHeader + "{{ n }}", nil, "7"},
		{"{{ ansible_managed }} to {{ template_destpath }}", value.DictOf("src", "{{ a }}.j2", "dest", "/b"), "from {{ a }}.j2 to /b"},
		{"a\n<n>\n", value.DictOf("newline_sequence", `\r\n`, "variable_start_string", "<", "variable_end_string", ">"), "a\r\n7\r\n"},
		{" {% if n %}\na{% endif %}", value.DictOf("trim_blocks", "no", "lstrip_blocks", true), "\na"},
		{"#jinja2: trim_blocks: False\n\n{{ 1 / 0 }}", nil, "main.j2:3: division by zero"},
		{"{% include 'broken.j2' %}", nil, "broken.j2:2: 'gone' is undefined"},
	} {
		got, err := engine.RenderFile(write("main.j2", c.source), c.options, env)
		if err != nil {
			got = strings.TrimPrefix(err.Error(), role+"/templates/")
		}
		assert.Equal(t, c.want, got)
	}
}

func TestExpression(t *testing.T) {
	for _, level := range levels {
		env := envOf(t, engineAt(level), "d: {l: [1, 2]}")
		got, err := env.engine.Expression("d.l | reverse", here, env)
		require.NoError(t, err)
		assert.Equal(t, "[2, 1]", value.Repr(got))
		_, err = env.engine.Expression("d.gone", here, env)
		assert.Equal(t, "undefined d.gone", verdict(false, err))
	}
}

func TestLookupTextIsNeverATemplate(t *testing.T) {
	env := newEnv(engineAt("2.17"), value.DictOf("text", "{{ 1 }}"))
	got, err := env.value("{{ lookup('list', text) }}")
	require.NoError(t, err)
	assert.Equal(t, "{{ 1 }}", got)
	_, err = env.value("{{ lookup('list', text, allow_unsafe=true) }}")
	assert.ErrorContains(t, err, "allow_unsafe is not supported")
}

func TestInspection(t *testing.T) {
	raw := value.NewList(value.Trusted("{{ r.stdout | uper }} {{ lookup('file', '{{ dir }}/a') }}", here))
	assert.Equal(t, []templating.Reference{{Name: "r", Path: []string{"stdout"}, At: here}, {Name: "dir", At: here}}, templating.References(raw))
	assert.Equal(t, []templating.Reference{{Name: "a", Guarded: true}}, templating.ConditionReferences(value.NewList(true, "a is defined")))

	engine := engineAt("2.20")
	for want, problems := range map[string][]*diag.Error{"uper": engine.TemplatesIn(raw).Problems(), "'=='": engine.ConditionsIn("a = 1", here).Problems()} {
		require.Len(t, problems, 1)
		assert.Equal(t, here, problems[0].At)
		assert.ErrorContains(t, problems[0], want)
	}
}

const benchmarkVariables = "{name: web, port: 80, conf: {tls: true}, nodes: [{name: a, up: true}, {name: b, up: false}, {name: c, up: true}]}"

func BenchmarkValue(b *testing.B) {
	for name, source := range map[string]string{
		"variable": "{{ name }}",
		"text":     "/etc/{{ name }}/{{ port }}.conf",
		"filters":  "{{ nodes | selectattr('up') | map(attribute='name') | join(',') }}",
		"loop":     "{% for n in nodes if n.up %}{{ n.name }}:{{ port }}{{ ',' if not loop.last }}{% endfor %}",
	} {
		b.Run(name, func(b *testing.B) {
			env, raw := envOf(b, engineAt("2.17"), benchmarkVariables), value.Trusted(source, here)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := env.engine.Value(raw, env); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkCondition(b *testing.B) {
	env := envOf(b, engineAt("2.17"), benchmarkVariables)
	b.ReportAllocs()
	for b.Loop() {
		if truth, err := env.engine.Condition("name in ['web', 'db'] and conf.tls | default(false)", here, env, ofResult); !truth {
			b.Fatal(err)
		}
	}
}
