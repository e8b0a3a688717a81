package engine_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/engine"
	"github.com/gplay-project/gplay/internal/host/sshtest"
	"github.com/gplay-project/gplay/internal/lang/vault"
)

// write makes a file in a folder of its own. One that starts with #! is a program.
func write(t *testing.T, name, text string) string {
	path, mode := filepath.Join(t.TempDir(), name), os.FileMode(0o600)
	if strings.HasPrefix(text, "#!") {
		mode = 0o700
	}
	require.NoError(t, os.WriteFile(path, []byte(text), mode))
	return path
}

// playing returns options that run tasks on one local host, with no ansible.cfg.
func playing(t *testing.T, tasks string) engine.Options {
	playbook := write(t, "site.yml", "- hosts: all\n  gather_facts: false\n  tasks:"+tasks)
	return engine.Options{Playbooks: []string{playbook}, Inventory: []string{"web,"}, Connection: "local", ConfigFile: os.DevNull}
}

// succeeds runs to the end, and fails the test with the cause of any loss.
func succeeds(t *testing.T, o engine.Options) {
	t.Helper()
	o.OnEvent = func(e engine.Event) {
		if report, isReport := e.(engine.Report); isReport {
			t.Errorf("%+v", report)
		}
	}
	summary, err := engine.Run(t.Context(), o)
	if assert.NoError(t, err) {
		assert.Positive(t, summary.Hosts["web"].OK)
	}
}

func TestRunsInOneProcessKeepTheirOwnSettings(t *testing.T) {
	t.Setenv("OF_THE_PROCESS", "leaked")
	t.Setenv("ANSIBLE_FORKS", "99")
	var runs sync.WaitGroup
	for _, n := range []string{"1", "2"} {
		o := playing(t, `
    - {shell: "echo $TENANT$OF_THE_PROCESS", register: echoed}
    - setup: {gather_subset: ["!all", "!min", env]}
    - assert:
        that:
          - echoed.stdout == want and ansible_facts.env.TENANT == want and 'OF_THE_PROCESS' not in ansible_facts.env
          - lookup('env', 'TENANT') == want and lookup('env', 'OF_THE_PROCESS') == ''
          - lookup('pipe', 'echo $TENANT') == want and '$TENANT' | expandvars == want
          - from_script == want and from_vault == want
          - ansible_forks == want | int and ansible_run_tags == ['all', 'tag' ~ want]
`)
		o.Env = []string{"PATH=" + os.Getenv("PATH"), "TENANT=" + n, "ANSIBLE_RUN_TAGS=all,tag" + n}
		o.ConfigFile = write(t, "ansible.cfg", "[defaults]\nforks = "+n)
		o.Inventory = []string{write(t, "hosts", "#!/bin/sh\n"+`printf '{"all": {"hosts": ["web"], "vars": {"from_script": "%s"}}, "_meta": {"hostvars": {}}}' $TENANT`)}
		o.VaultIDs = []string{write(t, "password", "#!/bin/sh\necho secret-$TENANT")}
		o.ExtraVars = []string{"want=" + n, "@" + sealed(t, "", "secret-"+n, "from_vault: '"+n+"'")}
		runs.Go(func() { succeeds(t, o) })
	}
	runs.Wait()
}

func sealed(t *testing.T, id, password, text string) string {
	data, err := vault.Seal([]byte(text), []byte(password), id, []byte("salt"))
	require.NoError(t, err)
	return write(t, "vault.yml", string(data))
}

func TestVaultIdentities(t *testing.T) {
	o := playing(t, ` [assert: {that: a + b == 3}]`)
	o.ConfigFile = write(t, "ansible.cfg", "[defaults]\nvault_id_match = true\nvault_identity_list = people@prompt")
	o.ExtraVars = []string{"@" + sealed(t, "dev", "first", "a: 1"), "@" + sealed(t, "prod", "second", "b: 2")}
	o.VaultIDs, o.VaultPasswords = []string{"dev@" + write(t, "dev", "first\n")}, map[string]string{"prod": "second"}
	succeeds(t, o)

	o.VaultPasswords = map[string]string{"other": "second"}
	_, err := engine.Run(t.Context(), o)
	assert.Error(t, err, "vault_id_match holds")
}

func TestLogin(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{User: "deploy", Password: "open sesame"})
	file := write(t, "password", "open sesame\n")
	for name, give := range map[string]func(*engine.Options){
		"key":             func(o *engine.Options) { o.PrivateKeyFile = server.KeyFile },
		"password":        func(o *engine.Options) { o.Password, o.PasswordFile = "open sesame", "absent" },
		"file":            func(o *engine.Options) { o.PasswordFile = file },
		"configured file": func(o *engine.Options) { o.Env = append(o.Env, "ANSIBLE_CONNECTION_PASSWORD_FILE="+file) },
		"prompt": func(o *engine.Options) {
			o.Env = append(o.Env, "ANSIBLE_ASK_PASS=true")
			o.Ask = func(context.Context, string, bool) (string, error) { return "open sesame", nil }
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := playing(t, ` [raw: "true"]`)
			o.Connection, o.User, o.Env = "ssh", "deploy", []string{"ANSIBLE_SSH_ARGS=" + server.SSHArgs()}
			o.ExtraVars = []string{fmt.Sprintf("ansible_host=%s ansible_port=%d", server.Address, server.Port)}
			give(&o)
			succeeds(t, o)
		})
	}
}

// fakeSudo asks for a password as sudo does, and changes no user.
const fakeSudo = `#!/bin/sh
while [ "$1" != /bin/sh ]; do
	[ "$1" = -p ] && prompt=$2
	[ "$1" = -u ] && export BECAME="$2"
	shift
done
printf %s "$prompt" >&2
read -r typed && [ "$typed" = "open sesame" ] && exec "$@"
`

func TestBecome(t *testing.T) {
	path := "PATH=" + filepath.Dir(write(t, "sudo", fakeSudo)) + ":" + os.Getenv("PATH")
	program := write(t, "password", "#!/bin/sh\necho open sesame")
	for name, give := range map[string]func(*engine.Options){
		"password":           func(o *engine.Options) { o.BecomePassword = "open sesame" },
		"configured program": func(o *engine.Options) { o.Env = append(o.Env, "ANSIBLE_BECOME_PASSWORD_FILE="+program) },
	} {
		t.Run(name, func(t *testing.T) {
			o := playing(t, ` [raw: 'test "$BECAME" = app']`)
			o.Env = []string{path, "ANSIBLE_BECOME_METHOD=su", "ANSIBLE_SUDO_USER=other", "ANSIBLE_SUDO_PASS=wrong"}
			o.Become, o.BecomeMethod, o.BecomeUser = true, "sudo", "app"
			give(&o)
			succeeds(t, o)
		})
	}
}

func TestStartAtTaskForksAndQuestions(t *testing.T) {
	o := playing(t, `
    - fail:
    - {name: Here, pause: {prompt: Which}, register: asked}
    - assert: {that: asked.user_input == 'this' and ansible_forks == 7}
`)
	o.StartAtTask, o.Forks = "Here", 7
	o.Ask = func(context.Context, string, bool) (string, error) { return "this", nil }
	succeeds(t, o)
}

func TestErrorsHaveAPlace(t *testing.T) {
	o := playing(t, "\n    - debug:\n      lopo: [1]\n")
	_, runErr := engine.Run(t.Context(), o)
	_, listErr := engine.List(t.Context(), o)
	for _, err := range []error{runErr, listErr} {
		var problem *engine.Error
		require.ErrorAs(t, err, &problem)
		assert.Equal(t, []any{o.Playbooks[0], 5, 4}, []any{problem.File, problem.Line, problem.ExitStatus})
		assert.Contains(t, err.Error(), "site.yml:5: ")
	}

	o.ConfigFile = filepath.Join(t.TempDir(), "absent.cfg")
	_, err := engine.Run(t.Context(), o)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestListHonoursLimitAndTags(t *testing.T) {
	o := playing(t, ` [{fail: , tags: [b, a]}, {debug: , tags: c}]`)
	o.Inventory, o.Limit, o.SkipTags = []string{"web,db"}, "db", []string{"c"}
	o.PasswordFile = "absent" // which a listing does not need
	plays, err := engine.List(t.Context(), o)
	require.NoError(t, err)
	task := engine.Task{Name: "fail", Action: "fail", Tags: []string{"a", "b"}, File: o.Playbooks[0], Line: 3}
	assert.Equal(t, []engine.Play{{Name: "all", Hosts: []string{"db"}, Tasks: []engine.Task{task}, File: task.File, Line: 1}}, plays)
}
