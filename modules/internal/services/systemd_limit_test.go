package services

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/modules/internal/moduletest"
)

// This systemctl fails every start until reset-failed, and shows $AFTER from the first failure on.
const limitedSystemctl = `#!/bin/sh
echo "$1" >> "$0.log"
case $1 in
show)
	printf 'LoadState=loaded\nActiveState=active\nInactiveExitTimestampMonotonic=1\n'
	[ ! -e "$0.failed" ] || printf '%s\n' $AFTER ;;
reset-failed) : > "$0.reset" ;;
*) [ -e "$0.reset" ] || { : > "$0.failed"; exit 1; } ;;
esac
`

func TestOnlyAShortStartLimitIsLifted(t *testing.T) {
	for after, lifted := range map[string]bool{
		"ActiveState=failed StartLimitIntervalUSec=10s Result=start-limit-hit":            true,
		"ActiveState=failed StartLimitIntervalUSec=1min Result=exit-code":                 true,
		"ActiveState=failed StartLimitInterval=10000000":                                  true,
		"ActiveState=failed StartLimitIntervalUSec=1h":                                    false,
		"ActiveState=failed StartLimitIntervalUSec=infinity":                              false,
		"ActiveState=failed StartLimitIntervalUSec=0":                                     false,
		"ActiveState=failed StartLimitIntervalUSec=10s InactiveExitTimestampMonotonic=99": false,
		"ActiveState=inactive StartLimitIntervalUSec=10s":                                 false,
	} {
		program := filepath.Join(t.TempDir(), "systemctl")
		require.NoError(t, os.WriteFile(program, []byte(limitedSystemctl), 0o755))
		result := moduletest.Run(t, systemdModule(), moduletest.Args{"name": "gplay-test", "state": "restarted"},
			moduletest.Env("PATH="+filepath.Dir(program), "AFTER="+after))
		want := "show\nrestart\nshow\n"
		if lifted {
			want += "reset-failed\nstart\n"
		}
		assert.Equal(t, want, moduletest.ReadFile(t, program+".log"), after)
		assert.Equal(t, !lifted, result.Flag("failed"), after)
		assert.Equal(t, lifted, result.Has("warnings"), after)
	}
}
