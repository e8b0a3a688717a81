package secret

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMaskDiff(t *testing.T) {
	for text, want := range map[string]string{
		"+db_password = hunter2\n port = 80\n":        "+db_password = ********\n port = 80\n",
		"-  token: [a, b]\n+  port: 1":                "-  token: ********\n+  port: 1",
		"+password hunter2\r\n":                       "+password ********\n",
		"$ join --token abc.def --name x":             "$ join --token ******** --name x",
		"+  <password>hunter2</password>":             "+  <password>********</password>",
		"+define('DB_PASSWORD', 'hunter2');":          "+define('DB_PASSWORD', ********);",
		"+define('DB_NAME', 'shop');":                 "+define('DB_NAME', 'shop');",
		"$ curl -s -u me:hunter2 host":                "$ curl -s -u me:******** host",
		"$ docker run -u 1:1 image":                   "$ docker run -u 1:1 image",
		`+set_header Authorization "Basic bWU6aHVu";`: `+set_header Authorization "Basic ********";`,
		"+app ALL=(ALL) NOPASSWD: ALL":                "+app ALL=(ALL) NOPASSWD: ALL",
		"+password  requisite  pam_deny.so":           "+password  requisite  pam_deny.so",
		"+passwd:   files systemd":                    "+passwd:   files systemd",
		"+PasswordAuthentication no\n":                "+PasswordAuthentication no\n",
		"+password_file = /etc/pw\n":                  "+password_file = /etc/pw\n",
	} {
		assert.Equal(t, want, MaskDiff(text, ""))
	}
}

func TestIsFile(t *testing.T) {
	for _, path := range []string{"/root/.pgpass", "/root/.aws/credentials", "/etc/app/token", "/etc/app/server.key", "/srv/.htpasswd"} {
		assert.True(t, IsFile(path), path)
	}
	for _, path := range []string{"/etc/passwd", "/etc/pam.d/common-password", "/root/.ssh/authorized_keys", "/etc/app/secrets.yml", "/etc/hosts"} {
		assert.False(t, IsFile(path), path)
	}
}
