package main

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/testbed"
	"github.com/gplay-project/gplay/internal/host/sshtest"
)

const sendAhead = "GPLAY_SEND_AHEAD=always"

// logStep writes its name to the host's log, and then does as its second word says.
const logStep = `#!/bin/sh
echo "$1" >> "$HOME/log"
case $2 in
  fail) exit 1 ;;
  hold) while [ ! -e "$HOME/go" ]; do sleep 0.01; done ;;
esac
`

// aheadRig is one host, to which gplay sends ahead whatever it can.
type aheadRig struct {
	workspace
	server *sshtest.Server
}

func newAheadRig(t *testing.T, tasks string) aheadRig {
	server := sshtest.Start(t, sshtest.Options{})
	w := newWorkspace(t, map[string]string{
		"ansible.cfg": "[defaults]\ninventory = hosts.ini\n[gplay]\npacing = 0\n",
		"hosts.ini":   "web " + server.InventoryVars() + "\n",
		"site.yml":    "- hosts: all\n  gather_facts: false\n  tasks:\n" + tasks,
	})
	require.NoError(t, os.WriteFile(server.Home+"/step", []byte(logStep), 0o755))
	t.Cleanup(func() { _ = os.WriteFile(server.Home+"/go", nil, 0o644) })
	return aheadRig{w, server}
}

func (r aheadRig) start(args ...string) *rigRun {
	output, err := os.CreateTemp(r.dir, "output")
	require.NoError(r.t, err)
	r.t.Cleanup(func() { output.Close() })
	run := &rigRun{r.command(args...), output.Name()}
	run.Env, run.Stdout, run.Stderr = append(run.Env, sendAhead), output, output
	require.NoError(r.t, run.Start())
	return run
}

func (r aheadRig) log() string {
	return strings.Join(strings.Fields(textOf(r.server.Home+"/log")), " ")
}

func (r aheadRig) awaitStep(name string) {
	testbed.Eventually(r.t, func() bool { return strings.HasSuffix(r.log(), name) })
}

func (r aheadRig) letGo() { require.NoError(r.t, os.WriteFile(r.server.Home+"/go", nil, 0o644)) }

const heldInTheMiddle = `
    - command: ~/step a hold
    - {command: ~/step b, name: Second}
    - {command: ~/step c, name: Third}
`

func TestAnInterruptHoldsWhatWasSentAhead(t *testing.T) {
	t.Parallel()
	r := newAheadRig(t, heldInTheMiddle)
	run := r.start("site.yml")
	r.awaitStep("a")
	run.interrupt()
	r.letGo()
	assert.Equal(t, statusInterrupted, run.status())
	assert.Equal(t, "a", r.log())
	assert.Regexp(t, `web +: ok=1 `, run.printed())
	assert.Zero(t, r.start("resume").status(), "nothing is in doubt, so it does not ask")
	assert.Equal(t, "a b c", r.log())
}

func TestALostHostNamesWhatWasSentAhead(t *testing.T) {
	t.Parallel()
	r := newAheadRig(t, heldInTheMiddle)
	run := r.start("site.yml")
	r.awaitStep("a")
	r.server.Cut()
	assert.Equal(t, statusUnreachable, run.status())
	assert.Contains(t, run.printed(), outcomeUnknown)
	assert.Regexp(t, `site.yml:7: .* ahead of their turn \(2\), and may have run`, run.printed())
	r.letGo()
	resume := r.start("resume")
	assert.NotZero(t, resume.status())
	assert.Contains(t, resume.printed(), "had been sent ahead of their turn (2)")
}

func TestItemsThatALostHostMayHaveRunAreNotSentAgain(t *testing.T) {
	t.Parallel()
	r := newAheadRig(t, "    - {command: '~/step {{ item }}', loop: [a hold, b, c]}\n")
	run := r.start("site.yml")
	r.awaitStep("a")
	r.server.Cut()
	assert.Equal(t, statusUnreachable, run.status())
	assert.Equal(t, "a", r.log())
	assert.GreaterOrEqual(t, strings.Count(run.printed(), outcomeUnknown), 3, run.printed())
}

// Only the journal's record of what went ahead can tell that the host may have changed, and owes the handler.
func TestAResumeKnowsWhatAKilledRunHadSentAhead(t *testing.T) {
	t.Parallel()
	r := newAheadRig(t, `
    - slurp: {src: ~/pipe}
    - {command: ~/step b, notify: h, changed_when: false}
  handlers:
    - {name: h, command: ~/step h}
`)
	require.NoError(t, syscall.Mkfifo(r.server.Home+"/pipe", 0o600))
	run := r.start("site.yml")
	pipe, err := os.OpenFile(r.server.Home+"/pipe", os.O_WRONLY, 0) // returns once the first task reads
	require.NoError(t, err)
	require.NoError(t, run.Process.Kill())
	run.status()
	require.NoError(t, os.Rename(r.server.Home+"/step", r.server.Home+"/pipe"))
	require.NoError(t, os.WriteFile(r.server.Home+"/step", []byte(logStep), 0o755))
	pipe.Close()
	resume := r.start("resume")
	assert.NotZero(t, resume.status())
	assert.Contains(t, resume.printed(), "had been sent ahead of their turn (1)")
	require.NoError(t, os.RemoveAll(r.server.Home+"/log"))
	assert.Zero(t, r.start("resume", "--yes").status())
	assert.True(t, strings.HasSuffix(r.log(), "b h"), r.log())
}

func TestSendingAheadChangesNothingInGeneratedPlays(t *testing.T) {
	t.Parallel()
	for number := range *aheadCount {
		t.Run(strconv.Itoa(number), func(t *testing.T) {
			t.Parallel()
			files, isFree := aheadProject(*aheadSeed, number)
			runBothWays(t, files, isFree)
		})
	}
}

func TestWhatMustWaitForItsTurn(t *testing.T) {
	t.Parallel()
	const first, last = "{shell: 'echo first >> out/log'}, ", ", {shell: 'echo last >> out/log'}"
	for name, play := range map[string]string{
		"a cacheable fact":  "tasks: [" + first + "{set_fact: {done: true, cacheable: true}}, {shell: 'echo again >> out/log', when: ansible_facts.done is not defined}]",
		"a missing handler": "tasks: [{file: {path: '{{ item }}', state: directory}, loop: [out/new, out], notify: missing}" + last + "]",
		"a lookup that drains a pipe": "tasks: [{shell: 'mkfifo pipe; (echo word > pipe; mv empty.yml pipe) >/dev/null 2>&1 &'}, {meta: noop}, " +
			"{shell: 'sleep 0.2'}, {copy: {content: '{{ lookup(\"file\", \"pipe\") }}', dest: out/read}}]",
		"a lookup in the name of a vars file": "vars_files: ['{{ lookup(\"pipe\", \"echo piped >> out/piped; echo empty\") }}.yml'], tasks: [" + first + "{ping: {}}" + last + "]",
		"a result named unreachable":          "vars: {unreachable: true}, tasks: [" + first + "{debug: {var: unreachable}}" + last + "]",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runBothWays(t, map[string]string{"ansible.cfg": "[gplay]\npacing = 0\n", "hosts": "h0\n", "out/log": "", "empty.yml": "{}",
				"site.yml": "[{hosts: all, gather_facts: false, " + play + "}]"}, false)
		})
	}
}

// Another host may write the file, and then let this one know. A program on this one may copy it to the controller.
func TestAFileIsNotSentAheadIfItMayBeWrittenMeanwhile(t *testing.T) {
	t.Parallel()
	const plain, program = "echo a >> ~/log; while [ ! -e ~/go ]; do sleep 0.01; done", "~/step a hold"
	for _, c := range []struct {
		first, hosts string
		isAhead      bool
	}{{plain, "web,", true}, {plain, "web,other", false}, {program, "web,", false}} {
		r := newAheadRig(t, `
    - shell: `+c.first+`
      when: inventory_hostname == 'web'
    - copy: {src: key, dest: ~/key}
      when: inventory_hostname == 'web'
  strategy: free
`)
		require.NoError(t, os.WriteFile(r.path("key"), []byte("old"), 0o644))
		run := r.start("site.yml", "-i", "hosts.ini", "-i", c.hosts)
		r.awaitStep("a")
		r.server.Cut()
		run.status()
		assert.Equal(t, c.isAhead, strings.Contains(run.printed(), "ahead of their turn"), run.printed())
	}
}

// runBothWays requires the same events, and the same files in out/, whether or not calls go ahead.
func runBothWays(t *testing.T, files map[string]string, isFree bool) {
	var outcomes [2]struct {
		printed []string
		status  int
		files   map[string]string
	}
	for i, mode := range []string{"never", "always"} {
		w := newWorkspace(t, files)
		cmd := w.command("-c", "local", "-i", "hosts", "site.yml", "--diff")
		cmd.Env = append(cmd.Env, "GPLAY_SEND_AHEAD="+mode)
		var stdout, stderr strings.Builder
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		_ = cmd.Run()
		require.NotContains(t, stdout.String()+stderr.String(), "ahead of", files["site.yml"])
		printed := transcript(strings.ReplaceAll(stdout.String(), w.dir, "DIR"))
		if isFree {
			printed = linesOfHosts(printed)
		}
		outcomes[i].printed, outcomes[i].status, outcomes[i].files = printed, cmd.ProcessState.ExitCode(), w.filesUnder("out")
	}
	assert.Equal(t, outcomes[0], outcomes[1], files["site.yml"])
}

// linesOfHosts leaves out what the order of hosts decides.
func linesOfHosts(printed []string) []string {
	lines := slices.DeleteFunc(printed, func(line string) bool { return !strings.Contains(line, "h0") && !strings.Contains(line, "h1") })
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(line, " ...ignoring", "")
	}
	return slices.Sorted(slices.Values(lines))
}

func (w workspace) filesUnder(folder string) map[string]string {
	files := map[string]string{}
	entries, _ := os.ReadDir(w.path(folder))
	for _, entry := range entries {
		files[entry.Name()] = textOf(w.path(folder + "/" + entry.Name()))
	}
	return files
}
