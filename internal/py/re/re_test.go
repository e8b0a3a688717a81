package re

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPatternsAgreeWithPython(t *testing.T) {
	groups := func(m *Match) []string {
		if m == nil {
			return nil
		}
		return append([]string{m.Group(0)}, m.Groups()...)
	}
	data, err := os.ReadFile("testdata/python.jsonl")
	require.NoError(t, err)
	for line := range bytes.Lines(data) {
		type subject struct {
			Text, Sub                  string
			Match, Full, Search, Split []string
		}
		var c struct {
			Pattern  string
			Invalid  bool
			Subjects []subject
		}
		require.NoError(t, json.Unmarshal(line, &c))
		re, err := Compile(c.Pattern, 0)
		require.Equal(t, c.Invalid, err != nil, "%s: %v", c.Pattern, err)
		for _, want := range c.Subjects {
			s := want.Text
			replaced, _, err := re.Sub(`<\g<0>>`, s, 0)
			require.NoError(t, err)
			got := subject{s, replaced, groups(re.Match(s)), groups(re.FullMatch(s)), groups(re.Search(s)), re.Split(s, 2)}
			assert.Equal(t, want, got, c.Pattern)
		}
	}
}

func TestReplacements(t *testing.T) {
	re := MustCompile(`(?P<letter>[a-z])(\d)?`, 0)
	for replacement, want := range map[string]string{
		`\2\1`:        "1a b c",
		`\g<letter>0`: "a0 b0 c",
		`\g<2>0`:      "10 0 c",
		`$1\n\\\.`:    "$1\n\\\\. $1\n\\\\. c",
		`\101\0`:      "A\x00 A\x00 c",
	} {
		got, count, err := re.Sub(replacement, "a1 b c", 2)
		require.NoError(t, err)
		assert.Equal(t, want, got)
		assert.Equal(t, 2, count)
	}
	for _, replacement := range []string{`\3`, `\10`, `\g<none>`, `\g<1`, `\d`, `\`} {
		_, _, err := re.Sub(replacement, "", 0)
		assert.Error(t, err, replacement)
	}
}

func TestBytesThatAreNotUTF8Survive(t *testing.T) {
	got, _, err := MustCompile(`b$`, 0).Sub("c", "\xffab\n", 0)
	require.NoError(t, err)
	assert.Equal(t, "\xffac\n", got)
}

func TestFnmatch(t *testing.T) {
	for glob, want := range map[string]bool{
		"*": true, "web?.a": true, "web[0-9]*": true, "web[!0-9]*": false, "web[]1].a": true,
		"web[9-0].a": false, "web[!9-0].a": true, "web[": false, "web[^1].a": true, "web1?": false,
	} {
		assert.Equal(t, want, Fnmatch("web1.a", glob), glob)
	}
}

func TestGlob(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a/x.txt", "a/.y.txt", "b/x.txt", "b/z.log"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, nil, 0o600))
	}
	assert.Equal(t, []string{"a/x.txt", "b/x.txt"}, Glob("*/*.txt"))
	assert.Equal(t, []string{"a/.y.txt"}, Glob("a/.*"))
	assert.Equal(t, []string{"b/z.log"}, Glob("?/z.log"))
	assert.Empty(t, Glob("c/*"))
}

func TestALargeTextHasTheSameMatches(t *testing.T) {
	text := strings.Repeat("key_17 = a b\n\n  KEY_7 = é\xff\r\n\u212aey_7 =\nb key_7٣\n", 2000) + "key_77 = end"
	for _, pattern := range []string{
		`(?m)^key_(\d+)?7 = (.*)$`, `(?i)key_7`, `\bb\b`, `=\s+b`, `(a|b)+`, `\Akey`, `end\Z`, `(?s)b.k`, `[^=]+7`, `(zz){0,2}key`, "é\ufffd",
		`7\d`, `(?i)É`, `(?i)= END`, `absent`, `b?`, `[^\D0-8]`,
	} {
		re := MustCompile(pattern, 0)
		for _, limit := range []int{0, 3} {
			assert.Equal(t, re.allSpans(text, limit), slices.Collect(re.eachSpans(text, limit)), pattern)
		}
		assert.Equal(t, re.first(text, anywhere), re.Search(text), pattern)
	}
}

func TestAStreamHasTheSameFirstMatch(t *testing.T) {
	text := "first\n" + strings.Repeat("key = 1\n", largeSubject) + strings.Repeat("x", 5*largeSubject) + "y\nready 12\nready 3"
	for _, pattern := range []string{`ready (\d+)`, `(?m)^ready 3$`, `\Akey`, `1\nx`, `(?m)^x+y`, `(?m)^y`, `(?m)^ey`, `(?s)t.k`, `1$`, `absent`, ``} {
		re := MustCompile(pattern, 0)
		got, err := re.SearchStream(strings.NewReader(text))
		require.NoError(t, err)
		if want := re.Search(text); assert.Equal(t, want == nil, got == nil, pattern) && want != nil {
			assert.True(t, want.Group(0) == got.Group(0) && slices.Equal(want.Groups(), got.Groups()), pattern)
		}
	}
}

func TestAHugeTextIsReplacedAsItsLinesAre(t *testing.T) {
	const lines = sharedSubject / 4
	got, count, err := MustCompile(`^k(\d)`, Multiline).Sub(`\1`, strings.Repeat("k1 k2\n", lines)+"k3", 0)
	require.NoError(t, err)
	assert.Equal(t, lines+1, count)
	assert.True(t, got == strings.Repeat("1 k2\n", lines)+"3")
}

func BenchmarkSub(b *testing.B) {
	text, re := strings.Repeat("option_1 = http://node12345.example.com/path\n", 100_000), MustCompile(`node(\d+)\.example`, 0)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		_, _, _ = re.Sub(`host\1.example`, text, 0)
	}
}
