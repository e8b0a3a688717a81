package preview

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/routing"
)

// localWork is what the tasks so far may have done to the controller's files.
type localWork struct {
	arguments strings.Builder // of each task that may have run there
	isOpaque  bool            // one of them may have made files that it does not name
}

// Making says whether a file on the controller may be the work of an earlier task.
type Making uint8

// The answers.
const (
	NotMade  Making = iota
	Possible        // a command or the like has run there
	Named           // by a task that may have run there
)

// MakingOf says whether a task so far may have made or changed a file.
func (w *Walker) MakingOf(name string) Making {
	switch {
	case strings.Contains(w.local.arguments.String(), filepath.Base(name)):
		return Named
	case w.local.isOpaque:
		return Possible
	}
	return NotMade
}

// isFixedFile serves vars.Manager. A file outside the content may be put there by anything, and no command makes templates.
func (w *Walker) isFixedFile(searchPath []string, name string, isMissingTemplate bool) bool {
	isInside := func(folder string) bool { return sys.Within(folder, filepath.Clean(name)) }
	if strings.HasPrefix(name, "~") || filepath.IsAbs(name) && !slices.ContainsFunc(searchPath, isInside) {
		return false
	} else if isMissingTemplate {
		return w.MakingOf(name) != Named
	}
	return w.MakingOf(name) == NotMade && !w.mayReturn()
}

// mayReturn reports whether a host may come to the task at hand after a later one has run on the controller.
func (w *Walker) mayReturn() bool { return w.apart || w.repeating > 0 }

// MayRunLocally reports whether a task may reach the controller.
func (v *Visit) MayRunLocally() bool {
	t := v.Task
	return t.Is(spec.WritesController) || t.Keyword(expand.DelegateTo) != nil || t.Keyword(expand.Connection) != nil ||
		slices.ContainsFunc(v.Cases, func(c Case) bool { return inventory.IsLocalhost(c.Host.Name) })
}

func (w *Walker) noteLocalWork(v *Visit) {
	t := v.Task
	if t.Module.Kind == routing.Flow || t.Is(spec.ControllerOnly) {
		return
	}
	mayBeLocal, isNoted := v.MayRunLocally(), false
	for _, c := range v.Cases {
		if c.Reach == Never {
			continue
		}
		isLocal := w.runsLocally(t, c)
		if !isLocal && !mayBeLocal {
			continue
		} else if !isNoted {
			w.local.arguments.WriteString(value.Repr(value.NewList(t.Args, t.Keywords.Get(t.LoopKey))))
		}
		namesAll := t.Is(spec.OnlyFiles|spec.Downloads|spec.WritesController) && !t.Is(spec.Unpacks) && len(t.ArgsTemplates) == 0
		for name, raw := range t.Args.All() {
			if expand.HasTemplate(raw) {
				outcome := c.Value(raw)
				w.local.arguments.WriteString(value.Repr(outcome.Value))
				namesAll = namesAll && (outcome.Settled() || name != "dest" && name != "path")
			}
		}
		isNoted, w.local.isOpaque = true, w.local.isOpaque || (isLocal || t.Is(spec.WritesController)) && !namesAll && !t.Is(spec.ReadOnly)
	}
}

// runsLocally reports whether a case is known to run on the controller.
func (w *Walker) runsLocally(t *expand.Task, c Case) bool {
	connection, host := any(w.project.Settings.Connection), c.Host.Name
	if keyword := t.Keyword(expand.Connection); keyword != nil {
		connection = c.Keyword(keyword).Value
	}
	if delegate := t.Keyword(expand.DelegateTo); delegate != nil {
		host = value.Str(c.Keyword(delegate).Value)
	}
	if b, _ := c.Scope.Binding("ansible_connection"); b.Raw != nil {
		connection = c.Value(b.Raw).Value
	}
	return spec.ShortName(value.Str(connection)) == "local" || inventory.IsLocalhost(host)
}
