package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

const endlessMatch = "('a' * 60 ~ '!') is match('(?=a)(a+)+$')"

// None of these tasks would end by itself.
func TestTimeoutEndsEvaluation(t *testing.T) {
	t.Parallel()
	for name, task := range map[string]string{
		"a condition":  fmt.Sprintf("debug: {}, when: %q", endlessMatch),
		"a verdict":    fmt.Sprintf("debug: {}, until: %q", endlessMatch),
		"a loop":       fmt.Sprintf(`debug: {}, loop: "{{ [%s] }}"`, endlessMatch),
		"hostvars":     `debug: {msg: "{{ hostvars.node.endless }}"}`,
		"a file":       "template: {src: endless.j2, dest: out}",
		"a program":    `debug: {msg: "{{ lookup('pipe', 'sleep 9999; true', errors='ignore') }}"}`,
		"a with_ loop": "debug: {}, with_lines: sleep 9999",
		"a hash":       `debug: {msg: "{{ 'a' | password_hash('sha512', rounds=999999999) }}"}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, map[string]string{
				"group_vars/all.yml": fmt.Sprintf(`endless: ["{{ %s }}"]`, endlessMatch),
				"endless.j2":         "{% set many = range(100000) | list %}{% for a in many %}{% for b in many %}{% for c in many %}{% endfor %}{% endfor %}{% endfor %}",
				"site.yml": playHeading + "    - {timeout: 1, register: slow, ignore_errors: true, " + task + "}\n" +
					"    - assert: {that: slow.timedout.period == 1}\n",
			})
			printed, status := w.run("-i", "node,", "-c", "local", "site.yml")
			assert.Zero(t, status, printed)
			assert.Contains(t, printed, "expected time frame (1)")
		})
	}
}

func TestTimeBetweenRetriesIsNoPartOfAnEvaluation(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, map[string]string{
		"site.yml": playHeading + "    - {command: 'true', timeout: 1, register: r, until: r.attempts | int == 2, delay: 1.2}\n",
	})
	printed, status := w.run("-i", "node,", "-c", "local", "site.yml")
	assert.Zero(t, status, printed)
}
