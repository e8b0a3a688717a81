package services

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/kit"
	mt "github.com/gplay-project/gplay/modules/internal/moduletest"
)

func TestUnitsThatAnOldSystemctlCallsUnknownAreShown(t *testing.T) {
	for first, want := range map[string]string{"failed": "failed", "unknown": "active"} {
		dir := t.TempDir()
		script := "#!/bin/sh\n[ $1 = show ] || { printf '" + first + `\ninactive\n'; exit 3; }` + "\n" + `printf 'ActiveState=active\n\nActiveState=inactive\n'`
		require.NoError(t, os.Chmod(mt.WriteFile(t, dir+"/systemctl", script), 0o755))
		task := kit.NewTask(&wire.Call{Env: []string{"PATH=" + dir}})
		assert.Equal(t, []string{want, "inactive"}, activeStates(t.Context(), task, []string{"a.service", "b.service"}))
	}
}
