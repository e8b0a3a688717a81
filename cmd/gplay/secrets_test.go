package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/host/sshtest"
	"github.com/gplay-project/gplay/internal/lang/vault"
)

// TestNoOutputHoldsASecret runs with a marker as every kind of secret, with everything turned on.
func TestNoOutputHoldsASecret(t *testing.T) {
	const marker = "s3cr3tMARKER"
	sealed, err := vault.Seal([]byte("from_vault: vault-"+marker+"\n"), []byte("key"), "", []byte("salt"))
	require.NoError(t, err)
	for _, callback := range strings.Fields("default minimal oneline json yaml debug") {
		t.Run(callback, func(t *testing.T) {
			t.Parallel()
			server := sshtest.Start(t, sshtest.Options{Password: "login-" + marker})
			w := newWorkspace(t, map[string]string{
				"hosts.ini": "web " + server.InventoryVars() + " ansible_ssh_private_key_file=\n", "key": "key", "password": "login-" + marker, "vault.yml": string(sealed),
				"site.yml": `
- hosts: all
  gather_facts: false
  vars_files: vault.yml
  tasks:
    - {command: ps -eo args, register: processes, failed_when: false, no_log: true}
    - assert: {that: "('login-' ~ 's3cr3t') not in processes.stdout"}
    - no_log: true
      block:
        - {command: "echo {{ item }}", loop: ["{{ from_vault }}"], register: echoed}
        - {copy: {content: "{{ from_vault }}", dest: ~/gone}, diff: true}
        - {file: {path: ~/gone, state: absent}}
        - {set_fact: {kept: "{{ given }}"}}
        - {debug: {var: kept}}
        - {command: "echo {{ from_vault }}", async: 60, poll: 1}
        - {stat: {path: "{{ from_vault | int(base=from_vault) }}"}, ignore_errors: true}
        - shell: echo {{ from_vault }} {{ kept }} >&2; false
          when: from_vault != kept and echoed.results[0].stdout != ''
          register: failure
          until: failure.rc == 0
          retries: 1
          delay: 0
`,
			})
			out := t.TempDir()
			cmd := w.command("-vvvv", "--diff", "--stream", "-i", "hosts.ini", "site.yml", "--vault-password-file", "key",
				"--events", out+"/events", "--profile", out+"/trace", "--connection-password-file", "password", "-e", "ansible_become_password=become-"+marker)
			cmd.Env = append(cmd.Env, "ANSIBLE_STDOUT_CALLBACK="+callback, "ANSIBLE_LOG_PATH="+out+"/log", "JUNIT_OUTPUT_DIR="+out,
				"ANSIBLE_CALLBACKS_ENABLED=junit,profile_tasks,profile_roles,timer,tree", "ANSIBLE_CALLBACK_TREE_DIR="+out)
			require.NoError(t, os.WriteFile(w.path("given.yml"), []byte("given: argument-"+marker), 0o644))
			cmd.Args = append(cmd.Args, "-e", "@given.yml")
			printed, _ := cmd.CombinedOutput()
			require.Equal(t, 2, cmd.ProcessState.ExitCode(), string(printed))
			assert.Regexp(t, `(?s)FAILURE REPORT.*the command ended with status 1`, string(printed))
			assert.NotContains(t, string(printed), marker)
			server.WaitIdle()
			written := 0
			for _, root := range []string{out, server.Home} {
				require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
					if err == nil && entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), "agent-") { // the agent is this test
						content, _ := os.ReadFile(path)
						assert.False(t, strings.Contains(string(content), marker), "%s holds the marker", path)
						written++
					}
					return err
				}))
			}
			assert.GreaterOrEqual(t, written, 5, "the events, the trace, the log, the tree and the JUnit report")
		})
	}
}

func sealedWorkspace(t *testing.T, plain, tasks string) workspace {
	sealed, err := vault.Seal([]byte(plain), []byte("key"), "", []byte("salt"))
	require.NoError(t, err)
	return newWorkspace(t, map[string]string{
		"ansible.cfg": "[defaults]\nvault_password_file = key\ntransport = local\n", "key": "key",
		"group_vars/all.yml": string(sealed), "site.yml": playHeading + tasks,
	})
}

func (w workspace) stderr(args ...string) string {
	var stderr strings.Builder
	cmd := w.command(args...)
	cmd.Stderr = &stderr
	_ = cmd.Run()
	return stderr.String()
}

func TestReportHidesASecretThatAProgramReencodes(t *testing.T) {
	t.Parallel()
	w := sealedWorkspace(t, "hidden: topsecret\n", `    - {shell: echo $KEY | tr a-z A-Z >&2; false, environment: {KEY: "{{ hidden }}"}}`)
	report := w.stderr("-i", "node,", "site.yml")
	assert.Contains(t, report, "the command ended with status 1")
	assert.NotContains(t, report, "TOPSECRET")
}

func TestPlainSettingsOfAVaultedFileAreNotMasked(t *testing.T) {
	t.Parallel()
	w := sealedWorkspace(t, "---\ndb_user: root\ndb: {port: 5432, pw: monkey}\npin: 4821\napi_user: svc-7Hq2\nusers: [{name: alice, pass: letmein}]\n",
		"    - shell: echo --- /root/.ssh 5432 alice, monkey 4821 svc-7Hq2 letmein >&2; false\n")
	assert.Contains(t, w.stderr("-i", "node,", "site.yml"), "output  --- /root/.ssh 5432 alice, ******** ******** ******** ********\n")
}

func TestEventsKeepTheFieldsThatProgramsRead(t *testing.T) {
	t.Parallel()
	w := sealedWorkspace(t, "db_password: ansible\npin: 255\n", `    - shell: exit 255
      loop: [1]
      failed_when: false
    - shell: exit 255
      failed_when: false`)
	printed, status := w.run("-i", "node,", "-c", "local", "site.yml", "--events", "events")
	require.Zero(t, status, printed)
	assert.Contains(t, textOf(w.path("events")), `"ansible_loop_var":"item"`)
	assert.Contains(t, textOf(w.path("events")), `"rc":255`)
}

func TestEventsMaskKeysAndNumbers(t *testing.T) {
	t.Parallel()
	w := sealedWorkspace(t, "hidden: topsecret\npin: 48215\n", `    - debug: {msg: "{{ {hidden: pin} }}"}`)
	printed, status := w.run("-i", "node,", "site.yml", "--events", "events")
	require.Zero(t, status, printed)
	assert.Contains(t, textOf(w.path("events")), `"msg":{"********":"********"}`)
}

func TestOwnOutputsHideASecretInAnyEncoding(t *testing.T) {
	t.Parallel()
	w := sealedWorkspace(t, "hidden: 'top\"secret'\npem: |\n  first-line-of-key\n  second-line-of-key\n", `    - shell: echo {{ hidden | quote }} | tr a-z A-Z
      register: shouted
    - debug: {var: shouted.stdout}
    - debug: {var: hidden | upper}
    - debug: {msg: fine}
      loop: ["{{ hidden | upper }}"]
    - debug: {msg: fine}
      loop: [1]
      loop_control: {label: "{{ hidden | upper }}"}
    - copy: {content: "{{ pem }}{{ hidden | to_json }}", dest: key.pem}
    - slurp: {src: key.pem}
    - command: cat key.pem
    - set_fact: {tls_key: never-vaulted}
    - command: echo visible`)
	streamed := w.stderr("-i", "node,", "site.yml", "--events", "events", "--stream", "--diff")
	events := textOf(w.path("events"))
	require.Contains(t, events, `"failed":0`)
	for _, shown := range []string{streamed, events} {
		assert.Contains(t, shown, "visible")
		assert.NotRegexp(t, "(?i)secret|line-of-key|Zmlyc3QtbGluZS1vZi1rZXk|never-vaulted", strings.ReplaceAll(shown, w.dir, ""))
	}
}

func TestExplainMasksAKey(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, map[string]string{"group_vars/all.yml": "tls_key: PRIVATE\n"})
	printed, status := w.run("explain", "tls_key", "--host", "node", "-i", "node,")
	require.Zero(t, status, printed)
	assert.NotContains(t, printed, "PRIVATE")
}
