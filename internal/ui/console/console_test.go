package console

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/content/config"
)

// printed returns both streams of a console, in the order that they were written.
func printed(t *testing.T, s *config.Settings, use func(*Console)) string {
	var text strings.Builder
	c := New(&text, &text, s)
	use(c)
	require.NoError(t, c.Finish())
	return text.String()
}

func TestInert(t *testing.T) {
	for text, want := range map[string]string{
		"plain\ttext é\n": "plain\ttext é\n",
		"\x1b[2J\a\x7f":   `\u001b[2J\u0007\u007f`,
		"one\r\ntwo\rx":   "one\ntwo" + `\u000dx`,
		"\u009b1m":        `\u009b1m`,
		"\x9b1m":          "\ufffd1m",
	} {
		assert.Equal(t, want, Inert(text))
	}
}

func TestStreamsKeepTheirOrderAndColour(t *testing.T) {
	s := config.Defaults()
	s.ForceColor = true
	assert.Equal(t, "\033[0;31ma\033[0m\n\033[0;31mb\033[0m\nc\nd\n", printed(t, s, func(c *Console) {
		c.Println(Red, "a\nb")
		c.Errorln(Plain, "c")
		c.Println(Plain, "d")
	}))
}

func TestBannerFillsTheWidth(t *testing.T) {
	banner := func(text string) string {
		return printed(t, config.Defaults(), func(c *Console) { c.Banner(text) })
	}
	assert.Equal(t, "\n节点 "+strings.Repeat("*", 75)+"\n", banner("节点"), "a wide character takes two columns")
	long := strings.Repeat("x", 100)
	assert.Equal(t, "\n"+long+" ***\n", banner(long))
}

func TestLogFile(t *testing.T) {
	s := config.Defaults()
	s.LogPath, s.ForceColor = filepath.Join(t.TempDir(), "log"), true
	printed(t, s, func(c *Console) {
		c.Println(Green, "\nold")
		c.LeveledLog = true
		c.Println(Plain, "")
		c.Warning(&diag.Error{Msg: "careful"})
		_, _ = c.Write([]byte("a vault's plain text"))
	})
	log, err := os.ReadFile(s.LogPath)
	require.NoError(t, err)
	const start = `\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} p=\d+ u=\S* n=ansible `
	assert.Regexp(t, `^`+start+`\| old\n`+start+`WARNING\| \[WARNING\]: careful\n$`, string(log))
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestOutputThatCannotBeWritten(t *testing.T) {
	for cause, isError := range map[error]bool{syscall.EPIPE: false, syscall.ENOSPC: true} {
		c, calls := New(failingWriter{cause}, failingWriter{cause}, config.Defaults()), 0
		c.OnClosed(func() { calls++ })
		for range 2 {
			c.Println(Plain, "text")
			c.Flush()
		}
		assert.Equal(t, 1, calls)
		assert.Equal(t, isError, errors.Is(c.Finish(), cause))
	}
}

func TestFatalQuotesTheLine(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("site.yml", []byte("first\r\n节: secret\r\n"), 0o600))
	require.NoError(t, os.WriteFile("vault.yml", []byte("$ANSIBLE_VAULT;1.1;AES256\n3031\n"), 0o600))
	hide := strings.NewReplacer("secret", "***").Replace
	for at, want := range map[diag.Pos]string{
		{File: "site.yml", Line: 2, Column: 4}: "\n\n  at site.yml:2\n     2 | 节: ***\n       |     ^",
		{File: "site.yml", Line: 9}:            "\n\n  at site.yml:9",
		{File: "vault.yml", Line: 2}:           "\n\n  at vault.yml:2",
		{}:                                     "",
	} {
		assert.Equal(t, "ERROR! wrong"+want+"\n\nTry this.\n", printed(t, config.Defaults(), func(c *Console) {
			c.Hide = hide
			c.Fatal(&diag.Error{At: at, Msg: "wrong", Hint: "Try this."})
		}))
	}
}
