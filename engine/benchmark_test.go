package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/engine"
)

// BenchmarkRun times whole runs that stay on the controller: loading, scheduling, variables and results.
func BenchmarkRun(b *testing.B) {
	const hosts, tasks = 50, 100
	var inventory strings.Builder
	for i := range hosts {
		fmt.Fprintf(&inventory, "node%d,", i)
	}
	for _, kind := range []struct{ name, task string }{
		{"skipped", `{command: uptime, when: "inventory_hostname == 'nobody'"}`},
		{"set_fact", `{set_fact: {label: "{{ inventory_hostname | upper }}"}}`},
		{"loop", `{debug: {msg: "{{ item }}"}, loop: [a, b, c], register: shown}`},
	} {
		b.Run(kind.name, func(b *testing.B) {
			playbook := filepath.Join(b.TempDir(), "site.yml")
			play := "- hosts: all\n  gather_facts: false\n  tasks:\n" + strings.Repeat("    - "+kind.task+"\n", tasks)
			require.NoError(b, os.WriteFile(playbook, []byte(play), 0o600))
			b.ReportAllocs()
			for b.Loop() {
				summary, err := engine.Run(b.Context(), engine.Options{Playbooks: []string{playbook}, Inventory: []string{inventory.String()}})
				require.NoError(b, err)
				require.Zero(b, summary.ExitStatus)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*hosts*tasks), "ns/host-task")
		})
	}
}
