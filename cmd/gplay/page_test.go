package main

import (
	"context"
	"html"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const pagePlaybook = playHeading + `    - {name: Write, copy: {content: "port = 80\ndb_password = hunter2\n", dest: "{{ inventory_hostname }}.conf"}, register: written}
    - {name: Edit, lineinfile: {path: "{{ inventory_hostname }}.conf", regexp: ^port, line: port = 8080}, notify: restart, register: edited}
    - debug: {msg: "{{ [written.diff | default(0), edited.diff] }}"}
    - {name: Quiet, copy: {content: marker-quiet, dest: "{{ inventory_hostname }}.quiet"}, diff: false}
    - {name: Hidden, copy: {content: marker-hidden, dest: "{{ inventory_hostname }}.hidden"}, no_log: true}
    - {name: Derived, copy: {content: "{{ api_token | reverse }}", dest: "{{ inventory_hostname }}.token"}}
    - {name: Key, copy: {content: "-----BEGIN PRIVATE KEY-----\nmarker-key\n-----END PRIVATE KEY-----\n", dest: "{{ inventory_hostname }}.key"}}
    - {name: "</script><h1>Markup", shell: "cat hostile >&2; exit 3", when: inventory_hostname == 'b'}
  handlers:
    - {name: restart, command: "true"}
`

const hostile = `</script><img src=x onerror="document.title='owned'"><!-- @script@`

// shownBy returns the page as a browser has made it, without its data and script.
func shownBy(t *testing.T, path string) string {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("needs chromium")
	}
	args := strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --dump-dom`)
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	profile, err := os.MkdirTemp("", "browser-") // its helpers may outlive it, and write there
	require.NoError(t, err)
	defer os.RemoveAll(profile)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	dom, err := exec.CommandContext(ctx, browser, append(args, "--user-data-dir="+profile, "file://"+path)...).Output()
	require.NoError(t, err)
	return regexp.MustCompile(`(?s)<script.*?</script>`).ReplaceAllString(string(dom), "")
}

func TestThePageOfARun(t *testing.T) {
	t.Parallel()
	files := map[string]string{"site.yml": pagePlaybook, "hostile": hostile}
	args := []string{"-i", "a,b", "-c", "local", "-f", "1", "site.yml", "-e", "api_token=nekot-rekram"}
	w, plain := newWorkspace(t, files), newWorkspace(t, files)
	printed, status := w.run(append(args, "--report", "run.html")...)
	require.Equal(t, 2, status, printed)
	printedPlain, _ := plain.run(args...)
	recap := func(text string) string { return strings.Split(text, "TASK [</script>")[0] }
	assert.Equal(t, recap(printedPlain), recap(printed), "the page changes no result")
	for _, secret := range []string{"marker-", "nekot", "hunter2"} {
		assert.NotContains(t, textOf(w.path("run.html")), secret)
	}

	shown := shownBy(t, w.path("run.html"))
	assert.Contains(t, shown, `<h1 id="outcome" class="failed">Failed on 1 of 2 hosts</h1>`)
	assert.Contains(t, shown, `<span class="added">+port = 8080</span>`)
	assert.Contains(t, shown, "The handler 'restart' is still pending on b.")
	assert.Less(t, strings.Index(shown, "status 3"), strings.Index(shown, "+port = 80"))
	assert.Contains(t, html.UnescapeString(shown), hostile)
	assert.NotContains(t, shown, "<img")
	assert.NotContains(t, shown, "<h1>Markup")
}

func TestThePageOfAPlan(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, map[string]string{"site.yml": pagePlaybook, "hostile": hostile})
	printed, status := w.run("plan", "-i", "a,b", "-c", "local", "site.yml", "-e", "api_token=nekot-rekram", "--report", "plan.html")
	require.Zero(t, status, printed)
	for _, secret := range []string{"marker-", "nekot", "hunter2"} {
		assert.NotContains(t, textOf(w.path("plan.html")), secret)
	}
	shown := shownBy(t, w.path("plan.html"))
	assert.Contains(t, shown, `<h1 id="outcome" class="will">The run will change 10 files, 2 commands</h1>`)
	assert.Contains(t, shown, `<span class="added">+port = 8080</span>`)
	assert.NotContains(t, shown, "+port = 80<")
	assert.NotContains(t, shown, "<h1>Markup")
}
