package lookups

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"unicode"
)

// output runs a shell command in the playbook's folder. Its errors go to the user's terminal.
func (c *call) output(command string) (string, error) {
	shell := exec.Command("/bin/sh", "-c", command)
	shell.Dir, shell.Stderr = c.playbookDir(), os.Stderr
	out, err := shell.Output()
	if err != nil {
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
		var found []any // Unlike text, a program's output does not break at a form feed.
		for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(out)) {
			found = append(found, strings.TrimSuffix(line, "\n"))
		}
		return found, err
	})
}
