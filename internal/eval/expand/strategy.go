package expand

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/content/playbook"
)

// DebugStrategy is linear, with the debugger on.
const DebugStrategy = "debug"

var strategies = []string{"linear", "free", "host_pinned", DebugStrategy}

// Strategy returns the built-in strategy that a name stands for. Mitogen's differ from Ansible's only
// in how they reach hosts.
func Strategy(name string, at diag.Pos) (string, error) {
	short := playbook.ShortName(name)
	if _, rest, isMitogen := strings.Cut(short, "mitogen_"); isMitogen {
		short = rest
	}
	if !slices.Contains(strategies, short) {
		return short, diag.Errorf(at, "Invalid play strategy specified: %s", short).WithHint("gplay has " + strings.Join(strategies, ", ") + ".")
	}
	return short, nil
}

// CheckStrategy returns a strategy that gplay lacks with its refusal, unless a template chooses it.
func (p *Play) CheckStrategy() (string, error) {
	name, isPlain := cmp.Or(p.Keywords.Get("strategy"), any(p.planner.Settings.Strategy)).(string)
	if !isPlain {
		return "", nil
	}
	return Strategy(name, p.Keywords.Pos("strategy"))
}

// IsLockstep reports whether a strategy has all hosts end a task before any begins the next.
func IsLockstep(strategy string) bool { return strategy == "linear" || strategy == DebugStrategy }
