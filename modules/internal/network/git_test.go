package network

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	mt "github.com/gplay-project/gplay/modules/internal/moduletest"
)

func TestGitOfCentOS7(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	folder := t.TempDir()
	program := func(name, script string) string {
		path := mt.WriteFile(t, folder+"/"+name, "#!/bin/sh\n"+script)
		require.NoError(t, os.Chmod(path, 0o755))
		return path
	}
	// git 1.8.3 has no "ls-remote --" and no GIT_SSH_COMMAND.
	ssh := program("ssh", `echo "$*" >"$0.args"; for last; do :; done; exec sh -c "$last"`)
	old := program("old", `[ "$1 $2" != "ls-remote --" ] || exit 129
printf '#!/bin/sh\nGIT_SSH_COMMAND="%s" exec %s "$@"\n' "$GIT_SSH_COMMAND" "$GIT_SSH" >"$0.ssh"; chmod +x "$0.ssh"
unset GIT_SSH_COMMAND
GIT_SSH=$0.ssh GIT_SSH_VARIANT=simple exec git "$@"`)
	require.NoError(t, exec.Command(program("init", `cd "${0%/*}"; git init -q origin; git -C origin -c user.name=a -c user.email=a@b commit --allow-empty -m a`)).Run())
	args := mt.Args{"repo": "localhost:" + folder + "/origin", "dest": folder + "/copy", "executable": old, "key_file": "/a key"}
	mt.Converges(t, gitModule(), args, mt.Env("GIT_SSH="+ssh))
	assert.Contains(t, mt.ReadFile(t, ssh+".args"), "-i /a key -o IdentitiesOnly=yes")
	mt.Fails(t, gitModule(), mt.Args{"repo": "--quiet", "dest": folder + "/other"}, "cannot start with a dash")
}
