package main

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
)

func nested(open, middle, close string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(close, depth)
}

func showing(template string) string { return fmt.Sprintf("    - debug: {msg: %q}\n", template) }

// TestLimits goes past the limits in docs/security.md. limits.txtar has those that take several files.
func TestLimits(t *testing.T) {
	t.Parallel()
	const maxMemory = 2 << 30
	aliases, doubling := "    - debug:\n      vars:\n        a0: &a0 [x, x]\n", "    - debug: {msg: '{{ v40 }}'}\n      vars:\n        v0: xxxxxxxx\n"
	for i := 1; i <= 40; i++ {
		aliases += fmt.Sprintf("        a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
		doubling += fmt.Sprintf("        v%d: '{{ v%d }}{{ v%[2]d }}'\n", i, i-1)
	}
	for name, c := range map[string]struct{ tasks, hosts, refusal string }{
		"YAML nesting":         {tasks: "    - debug: {msg: " + nested("[", "", "]", 600) + "}\n", refusal: "500"},
		"YAML aliases":         {tasks: aliases, refusal: "alias"},
		"JSON nesting":         {tasks: showing("{{ ('[' * 100000) | from_json }}"), refusal: "deep|nest"},
		"brackets":             {tasks: showing("{{ " + nested("(", "1", ")", 100_000) + " }}"), refusal: "deep|nest"},
		"blocks":               {tasks: showing(nested("{% if 1 %}", "", "{% endif %}", 1000)), refusal: "deep|nest"},
		"macros":               {tasks: showing("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}"), refusal: "deep|recurs"},
		"hostvars":             {tasks: showing("{{ loop_a }}"), hosts: `node loop_a="{{ hostvars.node.loop_a }}"`, refusal: "deep|recurs"},
		"range":                {tasks: showing("{{ range(10 ** 10) | list }}"), refusal: "limit|large|more than"},
		"list":                 {tasks: showing("{{ [0] * 10 ** 10 }}"), refusal: "limit|large|more than"},
		"string":               {tasks: showing("{{ 'x' * 10 ** 10 }}"), refusal: "limit|large|more than"},
		"a template's text":    {tasks: showing("{% for i in range(10 ** 6) %}{{ 'x' * 10 ** 6 }}{% endfor %}"), refusal: "limit|large|more than"},
		"doubling variables":   {tasks: doubling, refusal: "limit|large|more than"},
		"permutations":         {tasks: showing("{{ range(50) | permutations | length }}"), refusal: "more than"},
		"product":              {tasks: showing("{{ [0, 1] | product(repeat=900) | length }}"), refusal: "more than"},
		"integer":              {tasks: showing("{{ 9 ** (9 ** 9) }}"), refusal: "limit|large|more than"},
		"inventory range":      {tasks: "    - ping:\n", hosts: "node[0:99999999]", refusal: "limit|large|more than"},
		"lines from a host":    {tasks: "    - shell: yes | head -n 11000000\n", refusal: "more than the limit of 10485760 lines"},
		"a gigabyte of output": {tasks: "    - shell: head -c 1G /dev/zero\n", refusal: "more than the limit of 256 MiB"},
		"endless output":       {tasks: "    - command: cat /dev/zero\n", refusal: "more than the limit of 256 MiB"},
		"an endless slurp":     {tasks: "    - slurp: {src: /dev/zero}\n", refusal: "larger than the limit of 192 MiB"},
		"lines from raw":       {tasks: "    - raw: yes | head -n 11000000\n", refusal: "more than the limit of 10485760 lines"},
		"characters":           {tasks: showing("{{ ('x' * 200000000) | list }}"), refusal: "more than 10485760 items"},
		"split":                {tasks: showing("{{ ('x' * 20000000).split('x') }}"), refusal: "more than 10485760 items"},
		"matches":              {tasks: showing("{{ ('x' * 20000000) | regex_replace('x', 'yy') }}"), refusal: "more than 2000000 times"},
		"replacements":         {tasks: showing("{{ ('x' * 100000) | regex_replace('x', 'y' * 100000) }}"), refusal: "256 MiB"},
		"an endless file":      {tasks: showing("{{ lookup('file', '/dev/zero') }}"), refusal: "256 MiB"},
		"an endless program":   {tasks: showing("{{ lookup('pipe', 'cat /dev/zero') }}"), refusal: "256 MiB"},
		"endless variables":    {tasks: "    - ping:\n  vars_files: /dev/zero\n", refusal: "256 MiB"},
		"shared items":         {tasks: showing("{{ ['x' * 1000000] * 1000000 }}"), refusal: "512 MiB"},
		"shared values":        {tasks: showing("{{ {}.fromkeys(range(100000), 'x' * 100000) | to_json }}"), refusal: "512 MiB"},
		"map":                  {tasks: showing("{{ range(1000) | map('center', 10000000) }}"), refusal: "512 MiB"},
		"format":               {tasks: showing("{{ ('{0}' * 1000).format('x' * 10000000) }}"), refusal: "256 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.hosts == "" {
				c.hosts = "node"
			}
			w := newWorkspace(t, map[string]string{"hosts.ini": c.hosts + "\n", "site.yml": playHeading + c.tasks})
			cmd := w.command("-i", "hosts.ini", "-c", "local", "site.yml")
			cmd.Env = append(cmd.Env, "ANSIBLE_INVENTORY_UNPARSED_FAILED=true")
			printed, err := cmd.CombinedOutput()
			shown := fmt.Sprintf("%.2000s", printed)
			assert.Error(t, err, shown)
			assert.Regexp(t, c.refusal, strings.ReplaceAll(shown, w.dir, ""))
			assert.NotRegexp(t, "goroutine|has a bug", shown)
			peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
			if runtime.GOOS == "linux" {
				peak <<= 10
			}
			assert.Less(t, peak, int64(maxMemory))
		})
	}
}
