package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

func runScript(ctx context.Context, t *Task) (*value.Dict, error) {
	line := strings.TrimSpace(cmp.Or(t.Args.Text("_raw_params"), t.Args.Text("cmd")))
	name, arguments, err := cutFirstWord(line)
	if err != nil {
		return nil, err
	}
	path, err := t.FindFile("files", name)
	if err != nil && t.Args.Text("creates")+t.Args.Text("removes") != "" {
		// A task that skips itself needs no script.
		t.Args.Delete("cmd")
		t.Args.Set("_raw_params", arguments)
		if result, sendErr := t.sendWith(ctx); sendErr != nil || result.Flag("skipped") {
			return result, sendErr
		}
	}
	if err != nil {
		return nil, err
	}
	script, err := sys.ReadInput(context.Background(), path)
	if err != nil {
		return nil, err
	}
	if t.switchOr("decrypt", true) {
		if script, err = t.Decrypt(script); err != nil {
			return nil, err
		}
	}
	shell, err := t.Shell()
	if err != nil {
		return nil, err
	}
	_, target, err := t.Connection()
	if err != nil {
		return nil, err
	}
	if target.UseTTY {
		t.Args.Set("_terminal", true)
	}
	t.Args.Delete("cmd")
	t.Args.Update(value.DictOf("_raw_params", arguments, "_shell", shell))
	return t.sendWith(ctx, wire.FileOf(filepath.Base(path), script))
}

// cutFirstWord unquotes a command line's first word, and leaves the rest as written.
func cutFirstWord(line string) (word, rest string, err error) {
	if line == "" {
		return "", "", errors.New("one of the following is required: _raw_params, cmd")
	}
	for end := 1; end <= len(line); end++ {
		if end < len(line) && !strings.ContainsRune(" \t\r\n", rune(line[end])) {
			continue
		}
		var words []string
		if words, err = shlex.Split(line[:end]); err == nil {
			return words[0], strings.TrimSpace(line[end:]), nil
		}
	}
	return "", "", fmt.Errorf("cannot read the script's name: %w", err)
}
