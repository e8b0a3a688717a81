package explain_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/tools/explain"
)

const site = `
-- hosts --
[web]
web1
-- group_vars/web.yml --
port: 8080
db_password: hunter22
accounts: {1: "{{ db_password }}", 2: guest}
-- group_vars/webs.yml --
port: 8443
-- roles/app/defaults/main.yml --
port: 80
url: "http://{{ ansible_fqdn }}:{{ port }}"
stamp: "{{ lookup('pipe', 'date') }}"
-- roles/app/tasks/main.yml --
- {name: Probe, ping: }
- {name: Move, set_fact: {port: 81}}
- {name: Serve, ping: }
-- site.yml --
- {hosts: web, roles: [app]}
`

func ask(t *testing.T, q explain.Question) (answer *explain.Explanation, dir string, err error) {
	dir = t.TempDir()
	require.NoError(t, txtar.Write(txtar.Parse([]byte(site)), dir))
	settings := config.Defaults()
	settings.Inventory = []string{filepath.Join(dir, "hosts")}
	p, err := session.Open(session.Options{Settings: settings, BaseDir: dir})
	require.NoError(t, err)
	defer p.Close()
	q.Playbook = filepath.Join(dir, "site.yml")
	answer, err = explain.Explain(p, q)
	return answer, dir + "/", err
}

func TestMeaningsInTurn(t *testing.T) {
	answer, dir, err := ask(t, explain.Question{Variable: "port", Host: "web1"})
	require.NoError(t, err)
	var got []string
	for _, m := range answer.Meanings {
		got = append(got, fmt.Sprintf("%s from %s over %d", m.Value, strings.TrimPrefix(m.At.File, dir), len(m.Overridden)))
	}
	assert.Equal(t, []string{"8080 from group_vars/web.yml over 1", "81 from roles/app/tasks/main.yml over 2"}, got)
	require.Len(t, answer.Unused, 1)
	assert.Equal(t, "the inventory has no group 'webs'. Did you mean 'web'?", answer.Unused[0].Note)
}

func TestWhatIsNotShown(t *testing.T) {
	for name, want := range map[string]string{
		"url":          "depends on the fact ansible_fqdn",
		"ansible_fqdn": "is a fact, which only a run can tell",
		"stamp":        "needs a lookup with side effects or a Python plugin, which was not run",
		"db_password":  "********",
		"accounts":     `{"1": "********", "2": "guest"}`,
	} {
		answer, _, err := ask(t, explain.Question{Variable: name, Host: "web1", Task: "Serve"})
		require.NoError(t, err)
		require.Len(t, answer.Meanings, 1, name)
		assert.Equal(t, want, answer.Meanings[0].Value+answer.Meanings[0].Unknown, name)
	}
}

func TestQuestionsWithNoAnswer(t *testing.T) {
	for q, want := range map[explain.Question]string{
		{Variable: "port", Host: "web2"}:               "Did you mean 'web1'?",
		{Variable: "port", Host: "web"}:                "That is a group. Name one of its hosts, such as 'web1'.",
		{Variable: "port", Host: "web1", Task: "Stop"}: "reaches no task whose name contains 'Stop'",
	} {
		_, _, err := ask(t, q)
		assert.ErrorContains(t, err, want)
	}
}
