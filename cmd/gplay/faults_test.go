package main

import (
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/testbed"
	"github.com/gplay-project/gplay/internal/host/agentbin"
	"github.com/gplay-project/gplay/internal/host/sshtest"
)

const (
	statusUnreachable = 4
	statusInterrupted = 99
	statusKilled      = -1

	outcomeUnknown = "The task may have run wholly, in part or not at all, and was not sent again."
	stoppedInTask  = "The run was stopped during the task, which may have run wholly, in part or not at all. A program that is killed can leave its work half done"
	leftToFinish   = "which was left to finish on the host"
)

// quickKeepAlive notices a silent host in seconds, where the default takes a minute.
var quickKeepAlive = []string{"--ssh-extra-args", "-o ServerAliveInterval=1 -o ServerAliveCountMax=3", "--timeout", "5"}

// fault is something that goes wrong while gplay runs.
type fault struct {
	name    string
	args    []string
	inflict func(r *rig, run *rigRun)
	status  int
	says    []string
	kills   bool // every other fault leaves the running task to finish
}

var faults = []fault{
	{
		name: "cut", inflict: func(r *rig, _ *rigRun) { r.server.Cut() },
		status: statusUnreachable, says: []string{"the connection was closed", outcomeUnknown},
	},
	{
		name: "silence", args: quickKeepAlive, inflict: func(r *rig, _ *rigRun) { r.server.Silence() },
		status: statusUnreachable, says: []string{"the host has been silent", outcomeUnknown},
	},
	{
		name: "agent terminated", inflict: signalAgent(syscall.SIGTERM),
		status: statusUnreachable, says: []string{"gplay's agent ended", outcomeUnknown},
	},
	{
		name: "agent killed", inflict: signalAgent(syscall.SIGKILL),
		status: statusUnreachable, says: []string{"gplay's agent ended", outcomeUnknown},
	},
	{
		name: "two interrupts", inflict: func(_ *rig, run *rigRun) { run.interrupt(); _ = run.Process.Signal(os.Interrupt) },
		status: statusInterrupted, says: []string{"PLAY RECAP", stoppedInTask}, kills: true,
	},
	{
		name: "controller terminated", inflict: func(_ *rig, run *rigRun) { run.terminate() },
		status: statusInterrupted, says: []string{"PLAY RECAP", leftToFinish},
	},
	{name: "controller killed", inflict: func(_ *rig, run *rigRun) { _ = run.Process.Kill() }, status: statusKilled},
}

// await is for faults, which run outside the test's goroutine and so cannot end the test.
func await(condition func() bool) {
	for deadline := time.Now().Add(patience); !condition() && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
}

func signalAgent(signal syscall.Signal) func(*rig, *rigRun) {
	return func(r *rig, _ *rigRun) {
		if agent := r.pid("agent"); agent != 0 {
			_ = syscall.Kill(agent, signal)
			if signal == syscall.SIGTERM && r.pid("child") != 0 { // the agent outlasts its task, and the run waits for it
				time.Sleep(time.Second)
				r.letGo()
			}
			await(func() bool { return !testbed.IsRunning(agent) })
		}
	}
}

// interrupt presses Ctrl-C, and waits for gplay to answer.
func (run *rigRun) interrupt() {
	_ = run.Process.Signal(os.Interrupt)
	await(func() bool {
		return strings.Contains(run.printed(), "Interrupted") || !testbed.IsRunning(run.Process.Pid)
	})
}

// terminate waits too, as a run could otherwise end before it has seen the signal.
func (run *rigRun) terminate() {
	_ = run.Process.Signal(syscall.SIGTERM)
	await(func() bool {
		return strings.Contains(run.printed(), "PLAY RECAP") || !testbed.IsRunning(run.Process.Pid)
	})
}

// inflictAfter starts a run that meets a fault once it has sent so many bytes.
func (r *rig) inflictAfter(bytes int64, f fault) *rigRun {
	run, started := r.prepare(f.args...), make(chan struct{})
	defer close(started)
	r.server.After(bytes, func() {
		<-started
		f.inflict(r, run)
	})
	require.NoError(r.t, run.Start())
	return run
}

func (f fault) assertEnd(t *testing.T, run *rigRun) {
	t.Helper()
	assert.Equal(t, f.status, run.status(), run.printed())
	for _, words := range f.says {
		assert.Contains(t, run.printed(), words)
	}
}

// eachFault runs a test for every fault, on a host that is at the first version and is to get the second.
func eachFault(t *testing.T, test func(t *testing.T, r *rig, f fault)) {
	t.Parallel()
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, sshtest.Options{})
			r.nextVersion()
			r.converge()
			r.nextVersion()
			test(t, r, f)
			r.assertSound()
			r.converge()
		})
	}
}

func TestFaultInATask(t *testing.T) {
	eachFault(t, func(t *testing.T, r *rig, f fault) {
		r.hold()
		run := r.start(f.args...)
		r.awaitHeldTask()
		f.inflict(r, run)
		f.assertEnd(t, run)
		assert.Equal(t, "1", r.managed("small"), "nothing new starts")
		r.assertHeldTaskEnds(f)
	})
}

// assertHeldTaskEnds checks that the held task has been killed, or else that it runs to its end.
func (r *rig) assertHeldTaskEnds(f fault) {
	r.t.Helper()
	finished := filepath.Join(r.control, "finished")
	if f.kills {
		testbed.Eventually(r.t, func() bool { return !testbed.IsRunning(r.pid("child")) })
		assert.NoFileExists(r.t, finished)
		return
	}
	r.letGo()
	if f.name == "agent killed" { // the task lives, but has lost its reader
		finished = filepath.Join(r.control, "survived")
	}
	testbed.Eventually(r.t, func() bool { return textOf(finished) != "" })
}

func TestATimeoutKillsTheTaskAndSaysSo(t *testing.T) {
	t.Parallel()
	for _, connection := range []string{"ssh", "local"} {
		r := newRig(t, sshtest.Options{})
		r.hold()
		run := r.prepare("-c", connection)
		run.Env = append(run.Env, "CONTROL="+r.control, "ANSIBLE_TASK_TIMEOUT=5")
		require.NoError(t, run.Start())
		assert.Equal(t, 2, run.status())
		assert.Contains(t, run.printed(), "can leave its work half done")
		r.assertHeldTaskEnds(fault{kills: true})
	}
}

// These tasks run a program on a file that has a name, which a killed agent cannot remove itself.
func TestFaultWhileATemporaryFileIsInUse(t *testing.T) {
	t.Parallel()
	const held = "#!/bin/sh\nprintf %200000s .; echo $$ > $CONTROL/child; while [ -e $CONTROL/hold ]; do sleep 0.02; done\n"
	for name, task := range map[string]string{
		"script":   "script: library/held",
		"module":   "held: {}",
		"validate": "copy: {content: new, dest: ~/managed/small, validate: 'sh {{ playbook_dir }}/library/held %s'}",
	} {
		t.Run(name, func(t *testing.T) {
			eachFault(t, func(t *testing.T, r *rig, f fault) {
				require.NoError(t, os.Mkdir(r.path("library"), 0o755))
				require.NoError(t, os.WriteFile(r.path("library/held"), []byte(held), 0o755))
				require.NoError(t, os.WriteFile(r.path("site.yml"), []byte(rigPlaybook+"  pre_tasks:\n    - shell: echo $PPID > $CONTROL/agent\n    - "+task), 0o644))
				r.hold()
				run := r.start(f.args...)
				r.awaitHeldTask()
				require.NotEmpty(t, r.litter())
				f.inflict(r, run)
				f.assertEnd(t, run)
				r.letGo()
				testbed.Eventually(t, func() bool { return len(r.litter()) == 0 })
				assert.Contains(t, []string{"1", "new"}, r.managed("small"))
				require.NoError(t, os.WriteFile(r.path("site.yml"), []byte(rigPlaybook), 0o644))
			})
		})
	}
}

func TestFaultInAnUpload(t *testing.T) {
	eachFault(t, func(t *testing.T, r *rig, f fault) {
		f.assertEnd(t, r.inflictAfter(largeSize/2, f))
		assert.Equal(t, "1", r.managed("small"), "nothing new starts")
	})
}

func TestFaultInTheAgentsUpload(t *testing.T) {
	t.Parallel()
	for _, f := range faults {
		if strings.HasPrefix(f.name, "agent") {
			continue // there is none yet
		}
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, sshtest.Options{})
			r.nextVersion()
			run := r.inflictAfter(largeSize, f)
			assert.Equal(t, f.status, run.status(), run.printed())
			assert.NotContains(t, run.printed(), "may have run", "it is known that no task ran")
			r.assertSound()
			assert.Zero(t, r.runs())
			r.converge()
		})
	}
}

// TestSeededFaults meets a random fault at a random byte of each run. `make soak` makes it 200
// runs under the race detector.
func TestSeededFaults(t *testing.T) {
	t.Parallel()
	number := func(variable string, otherwise int) int {
		if n, err := strconv.Atoi(os.Getenv(variable)); err == nil {
			return n
		}
		return otherwise
	}
	runs, random := number("GPLAY_SOAK_RUNS", 12), rand.New(rand.NewPCG(uint64(number("GPLAY_SOAK_SEED", 1)), 0))
	r, stopped := newRig(t, sshtest.Options{}), 0
	r.nextVersion()
	r.converge()
	for i := range runs {
		// Logging in and the small tasks take the first few kilobytes, and the upload the rest.
		f, bytes := faults[random.IntN(len(faults))], 1+random.Int64N([]int64{10 << 10, largeSize}[i%2])
		r.nextVersion()
		run := r.inflictAfter(bytes, f)
		status := run.status()
		r.assertSound()
		r.server.Disarm()
		assert.Contains(t, []int{0, f.status}, status)
		assert.NotContains(t, run.printed(), "DATA RACE")
		if t.Failed() {
			t.Fatalf("run %d, with the fault %q after %d bytes, printed:\n%s", i, f.name, bytes, run.printed())
		} else if status != 0 {
			stopped++
		}
	}
	t.Logf("a fault stopped %d of %d runs", stopped, runs)
	assert.Greater(t, stopped, runs/2)
	r.converge()
}

func TestOneInterruptLetsTheTaskEnd(t *testing.T) {
	t.Parallel()
	r := newRig(t, sshtest.Options{})
	r.nextVersion()
	r.hold()
	run := r.start()
	r.awaitHeldTask()
	run.interrupt()
	assert.True(t, testbed.IsRunning(r.pid("child")))
	r.letGo()
	assert.Equal(t, statusInterrupted, run.status())
	assert.Regexp(t, `web +: ok=3 +changed=0 `, run.printed())
	assert.NoDirExists(t, filepath.Join(r.server.Home, "managed"))
	r.assertSound()
	r.converge()
}

func TestOneInterruptEndsAWaitAndWhatWasToFollowIt(t *testing.T) {
	t.Parallel()
	const (
		mark      = "echo >> {{ playbook_dir }}/marks"
		systemctl = "#!/bin/sh\necho >> $(dirname $0)/marks\n"
	)
	for name, c := range map[string]struct{ tasks, printedBefore string }{
		"a retry's delay": {"{shell: '" + mark + "', until: false, delay: 600}", "RETRYING"},
		"a loop's pause":  {"{shell: '" + mark + "', loop: [1, 2], loop_control: {pause: 600}}", "item=1"},
		"a gap": {
			// env is no basic tool, so a restart has to wait for what it may have set going.
			"{shell: 'env " + mark + "'}, {systemd: {name: gplay-test, state: restarted}, environment: {PATH: '{{ playbook_dir }}:/bin'}}",
			"TASK [systemd]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, sshtest.Options{})
			require.NoError(t, os.WriteFile(r.path("systemctl"), []byte(systemctl), 0o755))
			require.NoError(t, os.WriteFile(r.path("site.yml"), []byte("- {hosts: all, gather_facts: false, tasks: ["+c.tasks+"]}"), 0o644))
			run := r.prepare()
			run.Env = append(run.Env, "GPLAY_PACING=1000")
			require.NoError(t, run.Start())
			testbed.Eventually(t, func() bool { return strings.Contains(run.printed(), c.printedBefore) })
			run.interrupt()
			assert.Equal(t, statusInterrupted, run.status())
			marks, err := os.ReadFile(r.path("marks"))
			require.NoError(t, err)
			assert.Equal(t, "\n", string(marks), "only what came before the wait ran")
		})
	}
}

func TestClosedOutputEndsTheRun(t *testing.T) {
	t.Parallel()
	r := newRig(t, sshtest.Options{})
	r.nextVersion()
	const longTask = "    - {command: sleep 0.05, loop: '{{ range(2000) | list }}'}\n"
	require.NoError(t, os.WriteFile(r.path("site.yml"), []byte(rigPlaybook+longTask), 0o644))
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	r.hold()
	run := r.prepare()
	run.Stdout = writer
	require.NoError(t, run.Start())
	r.awaitHeldTask()
	writer.Close()
	reader.Close()
	r.letGo()
	assert.Equal(t, statusInterrupted, run.status())
	r.assertSound()
	require.NoError(t, os.WriteFile(r.path("site.yml"), []byte(rigPlaybook), 0o644))
	r.converge()
}

func TestOutputThatIsLostIsAnError(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer full.Close()
	run := newRig(t, sshtest.Options{}).prepare("--list-tasks")
	run.Stdout = full
	require.NoError(t, run.Start())
	assert.Equal(t, 1, run.status())
	assert.Regexp(t, "cannot write the output: .*no space left on device", run.printed())
}

// The daemon stays in its task's process group, which is the kind that a careless clean-up would kill.
func TestADaemonSurvivesEveryFault(t *testing.T) {
	t.Parallel()
	const startDaemon = "  pre_tasks: [shell: sleep 600 >/dev/null 2>&1 & echo $! > $CONTROL/daemon]\n"
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, sshtest.Options{})
			require.NoError(t, os.WriteFile(r.path("site.yml"), []byte(rigPlaybook+startDaemon), 0o644))
			r.hold()
			run := r.start(f.args...)
			r.awaitHeldTask()
			f.inflict(r, run)
			run.status()
			r.letGo()
			r.assertSound()
			require.True(t, testbed.IsRunning(r.pid("daemon")))
			require.NoError(t, syscall.Kill(r.pid("daemon"), syscall.SIGKILL))
		})
	}
}

func TestFaultInALocalTask(t *testing.T) {
	t.Parallel()
	for _, f := range faults {
		if f.status == statusUnreachable {
			continue // there is no connection to lose
		}
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, sshtest.Options{})
			r.hold()
			run := r.prepare("-c", "local")
			run.Env = append(run.Env, "CONTROL="+r.control)
			require.NoError(t, run.Start())
			r.awaitHeldTask()
			f.inflict(r, run)
			f.assertEnd(t, run)
			r.assertHeldTaskEnds(f)
			r.assertSound()
		})
	}
}

func TestStuckHostsDoNotHoldUpTheRest(t *testing.T) {
	t.Parallel()
	r, stuck := newRig(t, sshtest.Options{}), newRig(t, sshtest.Options{})
	mute, err := net.Listen("tcp", "127.0.0.1:0") // the kernel takes the connection, and nobody speaks on it
	require.NoError(t, err)
	defer mute.Close()
	hosts := textOf(r.path("hosts.ini")) + "stuck " + stuck.server.InventoryVars() + "\n" +
		"mute " + stuck.server.InventoryVars() + " ansible_port=" + strconv.Itoa(mute.Addr().(*net.TCPAddr).Port) + "\n"
	require.NoError(t, os.WriteFile(r.path("three.ini"), []byte(hosts), 0o644))
	r.nextVersion()
	stuck.hold()
	run := r.start(append([]string{"-i", "three.ini"}, quickKeepAlive...)...)
	stuck.awaitHeldTask()
	stuck.server.Silence()
	assert.Equal(t, statusUnreachable, run.status())
	assert.Regexp(t, `(?s)mute +: ok=0 .*stuck +: ok=2 .*web +: ok=6 .*2 of 3 hosts lost`, run.printed())
	assert.Equal(t, "1", r.managed("small"))
	stuck.letGo()
	stuck.assertSound()
}

func TestLoginScriptThatPrints(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"lines on both streams": `echo Welcome; echo "mesg: ttyname failed" >&2; printf 'Password: '`,
		"escapes and zeros":     `printf '\033[2J\0\377'`,
		"one very long line":    `printf '%4090s' .`, // our first mark then straddles 4096 bytes
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, sshtest.Options{LoginScript: script})
			r.nextVersion()
			r.converge()
		})
	}
}

// otherVersion returns a folder for GPLAY_AGENT_DIR whose agent works alike, and has another hash.
func otherVersion(t *testing.T) string {
	dir := t.TempDir()
	require.NoError(t, sshtest.PackSelf(dir, "1"))
	return dir
}

func TestRunsAtOnceShareAHostAndAFactCache(t *testing.T) {
	t.Parallel()
	r := newRig(t, sshtest.Options{})
	r.nextVersion()
	r.hold()
	runs := []*rigRun{r.prepare(), r.prepare(), r.prepare("--compat", "2.14")}
	runs[2].Env = append(runs[2].Env, agentbin.DirVariable+"="+otherVersion(t))
	for _, run := range runs {
		require.NoError(t, run.Start())
	}
	testbed.Eventually(t, func() bool { return r.runs() == len(runs) })
	r.letGo()
	for _, run := range runs {
		assert.Zero(t, run.status(), run.printed())
		assert.NotContains(t, run.printed(), "WARNING")
	}
	assert.Len(t, r.cachedAgents(), 2)
	assert.Contains(t, textOf(r.path("facts/s1_web")), `\"ansible_user_id\"`)
	assert.Empty(t, r.litter())
	r.converge()
}

func (r *rig) cachedAgents() []string {
	agents, err := filepath.Glob(filepath.Join(r.server.Home, ".gplay", "agent-*"))
	require.NoError(r.t, err)
	return agents
}

// A new version clears old agents out of the cache, which must not trouble a run that is using one.
func TestAnotherVersionSweepsTheCacheMidRun(t *testing.T) {
	t.Parallel()
	r := newRig(t, sshtest.Options{})
	const startsItselfAgain = "    - {command: 'true', async: 60, poll: 1, vars: {ansible_async_dir: '{{ jobs }}'}}\n"
	require.NoError(t, os.WriteFile(r.path("site.yml"), []byte(rigPlaybook+startsItselfAgain), 0o644))
	r.nextVersion()
	r.hold()
	run := r.start("-e", "jobs="+t.TempDir())
	r.awaitHeldTask()
	old, longAgo := r.cachedAgents()[0], time.Now().AddDate(-1, 0, 0)
	require.NoError(t, os.Chtimes(old, longAgo, longAgo))

	other := r.command("run", "all", "-m", "ping")
	other.Env = append(other.Env, agentbin.DirVariable+"="+otherVersion(t))
	printed, err := other.CombinedOutput()
	require.NoError(t, err, string(printed))
	assert.NoFileExists(t, old)

	r.letGo()
	assert.Zero(t, run.status(), run.printed())
	r.assertSound()
}

func TestDamagedAgentIsReplaced(t *testing.T) {
	t.Parallel()
	r := newRig(t, sshtest.Options{})
	r.nextVersion()
	r.converge()
	cached := r.cachedAgents()[0]
	good := textOf(cached)
	for name, damaged := range map[string]string{
		"empty": "", "cut short": good[:len(good)/3], "zeroed": strings.Repeat("\x00", len(good)), "one byte changed": good[:len(good)-1] + "\xff",
	} {
		require.NoError(t, os.Remove(cached))
		require.NoError(t, os.WriteFile(cached, []byte(damaged), 0o700))
		r.nextVersion()
		r.converge()
		assert.True(t, textOf(cached) == good, name)
	}
}
