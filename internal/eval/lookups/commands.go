package lookups

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"unicode"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
)

// output runs a shell command in the playbook's folder. Its errors go to the user's terminal. It stays
// in gplay's process group, or it could not ask there for a passphrase.
func (c *call) output(command string) (string, error) {
	shell := exec.Command("/bin/sh", "-c", command)
	shell.Dir, shell.Env, shell.Stderr = c.playbookDir(), c.config.Environ, os.Stderr
	printed, err := shell.StdoutPipe()
	if err == nil {
		err = shell.Start()
	}
	if err != nil {
		return "", fmt.Errorf("'%s': %w", command, err)
	}
	end := func() {
		sys.KillTree(shell.Process.Pid)
		printed.Close()
	}
	defer context.AfterFunc(c.context(), end)()
	out, err := sys.ReadAllInput(printed)
	if err != nil {
		end()
	}
	if err = cmp.Or(err, shell.Wait()); err != nil {
		return "", fmt.Errorf("'%s': %w", command, err)
	}
	return string(out), nil
}

func pipe(c *call) ([]any, error) {
	return c.each(func(command string) ([]any, error) {
		out, err := c.output(command)
		return []any{strings.TrimRightFunc(out, unicode.IsSpace)}, err
	})
}

func lines(c *call) ([]any, error) {
	return c.each(func(command string) ([]any, error) {
		out, err := c.output(command)
		out = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(out)
		if err = cmp.Or(err, value.CheckCount(strings.Count(out, "\n"))); err != nil {
			return nil, err
		}
		var found []any // Unlike text, a program's output does not break at a form feed.
		for line := range strings.Lines(out) {
			found = append(found, strings.TrimSuffix(line, "\n"))
		}
		return found, nil
	})
}
