package re

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// FuzzEnginesAgree checks that a pattern that translates also compiles, and has one answer on both engines.
func FuzzEnginesAgree(f *testing.F) {
	for _, pattern := range []string{
		`^(a|b)+?\d{1,2}$`, `(?i)(?P<n>[^\W_a-c])\b(?P=n)`, `(?x) a (?#c) (?s:.)* \Z`, `(?<=a)(b)?(?(1)c|\x41)`, `(?m)^\s*+[]\-]\B`,
	} {
		f.Add(pattern, "ab12\nAb c")
	}
	f.Fuzz(func(t *testing.T, pattern, subject string) {
		if len(pattern) > 40 || len(subject) > 12 || !utf8.ValidString(pattern+" "+subject) { // backtracking is exponential
			t.Skip()
		}
		Fnmatch(subject, pattern)
		require.NotNil(t, MustCompile(Escape(pattern), 0).FullMatch(pattern))
		re, err := compile(pattern, 0)
		if err != nil {
			return
		}
		for _, how := range []anchoring{anywhere, atStart, whole} {
			_, err := re.backtracking[how]()
			require.NoError(t, err)
			backtracked, _ := re.backtrack(decode(subject), how, 0)
			require.Equal(t, backtracked, re.first(subject, how))
		}
		require.Equal(t, re.first(subject, anywhere), re.Search(subject))
		_, _, _ = re.Sub(subject, subject, 0)
		re.Split(subject, 0)
	})
}
