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
	"how far a command reaches": `
- {shell: "sed -i '/ swap / s/^/#/' table; awk '/.*/ { print $1 / 2 }' table"}
- {name: "no: slashes in a program", lineinfile: {path: kept, line: old}}
- {shell: 'F=old/a; echo new >$F'}
- {name: "may: by a variable", lineinfile: {path: old/a, line: old}}
- {shell: ls old/b | xargs rm}
- {name: "may: by a pipe", lineinfile: {path: old/b, line: old}}
- {command: sh, args: {stdin: echo new >old/c}}
- {name: "may: by its input", lineinfile: {path: old/c, line: old}}
- {shell: 'echo new >"old/d e"'}
- {name: "may: with a blank", lineinfile: {path: old/d e, line: old}}
- {name: "no: beside those", lineinfile: {path: old/f, line: old}}
- {command: make, args: {chdir: old}}
- {name: "may: in its folder", lineinfile: {path: old/f, line: old}}
- {command: git describe, args: {chdir: "{{ playbook_dir }}"}}
- {include_tasks: part-w.yml}
- {name: "will: the project is still known", CHANGE, when: followed}`,
	"what earlier tasks write on the controller": `
- {copy: {content: x, dest: ./new.sh}}
- {name: "may: script", script: new.sh}
- {name: "may: glob", CHANGE, with_fileglob: ["*.sh"]}
- {name: "no: another glob", CHANGE, with_fileglob: ["*.py"]}
- {name: "may: included template", template: {src: outer.j2, dest: kept}}
- {copy: {content: x, dest: old/new}}
- {name: "may: tree", copy: {src: old/, dest: copied/}}
- {copy: {content: "colour: green", dest: vars/x.yml}}
- {name: "gap: changed variables", include_vars: x.yml}
- {name: "may: their value", CHANGE, when: colour == 'green'}
- {name: "gap: variables that a script may make", include_vars: made.yml}
- {copy: {content: "[]", dest: part-a.yml}}
- {name: "gap: tasks", include_tasks: part-a.yml}`,
	"facts, accounts and hosts that a command may make": `
- {name: "no: unchanged inventory", meta: refresh_inventory}
- {shell: "echo [] >facts.d/new.fact; useradd nobody-yet"}
- {setup: {fact_path: "{{ playbook_dir }}/facts.d", gather_subset: "!all"}}
- {name: "may: local", CHANGE, when: "ansible_facts.ansible_local.new == []"}
- {name: "risk: account", getent: {database: passwd, key: nobody-yet}}
- {name: "gap: inventory", meta: refresh_inventory}`,
	"a source with the name of its copy": `
- {copy: {src: kept, dest: old/kept}}
- {name: "will: again", copy: {src: kept, dest: other}}`,
	"the fields of an unknown result": unknownResult + `
- {name: "may: in", CHANGE, when: "'exception' not in r"}
- {name: "may: keys", CHANGE, when: "'exception' not in r.keys()"}
- {name: "will: no such field", CHANGE, when: "'colour' not in r"}
- {name: "may: map", CHANGE, when: "[r] | map(attribute='stdout', default='') | first == 'x'"}
- {name: "may: count", CHANGE, when: "[r.stdout].count('x') == 1"}
- {name: "will: pause", CHANGE, loop: [1], loop_control: {pause: "{{ r.rc }}"}}
- {set_fact: {"{{ r.stdout }}": 1}}
- {name: "may: any name", CHANGE, when: x is defined}`,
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
			files["part-w.yml"], files["outer.j2"] = "- set_fact: {followed: true}\n", "{% include 'new.sh' %}"
			for _, name := range []string{"a", "b", "c", "d e", "f"} {
				files["old/"+name] = "old\n"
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

// The plan's own comparison of the workspace finds any of these that is run.
func TestPlanRunsNothingThatCheckModeWouldPassBy(t *testing.T) {
	t.Parallel()
	const (
		command = `{command: "touch ran-{{ inventory_hostname }}", check_mode: false}`
		lookup  = `lookup('pipe', 'touch ran')`
	)
	for name, tasks := range map[string]string{
		"an include's name":    `- include_tasks: "{{ 'none' if ansible_check_mode else 'command' }}.yml"`,
		"an include's loop":    `- {include_tasks: command.yml, loop: "{{ [] if ansible_check_mode else [1] }}"}`,
		"an assertion":         "- assert: {that: not ansible_check_mode}\n- " + command,
		"the end of the play":  "- {meta: end_play, when: ansible_check_mode}\n- " + command,
		"a guard for all":      "- {fail: {}, when: ansible_check_mode, run_once: true}\n- " + command,
		"a rescue":             "- file: {path: none.yml, state: absent}\n  delegate_to: localhost\n- {block: [slurp: {src: none.yml}], rescue: [" + command + "]}",
		"a lookup under when":  unknownResult + `- {debug: {msg: "{{ ` + lookup + ` }}"}, when: r.rc == 1}`,
		"a later condition":    unknownResult + `- {debug: {}, when: [r.rc == 1, "` + lookup + ` == ''"]}`,
		"the right of and":     unknownResult + `- {debug: {}, when: "r.rc == 1 and ` + lookup + ` == ''"}`,
		"an include's lookup":  unknownResult + "- {include_tasks: lookup.yml, when: r.rc == 1}",
		"a loop's lookup":      unknownResult + "- {include_tasks: loop.yml, when: r.rc == 1}",
		"the log of a dry run": `- synchronize: {src: none.yml, dest: copy, rsync_opts: [--log-file=ran]}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, map[string]string{
				"play.yml": playHeading + "    " + strings.ReplaceAll(tasks, "\n", "\n    "), "none.yml": "[]", "command.yml": "- " + command,
				"lookup.yml": `- debug: {msg: "{{ ` + lookup + ` }}"}`, "loop.yml": "- {debug: {}, with_lines: touch ran}",
			})
			p := w.plan("-c", "local", "-i", "a,b")
			assert.Empty(t, p.Ran)
			assert.Zero(t, p.status, p.printed)
		})
	}
}

func TestPlanHasNoEntryForABackupThatComesAndGoes(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, map[string]string{"kept": "old\n", "play.yml": playHeading + `
    - {copy: {content: new, dest: kept, backup: true}, register: edit}
    - file: {path: "{{ edit.backup_file }}", state: absent}
`})
	files := w.plan("-c", "local", "-i", "h,").Files
	require.Len(t, files, 1)
	assert.Equal(t, "modify", files[0].Action)
}

func TestVarsFileThatAnEarlierPlayWrites(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, map[string]string{"play.yml": `
- {hosts: all, gather_facts: false, tasks: [copy: {content: "colour: red", dest: ./made.yml}]}
- {hosts: all, gather_facts: false, vars_files: [made.yml, never.yml], tasks: [{name: uses, ` + change + `, when: colour == 'red'}]}
`})
	assert.Equal(t, "may", w.plan("-c", "local", "-i", "h,").verdictOf("uses"))
	printed, status := w.run("play.yml", "-c", "local", "-i", "h,")
	assert.Zero(t, status, printed)
	assert.Contains(t, printed, "changed=2")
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
		"pass": "pass\n", "vault.yml": "vaulted: SECRET-one\n", "old.conf": "SECRET-two\n", "shadow": "", "saved": "SECRET-saved\n", "api_token": "SECRET-read\n",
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
    - {command: "mysql -p{{ db_password }}", vars: {db_password: SECRET-ten}}
    - {copy: {content: "{{ item.name }} {{ item.password | b64encode }}", dest: e}, loop: [{name: me, password: SECRET-eleven}]}
    - copy: {content: "{{ lookup('password', 'saved') }} {{ lookup('file', 'api_token') }}", dest: f}
    - copy: {content: SECRET-twelve, dest: .pgpass}
    - {slurp: {src: b}, register: read}
    - copy: {content: "{{ read.content | b64decode }}", dest: g}
    - {fail: {msg: "{{ vaulted }}"}}
`})
	printed, status := w.run("vault", "encrypt", "--vault-password-file", "pass", "vault.yml")
	require.Zero(t, status, printed)
	for _, format := range []string{"text", "json"} {
		printed, _ = w.run("plan", "play.yml", "-c", "local", "-i", "h,", "--vault-password-file", "pass", "-v", "--format", format, "--report", "plan.html")
		page, err := os.ReadFile(w.path("plan.html"))
		require.NoError(t, err)
		printed += string(page)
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
