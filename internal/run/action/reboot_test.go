package action

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/remote"
)

// rawAnswer is how a host answers one raw command.
type rawAnswer struct {
	remote.RawResult
	err error
}

// scriptedHost gives its answers in turn.
type scriptedHost struct {
	remote.Runner
	answers  []rawAnswer
	commands []string
}

func (h *scriptedHost) Reset(remote.Target) {}

func (h *scriptedHost) Raw(_ context.Context, _ remote.Target, command string) (remote.RawResult, error) {
	h.commands = append(h.commands, command)
	next := h.answers[0]
	h.answers = h.answers[1:]
	return next.RawResult, next.err
}

func TestRebootJudgesTheShutdownCommand(t *testing.T) {
	says := func(text string, status int) rawAnswer {
		return rawAnswer{RawResult: remote.RawResult{Stdout: text, Status: status}}
	}
	for name, c := range map[string]struct {
		shutdown rawAnswer
		problem  string
	}{
		"returns":            {shutdown: says("", 0)},
		"is killed":          {shutdown: says("", 143)},
		"loses the line":     {shutdown: rawAnswer{err: &remote.UnreachableError{Err: errors.New("closed")}}},
		"is refused":         {says("not allowed", 1), "Reboot command failed. Error was: 'not allowed'"},
		"is not on the host": {says("no such program", noShutdownProgram), "no such program"},
	} {
		host := &scriptedHost{answers: []rawAnswer{says("first boot", 0), c.shutdown, says("second boot", 0), says("root", 0)}}
		result, err := rebootAction().Run(t.Context(), &Task{Args: value.NewDict(0), Controller: &folderHost{Runner: host}})
		assert.Equal(t, c.problem == "", result.Get("rebooted"), name)
		if c.problem != "" {
			assert.EqualError(t, err, c.problem, name)
		} else if assert.NoError(t, err, name) {
			assert.Empty(t, host.answers, name)
		}
	}
}

func TestRebootTakesAnEmptyBootTimeCommandForNone(t *testing.T) {
	says := func(text string) rawAnswer { return rawAnswer{RawResult: remote.RawResult{Stdout: text}} }
	host := &scriptedHost{answers: []rawAnswer{says("first boot"), says(""), says("second boot"), says("root")}}
	_, err := rebootAction().Run(t.Context(), &Task{Args: value.DictOf("boot_time_command", ""), Controller: &folderHost{Runner: host}})
	assert.NoError(t, err)
	assert.Contains(t, host.commands[0], "boot_id")
	assert.Equal(t, host.commands[0], host.commands[2])
}
