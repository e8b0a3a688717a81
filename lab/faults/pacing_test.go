//go:build lab

package faults

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each unit writes its token after it counts as started, and the next task reads that.
func TestATaskWaitsForAServiceThatIsNotAtRest(t *testing.T) {
	const write = `echo made > /srv/control/token`
	for name, unit := range map[string]string{
		"sleeps first":   `ExecStart=/bin/sh -c 'sleep 0.2; ` + write + `; exec sleep 999'`,
		"leaves a child": "Type=oneshot\nRemainAfterExit=yes\nExecStart=/bin/sh -c '(sleep 0.2; " + write + ") &'",
		"asks another":   "Type=oneshot\nExecStart=/bin/systemd-run --on-active=0.2 --timer-property=AccuracySec=1ms /bin/sh -c '" + write + "'",
		"dies at first":  "Restart=always\nExecStart=/bin/sh -c 'mkdir /srv/control/tried && exit 1; " + write + "; exec sleep 999'",
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			t.Cleanup(func() { h.root("systemctl stop toy; rm /run/systemd/system/toy.service") })
			h.root("cat > /run/systemd/system/toy.service <<'EOF'\n[Service]\n" + unit + "\nEOF\nsystemctl daemon-reload")
			h.write("site.yml", "- {hosts: all, gather_facts: false, tasks: [service: name=toy state=started, file: path=/srv/control/token state=file]}")
			t.Setenv("GPLAY_PACING", "10")
			printed, status := h.start("-e", "ansible_user=root")()
			require.Zero(t, status, printed)
			assert.Contains(t, printed, "changed=1")
		})
	}
}
