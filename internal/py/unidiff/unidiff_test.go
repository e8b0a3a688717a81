package unidiff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pmezard/go-difflib/difflib"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALargeTextGetsDifflibsHunks(t *testing.T) {
	var text strings.Builder
	for i := 0; text.Len() <= largeText; i++ {
		fmt.Fprintf(&text, "line %d %100s\n", i, "")
	}
	before := text.String()
	line := func(n int) string { return fmt.Sprintf("line %d %100s\n", n, "") }
	for name, after := range map[string]string{
		"the same":   before,
		"first":      "new\n" + before,
		"last":       before + "new",
		"no newline": before[:len(before)-1],
		"one more":   strings.Replace(before, line(500), line(500)+"new\n", 1),
		"one less":   strings.Replace(before, line(500), "", 1),
		"two places": strings.NewReplacer("line 2 ", "two ", "line 900 ", "more ").Replace(before),
	} {
		for _, context := range []int{0, 3} {
			want, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: lines(before), B: lines(after), FromFile: "a", ToFile: "b", Context: context})
			assert.Equal(t, want, Text("a", "b", before, after, context), name)
		}
	}
}

func TestEditedTextsGetDifflibsHunks(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		kinds := 1 + r.IntN(1<<r.IntN(10))
		someLines := func(count int) (made []string) {
			for range count {
				made = append(made, fmt.Sprintln(r.IntN(1+r.IntN(kinds)))) // some are common, and some rare
			}
			return made
		}
		a := someLines(r.IntN(1 << r.IntN(10)))
		b := slices.Clone(a)
		for range r.IntN(30) {
			start, from := r.IntN(len(b)+1), r.IntN(len(a)+1)
			inserted := [][]string{someLines(r.IntN(4)), a[from:min(from+r.IntN(20), len(a))]}[r.IntN(2)]
			b = slices.Replace(b, start, min(start+r.IntN(4), len(b)), inserted...)
		}
		diff := difflib.UnifiedDiff{A: a, B: b, FromFile: "a", ToFile: "b", Context: r.IntN(5)}
		want, _ := difflib.GetUnifiedDiffString(diff)
		require.Equal(t, want, Text("a", "b", strings.Join(a, ""), strings.Join(b, ""), diff.Context))
	}
}
