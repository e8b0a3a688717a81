package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
)

var (
	aheadSeed  = flag.Uint64("ahead-seed", 1, "the seed of the plays that run with and without sending ahead")
	aheadCount = flag.Int("ahead-count", 40, "how many of them")
)

// aheadWriter makes plays in which a task often depends on those before it, by every way that there is.
type aheadWriter struct {
	*rand.Rand
	files  map[string]string
	count  int
	isFree bool
}

func (w *aheadWriter) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

// sometimes returns one of the choices, once in so many times.
func (w *aheadWriter) sometimes(times int, choices ...string) string {
	if w.IntN(times) > 0 {
		return ""
	}
	return ", " + w.pick(choices...)
}

func (w *aheadWriter) file() string { return "out/{{ inventory_hostname }}-" + w.pick("a", "b", "c") }

func (w *aheadWriter) expression() string {
	if w.IntN(3) > 0 {
		return w.pick("'x'", "plain", "item | default('-')", "inventory_hostname", "1")
	}
	return w.pick(
		"r.rc | default('no rc')", "r is defined", "(r | default({})) is changed", "f | default('no f')", "derived", "vars.f | default('none')",
		"hostvars[inventory_hostname].f | default('none')", "lookup('vars', 'f', default='none')", "q('varnames', '^[fr]$') | sort | join",
		"lookup('file', own ~ '-a', errors='ignore')", "(own ~ '-b') is exists", "lookup('pipe', 'echo piped >> ' ~ own ~ '-log')",
		"lookup('template', 't.j2') | trim", "getent_passwd is defined", "ansible_facts.f is defined", "ansible_failed_task is defined", "loaded | default('none')",
	)
}

func (w *aheadWriter) action() string {
	w.count++
	text := fmt.Sprintf("t%d {{ %s }}", w.count, w.expression())
	switch w.IntN(20) {
	case 0, 1:
		return fmt.Sprintf("copy: {content: %q, dest: %q}", text, w.file())
	case 2:
		return fmt.Sprintf("copy: {src: %q, dest: %q}", w.file(), w.file())
	case 3:
		return fmt.Sprintf("template: {src: %q, dest: %q}", w.pick("t.j2", "including.j2", w.file()), w.file())
	case 4:
		return fmt.Sprintf("lineinfile: {path: %q, line: %q, create: %s}", w.file(), text, w.pick("true", "true", "false"))
	case 5:
		return fmt.Sprintf("file: {path: %q, state: absent}", w.file())
	case 6:
		return fmt.Sprintf("set_fact: {%s: %q}", w.pick("f", "f", "plain", "cacheable: true, f", "ansible_shell_executable: /bin/bash, f"), text)
	case 7:
		return fmt.Sprintf("debug: {msg: %q}", text)
	case 8:
		return fmt.Sprintf("assert: {that: %q}", w.pick("true", "true", "true", w.condition()))
	case 9:
		return w.pick("getent: {database: passwd, key: root}", "include_vars: loaded.yml", "ping: {}")
	case 10:
		return fmt.Sprintf("shell: %q", "echo "+text+" >> {{ own }}-log; "+w.pick("exit 1", "echo {{ missing }}", "test {{ item | default(1) }} != 2"))
	}
	return fmt.Sprintf("shell: %q", "echo '"+text+"' >> {{ own }}-log")
}

func (w *aheadWriter) condition() string {
	return w.pick("true", "false", "false", "f is defined", "r is not defined", "r.rc | default(1) == 0", "derived != 'none'",
		"item | default(0) != 1", "(own ~ '-a') is exists", "hostvars[inventory_hostname].r is defined")
}

func (w *aheadWriter) task(depth int) string {
	when := w.sometimes(5, fmt.Sprintf("when: %q", w.condition()))
	switch kind := w.IntN(24); {
	case depth < 2 && kind < 3:
		rest := w.sometimes(2, "rescue: "+w.tasks(depth+1, 3)) + w.sometimes(3, "always: "+w.tasks(depth+1, 3))
		return "{block: " + w.tasks(depth+1, 5) + rest + when + "}"
	case depth < 2 && kind == 3:
		w.count++
		name := fmt.Sprintf("part%d", w.count)
		w.files["roles/"+name+"/tasks/main.yml"] = w.tasks(depth+1, 4)
		role := fmt.Sprintf("{%s: {name: %s, allow_duplicates: false}%s}", w.pick("import_role", "include_role"), name, when)
		return role + w.sometimes(3, role)
	case kind == 4:
		return "{meta: " + w.pick("flush_handlers", "flush_handlers", "clear_facts", "end_host, when: f is defined") + "}"
	}
	keywords := when + w.sometimes(4, "register: r") + w.sometimes(2, "ignore_errors: true") + w.sometimes(8, "notify: h", "notify: h", "notify: h, no_log: true") +
		w.sometimes(4, "loop: [1, 2, 3]", "with_items: [1, [2, 3]]", "loop: \"{{ [1, f | default(2)] }}\"", "loop: [1, 2], loop_control: {label: '{{ item // (item - 1) }}'}") +
		w.sometimes(6, "changed_when: false", "changed_when: true", "changed_when: r.rc | default(0) == 0", "changed_when: missing.field") +
		w.sometimes(8, "failed_when: false", fmt.Sprintf("failed_when: %q", w.condition())) +
		w.sometimes(10, "check_mode: true", "timeout: 60", "throttle: 1", "delegate_to: localhost", "environment: {E: '{{ f | default(0) }}'}", "until: true", "vars: {plain: '{{ derived }}'}")
	if !w.isFree { // where the order of hosts would decide
		keywords = strings.Replace(keywords, "notify: h", w.pick("notify: h", "notify: h", "notify: missing"), 1)
		keywords += w.sometimes(30, "run_once: true", "any_errors_fatal: true")
	}
	return "{" + w.action() + keywords + "}"
}

func (w *aheadWriter) tasks(depth, most int) string {
	tasks := make([]string, 1+w.IntN(most))
	for i := range tasks {
		tasks[i] = w.task(depth)
	}
	return "[" + strings.Join(tasks, ",\n ") + "]"
}

// aheadProject returns the files of a project, and whether its hosts go at their own pace.
func aheadProject(seed uint64, number int) (files map[string]string, isFree bool) {
	w := &aheadWriter{Rand: rand.New(rand.NewPCG(seed, uint64(number))), files: map[string]string{
		"ansible.cfg": "[gplay]\npacing = 0\n", "hosts": "h0\nh1\n", "out/h0-a": "first", "out/h1-a": "first", "loaded.yml": "loaded: yes",
		"t.j2": "{{ derived }} {{ item | default('') }}\n", "including.j2": "{% include own ~ '-a' %}\n",
	}}
	keyword := w.pick("hosts: h0", "hosts: h0", "hosts: all, serial: 1", "hosts: all", "hosts: all, strategy: free")
	w.isFree = strings.HasSuffix(keyword, "free")
	w.files["site.yml"] = fmt.Sprintf("[{%s, gather_facts: false, vars: {plain: p, own: 'out/{{ inventory_hostname }}', derived: \"{{ f | default('none') }}\"},\n"+
		"handlers: [{name: h, shell: 'echo handled >> {{ own }}-log'}],\ntasks: %s}]", keyword, w.tasks(0, 30))
	return w.files, w.isFree
}
