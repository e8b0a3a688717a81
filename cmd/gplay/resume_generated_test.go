package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	resumeSeed  = flag.Uint64("resume-seed", 1, "the seed of the plays that are stopped and resumed")
	resumeCount = flag.Int("resume-count", 40, "how many of them")
)

// effectScript adds a line to a log, unless a trap is set for it. A trap springs once.
const effectScript = `#!/bin/sh
trap=$(cat "traps/$1.$2" 2>/dev/null) && rm "traps/$1.$2"
while [ -n "$trap" ] && [ ! -s pid ]; do sleep 0.01; done
case $trap in
  fail) exit 1 ;;
  kill) kill -KILL "$(cat pid)"; exit 1 ;;
  interrupt) kill -INT "$(cat pid)"; sleep 0.05 ;;
esac
echo "$2 $3" >>"logs/$1"
grep -c "^$2 " "logs/$1"
`

// playWriter makes plays whose every effect is a line in the log of a host.
type playWriter struct {
	*rand.Rand
	files                map[string]string
	count                int
	mayFail              map[string]bool // the effects whose failure would end a host, and run nothing else
	endsHosts, hasUneven bool
	known                []string // variables that every host has
}

// surroundings is what encloses the tasks that are being written.
type surroundings struct {
	depth                      int
	item                       string // adds the items of the includes to an effect's name
	recovers, optional, isFree bool
	isUneven                   bool // the hosts have other items of an include, and so go through it in other groups
}

func (w *playWriter) effect(in surroundings, log, suffix string) string {
	w.count++
	name := "e" + strconv.Itoa(w.count)
	w.mayFail[name] = !in.recovers
	shown := "-"
	if len(w.known) > 0 {
		shown = w.known[w.IntN(len(w.known))]
	}
	return fmt.Sprintf("./effect %s %s%s%s '%s'", log, name, in.item, suffix, shown)
}

func (w *playWriter) learn(in surroundings, shown string) {
	if !in.optional {
		w.known = append(w.known, shown)
	}
}

func (w *playWriter) tasks(in surroundings, most int) string {
	tasks := make([]string, 1+w.IntN(most))
	for i := range tasks {
		tasks[i] = w.task(in)
	}
	return "[" + strings.Join(tasks, ",\n ") + "]"
}

func (w *playWriter) task(in surroundings) string {
	const own = "{{ inventory_hostname }}"
	w.count++
	name, inner, forgiven := "v"+strconv.Itoa(w.count), in, in
	inner.depth, forgiven.recovers = in.depth+1, true
	switch kind := w.IntN(21 - 7*min(in.depth/2, 1)); {
	case kind == 0:
		defer w.learn(in, "{{ "+name+".stdout }}")
		return fmt.Sprintf("{shell: %q, register: %s}", w.effect(in, own, ""), name)
	case kind == 1 && in.item == "":
		defer w.learn(in, name+"=random:{{ "+name+" }}")
		chance := []string{"1000000000 | random", "now().microsecond", "lookup('password', '/dev/null chars=digits')", "lookup('pipe', 'date +%N')"}
		return fmt.Sprintf("{set_fact: {%s: %q}}", name, "{{ "+chance[w.IntN(len(chance))]+" }}")
	case kind == 2:
		return fmt.Sprintf("{shell: %q, loop: [x, y, z]}", w.effect(in, own, "-{{ item }}"))
	case kind == 3:
		return fmt.Sprintf("{shell: %q, notify: h%d}", w.effect(in, own, ""), w.IntN(2))
	case kind == 4 && !in.isFree && !in.isUneven:
		defer w.learn(in, "{{ "+name+".rc }}")
		return fmt.Sprintf("{shell: %q, run_once: true, register: %s}", w.effect(in, "once", ""), name)
	case kind == 5:
		return fmt.Sprintf("{shell: %q, ignore_errors: true}", w.effect(forgiven, own, "")+"; exit 1")
	case kind == 6 && in.item == "":
		defer w.learn(in, "{{ "+name+".attempts }}")
		return fmt.Sprintf("{shell: %q, register: %s, until: %[2]s.stdout == '3', delay: 0}", w.effect(forgiven, own, ""), name)
	case kind == 7 && !in.recovers && !in.isUneven:
		return "{meta: flush_handlers}"
	case kind == 8:
		return fmt.Sprintf("{shell: %q, when: inventory_hostname != 'h%d', name: Twice}", w.effect(in, own, ""), w.IntN(3))
	case kind == 9:
		return fmt.Sprintf("{shell: %q, delegate_to: h%d}", w.effect(in, own, ""), w.IntN(3))
	case kind == 11 && in.item == "" && !in.isFree: // there the order of joining, and so of later plays' hosts, is by chance
		defer w.learn(in, "{{ '"+name+"' in group_names }}")
		return fmt.Sprintf(`{group_by: {key: %s}, when: "inventory_hostname != 'h%d'"}`, name, w.IntN(3))
	case kind == 12 && in.item == "":
		defer w.learn(in, name+"=random:{{ "+name+" }}")
		return fmt.Sprintf(`{block: [{setup: {gather_subset: ['!all', '!min', date_time]}}, {set_fact: {%s: %q}}]}`, name, "{{ ansible_date_time.iso8601_basic[-6:] | int }}")
	case kind == 13 && !in.isFree && !in.isUneven:
		return fmt.Sprintf("{shell: %q, any_errors_fatal: %t, no_log: true}", w.effect(in, own, ""), !in.recovers)
	case kind == 18:
		inner.item += "-{{ " + name + " }}"
		inner.optional, inner.isUneven, w.hasUneven = true, true, true
		w.files[name+".yml"] = w.tasks(inner, 3)
		items := "{{ {'h0': ['q'], 'h1': ['p', 'q'], 'h2': ['r', 'q', 'p']}[inventory_hostname] }}"
		return fmt.Sprintf("{include_tasks: %s.yml, loop: %q, loop_control: {loop_var: %[1]s}}", name, items)
	case kind == 19 && in.item == "":
		inner.optional = true
		w.files["roles/"+name+"/meta/main.yml"] = "dependencies: [" + name + "_base]"
		w.files["roles/"+name+"_base/tasks/main.yml"], w.files["roles/"+name+"/tasks/main.yml"] = w.tasks(inner, 2), w.tasks(inner, 2)
		return fmt.Sprintf("{include_role: {name: %s, allow_duplicates: true}}", name)
	case kind == 20 && !in.recovers && in.item == "":
		w.endsHosts = true
		return fmt.Sprintf(`{meta: end_host, when: "inventory_hostname == 'h%d'"}`, 1+w.IntN(2))
	case kind == 14:
		inner.item += "-{{ " + name + " }}"
		w.files[name+".yml"] = w.tasks(inner, 3)
		return fmt.Sprintf("{include_tasks: %s.yml, loop: [p, q], loop_control: {loop_var: %[1]s}}", name)
	case kind == 15:
		inner.optional = true
		w.files[name+".yml"] = w.tasks(inner, 3)
		return fmt.Sprintf("{include_tasks: %s.yml, when: inventory_hostname != 'h%d'}", name, w.IntN(3))
	case kind == 16:
		inner.recovers, inner.optional = true, true
		failure := fmt.Sprintf("{shell: %q, when: inventory_hostname != 'h%d'}", w.effect(inner, own, "")+"; exit 1", w.IntN(4))
		return fmt.Sprintf("{block: [{block: %s}, %s], rescue: %s}", w.tasks(inner, 2), failure, w.tasks(inner, 3))
	case kind == 17:
		inner.recovers = true
		return fmt.Sprintf("{block: %s, always: %s}", w.tasks(inner, 3), w.tasks(inner, 2))
	}
	return fmt.Sprintf("{shell: %q}", w.effect(in, own, ""))
}

func (w *playWriter) playbook() string {
	var plays []string
	for range 1 + w.IntN(2) {
		keyword := []string{"serial: 0", "serial: 0", "serial: 1", "serial: 2", "strategy: free", "order: shuffle", "max_fail_percentage: 0"}[w.IntN(7)]
		var handlers []string
		for i := range 2 {
			handlers = append(handlers, fmt.Sprintf("{name: h%d, shell: %q, notify: h2}", i, w.effect(surroundings{}, "{{ inventory_hostname }}", "")))
		}
		handlers = append(handlers, fmt.Sprintf("{name: h2, shell: %q}", w.effect(surroundings{}, "{{ inventory_hostname }}", "")))
		known := len(w.known)
		tasks := w.tasks(surroundings{isFree: keyword == "strategy: free"}, 8)
		if w.endsHosts { // a host may have left before it set them
			w.known = w.known[:known]
		}
		plays = append(plays, fmt.Sprintf("{hosts: all, gather_facts: false, %s, tasks: %s,\n handlers: [%s]}", keyword, tasks, strings.Join(handlers, ", ")))
	}
	return "[" + strings.Join(plays, ",\n") + "]"
}

var randomValue = regexp.MustCompile(`(v\d+)=random:(\d+)`)

// effectsIn returns the lines of each log. A random value must be the same wherever a host shows it.
func effectsIn(t *testing.T, w workspace) map[string][]string {
	effects := map[string][]string{}
	for _, log := range []string{"h0", "h1", "h2", "once"} {
		text, values := textOf(w.path("logs/"+log)), map[string]string{}
		for _, shown := range randomValue.FindAllStringSubmatch(text, -1) {
			if earlier, seen := values[shown[1]]; seen && log != "once" {
				assert.Equal(t, earlier, shown[2], "%s on %s", shown[1], log)
			}
			values[shown[1]] = shown[2]
		}
		effects[log] = slices.Collect(strings.Lines(randomValue.ReplaceAllString(text, "$1")))
	}
	return effects
}

func runWithPid(t *testing.T, w workspace, args ...string) (printed string, status int) {
	os.Remove(w.path("pid"))
	output, err := os.CreateTemp(w.dir, "output")
	require.NoError(t, err)
	defer output.Close()
	cmd := w.command(args...)
	cmd.Stdout, cmd.Stderr = output, output
	require.NoError(t, cmd.Start())
	require.NoError(t, os.WriteFile(w.path("pid"), []byte(strconv.Itoa(cmd.Process.Pid)), 0o644))
	_ = cmd.Wait()
	return textOf(output.Name()), cmd.ProcessState.ExitCode()
}

// Generated plays are stopped at random effects by failures, interrupts and kills, and resumed until they end.
func TestResumeGivesTheEffectsOfAnUnbrokenRun(t *testing.T) {
	t.Parallel()
	for number := range *resumeCount {
		t.Run(strconv.Itoa(number), func(t *testing.T) {
			t.Parallel()
			writer := &playWriter{Rand: rand.New(rand.NewPCG(*resumeSeed, uint64(number))), mayFail: map[string]bool{}}
			writer.files = map[string]string{"effect": effectScript, "logs/once": "", "ansible.cfg": "[gplay]\npacing = 0\n"}
			writer.files["site.yml"] = writer.playbook()
			unbroken, broken := newWorkspace(t, writer.files), newWorkspace(t, writer.files)
			args := []string{"-c", "local", "-i", "h0,h1,h2", "site.yml"}
			for _, w := range []workspace{unbroken, broken} {
				require.NoError(t, os.Chmod(w.path("effect"), 0o755))
				require.NoError(t, os.Mkdir(w.path("traps"), 0o755))
			}
			printed, status := unbroken.run(args...)
			require.Zero(t, status, printed)
			want := effectsIn(t, unbroken)

			traps := setTraps(t, writer, broken, want)
			if slices.Contains(traps, "kill") { // a second task in flight would be run twice, as the user is told
				args = append(args, "-f", "1")
			}
			story := writer.files["site.yml"] + fmt.Sprint(traps)
			printed, status = runWithPid(t, broken, args...)
			require.Equal(t, len(traps) > 0, status != 0, story+printed)
			for resumes := 0; status != 0; resumes++ {
				story += "\n" + printed
				require.Less(t, resumes, len(traps), story)
				args = []string{"resume"}
				if status == -1 {
					args = append(args, "--yes")
				}
				printed, status = runWithPid(t, broken, args...)
			}
			got := effectsIn(t, broken)
			for log := range want {
				// An item that failed comes after the rest of its loop, and batches take their turns at one log.
				// The order of hosts decides that of an include's uneven items.
				if slices.Contains(traps, "fail") || log == "once" || writer.hasUneven && strings.Contains(writer.files["site.yml"], "shuffle") {
					assert.ElementsMatch(t, want[log], got[log], "%s\n%s%s", log, story, printed)
				} else {
					assert.Equal(t, want[log], got[log], "%s\n%s%s", log, story, printed)
				}
			}
			left, _ := filepath.Glob(broken.path(".local/state/gplay/runs/*"))
			assert.Empty(t, left)
		})
	}
}

// setTraps returns the kinds of those that it has set.
func setTraps(t *testing.T, writer *playWriter, w workspace, effects map[string][]string) (traps []string) {
	var all []string
	for _, log := range []string{"h0", "h1", "h2", "once"} {
		for _, line := range effects[log] {
			all = append(all, log+"."+strings.Fields(line)[0])
		}
	}
	all = slices.Compact(slices.Sorted(slices.Values(all)))
	for _, i := range writer.Perm(len(all))[:min(1+writer.IntN(3), len(all))] {
		trap := []string{"kill", "interrupt", "fail", "fail"}[writer.IntN(4)]
		if name := regexp.MustCompile(`e\d+`).FindString(all[i][strings.Index(all[i], "."):]); trap == "fail" && !writer.mayFail[name] {
			trap = "kill"
		}
		if trap == "interrupt" && slices.Contains(traps, trap) { // a second one would kill tasks
			continue
		}
		require.NoError(t, os.WriteFile(w.path("traps/"+all[i]), []byte(trap), 0o644))
		traps = append(traps, trap)
	}
	return traps
}
