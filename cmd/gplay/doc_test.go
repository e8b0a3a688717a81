package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestDocAnswers compares gplay doc's JSON with that of ansible-doc, which -record writes.
func TestDocAnswers(t *testing.T) {
	project, err := filepath.Abs("../../testdata/doc/project")
	require.NoError(t, err)
	for name, args := range map[string]string{
		"modules": "acme.tools.widget own",
		"list":    "-l acme.tools",
		"lookup":  "-t lookup acme.tools.size",
		"filter":  "-t filter acme.tools.double",
		"filters": "-t filter -l acme.tools",
		"role":    "-t role acme.tools.web",
		"roles":   "-t role -l acme.tools",
	} {
		run := func(command ...string) string {
			cmd := exec.Command(command[0], append(append(command[1:], "--json", "--playbook-dir", project), strings.Fields(args)...)...)
			cmd.Env = append(os.Environ(), "HOME="+t.TempDir(), "PYTHONDONTWRITEBYTECODE=1")
			printed, err := cmd.Output()
			require.NoError(t, err, args)
			require.True(t, json.Valid(printed), args)
			return strings.ReplaceAll(string(printed), project, "")
		}
		answer := filepath.Join(project, "..", name+".json")
		if _, newest, recording := strings.Cut(*record, ","); recording {
			require.NoError(t, os.WriteFile(answer, []byte(run(filepath.Join(filepath.Dir(newest), "ansible-doc"))), 0o644))
		}
		assert.Equal(t, textOf(answer), run("gplay", "doc"), args)
	}
}
