package secret

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMaskDiff(t *testing.T) {
	for text, want := range map[string]string{
		"+db_password = hunter2\n port = 80\n": "+db_password = ********\n port = 80\n",
		"-  token: [a, b]\n+  port: 1":         "-  token: ********\n+  port: 1",
		"+password hunter2\r\n":                "+password ********\n",
		"$ join --token abc.def --name x":      "$ join --token ******** --name x",
		"+PasswordAuthentication no\n":         "+PasswordAuthentication no\n",
		"+password_file = /etc/pw\n":           "+password_file = /etc/pw\n",
	} {
		assert.Equal(t, want, MaskDiff(text, ""))
	}
}
