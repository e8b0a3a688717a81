package requirements

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/diag"
)

func read(t *testing.T, text string) (file *File, warnings []string, err error) {
	path := filepath.Join(t.TempDir(), "requirements.yml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	file, err = Read(path, func(w *diag.Error) { warnings = append(warnings, w.Msg+" "+w.Hint) })
	return file, warnings, err
}

func TestRoles(t *testing.T) {
	for entry, want := range map[string]string{
		"a.b":                             "a.b|a.b||",
		"a.b,1.0,c":                       "c|a.b||1.0",
		"{role: a.b, version: 1.10}":      "a.b|a.b||1.10",
		"{src: a.b, version: 0123456}":    "a.b|a.b||0123456",
		"git+https://h/x/r.git,v1":        "r|https://h/x/r.git|git|v1",
		"src: https://github.com/x/r":     "r|https://github.com/x/r|git|",
		"src: https://h/a+b.tar.gz":       "a+b|https://h/a+b.tar.gz||",
		"src: git@h:x/r.git":              "r|git@h:x/r.git|git|",
		"{src: 'ssh://h/r', scm: hg}":     "r|ssh://h/r|hg|",
		"name: é\n  version: 2.0 # later": "é|é||2.0",
	} {
		file, warnings, err := read(t, "\ufeff- "+strings.ReplaceAll(entry+"\n", "\n", "\r\n"))
		require.NoError(t, err, entry)
		r := file.Roles[0]
		assert.Equal(t, want, strings.Join([]string{r.Name, r.Src, r.SCM, r.Version}, "|"))
		assert.Empty(t, warnings)
	}
}

func TestCollections(t *testing.T) {
	for entry, want := range map[string]string{
		"a.b":                                  "galaxy|a.b||",
		"a.b:>=1,<2":                           "galaxy|a.b||>=1,<2",
		"{name: a.b, version: '*', source: s}": "galaxy|a.b|s|",
		"git+https://h/r.git#sub,v1":           "git||https://h/r.git#sub|v1",
		"{name: 'https://h/r', type: git, version: 1.10}": "git||https://h/r|1.10",
		"{name: a.b, source: 'git@h:r', type: git}":       "git|a.b|git@h:r|",
		"HTTPS://h/a.tar.gz":                              "url||HTTPS://h/a.tar.gz|",
		"./requirements.yml":                              "file||./requirements.yml|",
	} {
		file, _, err := read(t, "roles:\ncollections:\n- "+entry)
		require.NoError(t, err, entry)
		c := file.Collections[0]
		assert.Equal(t, want, fmt.Sprintf("%s|%s|%s|%s", c.Kind, c.Name, c.Source, c.Version))
	}
}

func TestMistakesHaveAPlace(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "No requirements found",
		"roles: []\ncolections: []":            "requirements.yml:2: .*not 'colections'",
		"roles: a.b":                           "requirements.yml:1: 'roles' must be a list",
		"- a.b\n- version: 1":                  "requirements.yml:2: a role needs",
		"- a.b\n- 7":                           "requirements.yml:2: a role needs",
		"- name: [a]":                          "requirements.yml:1: 'name' must be text",
		"- include: requirements.yml":          "includes itself",
		"- include: absent.yml":                "requirements.yml:1: .*does not exist",
		"collections:\n- a-b.c":                "requirements.yml:2: 'a-b.c' is not a collection's name",
		"collections:\n- {name: a.b, type: x}": "requirements.yml:2: 'type' must be one of",
	} {
		_, _, err := read(t, text)
		require.Error(t, err, text)
		assert.Regexp(t, want, err.Error())
	}
	_, warnings, err := read(t, "collections:\n- {name: a.b, verison: 1.0.0}")
	require.NoError(t, err)
	assert.Equal(t, []string{"the key 'verison' means nothing here Did you mean 'version'?"}, warnings)
}

func TestARunUsesTheLockedCore(t *testing.T) {
	project, core := t.TempDir(), LockedCore{Version: "2.17.6", SHA256: "00"}
	require.NoError(t, os.WriteFile(filepath.Join(project, "requirements.yml"), nil, 0o644))
	assert.Zero(t, CoreOf(project))
	require.NoError(t, os.WriteFile(filepath.Join(project, "requirements.lock"), Lock{Core: core}.Text(), 0o644))
	assert.Equal(t, core, CoreOf(filepath.Join(project, "playbooks")))
}
