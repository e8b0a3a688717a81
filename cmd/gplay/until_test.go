package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

const pollingPlaybook = `
- hosts: localhost
  gather_facts: false
  tasks:
    - uri: {url: "{{ url }}"}
      register: health
      until: health.json.state == 'ready'
      retries: "{{ tries }}"
      delay: 0
`

func TestUntilOnMissingJSON(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		args                      []string
		status, requests, retries int
		printed                   string
	}{
		"succeeds on the third try": {[]string{"-e", "tries=5"}, 0, 3, 2, `ok=1 .* failed=0`},
		"keeps the module's error":  {[]string{"-e", "tries=1"}, 2, 2, 1, `cause +Status code was 503`},
		"strict does not retry":     {[]string{"-e", "tries=5", "--strict"}, 2, 1, 0, `has no attribute 'json'`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var requests atomic.Int64
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				if requests.Add(1) < 3 {
					http.Error(w, "starting", http.StatusServiceUnavailable)
					return
				}
				w.Header().Set("Content-Type", "application/json")
				fmt.Fprint(w, `{"state": "ready"}`)
			}))
			defer server.Close()
			w := newWorkspace(t, map[string]string{"site.yml": pollingPlaybook})
			printed, status := w.run(append(c.args, "-e", "url="+server.URL, "site.yml")...)
			assert.Equal(t, c.status, status, printed)
			assert.EqualValues(t, c.requests, requests.Load())
			assert.Equal(t, c.retries, strings.Count(printed, "FAILED - RETRYING"), printed)
			assert.Regexp(t, c.printed, printed)
		})
	}
}
