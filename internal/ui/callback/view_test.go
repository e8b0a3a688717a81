package callback

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
)

var hideSecret = strings.NewReplacer("secret", secret.Mask, "4821", secret.Mask).Replace

// playOneTask gives a view a task that takes 1 s on the controller, 2 s on the network and 4 s on the host.
// It needs a fake clock.
func playOneTask(t *testing.T, add func(*View) error) string {
	return printed(t, config.Defaults(), func(c *console.Console) {
		c.Hide = hideSecret
		v := &View{console: c}
		require.NoError(t, add(v))
		task := &event.TaskStart{
			Name: "use secret", Hosts: []string{"web"}, Lockstep: true,
			Task: &expand.Task{Task: &playbook.Task{Action: "shell"}},
		}
		task.Task.At = diag.Pos{File: "site.yml", Line: 4}
		turn := event.HostStart{Task: task, Host: "web"}
		v.Observe(&event.PlayStart{Name: "all", Hosts: task.Hosts, Play: &expand.Play{Play: &playbook.Play{}}})
		v.Observe(task)
		v.Observe(&turn)
		time.Sleep(time.Second)
		sent := time.Now()
		v.Observe(&event.Transfer{HostStart: turn, Done: 4821, Size: 9000})
		v.Observe(&event.Output{HostStart: turn, Stderr: true, Line: "a secret\x1b"})
		time.Sleep(6 * time.Second)
		v.Observe(&event.Call{HostStart: turn, Module: "shell", Started: sent, Elapsed: 6 * time.Second, OnHost: 4 * time.Second})
		v.Observe(&event.Result{Task: task, Host: "web", Status: event.OK, Changed: true, Data: value.DictOf(
			"secret", value.DictOf("secret", value.NewList(4821, 48210, math.NaN())))})
		v.Observe(&event.Recap{Hosts: map[string]event.Counts{"web": {OK: 1, Changed: 1}}, Elapsed: 7 * time.Second})
		require.NoError(t, v.Close())
	})
}

func TestEvents(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "events")
		playOneTask(t, func(v *View) error { return v.WriteEvents(path) })
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		heading := regexp.MustCompile(`(?m)^\{"version":1,"time":"2000-01-01T00:00:0\d\.000000Z",`)
		assert.Equal(t, `"type":"play_start","name":"all","hosts":["web"],"check":false,"file":"","line":0}
"type":"task_start","task":1,"name":"use ********","action":"shell","handler":false,"hosts":["web"],"file":"site.yml","line":4}
"type":"host_start","task":1,"host":"web"}
"type":"transfer","task":1,"host":"web","done":4821,"size":9000}
"type":"output","task":1,"host":"web","stderr":true,"text":"a ********\u001b"}
"type":"result","task":1,"host":"web","status":"ok","changed":true,"ignored":false,"result":{"secret":{"********":["********",48210,"nan"]}}}
"type":"recap","hosts":{"web":{"ok":1,"changed":1,"unreachable":0,"failed":0,"skipped":0,"rescued":0,"ignored":0}},"seconds":7.0}
`, heading.ReplaceAllString(string(text), ""))
	})
}

func TestStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		assert.Equal(t, `[web stderr] a ********\u001b`+"\n", playOneTask(t, func(v *View) error {
			v.Stream()
			return nil
		}))
	})
}

func TestProfile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "trace")
		assert.Contains(t, playOneTask(t, func(v *View) error { return v.Profile(path) }),
			"\n   7.000s     1.000s    2.000s    4.000s  use ******** [web]\n")
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		type span struct {
			Name         string
			TID, TS, Dur int
		}
		var spans []span
		require.NoError(t, json.Unmarshal(text, &spans))
		assert.Subset(t, spans, []span{
			{"use ********", tasksRow, 0, 7e6}, {"use ********", 2, 0, 7e6}, {"call shell", 2, 1e6, 6e6}, {"shell on the host", 2, 3e6, 4e6},
		})
	})
}

func TestUnknownCallbackIsNamedOnce(t *testing.T) {
	s := config.Defaults()
	s.Callbacks = []string{"community.general.slack", "slack", "ansible.posix.timer", "default"}
	printed(t, s, func(c *console.Console) {
		assert.Equal(t, []string{"community.general.slack"}, NewView(c, s, nil).foreign)
	})
}

// printed returns both streams of a c, in the order that they were written.
func printed(t *testing.T, s *config.Settings, use func(*console.Console)) string {
	var text strings.Builder
	c := console.New(&text, &text, s)
	use(c)
	require.NoError(t, c.Finish())
	return text.String()
}
