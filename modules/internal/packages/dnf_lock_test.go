package packages

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/modules/internal/moduletest"
)

func TestDnfLockTimeout(t *testing.T) {
	// This dnf finds the lock held the first time that it is told not to wait.
	lockedOnce := func() moduletest.Setting {
		bin := t.TempDir()
		require.NoError(t, os.Chmod(moduletest.WriteFile(t, bin+"/dnf", `#!/bin/sh
case $* in *exit_on_lock=1*) ;; *) exit 0 ;; esac
[ -e "$0.tried" ] && exit 0
: >"$0.tried"
echo 'metadata already locked by 99' >&2
exit 200
`), 0o755))
		return moduletest.Env("PATH=" + bin)
	}
	dnf := dnfModule("dnf")
	moduletest.Fails(t, dnf, args{"update_cache": true, "lock_timeout": 0}, "dnf lockfile is held by another process", lockedOnce())
	moduletest.OK(t, dnf, args{"update_cache": true, "lock_timeout": 600}, lockedOnce())
	moduletest.OK(t, dnf, args{"update_cache": true}, lockedOnce())
}
