package scheduler

import (
	"context"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/session"
)

// open returns a session on the files of an archive, and the plan of its site.yml.
func open(t *testing.T, archive string) (*session.Session, *expand.Playbook) {
	dir := t.TempDir()
	require.NoError(t, txtar.Write(txtar.Parse([]byte(archive)), dir))
	settings := config.Defaults()
	settings.Inventory, settings.Forks, settings.Pacing = []string{"a,b,"}, 1, 0
	s, err := session.Open(session.Options{Settings: settings, BaseDir: dir})
	require.NoError(t, err)
	t.Cleanup(s.Close)
	playbook, err := s.Planner.Playbook(dir + "/site.yml")
	require.NoError(t, err)
	return s, playbook
}

// commandLog is a Runner on which a command fails if it is "fail HOST".
type commandLog struct {
	remote.Runner
	ran []string
}

func (l *commandLog) Run(_ context.Context, to remote.Target, call *wire.Call) (*value.Dict, error) {
	line := call.Args.Text(spec.RawParams)
	l.ran = append(l.ran, to.Address+":"+line)
	return value.DictOf("changed", true, "failed", line == "fail "+to.Address), nil
}

func TestWhichTaskRunsWhere(t *testing.T) {
	const files = `
-- roles/one/meta/main.yml --
dependencies: [base]
-- roles/two/meta/main.yml --
dependencies: [base]
-- roles/base/tasks/main.yml --
- command: base
-- site.yml --
`
	for name, c := range map[string]struct {
		play, ran string
		status    int
	}{
		"hosts go in step":         {play: "tasks: [command: x, command: y]", ran: "a:x b:x a:y b:y"},
		"serial takes batches":     {play: "serial: 1, tasks: [command: x, command: y]", ran: "a:x a:y b:x b:y"},
		"a failed host drops out":  {"tasks: [command: fail a, command: y]", "a:fail a b:fail a b:y", StatusFailed},
		"unless errors are fatal":  {"any_errors_fatal: true, tasks: [command: fail a, command: y]", "a:fail a b:fail a", StatusFailed},
		"a lost batch ends it all": {"serial: 1, tasks: [command: fail a]", "a:fail a", StatusFailed},
		"a rescue mends a failure": {
			play: "tasks: [{block: [command: fail a, command: x], rescue: [command: r], always: [command: z]}]", ran: "a:fail a b:fail a b:x a:r a:z b:z",
		},
		"a shared dependency runs once": {play: "roles: [one, two]", ran: "a:base b:base"},
		"run_once shares its result": {
			play: `tasks: [{command: x, run_once: true, register: r}, command: "{{ r.changed }}"]`, ran: "a:x a:True b:True",
		},
		"handlers run once, in their own order, after the section": {
			play: "tasks: [{command: x, notify: [q, p, q], when: inventory_hostname == 'b'}], post_tasks: [command: y], " +
				"handlers: [{name: p, command: p}, {name: q, command: q}]",
			ran: "b:x b:p b:q a:y b:y",
		},
		"end_host is no failure": {play: "tasks: [{meta: end_host, when: inventory_hostname == 'a'}, command: x]", ran: "b:x"},
	} {
		s, playbook := open(t, files+"- {hosts: all, gather_facts: false, "+c.play+"}")
		log := &commandLog{}
		status, err := New(s, Options{Runner: log, Observer: event.ObserverFunc(func(event.Event) {})}).Playbooks(t.Context(), []*expand.Playbook{playbook})
		require.NoError(t, err, name)
		assert.Equal(t, c.ran, strings.Join(log.ran, " "), name)
		assert.Equal(t, c.status, status, name)
	}
}
