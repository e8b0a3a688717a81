package secret

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFinderMasksEveryPartOfSecretsThatOverlap(t *testing.T) {
	var f finder
	assert.Equal(t, "as it is", f.replace("as it is", "*"))
	for _, secret := range []string{"z", "qq", "abc", "abcdef", "abcdxy", "efgh12"} {
		f.add(secret)
	}
	for text, want := range map[string]string{
		"": "", "z": "*", "a z.": "a *.", "q qq": "q *", "abcd": "*d", "<abcdxy>": "<*>", "<abcdefgh12>": "<*>", "abcabc abc": "* *",
	} {
		assert.Equal(t, want, f.replace(text, "*"), text)
	}
}
