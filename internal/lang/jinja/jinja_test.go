package jinja_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// Package templating compares expressions, filters and methods with recorded answers.
// These tests cover what those cannot reach.

type variables map[string]any

func (v variables) Get(name string) (any, bool, error) {
	item, found := v[name]
	return item, found, nil
}

var (
	dialect = &jinja.Dialect{Library: jinja.NewLibrary()}
	syntax  = jinja.Syntax{File: "t.j2", Do: true, LoopControls: true}
	others  = map[string]string{
		"base":   "<{% block a %}A{{ title }}{% endblock %}|{% block b %}B{% endblock %}>",
		"middle": "{% extends 'base' %}{% block a %}m{{ super() }}{% endblock %}",
		"lib":    "{% set k = 2 %}{% macro twice(x) %}{{ x * k }}{{ n | default('') }}{% endmacro %}ignored",
		"part":   "{{ i | default('-') }}{% set leak = 1 %}",
		"itself": "{% include 'itself' %}",
		"heir":   "{% extends 'heir' %}",
	}
)

func render(source string) (string, error) {
	t, err := jinja.Compile(source, syntax)
	if err != nil {
		return "", err
	}
	load := func(name string) (*jinja.Template, error) {
		if source, ok := others[name]; ok {
			return jinja.Compile(source, syntax)
		}
		return nil, jinja.ErrNotFound
	}
	out, err := t.Render(jinja.Runtime{Dialect: dialect, Variables: variables{"n": 7, "l": value.NewList(1, 2)}, Load: load})
	if err != nil {
		return "", err
	}
	return jinja.Text(out.Value)
}

var statements = map[string]string{
	"{% extends 'middle' %}{% set title = 'T' %}lost{% block a %}c{{ super() }}{% endblock a %}":                     "<cmAT|B>",
	"{% extends 'base' %}{% set title %}T{{ n }}{% endset %}":                                                        "<AT7|B>",
	"{% for i in l %}{% block x scoped %}{{ i }}{% endblock %}{% endfor %}":                                          "12",
	"{% import 'lib' as lib %}{{ lib.twice(2) }}{{ lib.k }}":                                                         "42",
	"{% from 'lib' import twice as t, k with context %}{{ t(k) }}":                                                   "47",
	"{% for i in l %}{% include ['gone', 'part'] %}{% endfor %}{{ leak is defined }}":                                "12False",
	"{% set i = 1 %}{% include 'part' without context %}":                                                            "-",
	"{% for i in range(9) %}{% if i == 1 %}{% continue %}{% elif i == 3 %}{% break %}{% endif %}{{ i }}{% endfor %}": "02",
	"{% set seen = [] %}{% for i in [1, 1, 2] if i not in seen %}{% do seen.append(i) %}{% endfor %}{{ seen }}":      "[1, 2]",
	"{% macro a() %}{{ b() }}{% endmacro %}{% macro b() %}{{ n }}{% endmacro %}{{ a() }}":                            "7",
	"{% set a = l | batch(2) | first %}{% do a.append(3) %}{% do l.append(4) %}{{ a }}{{ l }}":                       "[1, 2, 3][1, 2, 4]",
	"{% do l.extend(l) %}{{ l }}": "[1, 2, 1, 2]",
	"{{ {'a': {'b': 1}} }}":       "{'a': {'b': 1}}",
}

func TestStatements(t *testing.T) {
	for source, want := range statements {
		got, err := render(source)
		assert.NoError(t, err, source)
		assert.Equal(t, want, got, source)
	}
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		"\n{% if n %}\n":              "t.j2:2: Unexpected end of template: no 'endif' closes the block in `{% if n %}`",
		"{% if n %}\n{% endfor %}":    "t.j2:2: Encountered unknown tag 'endfor' in `{% endfor %}`. The innermost block ends with 'endif'.",
		"{% inclde 'a' %}":            "Did you mean 'include'?",
		"{{ a ? }}":                   "unexpected char '?'",
		"{{ {{ n }} }}":               "write a variable without braces",
		"{{ n is defind }}":           "Did you mean 'defined'?",
		"{{ n | odd }}":               "It is a test: write 'is odd'.",
		"{{ 'a' | center(widht=1) }}": "center() got an unexpected keyword argument 'widht'",
		"{% break %}":                 "'break' outside a loop",
		"{% include 'gone' %}":        "template not found",

		"{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}": "endless recursion",
		"{% include 'itself' %}":                          "endless recursion",
		"{% extends 'heir' %}":                            "endless recursion",
		"{{ " + strings.Repeat("(", 9999):                 "nested more than",
		"{{ " + strings.Repeat("not ", 9999):              "nested more than",
		"{{ n" + strings.Repeat("|abs", 9999):             "nested more than",
		"{{ n" + strings.Repeat("+n", 9999):               "operators in a row",
		"{{ range(10 ** 12) | list }}":                    "may not have more than",
		"{{ 'a' * 10 ** 12 }}":                            "may not be longer",
		"{{ 'a'.center(10 ** 12) }}":                      "may not be longer",
		"{{ 9 ** (9 ** 9) }}":                             "bits",
		"{{ l.append([l]) }}":                             "contain itself",
		"{{ l.extend([l]) }}":                             "contain itself",
		"{% set d = {} %}{{ d.update(a=d) }}":             "contain itself",
		"{% set d = {} %}{{ d.update({'a': d}) }}":        "contain itself",
		"{% set f = l['app' ~ 'end'] %}{{ f(1) }}":        "must be called by name",
	} {
		_, err := render(source)
		assert.ErrorContains(t, err, want, source[:min(len(source), 60)])
	}
}

func TestReferences(t *testing.T) {
	for source, want := range map[string]string{
		"{{ r.stdout.split() }}{{ r['rc'] }}{{ a.0.b }}":                   "r.stdout r.rc a.0.b",
		"{{ hostvars[h].ip }}":                                             "hostvars h",
		"{% set x = x + 1 %}{{ x.y }}":                                     "x",
		"{% for k, v in d if k %}{{ v }}{{ loop }}{% endfor %}{{ k }}":     "d k",
		"{% macro m(a, b=c) %}{{ a }}{{ z }}{% endmacro %}{% set z = 1 %}": "c",
	} {
		template, err := jinja.Compile(source, syntax)
		require.NoError(t, err)
		var paths []string
		for _, r := range template.References() {
			paths = append(paths, strings.Join(append([]string{r.Name}, r.Path...), "."))
		}
		assert.Equal(t, want, strings.Join(paths, " "), source)
	}
}

func TestBind(t *testing.T) {
	c := jinja.Call{Name: "f", Args: []any{1, 2, 3}, Kwargs: value.DictOf("on", 1, "other", "x")}
	first, kept, on := "", 5, false
	var rest []any
	var others *value.Dict
	require.NoError(t, c.Bind("first", &first, "*", &rest, "kept?", &kept, "on?", &on, "**", &others))
	assert.Equal(t, []any{"1", []any{2, 3}, 5, true, "{'other': 'x'}"}, []any{first, rest, kept, on, value.Repr(others)})
	assert.EqualError(t, c.Bind("on", &on), "f() got multiple values for argument 'on'")
	assert.EqualError(t, c.Bind("*", &rest, "x", &on), "f() missing required argument 'x'")
}

// FuzzCompile checks that no source makes the parser panic.
func FuzzCompile(f *testing.F) {
	for source := range statements {
		f.Add(source)
	}
	f.Add(`{%- raw -%}{{ {% endraw %}{#- c +#}{{ 1_0.5e-3 ~ '\x41' ~ l[::-1].0 | f(*a, **k) is not in b }}`)
	f.Add(`[u'a', -1, {2: (None,)}] # c`)
	f.Fuzz(func(t *testing.T, source string) {
		for _, syntax := range []jinja.Syntax{syntax, {LstripBlocks: true, LineStatementPrefix: "#", LineCommentPrefix: "##", EmbedAnywhere: true}} {
			template, err := jinja.Compile(source, syntax)
			assert.NotEqual(t, template == nil, err == nil)
			_, _ = jinja.CompileExpression(source, syntax)
		}
		jinja.ParseLiteral(source, true)
	})
}

func BenchmarkCompile(b *testing.B) {
	source := strings.Repeat("{% if n.a is defined %}\nkey: {{ n.a | default('x') | upper }}\n{% endif %}\n", 20)
	b.SetBytes(int64(len(source)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := jinja.Compile(source, syntax); err != nil {
			b.Fatal(err)
		}
	}
}
