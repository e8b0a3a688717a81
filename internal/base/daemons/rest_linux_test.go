//go:build amd64 || arm64

package daemons

import (
	"bufio"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const prelude = `import ctypes, os, select, signal, socket, time
os.closerange(3, 4096)
libc = ctypes.CDLL(None)
server = socket.create_server(("127.0.0.1", 0))
local = socket.socket(socket.AF_UNIX); local.bind(""); local.listen()
def epoll(seconds):
    poller = select.epoll(); poller.register(server); poller.poll(seconds)
`

// blocked starts a program that prepares, and returns once it is in the wait that follows.
func blocked(t *testing.T, prepare, wait string) (pid int, stat []string) {
	program := exec.Command("python3", "-IS", "-c", prelude+prepare+"\nprint(flush=True)\n"+wait)
	output, err := program.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, program.Start())
	t.Cleanup(func() {
		_ = program.Process.Kill()
		_ = program.Wait()
	})
	_, err = bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		stat = statOf(strconv.Itoa(program.Process.Pid))
		return stat != nil && stat[stateField] == "S"
	}, time.Minute, time.Millisecond)
	return program.Process.Pid, stat
}

func TestOnlyAWaitThatNothingEndsSoonIsRest(t *testing.T) {
	const listen = "select.select([server, local], [], [])"
	for name, c := range map[string]struct {
		prepare, wait string
		want          bool
	}{
		"accept":            {"", "server.accept()", true},
		"pause":             {"", "signal.pause()", true},
		"a long sleep":      {"", "libc.sleep(600)", true},
		"select":            {"log = open('/etc/passwd')", listen, true},
		"epoll":             {"", "epoll(-1)", true},
		"a long epoll":      {"", "epoll(600)", true},
		"a short sleep":     {"", "while True: libc.sleep(9)", false},
		"a short select":    {"", "while True: select.select([server], [], [], 9)", false},
		"a short epoll":     {"", "while True: epoll(9)", false},
		"a connection":      {"asked = socket.create_connection(server.getsockname())", "select.select([asked], [], [])", false},
		"a local one":       {"pair = socket.socketpair()", listen, false},
		"a datagram socket": {"asked = socket.socket(type=socket.SOCK_DGRAM)", listen, false},
		"a pipe":            {"ends = os.pipe()", listen, false},
		"a timer":           {"libc.timerfd_create(1, 0)", listen, false},
		"an alarm":          {"signal.signal(signal.SIGALRM, print)", "signal.pause()", false},
		"a read":            {"ends = os.pipe()", "os.read(ends[0], 1)", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pid, stat := blocked(t, c.prepare, c.wait)
			assert.Equal(t, c.want, isAtRest(pid, stat))
		})
	}
}

func TestAProcessThatPollsIsNotAtRest(t *testing.T) {
	mark := Now()
	blocked(t, "", "while True: time.sleep(0.01)")
	assert.False(t, mark.AwaitRest(t.Context()))
}

func TestAStartThatLeavesNoProcessIsNotAtRest(t *testing.T) {
	mark := Now()
	require.NoError(t, exec.Command("true").Run())
	assert.False(t, mark.AwaitRest(t.Context()))
}

func TestNothingIsKnownWithoutAMark(t *testing.T) {
	assert.False(t, Mark{}.AwaitRest(t.Context()))
	assert.False(t, Mark{}.Started())
}
