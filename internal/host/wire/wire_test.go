package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
)

type countedConn struct {
	net.Conn
	written atomic.Int64
}

func (c *countedConn) Write(p []byte) (int, error) {
	c.written.Add(int64(len(p)))
	return c.Conn.Write(p)
}

func connect(t testing.TB, server *Server) (*Client, *countedConn) {
	near, far := net.Pipe()
	go server.Serve(t.Context(), far, far) //nolint:errcheck // the client's view is what is tested
	t.Cleanup(func() { near.Close() })
	conn := &countedConn{Conn: near}
	return NewClient(bufio.NewReader(conn), conn, func() { near.Close() }, nil), conn
}

const sample = `{"a": [null, true, false, -7, 1.5, "é"], "big": 123456789012345678901234567890, "empty": {}}`

func TestValuesAndSources(t *testing.T) {
	client, conn := connect(t, &Server{Handle: func(_ context.Context, call *Call) *value.Dict {
		return value.DictOf("args", call.Args, "size", len(call.Foreign.Sources[0].Data))
	}})
	args, _ := value.ParseJSON(sample)
	call := &Call{Args: args.(*value.Dict), Foreign: &Foreign{Sources: []*Source{{Digest: "d", Data: strings.Repeat("x", 10_000)}}}}
	for range 3 {
		result, err := client.Call(t.Context(), call)
		require.NoError(t, err)
		assert.Equal(t, sample, value.JSON(result.Get("args"), value.JSONStyle{}))
		assert.Equal(t, 10_000, result.Get("size"))
	}
	assert.Less(t, conn.written.Load(), int64(20_000), "a source is sent once")

	loop := value.NewList(nil)
	loop.Items[0] = loop
	_, err := client.Call(t.Context(), &Call{Args: value.DictOf("loop", loop)})
	assert.ErrorContains(t, err, "nested more than")
}

func TestLargeResultsKeepTheirTextsAfterLaterOnes(t *testing.T) {
	client, _ := connect(t, &Server{Handle: func(_ context.Context, call *Call) *value.Dict {
		text := strings.Repeat(call.Module, 3*largeBuffer)
		return value.DictOf("before", text, "small", call.Module, "after", text+"!")
	}})
	results := map[string]*value.Dict{}
	for _, letter := range []string{"a", "b", "c"} {
		result, err := client.Call(t.Context(), &Call{Module: letter, Args: value.DictOf()})
		require.NoError(t, err)
		results[letter] = result
	}
	for letter, result := range results {
		text := strings.Repeat(letter, 3*largeBuffer)
		isWhole := result.Text("before") == text && result.Text("after") == text+"!"
		assert.True(t, isWhole, letter) // a failure would print megabytes
		assert.Equal(t, letter, result.Text("small"))
	}
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, errors.New("disk full") }

func TestStreams(t *testing.T) {
	client, conn := connect(t, &Server{Handle: func(_ context.Context, call *Call) *value.Dict {
		if call.Output == nil {
			return value.DictOf()
		}
		content, _ := call.Files[0].Open()
		defer content.Close()
		_, err := io.Copy(call.Output, content)
		return value.DictOf("failed", err != nil)
	}})
	data := bytes.Repeat([]byte("0123456"), 3*windowChunks*chunkSize/7)
	call := &Call{Files: []File{{Size: int64(len(data)), Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }}}}
	_, err := client.Call(t.Context(), call)
	require.NoError(t, err)
	assert.Less(t, conn.written.Load(), int64(1000), "a large file stays put until it is opened")

	var echoed bytes.Buffer
	call.Output = &echoed
	_, err = client.Call(t.Context(), call)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(data, echoed.Bytes()))

	call.Output = brokenWriter{}
	_, err = client.Call(t.Context(), call)
	assert.EqualError(t, err, "disk full")
}

func TestStaleAgentStartsNothing(t *testing.T) {
	client, _ := connect(t, &Server{Stale: func() bool { return true }})
	_, err := client.Call(t.Context(), &Call{})
	assert.ErrorIs(t, err, ErrNotStarted)
}

func TestMalformedAnswers(t *testing.T) {
	for name, answer := range map[string]string{
		"text":         "Welcome to the machine\n",
		"oversized":    string(kindResult) + "\x00\x00\x00\x01\xff\xff\xff\xff",
		"not a dict":   string(kindResult) + "\x00\x00\x00\x01\x00\x00\x00\x01\x00",
		"foreign file": string(kindFileOpen) + "\x00\x00\x00\x01\x00\x00\x00\x02\x02\x0a",
	} {
		near, far := net.Pipe()
		go func() {
			_, _ = readFrame(bufio.NewReader(far))
			_, _ = io.WriteString(far, answer)
		}()
		_, err := NewClient(bufio.NewReader(near), near, func() { near.Close() }, nil).Call(t.Context(), &Call{})
		assert.ErrorIs(t, err, ErrMalformed, name)
	}
}

func TestStuckAgentIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		go io.Copy(io.Discard, far) //nolint:errcheck // it ends with the pipe
		_, err := NewClient(bufio.NewReader(near), near, func() { near.Close() }, nil).Call(t.Context(), &Call{})
		var lost *LostError
		require.ErrorAs(t, err, &lost)
		assert.EqualError(t, lost, "gplay's agent has stopped answering")
	})
}

func TestAgentThatHearsNothingBeatsOnAndIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		silence, _ := net.Pipe()
		defer silence.Close()
		output := &countedConn{Conn: far}
		go (&Server{}).Serve(t.Context(), silence, output) //nolint:errcheck // the client's view is what is tested
		_, err := NewClient(bufio.NewReader(near), io.Discard, func() { near.Close() }, nil).Call(t.Context(), &Call{})
		assert.ErrorIs(t, err, errSilent)
		assert.GreaterOrEqual(t, output.written.Load(), int64(10*headerSize))
	})
}

func TestLongCallIsNotGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := connect(t, &Server{Handle: func(context.Context, *Call) *value.Dict {
			time.Sleep(3 * time.Hour)
			return value.DictOf("done", true)
		}})
		result, err := client.Call(t.Context(), &Call{})
		require.NoError(t, err)
		assert.True(t, result.Flag("done"))
	})
}

// The agent here keeps within the window, as far as the client's queue can tell, and reads no acknowledgement.
func TestAgentThatOnlyWritesIsGivenUp(t *testing.T) {
	near, far := net.Pipe()
	reader, output := io.Pipe()
	go func() {
		defer far.Close()
		defer io.Copy(io.Discard, reader) //nolint:errcheck // it ends with the pipe
		_, _ = readFrame(bufio.NewReader(far))
		for range 2 * maxUnsentAcks {
			if _, err := io.WriteString(far, framed(kindOutput, 1, "x")); err != nil {
				return
			}
			_, _ = reader.Read(make([]byte, 1))
		}
		_, _ = io.WriteString(far, framed(kindStale, 1, ""))
	}()
	defer output.Close()
	_, err := NewClient(bufio.NewReader(near), near, func() { near.Close() }, nil).Call(t.Context(), &Call{Output: output})
	assert.ErrorIs(t, err, errFlooded)
}

func framed(k kind, id uint32, payload string) string {
	var out strings.Builder
	_ = (&frameWriter{w: &out}).write(k, id, append(make([]byte, headerSize), payload...))
	return out.String()
}

// FuzzAnswers gives a client any stream as the answer to a call. The bubble fails a call that
// never ends, and a goroutine that outlives it.
func FuzzAnswers(f *testing.F) {
	result, _ := value.ParseJSON(sample)
	encoded := &encoder{}
	encoded.value(result, 0)
	f.Add(framed(kindOutput, 1, "1a line\n") + framed(kindPong, 0, "") + framed(kindResult, 1, string(encoded.buf)))
	f.Add(framed(kindFileOpen, 7, "\x02\x00") + framed(kindFileAck, 7, "") + framed(kindFileClose, 7, "") + framed(kindStale, 1, ""))
	f.Add(strings.Repeat(framed(kindOutput, 1, "2x"), 2*windowChunks))
	large := FileOf("large", make([]byte, maxInlineFile+1))
	f.Fuzz(func(t *testing.T, stream string) {
		synctest.Test(t, func(t *testing.T) {
			near, far := net.Pipe()
			go func() {
				defer far.Close()
				requests := bufio.NewReader(far)
				_, _ = readFrame(requests)
				go io.Copy(io.Discard, requests) //nolint:errcheck // it ends with the pipe
				_, _ = io.WriteString(far, stream)
			}()
			call := &Call{Files: []File{large}, Output: ReceiveLines(func(string, bool) {})}
			result, err := NewClient(bufio.NewReader(near), near, func() { near.Close() }, nil).Call(t.Context(), call)
			require.NotEqual(t, result == nil, err == nil, "there is either a result or an error")
			near.Close()
		})
	})
}

func FuzzDecode(f *testing.F) {
	args, _ := value.ParseJSON(sample)
	seed := &encoder{}
	seed.series(Series{Steps: []Step{{Call: &Call{Module: "m", Args: args.(*value.Dict)}}}})
	f.Add(seed.buf)
	f.Add(bytes.Repeat([]byte{tagList, 2}, 2*maxDepth))
	f.Fuzz(func(t *testing.T, payload []byte) {
		_, _ = decodeSeries(payload, nil)
		d := &decoder{rest: payload}
		if v := d.value(0); d.finish() == nil {
			again := &encoder{}
			again.value(v, 0)
			require.Equal(t, value.Repr(v), value.Repr((&decoder{rest: again.buf}).value(0)))
		}
	})
}

// BenchmarkCall times one task's round trip, both codecs included, with no network and no module.
func BenchmarkCall(b *testing.B) {
	client, _ := connect(b, &Server{Handle: func(_ context.Context, call *Call) *value.Dict {
		return value.DictOf("changed", true, "args", call.Args)
	}})
	args, _ := value.ParseJSON(sample)
	call := &Call{Module: "command", Args: args.(*value.Dict)}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := client.Call(b.Context(), call); err != nil {
			b.Fatal(err)
		}
	}
}
