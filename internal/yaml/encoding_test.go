package yaml

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDecodeEndsLinesAtBareCR(t *testing.T) {
	for saved, want := range map[string]string{
		"[web]\ra\r": "[web]\na\n",
		"a\rb\r\n":   "a\rb\r\n",
	} {
		got, err := Decode([]byte(saved), "hosts")
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
}
