package executor

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/modules"
)

// lastWait paces steps, each "HOST MODULE ARGUMENT" or "HOST skip", all of which report a change.
// It returns how long the last has to wait.
func lastWait(t *testing.T, lockstep bool, factor float64, steps []string) (wait time.Duration) {
	synctest.Test(t, func(*testing.T) {
		var p pacer
		for _, step := range steps {
			words := append(strings.SplitN(step, " ", 3), "")
			host, module := words[0], words[1]
			own := p.begin(&event.TaskStart{Lockstep: lockstep, Hosts: []string{host}}, &inventory.Host{Name: host})
			if module == "skip" {
				continue
			}
			machine := remote.Login{Address: host}
			a := activityOf(moduleNamed(module), value.DictOf("state", words[2], spec.RawParams, words[2]))
			wait = p.call(own, lockstep, machine, a, factor)
			time.Sleep(wait)
			p.noteEnd(own, machine, a, 0, a.starts)
		}
	})
	return wait
}

func TestPacing(t *testing.T) {
	const (
		step           = ansibleHostStep + ansibleControllerStep
		serviceStep    = ansibleServiceStep + ansibleControllerStep
		look           = step + readersMargin
		start, restart = "a service started", "a service restarted"
	)
	skips := func(n int) string { return strings.Repeat("a skip,", n) }
	for steps, want := range map[string]time.Duration{
		start + ",a slurp":                              look,
		start + ",a file,a slurp":                       step,
		start + "," + skips(10) + "a slurp":             look + 10*ansibleControllerStep,
		start + "," + skips(1000) + "a slurp":           settlesIn[daemonStarting],
		start + "," + skips(1000) + "a file,a slurp":    0,
		start + ",a wait_for":                           0,
		start + ",b slurp":                              0,
		start + ",b command cat /etc/hosts":             0,
		start + ",b command curl a":                     step,
		"a service stopped,a slurp":                     0,
		"a command systemctl restart x,a command cat y": look,
		"a shell kill -HUP 1,a slurp":                   look,
		"a command systemctl is-active x,a slurp":       0,
		"a command kubectl apply,a command kubectl get": 0,
		"a command kubectl apply," + start:              0,
		"a command true," + restart:                     0,
		"b command curl a," + restart:                   serviceStep,

		"b command curl a,a command systemctl restart x":      step,
		"b command curl a," + skips(1000) + restart:           settlesIn[daemonWorking],
		"b command curl a,b file,b command curl b," + restart: 2*step + serviceStep,
		"b command kubectl apply," + restart:                  clusterStretch * serviceStep,
		"b command kubectl apply," + skips(1000) + restart:    settlesIn[podsStarting],
	} {
		assert.Equal(t, want, lastWait(t, true, 1, strings.Split(steps, ",")), "%.100s", steps)
	}
	assert.Equal(t, 4*look, lastWait(t, true, 4, []string{start, "a slurp"}))
	assert.Equal(t, look, lastWait(t, false, 1, []string{start, "a slurp"}))
	assert.Zero(t, lastWait(t, false, 1, []string{"b command kubectl apply", "a file", restart}), "free hosts have no order")
}

func TestOnlyATaskThatCouldStartADaemonIsBlamedForOne(t *testing.T) {
	for step, inert := range map[string]bool{
		"copy ": true, "shell cat a | grep b": true, "apt ": false, "shell sleep 9 &": false, "command nginx": false, "command systemctl isolate x": false,
	} {
		module, line, _ := strings.Cut(step, " ")
		assert.Equal(t, inert, activityOf(moduleNamed(module), value.DictOf(spec.RawParams, line)).inert, step)
	}
}

// With few forks, a task's first hosts end before its last begin.
func TestNoTaskWaitsForItself(t *testing.T) {
	var p pacer
	task, a := &event.TaskStart{Lockstep: true}, activity{onHost: true, program: true, restarts: true}
	for _, host := range []string{"a", "b"} {
		own := p.begin(task, &inventory.Host{Name: host})
		assert.Zero(t, p.call(own, true, remote.Login{}, a, 1))
		p.noteEnd(own, remote.Login{}, a, 0, true)
	}
}

func TestRetriesLastAsLongAsAnsibles(t *testing.T) {
	const retries = 30
	for _, delay := range []time.Duration{0, time.Second} {
		waits, total := retryWaits{delay: delay, overhead: ansibleHostStep}, time.Duration(0)
		for retry := 1; retry <= retries; retry++ {
			total += waits.next(retry, retries)
			if retry == 2 {
				assert.Less(t, total, 2*delay+ansibleHostStep/2, "an early success is not held up")
			}
		}
		assert.Equal(t, retries*(delay+ansibleHostStep), total)
	}
}

func moduleNamed(name string) routing.Module {
	if a := action.All()[name]; a != nil {
		return routing.Module{Traits: a.Traits}
	} else if native := modules.Find(name); native != nil {
		return routing.Module{Traits: native.Traits}
	}
	return routing.Module{Kind: routing.Foreign}
}
