package accounts

import (
	"context"
	"runtime"
	"strconv"

	"github.com/gplay-project/gplay/modules/internal/kit"
)

// change runs an account tool, outside check mode, and notes that in the result.
func change(ctx context.Context, t *kit.Task, result kit.Result, argv kit.Argv) error {
	if !t.Over.IsBare() && t.Which(argv[0]) == "" && (t.Which("busybox") != "" || runtime.GOOS != "linux") {
		return kit.Unimplementedf("gplay does not support managing accounts without %s, which is part of shadow-utils", argv[0])
	}
	if result["changed"] = true; t.Check {
		return nil
	} else if t.Over != nil {
		return foresee(t, argv)
	}
	outcome, err := t.Tool(ctx, argv...)
	if err != nil {
		return err
	}
	if outcome.Status != 0 {
		return kit.ToolFailf(outcome, "%s", outcome.Stderr)
	}
	for key, text := range map[string]string{"stdout": outcome.Stdout, "stderr": outcome.Stderr} {
		if text != "" {
			result[key] = text
		}
	}
	return nil
}

// loginDefault overrides a setting of login.defs for one run of a tool.
func loginDefault(name string, n *int) []string {
	if n == nil {
		return nil
	}
	return []string{"-K", name + "=" + strconv.Itoa(*n)}
}

var errLocal = kit.Unimplementedf("gplay does not implement the option local, which needs libuser's tools")
