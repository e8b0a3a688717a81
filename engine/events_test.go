package engine_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/engine"
)

func eventsOf(t *testing.T, o engine.Options) (events []engine.Event) {
	o.OnEvent = func(e engine.Event) { events = append(events, e) }
	_, err := engine.Run(t.Context(), o)
	require.NoError(t, err)
	return events
}

func TestEventsFollowTheRun(t *testing.T) {
	o := playing(t, `
    - {copy: {content: "{{ item }}\n", dest: "{{ playbook_dir }}/out"}, loop: [a, b]}
    - {command: "false", register: r, until: r.rc == 0, retries: 1, delay: 0}
`)
	o.Diff, o.Limit, o.Env = true, "web,nobody", []string{"PATH=" + os.Getenv("PATH"), "GPLAY_PACING=0"}
	var story []string
	tell := func(words ...any) { story = append(story, strings.TrimSpace(fmt.Sprintln(words...))) }
	for _, e := range eventsOf(t, o) {
		switch e := e.(type) {
		case engine.Warning:
			tell("warning", strings.Contains(e.Message, "nobody"))
		case engine.PlayStart:
			tell("play", e.Name, e.Hosts)
		case engine.TaskStart:
			tell("task", e.Task.ID, e.Task.Action, e.Task.Line)
		case engine.ItemResult:
			require.Len(t, e.Diffs, 1)
			assert.Contains(t, e.Diffs[0].Text, "\n+"+e.Label+"\n")
			tell("item", e.Task.ID, e.Label, fmt.Sprintf("%q %q", e.Diffs[0].Before, e.Diffs[0].After))
		case engine.Retry:
			tell("retry", e.Task.ID, e.Left)
		case engine.TaskResult:
			assert.True(t, json.Valid(e.Data))
			tell("result", e.Task.ID, e.Host, e.Status)
		case engine.Recap:
			tell("recap", e.Hosts["web"].Changed, e.Hosts["web"].Failed)
		case engine.Report:
			tell("report", e.Failures[0].Host, e.Failures[0].Line, e.Failures[0].Command)
		}
	}
	assert.Equal(t, []string{
		"warning true", "play all [web]",
		"task 1 copy 4", `item 1 a "" "a\n"`, `item 1 b "a\n" "b\n"`, "result 1 web ok",
		"task 2 command 5", "retry 2 1", "result 2 web failed",
		"recap 1 1", "report web 5 false",
	}, story)
}

func TestEventsAreMaskedUnlessAsked(t *testing.T) {
	o := playing(t, `
    - {name: "Use {{ vaulted }}", debug: {msg: "{{ item }}"}, loop: ["{{ vaulted }}", "{{ vaulted | reverse }}"]}
    - copy: {content: "key = {{ vaulted }}", dest: "{{ playbook_dir }}/out"}
    - command: echo become-s3cr3t
    - {debug: {msg: under-no-log}, no_log: true}
    - {shell: "echo {{ vaulted }} >&2; false", register: r, until: r.rc == 0, retries: 1, delay: 0}
`)
	o.Diff, o.BecomePassword, o.VaultPassword = true, "become-s3cr3t", "key"
	o.ExtraVars = []string{"@" + sealed(t, "", "key", "vaulted: vault-s3cr3t")}
	o.Env = []string{"PATH=" + os.Getenv("PATH"), "GPLAY_PACING=0"}
	everything := func() string {
		text, err := json.Marshal(eventsOf(t, o))
		require.NoError(t, err)
		return string(text)
	}
	masked := everything()
	assert.Contains(t, masked, `"cmd":["echo","********"]`)
	assert.NotRegexp(t, "s3cr3t|t3rc3s|under-no-log", masked)

	o.Unmasked = true
	unmasked := everything()
	assert.Contains(t, unmasked, "t3rc3s")
	assert.NotContains(t, unmasked, "under-no-log")
}

func TestTheGuideShowsTheExample(t *testing.T) {
	guide, err := os.ReadFile("../docs/go-api.md")
	require.NoError(t, err)
	examples, err := os.ReadFile("example_test.go")
	require.NoError(t, err)
	_, body, _ := strings.Cut(string(examples), "func ExampleRun() {\n")
	body, _, _ = strings.Cut(body, "\t// Output:")
	require.NotEmpty(t, body)
	assert.Contains(t, string(guide), body)
}
