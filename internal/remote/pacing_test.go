package remote

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/value"
	"github.com/gplay-project/gplay/internal/wire"
)

func TestGaps(t *testing.T) {
	var (
		command, file, apt = newCall("command"), newCall("file"), newCall("apt")
		start, restart     = newCall("service", "state", "started"), newCall("systemd_service", "state", "restarted")
		plugin, dryRestart = newCall("kube"), newCall("service", "state", "restarted")

		same, changed = value.DictOf("changed", false, "state", "started"), value.DictOf("changed", true, "state", "started")
		stopped       = value.DictOf("changed", true, "state", "stopped")
	)
	plugin.Foreign, dryRestart.Check = &wire.Foreign{}, true
	for name, c := range map[string]struct {
		first  *wire.Call
		result *value.Dict
		next   *wire.Call
		wait   time.Duration
	}{
		"a restart after a command":         {command, changed, restart, time.Second},
		"a restart after a quiet plugin":    {plugin, same, restart, time.Second},
		"a restart after a file":            {file, changed, restart, 0},
		"a restart in check mode":           {command, changed, dryRestart, 0},
		"a start after a command":           {command, changed, start, 0},
		"a command after a start":           {start, changed, command, time.Second / 2},
		"a command after a restart":         {restart, changed, command, time.Second / 2},
		"a command after a needless start":  {start, same, command, 0},
		"a command after a lost start":      {start, nil, command, 0},
		"a command after a stop":            {newCall("service", "state", "stopped"), stopped, command, 0},
		"a file after a start":              {start, changed, file, 0},
		"a service after an install":        {apt, changed, start, time.Second / 2},
		"a service after a needless one":    {apt, same, start, 0},
		"one command on host after host":    {command, changed, command, 0},
		"one restart on host after host":    {restart, changed, restart, 0},
		"one package on host after host":    {apt, changed, apt, 0},
		"one started unit, host after host": {start, changed, start, 0},
	} {
		for _, factor := range []float64{0, 1, 4} {
			synctest.Test(t, func(t *testing.T) {
				p, begun := pacer{factor: factor}, time.Now()
				p.note(activityOf(c.first), c.result)
				time.Sleep(time.Millisecond) // what other tasks take counts towards the gap
				require.NoError(t, p.await(t.Context(), activityOf(c.next)))
				assert.Equal(t, max(time.Duration(factor)*c.wait, time.Millisecond), time.Since(begun), name)
			})
		}
	}
}

func TestStoppingTheRunEndsAGap(t *testing.T) {
	for name, runProgram := range map[string]func(*Pool){
		"module": func(pool *Pool) { output(t, pool, local, "true") },
		"raw": func(pool *Pool) {
			_, err := pool.Raw(t.Context(), local, "true")
			require.NoError(t, err)
		},
	} {
		pool := newPool(t, Options{Pacing: 1000})
		runProgram(pool)
		ctx, stop := context.WithCancel(t.Context())
		stop()
		_, err := pool.Run(ctx, local, newCall("service", "state", "restarted"))
		assert.Equal(t, stoppedBeforeTask, err, name)
	}
}
