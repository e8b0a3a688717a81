package cli

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/agent"
)

const repository = "../../.."

var (
	agreementSeed  = flag.Int("plays-seed", 1, "the seed of the generated plays that TestAgreement takes")
	agreementCount = flag.Int("plays-count", 150, "how many it takes")
)

// TestMain also serves as the program of a case, and as its agent.
func TestMain(m *testing.M) {
	agent.RunIfInvoked()
	if report := os.Getenv(reportVariable); report != "" {
		os.Exit(runAndCompare(report))
	}
	os.Exit(m.Run())
}

// TestAgreement holds check and explain to the run, on every conformance case and on generated plays.
func TestAgreement(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs every case")
	}
	generated := t.TempDir()
	output, err := exec.Command(repository+"/tools/differential/write-plays", strconv.Itoa(*agreementSeed), strconv.Itoa(*agreementCount), generated).CombinedOutput()
	require.NoError(t, err, "%s", output)
	cases, _ := filepath.Glob(repository + "/testdata/conformance/*/*/*")
	plays, _ := filepath.Glob(generated + "/*")
	require.NotEmpty(t, cases)
	found := t.TempDir() // what generated plays have found, cut down
	archive, err := txtar.ParseFile("testdata/disagreements.txtar")
	require.NoError(t, err)
	require.NoError(t, txtar.Write(archive, found))
	regressions, _ := filepath.Glob(found + "/*")
	for _, folder := range slices.Concat(cases, plays, regressions) {
		name := strings.NewReplacer(generated, "generated", found, "found", repository+"/testdata/conformance/", "").Replace(folder)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if needs, _ := os.ReadFile(folder + "/needs"); strings.Contains(string(needs), "$GPLAY_LAB_HOST") {
				t.Skip("it changes its machine")
			} else if name == "cases/flow/debugger" {
				t.Skip("its user changes variables in mid-run")
			}
			for _, level := range []string{"2.17", "2.20"} {
				assert.Empty(t, disagreementsIn(t, folder, level), "at level %s", level)
			}
		})
	}
}

// disagreementsIn runs a case in a scratch copy, with this test program in gplay's place.
func disagreementsIn(t *testing.T, folder, level string) string {
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	scratch, report := filepath.Join(home, "case"), filepath.Join(home, "report")
	require.NoError(t, os.CopyFS(scratch, os.DirFS(folder)))
	script := `"$PLAY" -c local -i localhost, play.yml`
	if own, err := os.ReadFile(folder + "/cmd"); err == nil {
		script = string(own)
	} else if sys.IsFile(folder + "/inventory.ini") {
		script = `"$PLAY" -c local -i inventory.ini play.yml`
	}
	program, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), "bash", "-c", "umask 022; chmod -R go-w,a+rX .\n"+script)
	cmd.Dir, cmd.SysProcAttr = scratch, &syscall.SysProcAttr{Setsid: true}
	cmd.Env = []string{
		"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME=" + home, "LANG=C.UTF-8", "TZ=UTC", "CASE=" + scratch,
		"PLAY=" + program, "GPLAY_COMPAT=" + level, "ANSIBLE_PYTHON_INTERPRETER=/usr/bin/python3", reportVariable + "=" + report,
	}
	require.NoError(t, cmd.Start())
	_ = cmd.Wait() // TestConformance judges how a case ends
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	found, _ := os.ReadFile(report)
	return strings.ReplaceAll(string(found), scratch+"/", "")
}
