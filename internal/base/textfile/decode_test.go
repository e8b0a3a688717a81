package textfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDecode(t *testing.T) {
	for _, saved := range []string{"é\n", "\ufeffé\n", "\xff\xfe\xe9\x00\n\x00", "\xfe\xff\x00\xe9\x00\n"} {
		text, err := Decode([]byte(saved), "f")
		require.NoError(t, err)
		assert.Equal(t, "é\n", string(text))
	}
	for saved, problem := range map[string]string{
		"a\n\xe9\n": "f:2: the file is not valid UTF-8", "\ufeffa\n\n\xe9": "f:3: the file is not valid UTF-8", "a\x00\n\x00": "f:1: the file holds a NUL",
	} {
		_, err := Decode([]byte(saved), "f")
		assert.ErrorContains(t, err, problem)
	}
}
