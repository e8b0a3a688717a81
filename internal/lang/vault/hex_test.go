package vault

import (
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHexIsReadAsTheLibraryReadsIt(t *testing.T) {
	const sample = "0123456789abcdeff0a9"
	for at := range len(sample) {
		for c := range 256 {
			digits := []byte(sample)
			digits[at] = byte(c)
			want, wantErr := hex.DecodeString(string(digits))
			got, err := unhex(digits)
			require.Equal(t, wantErr, err)
			require.Equal(t, want, got)
		}
	}
}
