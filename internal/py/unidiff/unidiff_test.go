package unidiff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pmezard/go-difflib/difflib"
	"github.com/stretchr/testify/assert"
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
