package remote

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/host/sshtest"
)

// fakeSudo holds sudo's dialogue, and changes no user.
const fakeSudo = `#!/bin/sh
while [ "$1" != /bin/sh ]; do
	case "$1" in
	-n) batch=yes ;;
	-p) prompt=$2; shift ;;
	-u) export BECAME="$2"; shift ;;
	--requiretty) [ -t 0 ] || { echo "sudo: sorry, you must have a tty to run sudo" >&2; exit 1; } ;;
	--guarded) guarded=yes ;;
	--rs) before="[sudo: " after="] Password: " ;;
	--log=*) log=${1#*=} ;;
	esac
	shift
done
[ "$guarded$batch" = yesyes ] && { echo "sudo: a password is required" >&2; exit 1; }
while [ "$guarded" ]; do
	printf %s "$before$prompt$after" >&2
	read -r typed || exit 1
	[ "$typed" = "s3 cret" ] && break
	echo "Sorry, try again." >&2
done
[ "$log" ] && { tee "$log.in" | "$@" | tee "$log.out"; exit; }
exec "$@"
`

func TestBecome(t *testing.T) {
	sudo := writeProgram(t, "sudo", fakeSudo)
	eachConnection(t, func(t *testing.T, pool *Pool, to Target) {
		for _, c := range []struct{ flags, password, failure string }{
			{},
			{password: "unused"},
			{flags: "-n --guarded", password: "s3 cret"},
			{flags: "-n --guarded", password: "wrong", failure: "Incorrect sudo password"},
			{flags: "-n --guarded", failure: "Missing sudo password"},
			{flags: "--guarded", failure: "Missing sudo password"},
			{flags: "--rs --guarded", password: "s3 cret"},
			{flags: "--rs --guarded", password: "wrong", failure: "Incorrect sudo password"},
			{flags: "--requiretty --guarded", password: "s3 cret"},
		} {
			to.Become = Become{Method: "sudo", User: "o'dd one", Executable: sudo, Flags: c.flags, Password: c.password}
			result, err := pool.Run(t.Context(), to, shellCall(`printf '%s\r\n\3\4.' "$BECAME"`))
			raw, rawErr := pool.Raw(t.Context(), to, `echo "$BECAME"`)
			if c.failure != "" {
				assert.EqualError(t, err, c.failure)
				assert.EqualError(t, rawErr, c.failure)
				continue
			}
			require.NoError(t, err, c)
			require.NoError(t, rawErr, c)
			assert.Equal(t, "o'dd one\r\n\x03\x04.", result.Text("stdout"))
			assert.Equal(t, RawResult{Stdout: "o'dd one\n"}, raw)
		}
	})
}

// Whether to skip that is the caller's choice, as become_allow_same_user decides it.
func TestBecomingTheLoginUser(t *testing.T) {
	to := targetOf(sshtest.Start(t, sshtest.Options{}))
	to.User, to.Become = "same", Become{Method: "sudo", User: "same", Executable: writeProgram(t, "sudo", fakeSudo)}
	assert.Equal(t, "same", output(t, newPool(t, Options{}), to, "echo $BECAME"))
}

func TestSudoRecordsNothingReadable(t *testing.T) {
	sudo := writeProgram(t, "sudo", fakeSudo)
	to, log := local, filepath.Join(t.TempDir(), "log")
	to.Become = Become{Method: "sudo", Executable: sudo, Flags: "--log=" + log}
	pool := newPool(t, Options{})
	assert.Equal(t, "ARGUMENT-MARKER", output(t, pool, to, "echo argument-marker | tr a-z A-Z"))
	pool.Close()
	for _, stream := range []string{".in", ".out"} {
		recorded, err := os.ReadFile(log + stream)
		require.NoError(t, err)
		assert.Greater(t, len(recorded), len("argument-marker"))
		assert.NotContains(t, strings.ToLower(string(recorded)), "marker")
	}
}

func TestMaxSessions(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{MaxSessions: 1})
	pool, to := newPool(t, Options{}), targetOf(server)
	sudo := writeProgram(t, "sudo", fakeSudo)
	assert.Empty(t, output(t, pool, to, "echo $BECAME"))
	for _, user := range []string{"root", "third"} {
		to.Become = Become{Method: "sudo", User: user, Executable: sudo}
		assert.Equal(t, user, output(t, pool, to, "echo $BECAME"))
	}
	assert.EqualValues(t, 3, server.Logins.Load())
	pool.Close()
	server.WaitIdle()
}

func TestSudoDirectory(t *testing.T) {
	sudo, dir := writeProgram(t, "sudo", fakeSudo), t.TempDir()
	eachConnection(t, func(t *testing.T, pool *Pool, to Target) {
		to.Become = Become{Method: "sudo", Executable: sudo, Dir: dir}
		call := shellCall("pwd")
		call.Dir = "/"
		assert.Equal(t, dir, mustRun(t, pool, to, call).Text("stdout"))
		to.Become.Dir = dir + "/absent"
		_, err := pool.Run(t.Context(), to, call)
		assert.ErrorContains(t, err, dir+"/absent")
	})
}

func TestOwnPrompts(t *testing.T) {
	su := Become{Method: "su", Prompts: "Kennwort\nToken:"}
	assert.True(t, su.isPrompt("root's Kennwort: "))
	assert.True(t, su.isPrompt("Token:"))
	assert.False(t, su.isPrompt("Last login: "))
}

func TestInteractiveFlags(t *testing.T) {
	assert.Equal(t, "-H -S  -Ei  -unobody --login", interactive("-H -S -n -Eni --non-interactive -unobody --login"))
}

func TestBootstrapSurvivesAnyLoginShell(t *testing.T) {
	script := (&bootstrap{mark: "m"}).script(true)
	assert.NotRegexp(t, `['\\!\n]|\$\w`, script)
}
