package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/host/sshtest"
)

type plannedEntry struct {
	Task, Path, Verdict, Action, Diff, Withheld, Later string
	DependsOn                                          string `json:"depends_on"`
	Hosts                                              []string
	After                                              *struct{ Kind, Mode string }
}

type planned struct {
	Failures, Files, Tasks, Ran []plannedEntry
	MayFail                     []plannedEntry `json:"may_fail"`
	NotFollowed                 []plannedEntry `json:"not_followed"`

	printed string
	status  int
}

// tree describes everything in the workspace, by its path there.
func (w workspace) tree() map[string]string {
	tree := map[string]string{}
	require.NoError(w.t, filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, err error) error {
		if name, _ := filepath.Rel(w.dir, path); err == nil && !strings.HasPrefix(name, ".") {
			info, _ := entry.Info()
			content, _ := os.ReadFile(path)
			if target, err := os.Readlink(path); err == nil {
				content = []byte(target)
			}
			tree[name] = fmt.Sprintf("%04o %s", info.Mode().Perm(), content)
		}
		return err
	}))
	return tree
}

// plan makes one of play.yml, which must leave the workspace as it is.
func (w workspace) plan(args ...string) (p planned) {
	before := w.tree()
	var stderr strings.Builder
	cmd := w.command(append([]string{"plan", "play.yml", "--format", "json"}, args...)...)
	cmd.Stderr = &stderr
	printed, _ := cmd.Output()
	require.NoError(w.t, json.Unmarshal(printed, &p), stderr.String())
	p.printed, p.status = string(printed)+stderr.String(), cmd.ProcessState.ExitCode()
	require.Equal(w.t, before, w.tree(), "the plan has changed something")
	return p
}

func (p planned) verdictOf(task string) string {
	var said []string
	for _, list := range []struct {
		word    string
		entries []plannedEntry
	}{{"", p.Tasks}, {"fails", p.Failures}, {"risk", p.MayFail}, {"gap", p.NotFollowed}, {"ran", p.Ran}} {
		surest := ""
		for _, entry := range list.entries {
			if entry.Task == task {
				surest = max(surest, list.word+entry.Verdict)
			}
		}
		if surest != "" {
			said = append(said, surest)
		}
	}
	if said == nil {
		return "no"
	}
	return strings.Join(said, "+")
}

const (
	// unknownResult leaves r unknown, and changes nothing.
	unknownResult = "- {command: echo x, register: r, changed_when: false}\n"
	// change stands for any task that reports one.
	change = "debug: {}, changed_when: true"
)

// Each task that is named like "will: …" must get that verdict.
var planScenarios = map[string]string{
	"files build on each other": `
- {name: "will: dir", file: {path: d, state: directory}}
- {name: "will: copy", copy: {content: "a\n", dest: d/f}}
- {name: "no: again", lineinfile: {path: d/f, line: a}}
- {slurp: {src: d/f}, register: s}
- {name: "will: read", CHANGE, when: "s.content | b64decode == 'a\n'"}
- {name: "fails: missing", lineinfile: {path: d/g, line: a}}
- {name: "no: beyond", CHANGE}`,
	"default and defined keep an unknown": unknownResult + `
- {name: "may: default", CHANGE, when: "r.stdout | default('') == 'y'"}
- {name: "may: defined", CHANGE, when: r.stdout_lines.3 is defined}
- {name: "may: undefined", CHANGE, when: "via is undefined", vars: {via: "{{ r.stdout_lines.3 }}"}}
- {name: "may: lookup", CHANGE, when: "lookup('vars', 'via', default='', errors='ignore') == 'y'", vars: {via: "{{ r.stdout }}"}}
- {name: "may: in", CHANGE, when: "'x' in [r.stdout]"}
- {name: "may: unique", CHANGE, when: "[r.stdout, 'x'] | unique | length == 1"}
- {name: "may: hostvars", CHANGE, when: "hostvars.h.r.rc | default(1) == 0"}
- {name: "may: failed", CHANGE, when: r is failed}
- {name: "will: the result is defined", CHANGE, when: "r is defined and r is not skipped and r is not changed"}
- {name: "will: or", CHANGE, when: "r.rc == 1 or true"}
- {name: "no: and", CHANGE, when: [r.rc == 1, false]}
- {name: "will: beside", CHANGE, when: "d.b == 1", vars: {d: {a: "{{ r.rc }}", b: 1}}}`,
	"variables": unknownResult + `
- set_fact: {a: "{{ r.stdout }}", b: 1, c: 1}
- {set_fact: {c: 1, d: 2}, when: r.rc == 0}
- {name: "may: a", CHANGE, when: "a | default('') == 'y'"}
- {name: "will: b and c", CHANGE, when: b == c}
- {name: "may: d", CHANGE, when: d is defined}
- {name: "gap: vars", include_vars: "{{ r.stdout }}.yml"}
- {name: "may: overridden", CHANGE, when: colour == 'red'}
- {name: "may: new", CHANGE, when: other is defined}`,
	"loops": unknownResult + `
- {name: "may: unknown list", CHANGE, loop: "{{ r.stdout_lines }}", loop_control: {index_var: i}, when: i > 0, register: all}
- {name: "may: its results", CHANGE, when: all.results | length == 0}
- {command: "echo {{ item }}", loop: [a, b], register: each, changed_when: false}
- {name: "will: known part", CHANGE, loop: "{{ each.results }}", when: item.item == 'b', loop_control: {label: "{{ item.rc }}"}}
- {name: "will: with_items", CHANGE, with_items: "{{ each.results }}", when: item.item == 'b'}
- {name: "may: unknown part", CHANGE, loop: "{{ each.results }}", when: item.rc == 0}
- {name: "may: first_found", CHANGE, with_first_found: ["{{ r.stdout }}", play.yml], when: "item is search('x$')"}`,
	"what a command may have made": `
- {name: "will: command", command: ./make}
- {stat: {path: out}, register: s}
- {name: "may: stat", CHANGE, when: s.stat.exists}
- {name: "risk: slurp", slurp: {src: out}}
- {name: "may+risk: copy", copy: {src: out, dest: copy, remote_src: true}}
- {name: "may: creates", command: ./make creates=out}
- {name: "may: no such program", command: ./out}
- {name: "no: what is there", lineinfile: {path: kept, line: old}}
- {shell: echo new >kept, changed_when: false}
- {name: "may: what it names", lineinfile: {path: kept, line: old}}`,
	"downloads and archives": `
- {name: "will: download", get_url: {url: "file://{{ playbook_dir }}/kept", dest: ./a.tar}}
- {name: "may: unpack", unarchive: {src: a.tar, dest: ., remote_src: true}}
- {name: "risk: member", slurp: {src: member}}`,
	"includes": unknownResult + `
- {include_tasks: part-a.yml, when: r.rc == 0}
- {name: "may: set there", CHANGE, when: inside is defined}
- {include_tasks: "part-{{ r.stdout }}.yml"}
- {include_tasks: again.yml}
- {name: "risk: missing", include_tasks: nowhere.yml, when: r.rc == 1}
- {name: "no: kept", lineinfile: {path: kept, line: old}}
- {name: "gap: any", include_tasks: "{{ r.stdout }}"}
- {name: "may: after it", lineinfile: {path: kept, line: old}}`,
	"handlers": unknownResult + `
- {CHANGE, when: r.rc == 0, notify: ["may: first", "will: second", nobody]}
- {CHANGE, notify: "will: second"}
- {meta: flush_handlers, when: r.rc == 0}
- {debug: {}, notify: "no: third"}`,
	"rescue and ending": `
- block:
    - {name: "will: before", CHANGE}
    - {command: "true", changed_when: false, register: r}
    - {name: "may: after", CHANGE}
  rescue:
    - {name: "may: rescue", CHANGE, when: ansible_failed_result.rc == 2}
  always:
    - {name: "will: always", CHANGE}
- block: [{fail: {}}]
  rescue: [{name: "will: sure rescue", CHANGE}]
- {name: "risk: guard", assert: {that: r.rc == 0}}
- {name: "risk: fail", fail: {}, when: r.rc == 1}
- {meta: end_host, when: r.rc == 1}
- {name: "may: after the end", CHANGE}`,
	"delegation and groups": unknownResult + `
- {name: "will: there", copy: {content: "a\n", dest: f}, delegate_to: localhost}
- {name: "no: here", copy: {content: "a\n", dest: f}}
- {name: "may: anywhere", copy: {content: "b\n", dest: f}, delegate_to: "{{ r.stdout }}"}
- {name: "may: here", copy: {content: "a\n", dest: f}}
- {group_by: {key: chosen}, when: r.rc == 0}
- {name: "may: groups", CHANGE, when: "groups.chosen | default([]) | length > 0"}`,
	"nothing is written": `
- {name: "will: validate", copy: {content: "new\n", dest: kept, backup: true, validate: "touch validated %s"}}
- {name: "may: fetch", fetch: {src: kept, dest: fetched/}}
- {name: "may: fetched", CHANGE, when: "lookup('file', 'fetched/h/kept') == 'new'"}
- {name: "may: password", CHANGE, when: "lookup('password', 'secret') == 'x'"}
- {name: "will: job", shell: touch job, async: 10, poll: 0, check_mode: false, register: job}
- {async_status: {jid: "{{ job.ansible_job_id }}"}, register: status, until: status.finished}
- {name: "will: raw", raw: touch raw}
- {name: "will: script", script: make}
- {name: "may: module", careless: {}}
- {name: "may: unchecked", file: {path: made, state: directory}, check_mode: false}
- {set_fact: {a: 1, cacheable: true}}
- {pause: {prompt: Sure}}
- {name: "fails: at last", fail: {}}`,
	"check_mode false": unknownResult + `
- {name: "ran: reads", command: cat kept, check_mode: false, changed_when: false, register: real}
- {name: "will: its result", CHANGE, when: real.stdout == 'old'}
- {name: "will: not in check mode", command: touch a, check_mode: false, when: not ansible_check_mode}
- {name: "may: unsure", command: touch b, check_mode: false, when: r.rc == 0}
- {copy: {content: "new\n", dest: kept}, register: edit}
- {name: "no: stale", command: cat kept, check_mode: false, changed_when: false}
- {name: "will: after a change", command: touch c, check_mode: false, when: edit is changed}`,
	"chance and time": `
- {name: "may: random", CHANGE, when: "10 | random == 3"}
- {name: "may: now", CHANGE, when: now().second == 3}
- {name: "no: delay", lineinfile: {path: kept, line: old}, retries: 2, delay: "{{ 5 | random }}"}
- {name: "will: seeded", CHANGE, when: "10 | random(seed='a') < 10"}`,
}

func TestPlanVerdicts(t *testing.T) {
	t.Parallel()
	for name, tasks := range planScenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			play := "- hosts: all\n  gather_facts: false\n  vars: {colour: blue}\n  tasks:\n  " + strings.ReplaceAll(tasks, "\n", "\n  ")
			if name == "handlers" {
				play += "\n  handlers:\n  - {name: \"may: first\", CHANGE}\n  - {name: \"will: second\", CHANGE}\n  - {name: \"no: third\", CHANGE}"
			}
			files := map[string]string{
				"play.yml": play, "kept": "old\n", "make": "touch out\n", "vars/x.yml": "colour: red\n", "library/careless": "#!/bin/sh\ntouch careless\necho {}\n",
				"part-a.yml": "- {name: \"may: in a\", CHANGE}\n- set_fact: {inside: 1}\n", "part-x.yml": "- {name: \"may: in x\", CHANGE}\n",
				"again.yml":   "- {command: date, register: again, changed_when: false}\n- {include_tasks: again.yml, when: again.rc != 0}\n",
				"ansible.cfg": "[defaults]\nretry_files_enabled = true\nfact_caching = jsonfile\nfact_caching_connection = facts\n",
			}
			for path, text := range files {
				files[path] = strings.ReplaceAll(text, "CHANGE", change)
			}
			if name == "includes" {
				play += files["part-a.yml"] + files["part-x.yml"]
			}
			w := newWorkspace(t, files)
			for _, level := range []string{"2.17", "2.20"} {
				p := w.plan("-c", "local", "-i", "h,", "--compat", level)
				for _, rest := range strings.Split(play, `name: "`)[1:] {
					task, _, _ := strings.Cut(rest, `"`)
					wanted, _, _ := strings.Cut(task, ":")
					assert.Equal(t, wanted, p.verdictOf(task), "at %s, for '%s'", level, task)
				}
				assert.Equal(t, strings.Contains(play, `"fails:`), p.status == 1, "at %s: %v", level, p.Failures)
			}
		})
	}
}

func TestPlanComparesAnArchive(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, map[string]string{
		"tree/member": "one\n", "play.yml": playHeading + "    - {name: unpack, unarchive: {src: a.tgz, dest: '{{ playbook_dir }}/tree'}}\n",
	})
	require.NoError(t, exec.Command("tar", "-C", w.path("tree"), "-czf", w.path("a.tgz"), "member").Run())
	assert.Equal(t, "no", w.plan("-c", "local", "-i", "h,").verdictOf("unpack"))
	require.NoError(t, os.WriteFile(w.path("tree/member"), []byte("other\n"), 0o644))
	assert.Equal(t, "will", w.plan("-c", "local", "-i", "h,").verdictOf("unpack"))
}

func TestPlanShowsNoSecret(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, map[string]string{
		"pass": "pass\n", "vault.yml": "vaulted: SECRET-one\n", "old.conf": "SECRET-two\n", "shadow": "",
		"id": "-----BEGIN OPENSSH PRIVATE KEY-----\nSECRET-three\n",
		"play.yml": "- hosts: all\n  gather_facts: false\n  vars_files: [vault.yml]\n  tasks:\n" + `
    - copy: {content: "{{ vaulted | b64encode }}", dest: a}
    - command: "login {{ vaulted | upper }}"
    - {lineinfile: {path: old.conf, line: SECRET-two}, no_log: true}
    - lineinfile: {path: old.conf, line: more}
    - {copy: {content: SECRET-four, dest: b}, diff: false}
    - copy: {src: b, dest: c, remote_src: true}
    - lineinfile: {path: id, line: comment}
    - {command: login SECRET-five, no_log: true}
    - command: login --password SECRET-six db_token=SECRET-seven https://me:SECRET-eight@example.test
    - copy: {content: "shown: this\napi_key: SECRET nine\nme:$6$SECRET$SECRETSECRET:1\n", dest: d}
    - {fail: {msg: "{{ vaulted }}"}}
`})
	printed, status := w.run("vault", "encrypt", "--vault-password-file", "pass", "vault.yml")
	require.Zero(t, status, printed)
	for _, format := range []string{"text", "json"} {
		printed, _ = w.run("plan", "play.yml", "-c", "local", "-i", "h,", "--vault-password-file", "pass", "-v", "--format", format)
		assert.Contains(t, printed, "+shown: this")
		assert.NotContains(t, printed, "SECRET")
		assert.NotContains(t, printed, "U0VDUkVU") // in base64
	}
}

func TestPlanSharesAMachineAmongLoginsAndGroupsHosts(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, sshtest.Options{})
	w := newWorkspace(t, map[string]string{
		"hosts.ini": "far " + server.InventoryVars() + "\nnear ansible_connection=local\ngone ansible_host=127.0.0.1 ansible_port=1\n",
		"play.yml": `
- {hosts: far, gather_facts: false, tasks: [{name: writes, copy: {content: "a\n", dest: "{{ playbook_dir }}/f"}}]}
- {hosts: near, gather_facts: false, tasks: [{name: finds, lineinfile: {path: f, line: a}}, {name: adds, lineinfile: {path: f, line: b}}]}
- {hosts: all, gather_facts: false, tasks: [{name: runs, command: date}]}
`})
	p := w.plan("-i", "hosts.ini")
	assert.Equal(t, []string{"will", "no", "will"}, []string{p.verdictOf("writes"), p.verdictOf("finds"), p.verdictOf("adds")})
	require.Len(t, p.Files, 1)
	assert.Equal(t, "@@ -0,0 +1,2 @@\n+a\n+b\n", p.Files[0].Diff)
	assert.Equal(t, []string{"far", "near"}, p.Tasks[2].Hosts)
	assert.Equal(t, 4, p.status, p.printed)
}
