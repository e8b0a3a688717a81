package value

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTextLengthWhereverAWideCharacterIs(t *testing.T) {
	for before := range 100 {
		assert.Equal(t, before, TextLength(strings.Repeat("a", before)))
		assert.Equal(t, before, ASCIIPrefix(strings.Repeat("a", before)+"\xff"+strings.Repeat("z", 40)))
		assert.Equal(t, 100, TextLength(strings.Repeat("a", before)+"€"+strings.Repeat("z", 99-before)), "after %d letters", before)
	}
}
