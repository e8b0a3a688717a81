package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

var (
	planSeed  = flag.Uint64("plan-seed", 1, "the seed of the first play that TestARunDoesWhatItsPlanSaid makes")
	planCount = flag.Uint64("plan-count", 60, "how many it makes")
)

// plannedPlay makes tasks on a few files, which use each other's results. Each has a name of its own.
type plannedPlay struct {
	*rand.Rand
	files map[string]string
	tasks int
}

func (g *plannedPlay) pick(choices ...string) string { return choices[g.IntN(len(choices))] }
func (g *plannedPlay) path() string                  { return g.pick("w/a", "w/a", "w/b", "w/b", "w/d/c") }

func (g *plannedPlay) text() string {
	return g.pick("one", "two", "one", "two", "{{ v | default('two') }}", "{{ out.stdout | default('none') | replace('\\n', '') }}")
}

func (g *plannedPlay) condition() string {
	return g.pick("r is changed", "r is not changed", "r is failed", "r is skipped", "s.stat.exists | default(false)", "not (s.stat.exists | default(false))",
		"out.rc | default(1) == 0", "'one' in out.stdout | default('')", "v is defined", "v | default('') == 'one'", "r is changed or v is defined", "s.stat is defined")
}

func (g *plannedPlay) action() string {
	path, text := g.path(), g.text()
	return g.pick(
		fmt.Sprintf(`copy: {dest: %s, content: "%s\n"%s}, register: r`, path, text, g.pick("", ", mode: '0600'", ", force: false")),
		fmt.Sprintf(`copy: {dest: %s, src: %s, remote_src: true}, register: r`, path, g.path()),
		fmt.Sprintf(`lineinfile: {path: %s, line: "%s"%s}, register: r`, path, text, g.pick("", ", create: true", ", state: absent", ", create: true, regexp: ^t")),
		fmt.Sprintf(`replace: {path: %s, regexp: one, replace: "%s"}, register: r`, path, text),
		fmt.Sprintf(`file: {path: %s, %s}, register: r`, path, g.pick("state: absent", "mode: '0640'")),
		fmt.Sprintf(`file: {path: w/d, state: %s}, register: r`, g.pick("directory", "directory", "absent")),
		fmt.Sprintf(`stat: {path: %s}, register: s`, path),
		fmt.Sprintf(`command: "cat %s", register: out, changed_when: false%s`, path, g.pick("", ", check_mode: false", ", failed_when: false")),
		fmt.Sprintf(`shell: "%s", register: r%s`, g.pick("echo one >>"+path, "rm -f "+path, "touch "+path+" creates="+path), g.pick("", ", changed_when: false")),
		fmt.Sprintf(`set_fact: {v: "%s"}`, text),
		fmt.Sprintf(`lineinfile: {path: %s, line: "{{ item }}", create: true}, register: r, loop: "{{ %s }}"`, path, g.pick("['one', 'three']", "out.stdout_lines | default([])")),
	)
}

func (g *plannedPlay) task(depth int) string {
	g.tasks++
	head := fmt.Sprintf("{name: t%d, ", g.tasks)
	if g.IntN(3) == 0 {
		head += `when: "` + g.condition() + `", `
	}
	switch kind := g.IntN(14); {
	case kind == 0 && depth < 2:
		return head + "block: " + g.list(3, depth+1) + ", rescue: " + g.list(1, depth+1) + g.pick("", ", always: "+g.list(1, depth+1)) + "}"
	case kind == 1 && depth < 2:
		name := fmt.Sprintf("part%d.yml", g.tasks)
		g.files[name] = g.list(2, depth+1)
		return head + "include_tasks: " + name + "}"
	case kind == 2 && depth == 0:
		return head + `meta: flush_handlers}`
	}
	return head + g.action() + g.pick("", "", ", notify: h1", ", notify: h2") + g.pick(", ignore_errors: true", ", ignore_errors: "+fmt.Sprint(depth == 0)) + "}"
}

func (g *plannedPlay) list(length, depth int) string {
	tasks := make([]string, length)
	for i := range tasks {
		tasks[i] = g.task(depth)
	}
	return "[\n" + strings.Join(tasks, ",\n") + "]"
}

// changedTasks reads the names of the tasks that reported a change.
func changedTasks(t *testing.T, events string) map[string]bool {
	text, err := os.ReadFile(events)
	require.NoError(t, err)
	names, changed := map[int]string{}, map[string]bool{}
	for line := range strings.Lines(string(text)) {
		var e struct {
			Type, Name, Status string
			Task               int
			Changed            bool
		}
		if json.Unmarshal([]byte(line), &e) != nil {
			continue // it has a field of one of these names for something else
		} else if e.Type == "task_start" {
			names[e.Task] = e.Name
		} else if e.Type == "result" && e.Changed {
			changed[names[e.Task]] = true
		}
	}
	return changed
}

func TestARunDoesWhatItsPlanSaid(t *testing.T) {
	t.Parallel()
	for seed := *planSeed; seed < *planSeed+*planCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := &plannedPlay{Rand: rand.New(rand.NewPCG(seed, 0)), files: map[string]string{"w/a": "one\n"}}
			g.files["play.yml"] = "- {hosts: all, gather_facts: false, vars: {r: {}, s: {}, out: {}}, tasks: " + g.list(9, 0) + ",\n" +
				"handlers: [{name: h1, " + change + "}, {name: h2, " + change + "}]}"
			w := newWorkspace(t, g.files)
			defer func() {
				if t.Failed() {
					t.Log(g.files)
				}
			}()
			for range 2 { // on fresh files, and on what that has left
				holdToPlan(w, "-c", "local", "-i", "h,", "--compat", []string{"2.17", "2.20"}[seed%2])
			}
		})
	}
}

func holdToPlan(w workspace, args ...string) {
	t, p, before := w.t, w.plan(args...), w.tree()
	printed, status := w.run(append(args, "play.yml", "--events", ".events")...)
	if len(p.Failures) > 0 {
		assert.NotZero(t, status, "the failure was certain")
	}
	changed, after, foreseen := changedTasks(t, w.path(".events")), w.tree(), map[string]bool{}
	// A plan takes it that no task fails by surprise.
	ends := status == 0
	for _, task := range p.Tasks {
		foreseen[task.Task] = true
		assert.True(t, task.Verdict == "may" || changed[task.Task] || !ends, "%s did not change", task.Task)
		assert.Equal(t, task.Verdict == "may", task.DependsOn != "", task.Task)
	}
	for task := range changed {
		assert.True(t, foreseen[task] || !ends, "%s was not foreseen", task)
	}
	root, _ := filepath.EvalSymlinks(w.dir)
	remade := slices.ContainsFunc(p.Files, func(file plannedEntry) bool { return file.Action == "replace" })
	for _, file := range p.Files {
		if name, _ := filepath.Rel(root, file.Path); file.Verdict == "will" && file.Later == "" && ends {
			assert.True(t, before[name] != after[name] || remade && strings.HasPrefix(name, "w/d"), "%s did not change", name)
			assert.Equal(t, file.After != nil, after[name] != "", "whether %s exists", name)
			assert.True(t, file.After == nil || strings.HasPrefix(after[name], file.After.Mode), "the mode of %s", name)
			for line := range strings.Lines(file.Diff) {
				if line[0] == '+' && file.DependsOn == "" && !strings.Contains(line, jinja.Placeholder) {
					assert.Contains(t, after[name], line[1:], name)
				}
			}
		}
	}
	if t.Failed() {
		t.Fatal(printed)
	}
}

// plainRun matches a case's script that only runs play.yml.
var plainRun = regexp.MustCompile(`^"\$PLAY" (-c local -i [\w./,]+) play.yml\n?$`)

// The plays that are generated for differential tests have every kind of flow, on several hosts.
func TestPlansOfOtherTestsPlays(t *testing.T) {
	t.Parallel()
	generated := newWorkspace(t, nil).dir
	output, err := exec.Command("../../tools/differential/write-plays", fmt.Sprint(*planSeed), fmt.Sprint(*planCount), generated).CombinedOutput()
	require.NoError(t, err, "%s", output)
	cases, _ := filepath.Glob("../../testdata/conformance/*/*/*/play.yml")
	plays, _ := filepath.Glob(generated + "/*/play.yml")
	require.NotEmpty(t, cases)
	for _, play := range append(cases, plays...) {
		folder := filepath.Dir(play)
		name := strings.NewReplacer(generated, "generated", "../../testdata/conformance/", "").Replace(folder)
		args := "-c local -i localhost,"
		if script, err := os.ReadFile(folder + "/cmd"); err == nil {
			args = string(plainRun.ReplaceAll(script, []byte("$1")))
		} else if sys.Exists(folder + "/inventory.ini") {
			args = "-c local -i inventory.ini"
		}
		if strings.Contains(args, "$") || sys.Exists(folder+"/needs") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, nil)
			require.NoError(t, os.CopyFS(w.dir, os.DirFS(folder)))
			holdToPlan(w, append(strings.Fields(args), "--compat", "2.20")...)
		})
	}
}
