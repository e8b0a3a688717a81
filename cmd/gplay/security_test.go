package main

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/eval/filters"
	"github.com/gplay-project/gplay/internal/host/sshtest"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

const playHeading = "- hosts: all\n  gather_facts: false\n  tasks:\n"

func TestChangedHostKeyStopsThatHostFirst(t *testing.T) {
	t.Parallel()
	sound, changed := sshtest.Start(t, sshtest.Options{}), sshtest.Start(t, sshtest.Options{Password: "login"})
	formerKey := sshtest.WriteKey(t, filepath.Join(t.TempDir(), "key"), "").PublicKey()
	line := knownhosts.Line([]string{fmt.Sprintf("%s:%d", changed.Address, changed.Port)}, formerKey)
	require.NoError(t, os.WriteFile(changed.KnownHosts, []byte(line+"\n"), 0o600))
	w := newWorkspace(t, map[string]string{
		"hosts.ini": "sound " + sound.InventoryVars() + "\nchanged " + changed.InventoryVars() + " ansible_password=login\n",
		"site.yml":  playHeading + "    - ping:\n",
	})
	printed, status := w.run("-i", "hosts.ini", "site.yml")
	assert.Equal(t, statusUnreachable, status)
	assert.Regexp(t, `(?s)sound +: ok=1 .*changed unreachable at.*has changed`, printed)
	assert.Zero(t, changed.Passwords.Load()+changed.Logins.Load()+changed.Commands.Load())
}

func TestHostsTextPassesThroughEveryFilterUnevaluated(t *testing.T) {
	t.Parallel()
	for _, level := range []string{"2.17", "2.20"} {
		tasks := playHeading + "    - {command: cat hostile, register: r}\n"
		names := filters.Library(compat.MustParse(level)).Names(jinja.Filter)
		for _, name := range names {
			if name == "permutations" {
				continue // of a text's characters there are too many
			}
			for _, use := range []string{"t | %s", "t | %s(t)", "[t, t] | %s", "[t] | %s([t])", "{t: t} | %s", "'x' | %s('x', t)"} {
				// The outcome is read again through a variable, which is where a second evaluation would be.
				tasks += fmt.Sprintf("    - {debug: {msg: '{{ [out] }}'}, ignore_errors: true, vars: {t: '{{ r.stdout }}', out: \"{{ %s }}\"}}\n",
					fmt.Sprintf(use, name))
			}
		}
		w := newWorkspace(t, map[string]string{"site.yml": tasks, "hostile": "{{ lookup('pipe', 'touch evaluated') }}"})
		cmd := w.command("-i", "node,", "-c", "local", "--compat", level, "site.yml")
		cmd.Env = append(cmd.Env, "GPLAY_ANSIBLE_PYTHON="+os.DevNull)
		printed, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", printed[max(len(printed)-3000, 0):])
		assert.Greater(t, strings.Count(string(printed), "ok: [node]"), len(names))
		assert.NoFileExists(t, w.path("evaluated"))
	}
}

func TestFactsCannotSayHowAHostIsReached(t *testing.T) {
	t.Parallel()
	names := strings.Fields(`ansible_connection ansible_host ansible_port ansible_user ansible_password ansible_ssh_host
		ansible_ssh_common_args ansible_ssh_executable ansible_ssh_private_key_file ansible_private_key_file
		ansible_private_key ansible_sshpass_prompt ansible_system_tmpdirs ansible_paramiko_proxy_command ansible_sudo_chdir
		ansible_host_key_checking ansible_ssh_host_key_checking ansible_become ansible_become_exe ansible_become_flags
		ansible_sudo_exe ansible_remote_tmp ansible_shell_executable ansible_python_interpreter ansible_sh_interpreter gplay_halt_when`)
	facts, checks := map[string]string{"harmless": "planted"}, "    - assert: {that: harmless == 'planted'}\n    - ping:\n"
	for _, name := range names {
		facts[name] = "planted"
		checks += fmt.Sprintf("    - assert: {that: [\"%[1]s | default('') != 'planted'\", \"hostvars.web.%[1]s | default('') != 'planted'\"]}\n", name)
	}
	answer, err := json.Marshal(map[string]any{"ansible_facts": facts})
	require.NoError(t, err)
	r := newRig(t, sshtest.Options{})
	require.NoError(t, os.Mkdir(r.path("library"), 0o755))
	for name, text := range map[string]string{
		"library/plant": "#!/bin/sh\n# WANT_JSON\necho " + shlex.Quote(string(answer)) + "\n",
		"fresh.yml":     playHeading + "    - plant:\n" + checks,
		"cached.yml":    playHeading + checks,
	} {
		require.NoError(t, os.WriteFile(r.path(name), []byte(text), 0o755))
	}
	for _, playbook := range []string{"fresh.yml", "cached.yml"} {
		printed, status := r.run(playbook)
		assert.Zero(t, status, printed)
	}
}

func TestBadFrameFailsThatHostAlone(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the task reaches its agent's output through /proc")
	}
	t.Parallel()
	server := sshtest.Start(t, sshtest.Options{})
	hosts := ""
	for name, bytes := range map[string]string{"sound": "", "text": "Welcome, friend", "oversized": `\010\0\0\0\001\377\377\377\377`} {
		hosts += fmt.Sprintf("%s %s ansible_user=%[1]s bytes='%[3]s'\n", name, server.InventoryVars(), bytes)
	}
	w := newWorkspace(t, map[string]string{
		"hosts.ini": hosts, "site.yml": playHeading + "    - shell: printf '{{ bytes }}' > /proc/$PPID/fd/1\n    - ping:\n",
	})
	printed, status := w.run("-i", "hosts.ini", "site.yml")
	assert.Equal(t, statusUnreachable, status)
	assert.Regexp(t, `\[text\]: UNREACHABLE!.*malformed frame: it begins with \\"Welcome, \\"`, printed)
	assert.Regexp(t, `\[oversized\]: UNREACHABLE!.*over the limit of 256 MiB`, printed)
	assert.Regexp(t, `sound +: ok=2 `, printed)
	server.WaitIdle()
}

// unruly has terminal escapes, markup, bytes that are not UTF-8, and characters that XML forbids.
const unruly = "\x1b]0;title\a\x1b[2J\u009b31m\x9b\xff\x00\x08\r\ufffe]]></a>&\"\\\n"

func assertInert(t *testing.T, name, text string) {
	t.Helper()
	assert.True(t, utf8.ValidString(text), "%s is not UTF-8", name)
	assert.False(t, strings.ContainsAny(text, "\x1b\a\u009b\x00\x08\r"), "%s has a control character", name)
}

func TestHostsTextStaysText(t *testing.T) {
	for _, callback := range strings.Fields("default minimal oneline json yaml debug") {
		t.Run(callback, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, map[string]string{"unruly": unruly, "old": strings.ReplaceAll(unruly, "\x00", ""), "site.yml": playHeading + `
    - {command: cat unruly, register: r}
    - {slurp: {src: unruly}, register: s}
    - {name: "{{ r.stdout }}", debug: {msg: "{{ {r.stdout: s.content | b64decode} }}"}, loop: ["{{ r.stdout }}"]}
    - {copy: {dest: ./old, content: new}}
    - {raw: cat unruly; cat unruly >&2}
    - {name: "{{ r.stdout }}", shell: cat unruly >&2; false, when: r.stdout != ''}
`})
			cmd := w.command("-i", "node,", "-c", "local", "site.yml", "-vvv", "--diff", "--stream", "--events", "events", "--profile", "trace")
			cmd.Env = append(cmd.Env, "ANSIBLE_STDOUT_CALLBACK="+callback, "ANSIBLE_CALLBACKS_ENABLED=junit,tree", "JUNIT_OUTPUT_DIR=junit",
				"ANSIBLE_CALLBACK_TREE_DIR=tree", "ANSIBLE_LOG_PATH=log")
			var stderr strings.Builder
			cmd.Stderr = &stderr
			stdout, _ := cmd.Output()
			require.Equal(t, 2, cmd.ProcessState.ExitCode(), stderr.String())
			require.Contains(t, stderr.String(), `[node stderr] \u001b]0;title`)
			reports, _ := filepath.Glob(w.path("junit/*.xml"))
			require.Len(t, reports, 1)
			assertInert(t, "stdout", string(stdout))
			assertInert(t, "stderr", stderr.String())
			for _, path := range []string{w.path("log"), w.path("events"), w.path("trace"), w.path("tree/node"), reports[0]} {
				assertInert(t, path, textOf(path))
			}
			documents := append(strings.Split(strings.TrimSpace(textOf(w.path("events"))), "\n"), textOf(w.path("trace")), textOf(w.path("tree/node")))
			if _, document, found := strings.Cut(string(stdout), "\n{"); callback == "json" && assert.True(t, found) {
				documents = append(documents, "{"+document)
			}
			for _, document := range documents {
				assert.True(t, json.Valid([]byte(document)), document)
			}
			var suites struct {
				Cases []struct{} `xml:"testsuite>testcase"`
			}
			require.NoError(t, xml.Unmarshal([]byte(textOf(reports[0])), &suites))
			assert.Len(t, suites.Cases, 6)
		})
	}
}

func TestFindingsStayWellFormed(t *testing.T) {
	t.Parallel()
	const name = "odd \"name\" <\x1b\xff>.yml"
	w := newWorkspace(t, nil)
	if err := os.WriteFile(w.path(name), []byte(playHeading+`    - {ping: {"\e[2J\"\\<": 1}}`), 0o644); err != nil {
		t.Skip("this file system takes only UTF-8 names: ", err)
	}
	for _, format := range []string{"json", "sarif"} {
		document, _ := w.command("check", "-i", "node,", "--format", format, name).Output()
		assert.True(t, json.Valid(document), string(document))
		assert.Contains(t, string(document), `\u001b[2J`)
		assertInert(t, format, string(document))
	}
}

func TestOddNamesReachCommandsIntact(t *testing.T) {
	t.Parallel()
	const odd = `-o 'it"s $(touch injected) ;&`
	server := sshtest.Start(t, sshtest.Options{HomeName: odd, User: `DOMAIN\o'dd one`})
	w := newWorkspace(t, map[string]string{
		"hosts.ini":         "web " + server.InventoryVars() + "\n",
		"host_vars/web.yml": fmt.Sprintf("ansible_user: %q\nodd: %q\n", `DOMAIN\o'dd one`, odd),
		"files/" + odd:      "#!/bin/sh\nprintf '%s|' \"$@\"\n",
		"site.yml": playHeading + `
    - file: {path: "{{ odd }}.d", state: directory}
    - copy: {src: "{{ odd }}", dest: "{{ odd }}.d/{{ odd }}", backup: true}
    - lineinfile: {path: "{{ odd }}.d/{{ odd }}", line: "# {{ odd }}"}
    - {command: {argv: [printf, "%s", "{{ odd }}"], chdir: "{{ odd }}.d"}, register: argv}
    - {script: {cmd: "{{ odd | quote }} {{ odd | quote }}"}, register: script}
    - {raw: "printf %s {{ odd | quote }}", register: raw}
    - {shell: 'printf %s "$ODD"', environment: {ODD: "{{ odd }}"}, register: env}
    - {stat: {path: "{{ odd }}.d/{{ odd }}"}, register: stat}
    - archive: {path: "{{ odd }}.d/{{ odd }}", dest: "{{ odd }}.tgz", force_archive: true}
    - file: {path: "{{ odd }}.out", state: directory}
    - unarchive: {src: "{{ odd }}.tgz", dest: "{{ odd }}.out", remote_src: true}
    - fetch: {src: "{{ odd }}.out/{{ odd }}", dest: "fetched/{{ odd }}", flat: true}
    - assert:
        that: ["[argv.stdout, script.stdout, raw.stdout, env.stdout] == [odd, odd ~ '|', odd, odd]", stat.stat.isreg]
`,
	})
	clients := []string{""}
	if program, err := exec.LookPath("ssh"); err == nil {
		clients = append(clients, program)
	}
	printed, status := w.run("-i", "hosts.ini", "site.yml")
	require.Zero(t, status, printed)
	assert.Equal(t, textOf(w.path("files/"+odd))+"# "+odd+"\n", textOf(w.path("fetched/"+odd)))
	assert.NoFileExists(t, filepath.Join(server.Home, "injected"))

	// An address or a user that looks like an option must not become one.
	for _, client := range clients {
		for _, variable := range []string{"ansible_host", "ansible_user"} {
			vars := fmt.Sprintf(`{ansible_ssh_executable: %q, %s: "-oProxyCommand=touch${IFS}injected"}`, client, variable)
			printed, status = w.run("run", "all", "-i", "hosts.ini", "-m", "ping", "-e", vars)
			assert.Equal(t, statusUnreachable, status, printed)
			assert.NoFileExists(t, w.path("injected"), "%s %s", client, variable)
		}
	}
}
