package executor

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/session"
)

// script is a Runner that gives its answers in turn, and then the last one again.
type script struct {
	remote.Runner
	answers []*value.Dict
	calls   []*wire.Call
}

func (s *script) Run(_ context.Context, _ remote.Target, call *wire.Call) (*value.Dict, error) {
	s.calls = append(s.calls, call)
	answer := s.answers[min(len(s.calls), len(s.answers))-1]
	if answer == nil {
		return nil, &remote.UnreachableError{Err: errors.New("no route")}
	}
	return answer.Clone(), nil
}

// runTask runs one task, written as YAML, on a host that gives answers.
func runTask(t *testing.T, task string, answers ...*value.Dict) (*Outcome, []*wire.Call) {
	settings := config.Defaults()
	settings.Inventory, settings.Pacing, settings.AnsiblePython = []string{"a,"}, 0, filepath.Join(t.TempDir(), "no-python")
	s, err := session.Open(session.Options{Settings: settings, BaseDir: t.TempDir()})
	require.NoError(t, err)
	defer s.Close()
	document, err := s.Files.YAML.Load([]byte("[{hosts: all, tasks: ["+task+"]}]"), "site.yml")
	require.NoError(t, err)
	plays, err := s.Planner.Plays(document, s.BaseDir+"/site.yml", "", nil)
	require.NoError(t, err)
	host := &script{answers: answers}
	x := &Executor{
		Environment: action.Environment{Settings: s.Settings, Files: s.Files, Inventory: s.Inventory, Warn: func(string) {}},
		Level:       s.Level, Vars: s.Vars, Router: s.Router, Lookup: s.RunLookup, Runner: host, Emit: func(event.Event) {}, Uninterrupted: t.Context(),
	}
	return x.Run(t.Context(), &event.TaskStart{Task: plays[0].Sections[1][0]}, s.Inventory.Host("a"), func() {}, nil), host.calls
}

func TestOutcomes(t *testing.T) {
	good, bad := value.DictOf("rc", 0, "changed", true), value.DictOf("rc", 1)
	for task, c := range map[string]struct {
		answers []*value.Dict
		status  event.Status
		calls   int
	}{
		"{command: x}":                                                      {[]*value.Dict{bad}, event.Failed, 1},
		"{command: gone}":                                                   {[]*value.Dict{nil}, event.Unreachable, 1},
		"{command: x, when: false}":                                         {nil, event.Skipped, 0},
		"{command: '{{ nowhere }}'}":                                        {nil, event.Failed, 0},
		"{command: x, loop: []}":                                            {nil, event.Skipped, 0},
		"{command: x, loop: [1, 2, 3]}":                                     {[]*value.Dict{good, bad, good}, event.Failed, 3},
		"{debug: {msg: a, var: b}}":                                         {nil, event.Failed, 0},
		"{command: x, failed_when: no}":                                     {[]*value.Dict{bad}, event.OK, 1},
		"{group_by: , failed_when: no}":                                     {nil, event.OK, 0},
		"{pause: {a: 1}, failed_when: no}":                                  {nil, event.Failed, 0},
		"{command: x, with_items: [[1, 2], 3], when: item > 1}":             {[]*value.Dict{good}, event.OK, 2},
		"{command: x, register: r, until: r.rc == 0, retries: 5, delay: 0}": {[]*value.Dict{bad, bad, good}, event.OK, 3},
		"{command: x, register: r, until: r.rc == 9, retries: 2, delay: 0}": {[]*value.Dict{good}, event.Failed, 3},
	} {
		outcome, calls := runTask(t, task, c.answers...)
		assert.Equal(t, c.status, outcome.Status, task)
		assert.Len(t, calls, c.calls, task)
	}
}

func TestWhatReachesTheHost(t *testing.T) {
	_, calls := runTask(t, `{file: {path: "/{{ inventory_hostname }}", owner: "{{ omit }}"}, environment: {A: 1}, check_mode: true,
		module_defaults: {file: {mode: "0600", owner: root}}}`, value.NewDict(0))
	require.Len(t, calls, 1)
	assert.Equal(t, "{'mode': '0600', 'path': '/a'}", value.Repr(calls[0].Args))
	assert.Equal(t, []string{"A=1"}, calls[0].Env)
	assert.True(t, calls[0].Check)
}

func TestOnlyARefusalAsksForPython(t *testing.T) {
	const words = "/tmp/gplay does not support/x is absent"
	outcome, _ := runTask(t, "{file: {path: x}}", value.DictOf("failed", true, "msg", words))
	assert.Equal(t, words, outcome.Data.Text("msg"))

	outcome, _ = runTask(t, "{file: {path: x}}", value.DictOf("failed", true, "msg", "no", wire.RefusalKey, int(spec.Unimplemented)))
	assert.Contains(t, outcome.Data.Text("msg"), "Ansible's own module would run in its place")
	assert.False(t, outcome.Data.Has(wire.RefusalKey))
}
