package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/tools/check"
)

var wanted = regexp.MustCompile(`want: (\w+) ([\w-]+)(?: "([^"]*)")?`)

// TestFindings checks site.yml of each archive in testdata, or else its roles. A line that must get a finding says
// `want: SEVERITY CODE "words of its message or hint"`, and no other line may get one.
func TestFindings(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			require.NoError(t, err)
			dir := t.TempDir()
			require.NoError(t, txtar.Write(archive, dir))
			var want, got []string
			texts := map[string]string{}
			checked := "site.yml"
			if !sys.IsFile(filepath.Join(dir, checked)) {
				checked = "roles"
			}
			for _, f := range run(t, dir, checked).Findings {
				key := fmt.Sprintf("%s:%d %s %s", strings.TrimPrefix(f.At.File, dir+"/"), f.At.Line, f.Severity, f.Code)
				got, texts[key] = append(got, key), texts[key]+f.Message+" "+f.Hint+"\n"
			}
			for _, file := range archive.Files {
				for i, line := range strings.Split(string(file.Data), "\n") {
					for _, match := range wanted.FindAllStringSubmatch(line, -1) {
						key := fmt.Sprintf("%s:%d %s %s", file.Name, i+1, match[1], match[2])
						want = append(want, key)
						assert.Contains(t, texts[key], match[3], key)
					}
				}
			}
			assert.ElementsMatch(t, want, got, "%q", texts)
			assert.NoFileExists(t, filepath.Join(dir, "side-effect"))
		})
	}
}

func run(t *testing.T, dir, playbook string) *check.Report {
	t.Setenv("GPLAY_ANSIBLE_PYTHON", filepath.Join(dir, "no-python"))
	t.Setenv("PATH", "/bin")
	settings := config.Defaults()
	if _, err := os.Stat(filepath.Join(dir, "hosts")); err == nil {
		settings.Inventory = []string{filepath.Join(dir, "hosts")}
	}
	p, err := session.Open(session.Options{Settings: settings, BaseDir: dir, ScopeTeardowns: true})
	require.NoError(t, err)
	defer p.Close()
	return check.Playbooks(p, []string{filepath.Join(dir, playbook)})
}

func TestEveryCodeIsDocumented(t *testing.T) {
	guide, err := os.ReadFile("../../../docs/check.md")
	require.NoError(t, err)
	for _, rule := range check.Rules() {
		assert.Contains(t, string(guide), "| `"+string(rule.Code)+"` |")
	}
}

func TestWhatIsNoPlaybook(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, txtar.Write(txtar.Parse([]byte("-- web/tasks/main.yml --\n- ansible.builtin.ping:\n-- docs/index.md --\n")), dir))
	for name, hint := range map[string]string{"docs": "a role's folder", "web/tasks/main.yml": "name a playbook that uses it"} {
		findings := run(t, dir, name).Findings
		require.Len(t, findings, 1, name)
		assert.Contains(t, findings[0].Hint, hint, name)
	}
}
