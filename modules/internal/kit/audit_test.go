package kit

import (
	"context"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
)

type auditedArgs struct {
	Unset    string      `arg:"unset"`
	Text     string      `arg:"text"`
	State    string      `arg:"state,default=present"`
	Password string      `arg:"url_password,aliases=password,nolog"`
	Content  string      `arg:"content,unlogged"`
	Headers  *value.Dict `arg:"headers"`
}

var audited = Define(Info{}, func(context.Context, *Task, *auditedArgs) (Result, error) { return nil, nil })

// ownLog puts a socket of the test's in the place of the host's log.
func ownLog(t testing.TB) net.PacketConn {
	folder, err := os.MkdirTemp("/tmp", "log") // a socket's path must be short
	require.NoError(t, err)
	socket, err := net.ListenPacket("unixgram", folder+"/log")
	require.NoError(t, err)
	system := hostLog
	hostLog = &sys.Syslog{Path: folder + "/log"}
	t.Cleanup(func() {
		hostLog = system
		socket.Close()
		os.RemoveAll(folder)
	})
	return socket
}

func TestAuditLine(t *testing.T) {
	log := ownLog(t)
	args := value.DictOf("text", "a hunter2 https://me:p@ss@h/ git@h ftp://you:pw@h", "password", "hunter2", "content", "key",
		"headers", value.DictOf("Authorization", "Bearer x", "X-Api-Token", "abc", "Accept", "*/*"))
	for _, call := range []*wire.Call{
		{Args: args, Audit: wire.Audit{Name: "no_log"}, NoLog: true},
		{Args: args, Audit: wire.Audit{Name: "off", Off: true}},
		{Args: args},
		{Args: args, Audit: wire.Audit{Name: "m", Facility: "LOG_LOCAL3"}},
	} {
		audited.Run(t.Context(), NewTask(call))
	}
	line := make([]byte, 4096)
	require.NoError(t, log.SetDeadline(time.Now().Add(time.Minute)))
	n, _, err := log.ReadFrom(line)
	require.NoError(t, err)
	const header = len("<158>") + len(time.Stamp)
	assert.Equal(t, "<158>", string(line[:5]))
	assert.Equal(t, " ansible-m: Invoked with text=a ******** https://me:********@h ftp://you:********@h"+
		" password=NOT_LOGGING_PARAMETER content=NOT_LOGGING_PARAMETER"+
		" headers={'Authorization': '********', 'X-Api-Token': '********', 'Accept': '*/*'}"+
		" state=present url_password=NOT_LOGGING_PARAMETER unset=None", string(line[header:n]))
}

func TestALogThatNobodyReadsHoldsNoTaskUp(t *testing.T) {
	ownLog(t)
	for range 5000 {
		result := audited.Run(t.Context(), NewTask(&wire.Call{Args: value.NewDict(0), Audit: wire.Audit{Name: "m"}}))
		require.False(t, result.Flag("failed"))
	}
}

func BenchmarkAudit(b *testing.B) {
	log := ownLog(b)
	task := NewTask(&wire.Call{Args: value.DictOf("text", "some text", "password", "hunter2"), Audit: wire.Audit{Name: "m"}})
	line := make([]byte, 4096)
	for b.Loop() {
		audited.audit(task)
		_, _, _ = log.ReadFrom(line)
	}
}
