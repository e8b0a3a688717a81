package remote

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/sshtest"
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
	esac
	shift
done
[ "$guarded$batch" = yesyes ] && { echo "sudo: a password is required" >&2; exit 1; }
while [ "$guarded" ]; do
	printf %s "$prompt" >&2
	read -r typed || exit 1
	[ "$typed" = "s3 cret" ] && break
	echo "Sorry, try again." >&2
done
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

func TestInteractiveFlags(t *testing.T) {
	assert.Equal(t, "-H -S  -Ei  -unobody --login", interactive("-H -S -n -Eni --non-interactive -unobody --login"))
}

func TestBootstrapSurvivesAnyLoginShell(t *testing.T) {
	script := (&bootstrap{mark: "m"}).script(true)
	assert.NotRegexp(t, `['\\!\n]|\$\w`, script)
}
