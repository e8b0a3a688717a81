package main

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var recordRunner = flag.String("record-runner", "", "rewrite testdata/runner/events with this ansible-runner, and the Ansibles in GPLAY_REFERENCES")

const runnerProject = "../../testdata/runner"

type jobEvent = map[string]any

// TestRunnerEvents compares gplay's job events with those that ansible-runner got from real Ansible.
func TestRunnerEvents(t *testing.T) {
	for _, level := range []string{"2.17", "2.20"} {
		t.Run(level, func(t *testing.T) {
			answer := filepath.Join(runnerProject, "events", level+".jsonl")
			if *recordRunner != "" {
				require.NoError(t, os.WriteFile(answer, []byte(eventsOfAnsible(t, level)), 0o644))
			}
			dir := copyOfRunnerProject(t)
			got := eventsOfGplay(t, dir, "site.yml", "GPLAY_COMPAT="+level, "AWX_ISOLATED_DATA_DIR="+dir)
			assert.Equal(t, textOf(answer), comparableEvents(got, dir))
			whole, _ := json.Marshal(got)
			assert.NotContains(t, string(whole), "swordfish")
			assert.Contains(t, got[len(got)-1]["stdout"], "FAILURE REPORT")
		})
	}
}

func TestRunnerSettings(t *testing.T) {
	eventsOfKind := func(kind string, env ...string) []jobEvent {
		events := eventsOfGplay(t, copyOfRunnerProject(t), "short.yml", env...)
		return slices.DeleteFunc(events, func(e jobEvent) bool { return e["event"] != kind })
	}
	ok := eventsOfKind("runner_on_ok", "JOB_ID=7", "MAX_EVENT_RES=10", "ORIGINAL_STDOUT_CALLBACK=oneline")[0]
	assert.EqualValues(t, 7, ok["job_id"])
	assert.Equal(t, jobEvent{}, ok["event_data"].(jobEvent)["res"])
	assert.Contains(t, ok["stdout"], "one | SUCCESS")
	assert.Empty(t, eventsOfKind("runner_on_ok", "RUNNER_ONLY_FAILED_EVENTS=True")[0]["event_data"])
	assert.NotEmpty(t, eventsOfKind("runner_on_failed", "RUNNER_ONLY_FAILED_EVENTS=True")[0]["event_data"])
	assert.Empty(t, eventsOfKind("runner_on_failed", "RUNNER_OMIT_EVENTS=True")[0]["event_data"])
	assert.Contains(t, eventsOfKind("warning", "ORIGINAL_STDOUT_CALLBACK=dense")[0]["stdout"], "'dense'")
	assert.Contains(t, eventsOfKind("error")[0]["stdout"], "was not found")
}

// TestRunnerHearsOfPrompts has the fields that ansible-runner 2.3.1 got from ansible-core 2.20.3, with an answer typed.
func TestRunnerHearsOfPrompts(t *testing.T) {
	events := eventsOfGplay(t, copyOfRunnerProject(t), "asks.yml")
	require.Equal(t, "playbook_on_vars_prompt", events[1]["event"])
	assert.Equal(t, jobEvent{
		"playbook": "asks.yml", "playbook_uuid": events[0]["uuid"], "uuid": events[1]["uuid"], "varname": "release", "prompt": "Which release",
		"default": 7.0, "private": false, "confirm": false, "unsafe": false, "encrypt": nil, "salt": nil, "salt_size": nil,
	}, events[1]["event_data"])
}

func copyOfRunnerProject(t *testing.T) string {
	if testing.Short() {
		t.Skip("runs the whole program")
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(runnerProject)))
	return dir
}

func eventsOfAnsible(t *testing.T, level string) string {
	dir := copyOfRunnerProject(t)
	cmd := exec.Command(*recordRunner, "run", dir, "-p", "site.yml")
	cmd.Env = append(os.Environ(), "HOME="+dir, "PATH="+filepath.Join(os.Getenv("GPLAY_REFERENCES"), level, "bin")+":"+os.Getenv("PATH"))
	printed, _ := cmd.CombinedOutput() // a host fails
	files, _ := filepath.Glob(dir + "/artifacts/*/job_events/*.json")
	require.NotEmpty(t, files, string(printed))
	events := make([]jobEvent, len(files))
	for _, file := range files {
		var e jobEvent
		require.NoError(t, json.Unmarshal([]byte(textOf(file)), &e))
		events[int(e["counter"].(float64))-1] = e
	}
	return comparableEvents(events, dir)
}

var (
	eventMarker = regexp.MustCompile(`\x1b\[K((?:[A-Za-z0-9+/=]+\x1b\[\d+D)+)\x1b\[K`)
	escape      = regexp.MustCompile(`\x1b\[[\d;]+[Dm]|\r`)
)

// eventsOfGplay reads gplay's output as ansible-runner does. lab/wrappers runs the real one.
func eventsOfGplay(t *testing.T, dir, playbook string, env ...string) (events []jobEvent) {
	cmd := exec.Command("gplay", "-i", dir+"/inventory", playbook)
	cmd.Dir = dir + "/project"
	cmd.Env = slices.Concat(os.Environ(), []string{"HOME=" + dir, "ANSIBLE_STDOUT_CALLBACK=awx_display"}, env)
	printed, _ := cmd.CombinedOutput() // a host fails
	texts := eventMarker.Split(string(printed), -1)
	require.Empty(t, texts[0])
	for i, marker := range eventMarker.FindAllSubmatch(printed, -1) {
		data, err := base64.StdEncoding.AppendDecode(nil, escape.ReplaceAll(marker[1], nil))
		require.NoError(t, err)
		e := jobEvent{"stdout": texts[i+1]}
		require.NoError(t, json.Unmarshal(data, &e))
		if e["uuid"] == nil {
			if e["event"] = "verbose"; e["stdout"] != "" {
				events = append(events, e)
			}
			continue
		}
		file := fmt.Sprintf("%s/job_events/%s-partial.json", dir, e["uuid"])
		if e["event"] == nil {
			require.NoError(t, json.Unmarshal([]byte(textOf(file)), &e))
			require.NoError(t, os.Remove(file))
		}
		events = append(events, e)
	}
	return events
}

var uuids = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// comparableEvents gives a line for each event, without what differs from run to run.
func comparableEvents(events []jobEvent, dir string) string {
	// Ansible starts a host before it hears the end of the one before, if it is quick enough.
	hostOf := func(e jobEvent) string {
		data, _ := e["event_data"].(jobEvent)
		host, _ := data["host"].(string)
		return host
	}
	for from := 0; from < len(events); from++ {
		to := from
		for to < len(events) && strings.HasPrefix(events[to]["event"].(string), "runner_") {
			to++
		}
		slices.SortStableFunc(events[from:to], func(a, b jobEvent) int { return cmp.Compare(hostOf(a), hostOf(b)) })
		from = to
	}
	var lines bytes.Buffer
	for _, e := range events {
		e = maps.Clone(e)
		firstWord, _, _ := strings.Cut(strings.TrimSpace(escape.ReplaceAllString(e["stdout"].(string), "")), " ")
		e["stdout"] = firstWord
		for field := range strings.FieldsSeq("counter start_line end_line runner_ident") { // the runner's own
			delete(e, field)
		}
		line, _ := json.Marshal(steady("", e))
		lines.Write(append(line, '\n'))
	}
	numbers := map[string]int{}
	return uuids.ReplaceAllStringFunc(strings.ReplaceAll(lines.String(), dir, ""), func(id string) string {
		numbers[id] = cmp.Or(numbers[id], len(numbers)+1)
		return fmt.Sprint("#", numbers[id])
	})
}

// steady puts its type in the place of a value that varies. From a result it drops Ansible's notes to itself.
func steady(name string, v any) any {
	if slices.Contains(strings.Fields("pid created start end duration delta jid ansible_job_id results_file invocation"), name) {
		return fmt.Sprintf("%T", v)
	}
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = steady("", v[i])
		}
	case jobEvent:
		kept := jobEvent{}
		for key, item := range v {
			list, isList := item.([]any)
			isEmptyNote := (key == "warnings" || key == "deprecations") && isList && len(list) == 0
			if !strings.HasPrefix(key, "_ansible_") && !isEmptyNote {
				kept[key] = steady(key, item)
			}
		}
		if kept["unreachable"] == true {
			kept["msg"] = "the SSH client's own words"
		}
		return kept
	}
	return v
}
