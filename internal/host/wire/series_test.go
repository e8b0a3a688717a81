package wire

import (
	"context"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
)

// echo answers a call with its arguments.
func echo(_ context.Context, call *Call) *value.Dict { return call.Args }

func stepOf(pairs ...any) Step { return Step{Call: &Call{Args: value.DictOf(pairs...)}} }

func answersTo(t *testing.T, client *Client, series Series) (answers []*value.Dict) {
	flight, err := client.Send(t.Context(), series)
	require.NoError(t, err)
	for !flight.IsOver() {
		result, err := flight.Next(nil)
		require.NoError(t, err)
		answers = append(answers, result)
	}
	return answers
}

func TestASeriesEndsAtTheFirstResultThatMatters(t *testing.T) {
	notifying := stepOf("changed", true)
	notifying.EndsIfChanged = true
	for name, c := range map[string]struct {
		second  Step
		answers int
	}{
		"a change":       {stepOf("changed", true, "rc", 0, "failed", false), 3},
		"a failure":      {stepOf("failed", true), 2},
		"a status":       {stepOf("rc", 1), 2},
		"facts":          {stepOf("ansible_facts", value.DictOf("a", 1)), 2},
		"a daemon":       {stepOf(DaemonKey, true), 2},
		"another module": {stepOf(UseKey, "apk"), 2},
		"much output":    {stepOf("stdout", strings.Repeat("\n", largestPlainResult)), 2},
		"a notification": {notifying, 2},
	} {
		var ran atomic.Int32
		client, _ := connect(t, &Server{Handle: func(ctx context.Context, call *Call) *value.Dict {
			ran.Add(1)
			return echo(ctx, call)
		}})
		assert.Len(t, answersTo(t, client, Series{Steps: []Step{stepOf(), c.second, stepOf()}, Lasts: time.Hour}), c.answers, name)
		assert.EqualValues(t, c.answers, ran.Load(), name)
	}
}

func TestASeriesEndsWhenItMayBeOutOfDate(t *testing.T) {
	var ran atomic.Bool
	handle := func(ctx context.Context, call *Call) *value.Dict {
		ran.Store(true)
		return echo(ctx, call)
	}
	fromFile := stepOf()
	fromFile.Sources = []string{"/template"}
	for name, c := range map[string]struct {
		server *Server
		lasts  time.Duration
	}{
		"expired":        {&Server{Handle: handle}, time.Nanosecond},
		"stale agent":    {&Server{Handle: handle, Stale: ran.Load}, time.Hour},
		"changed source": {&Server{Handle: handle, Watch: func([]string) func() bool { return ran.Load }}, time.Hour},
	} {
		ran.Store(false)
		client, _ := connect(t, c.server)
		assert.Len(t, answersTo(t, client, Series{Steps: []Step{stepOf(), fromFile}, Lasts: c.lasts}), 1, name)
	}
}

func TestAHeldSeriesFinishesItsCallAndStartsNoMore(t *testing.T) {
	hold, server := make(chan struct{}), &Server{}
	server.Handle = func(ctx context.Context, call *Call) *value.Dict {
		close(hold)
		assert.Eventually(t, server.calls.get(1).isHeld.Load, time.Minute, time.Millisecond)
		assert.NoError(t, ctx.Err())
		return call.Args
	}
	client, _ := connect(t, server)
	assert.Len(t, answersTo(t, client, Series{Steps: []Step{stepOf(), stepOf()}, Lasts: time.Hour, Hold: hold}), 1)
}

func TestEachCallHasItsOwnFilesAndOutputAndAStreamEndsTheSeries(t *testing.T) {
	client, _ := connect(t, &Server{Handle: func(_ context.Context, call *Call) *value.Dict {
		content, _ := call.Files[0].Open()
		defer content.Close()
		_, _ = io.Copy(call.Output, content)
		return value.NewDict(0)
	}})
	series, contents := Series{Lasts: time.Hour}, []string{"small", "another", strings.Repeat("b", 2*windowChunks*chunkSize), "not started"}
	for _, content := range contents {
		series.Steps = append(series.Steps, Step{Call: &Call{Files: []File{FileOf("", []byte(content))}, Output: io.Discard}})
	}
	flight, err := client.Send(t.Context(), series)
	require.NoError(t, err)
	for _, content := range contents[:3] {
		var output strings.Builder
		_, err := flight.Next(&output)
		require.NoError(t, err)
		assert.True(t, content == output.String())
	}
	assert.True(t, flight.IsOver())
}
