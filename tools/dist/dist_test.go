package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/ui/cli"
)

func run(t *testing.T, content []byte, program string, args ...string) string {
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("needs %s", program)
	}
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "subject"), content, 0o644))
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	printed, err := cmd.CombinedOutput()
	require.NoError(t, err, string(printed))
	return string(printed)
}

func TestDpkgReadsThePackage(t *testing.T) {
	files := []file{{"bin/gplay", 0o755, []byte("odd")}}
	packed := debianPackage("amd64", files, time.Unix(1e9, 0))
	assert.Equal(t, packed, debianPackage("amd64", files, time.Unix(1e9, 0)), "it is reproducible")
	assert.Regexp(t, `-rwxr-xr-x 0/0 +3 .* \./usr/bin/gplay\n`, run(t, packed, "dpkg-deb", "--contents", "subject"))
	assert.Equal(t, "amd64\n", run(t, packed, "dpkg-deb", "--field", "subject", "Architecture"))
}

func TestBashCompletesFlags(t *testing.T) {
	printed := run(t, bashCompletion(cli.Describe()), "bash", "-c", `. ./subject; COMP_WORDS=(gplay site.yml --list-t) COMP_CWORD=2; _gplay; echo "${COMPREPLY[*]}"`)
	assert.Equal(t, "--list-tasks --list-tags\n", printed)
}

func TestEveryCommandIsInTheManual(t *testing.T) {
	commands := cli.Describe()
	for _, command := range commands {
		assert.Contains(t, command.Usage, "gplay "+command.Name)
	}
	assert.Contains(t, string(manualPage(commands, time.Now())), `\fB\-i, \-\-inventory\fR \fISOURCE\fR`)
}
