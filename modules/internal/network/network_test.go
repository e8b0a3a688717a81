package network

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	mt "github.com/gplay-project/gplay/modules/internal/moduletest"
)

func TestEveryOptionIsDocumented(t *testing.T) {
	for _, module := range Modules() {
		for _, option := range module.Options() {
			assert.NotEmpty(t, option.Doc, "%s of %s", option.Name, module.Name)
		}
	}
}

func TestWaitForAGreetingAndForTheDrain(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	port, accepted := listener.Addr().(*net.TCPAddr).Port, make(chan net.Conn, 1)
	go func() {
		if conn, err := listener.Accept(); err == nil {
			fmt.Fprint(conn, "SSH-2.0-Test\r\n")
			accepted <- conn
		}
	}()
	result := mt.OK(t, waitForModule(), mt.Args{"port": port, "search_regex": `SSH-([\d.]+)(x)?`})
	assert.Equal(t, "['2.0', None]", value.Repr(result.Get("match_groups")))
	defer (<-accepted).Close()
	if runtime.GOOS == "linux" {
		args := mt.Args{"port": port, "state": "drained", "timeout": 0, "active_connection_states": "ESTABLISHED,CLOSE_WAIT"}
		mt.Fails(t, waitForModule(), args, "to drain")
		args["exclude_hosts"] = "127.0.0.1"
		mt.OK(t, waitForModule(), args)
	}
}

func TestKnownHostsKeepsOtherKeys(t *testing.T) {
	const others = "# note\n@cert-authority *.example ssh-rsa CA\n*.example,!a.example ssh-rsa WILD\n"
	path := mt.WriteFile(t, t.TempDir()+"/hosts", others+"a.example ssh-rsa OLD")
	scan := "# a.example:22\na.example ssh-rsa NEW\na.example ssh-ed25519 ED\n"
	mt.Converges(t, knownHostsModule(), mt.Args{"path": path, "name": "A.example", "key": scan})
	mt.Converges(t, knownHostsModule(), mt.Args{"path": path, "name": "a.example", "key": "a.example ssh-ed25519 ED", "state": "absent"})
	assert.Equal(t, others+"a.example ssh-rsa NEW\n", mt.ReadFile(t, path))
}

var gitSettings = []string{
	"GIT_CONFIG_GLOBAL=/dev/null", "GIT_ALLOW_PROTOCOL=file", "GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.org",
	"GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.org",
}

// inRepository runs a script in a repository, commits, and returns the commit.
func inRepository(t *testing.T, dir, script string) string {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	shell := exec.Command("sh", "-ec", "git init -q -b main 2>/dev/null; "+script+"; git add -A; git commit -qm next; git rev-parse HEAD")
	shell.Dir, shell.Env = dir, append(os.Environ(), gitSettings...)
	output, err := shell.Output()
	require.NoError(t, err)
	return strings.TrimSpace(string(output))
}

func TestGitFollowsTheRemote(t *testing.T) {
	if testing.Short() {
		t.Skip("runs git many times")
	}
	for name, args := range map[string]mt.Args{
		"HEAD": {}, "shallow": {"depth": 1}, "bare": {"bare": true}, "another remote": {"remote": "up", "version": "main", "single_branch": true},
		"separate folder": {"separate_git_dir": t.TempDir() + "/git"}, "archive": {"archive": t.TempDir() + "/a.tgz"},
	} {
		t.Run(name, func(t *testing.T) {
			origin := t.TempDir()
			args["repo"], args["dest"] = origin, t.TempDir()+"/new/checkout"
			for range 2 {
				commit := inRepository(t, origin, "echo more >> note")
				assert.Equal(t, commit, mt.Converges(t, gitModule(), args, mt.Env(gitSettings...)).Text("after"))
			}
		})
	}
}

func TestGitCommitWithSubmoduleAndUmask(t *testing.T) {
	if testing.Short() {
		t.Skip("runs git many times")
	}
	library, origin, dest := t.TempDir(), t.TempDir(), t.TempDir()
	inRepository(t, library, "echo code > f")
	commit := inRepository(t, origin, "git submodule -q add "+library+" lib")
	inRepository(t, origin, "echo later > note")
	args := mt.Args{"repo": origin, "dest": dest, "version": commit[:8], "umask": "077"}
	mt.Converges(t, gitModule(), args, mt.Env(gitSettings...))
	assert.False(t, mt.OK(t, gitModule(), args, mt.Check).Flag("changed"))
	assert.NoFileExists(t, dest+"/note")
	info, err := os.Stat(dest + "/lib/f")
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, sys.Permissions(info))
	args["verify_commit"] = true
	mt.Fails(t, gitModule(), args, "Failed to verify GPG signature", mt.Env(gitSettings...))
}

func TestGitFollowsARenamedBranch(t *testing.T) {
	if testing.Short() {
		t.Skip("runs git many times")
	}
	for _, depth := range []int{0, 1} {
		origin := t.TempDir()
		args := mt.Args{"repo": origin, "dest": t.TempDir() + "/checkout", "depth": depth}
		for _, script := range []string{"echo one >note", "git branch -m trunk; echo two >note"} {
			commit := inRepository(t, origin, script)
			assert.Equal(t, commit, mt.Converges(t, gitModule(), args, mt.Env(gitSettings...)).Text("after"))
		}
	}
}
