package services

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/modules/internal/moduletest"
)

// This systemctl shows a unit's properties from the variable of its name, and logs every other verb.
const loggingSystemctl = `#!/bin/sh
if [ "$1" = show ]; then eval "printf '%s\n' LoadState=loaded \$$3"; else echo "$1 $3" >> "$0.log"; fi
`

func TestOnlyAShortStartLimitIsLifted(t *testing.T) {
	var now unix.Timespec
	require.NoError(t, unix.ClockGettime(unix.CLOCK_MONOTONIC, &now))
	startedAgo := func(age time.Duration) string {
		return fmt.Sprint(" InactiveExitTimestampMonotonic=", (time.Duration(now.Nano()) - age).Microseconds())
	}
	var (
		recent  = " ActiveState=active" + startedAgo(time.Second)
		limited = recent + " StartLimitIntervalUSec=4min"
		failed  = limited + " ActiveState=failed"
	)
	for name, c := range map[string]struct {
		state string
		units []string
		want  string
	}{
		"a short limit":      {"restarted", []string{"a=" + limited}, "reset-failed a, restart a"},
		"an old systemd":     {"restarted", []string{"a=StartLimitInterval=240000000" + recent}, "reset-failed a, restart a"},
		"a long limit":       {"restarted", []string{"a=StartLimitIntervalUSec=1h" + recent}, "restart a"},
		"an endless limit":   {"restarted", []string{"a=StartLimitIntervalUSec=infinity" + recent}, "restart a"},
		"no limit":           {"restarted", []string{"a=StartLimitIntervalUSec=0" + recent}, "restart a"},
		"a limit that ended": {"restarted", []string{"a=StartLimitIntervalUSec=500ms" + recent}, "restart a"},
		"a first start":      {"started", []string{"a=ActiveState=inactive StartLimitIntervalUSec=4min InactiveExitTimestampMonotonic=0"}, "start a"},
		"a stop":             {"stopped", []string{"a=" + limited}, "stop a"},
		"a start":            {"started", []string{"a=RequiredBy=b" + failed, "b=" + limited}, "reset-failed a, start a"},
		"units that restart with it": {
			"restarted", []string{"a=RequiredBy=b BoundBy=c ConsistsOf=d" + recent, "b=RequiredBy=e" + limited, "c=" + failed, "d=" + limited, "e=BoundBy=a" + limited},
			"reset-failed b, reset-failed e, reset-failed d, restart a",
		},
	} {
		program := filepath.Join(t.TempDir(), "systemctl")
		require.NoError(t, os.WriteFile(program, []byte(loggingSystemctl), 0o755))
		result := moduletest.Run(t, systemdModule(), moduletest.Args{"name": "a", "state": c.state},
			moduletest.Env(append(c.units, "PATH="+filepath.Dir(program))...))
		assert.False(t, result.Flag("failed"), name)
		assert.Equal(t, c.want, strings.ReplaceAll(strings.TrimSpace(moduletest.ReadFile(t, program+".log")), "\n", ", "), name)
	}
}
