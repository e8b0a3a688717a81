package secret

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMaskPasswords(t *testing.T) {
	for _, text := range []string{
		"http://me:%s@h/a.git", "'git+https://me:%s@h' and svn://a@b.example:%s@h:80/", "--index-url=http://:%s@h write to a@b",
	} {
		for _, password := range []string{"pw", "p@w", "p/w#?", "1234", `p'"'"'w`, "p:w"} {
			assert.Equal(t, strings.ReplaceAll(text, "%s", "********"), MaskPasswords(strings.ReplaceAll(text, "%s", password)))
		}
	}
	for _, rest := range []string{"@h/a.git", ":@h", ":x-oauth-basic@h"} {
		assert.Equal(t, "https://********"+rest, MaskPasswords("https://tok_0123456789abcdefghij"+rest))
	}
	for _, text := range []string{"ssh://git@h/a", "git+https://h:8443/a.git@v1", "http://[::1]:80/a@b", "http://h/a:b@c", "git@h:a.git", "http://h:80 a@b"} {
		assert.Equal(t, text, MaskPasswords(text))
	}
}
