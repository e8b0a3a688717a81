package secret

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMaskLines(t *testing.T) {
	for text, want := range map[string]string{
		"+db_password = hunter2\n port = 80\n": "+db_password = ********\n port = 80\n",
		"-  token: [a, b]\n+  port: 1":         "-  token: ********\n+  port: 1",
		"+password hunter2\r\n":                "+password ********\n",
		"$ join --token abc.def --name x":      "$ join --token ******** --name x",
		"+PasswordAuthentication no\n":         "+PasswordAuthentication no\n",
		"+password_file = /etc/pw\n":           "+password_file = /etc/pw\n",
	} {
		assert.Equal(t, want, MaskLines(text))
	}
}

func TestMaskKeys(t *testing.T) {
	const begin, end = "-----BEGIN EC PRIVATE KEY-----\n", "-----END EC PRIVATE KEY-----"
	assert.Equal(t, "a\n"+begin+Mask+"\n"+end+"\nb", MaskKeys("a\n"+begin+"MHcC\nAQEE\n"+end+"\nb"))
	assert.Equal(t, begin+Mask+"\n", MaskKeys(begin+"cut short"))
}
