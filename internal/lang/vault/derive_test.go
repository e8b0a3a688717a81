package vault

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDerivedKeysAreThoseOfPBKDF2(t *testing.T) {
	for _, length := range []int{0, 1, 31, 32, 55, 56, 63, 64, 65, 200} {
		password, salt := strings.Repeat("p\xff", length)[:length], strings.Repeat("s\x00", 200)[length:]
		want, err := pbkdf2.Key(sha256.New, password, []byte(salt), iterations, derivedSize)
		require.NoError(t, err)
		require.Equal(t, keys(want), deriveKeys(password, salt), "a password of %d bytes", length)
	}
}

func BenchmarkDeriveKeys(b *testing.B) {
	for b.Loop() {
		deriveKeys("password", "salt")
	}
}
