package sys

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExpandPath(t *testing.T) {
	env := Environ{"HOME=/old", "A=1", "AB=~", "EMPTY="}.With("HOME=/home/ann/")
	for path, want := range map[string]string{
		"~/x": "/home/ann/x", "$A/${A}b/$EMPTY": "1/1b/", "$AB/x": "/home/ann/x", "$UNSET/${UNSET}/$": "$UNSET/${UNSET}/$",
		"a/~": "a/~", "~no-such-user/x": "~no-such-user/x",
	} {
		assert.Equal(t, want, env.ExpandPath(path), path)
	}
}

func TestCharset(t *testing.T) {
	for name, want := range map[string]string{
		"UTF-8": "é", "latin_1": "\xe9", "ISO-8859-15": "\xe9", "Windows-1252": "\xe9", "cp437": "\x82", "utf-16": "\xff\xfe\xe9\x00", "utf-16-be": "\x00\xe9",
	} {
		charset, err := Charset(name)
		require.NoError(t, err)
		encoded, err := charset.NewEncoder().String("é")
		require.NoError(t, err)
		assert.Equal(t, want, encoded, name)
	}
	_, err := Charset("gbk")
	assert.Error(t, err)
}
