package journal

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
)

func TestALargeResultIsStoredAsAnyOther(t *testing.T) {
	aead, err := newCipher(make([]byte, 32))
	require.NoError(t, err)
	text := strings.Repeat("long", largeResult)
	results := []*value.Dict{
		value.DictOf("stdout", text, "nested", value.DictOf("a", value.DictOf("b", value.DictOf("beyond the likely size", text)))),
		value.DictOf("diff", []any{value.DictOf("before", text, "after", text)}),
		value.DictOf("small", true),
		value.DictOf("stdout", text, "unfit", &value.Template{}),
		value.DictOf("lines", strings.Split(text[:largeResult], "g")),
	}
	var frames framer
	var stored []byte
	var want, got []*record
	for i, result := range results {
		host := strings.Repeat("h", 100*i) // for each size of the message's own length
		answer := &Answer{Module: "command"}
		answer.SetResult(result)
		require.NoError(t, frames.add(&record{Kind: kindAnswered, Host: host, Answer: answer}))
		want = append(want, &record{Kind: kindAnswered, Host: host, Answer: &Answer{Module: "command", Result: EncodeDict(result)}})
		if i != 2 {
			frame, err := frames.seal(aead, int64(len(stored)))
			require.NoError(t, err)
			stored = append(stored, frame...)
		}
	}
	end, err := readFrames(aead, stored, 0, func(r *record) { got = append(got, r) })
	require.NoError(t, err)
	require.Len(t, stored, end)
	require.Len(t, got, len(want))
	for i := range want {
		require.True(t, bytes.Equal(want[i].Answer.Result, got[i].Answer.Result), "result %d", i)
		want[i].Answer.Result, got[i].Answer.Result = nil, nil
		require.Equal(t, want[i], got[i])
	}
}

func TestLinesThatRepeatALargeOutputAreStoredOnce(t *testing.T) {
	long := strings.Repeat("x", largeResult)
	for _, test := range []struct {
		output  string
		lines   []any
		leftOut bool
	}{
		{long + "\n\nb", []any{long, "", "b"}, true},
		{long + "\nb\n", []any{long, "b"}, false},
		{long + "\r\nb", []any{long, "b"}, false},
		{long + "\nb", []any{long, "b", "c"}, false},
		{long + "\nb", []any{long, value.NewList("b")}, false},
	} {
		result := value.DictOf("stdout", test.output, "stdout_lines", value.NewList(test.lines...), "rc", 0)
		want := EncodeDict(result)
		answer := new(Answer)
		answer.SetResult(result)
		require.Equal(t, test.leftOut, answer.LinesLeftOut)
		answer.Result = EncodeDict(answer.large)
		require.True(t, bytes.Equal(want, EncodeDict(answer.Data())), "what is read back")
		require.True(t, bytes.Equal(want, EncodeDict(result)), "the task's own result")
	}
}
