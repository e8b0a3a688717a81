package check

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/lookups"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/tools/preview"
)

// sourceOf returns the file on the controller that a task reads, as written, and the folder of a role that it is in.
func sourceOf(t *expand.Task) (raw any, subfolder string) {
	if t.Module.Kind != routing.Action {
		return nil, ""
	}
	remote, isBool := value.Bool(t.Args.Get("remote_src"))
	isLocal := (isBool && !remote || !t.Args.Has("remote_src")) && !t.Args.Has("copy") && len(t.ArgsTemplates)+len(t.ModuleDefaults) == 0
	if !isLocal && t.Module.Spec.Option("remote_src") != nil {
		return nil, ""
	}
	for name, raw := range t.Args.All() {
		option := t.Module.Spec.Option(name)
		if option == nil || option.Source == "" {
			continue
		} else if !t.Is(spec.RunsScript) {
			return raw, option.Source
		}
		line, _ := value.Text(raw)
		if words := strings.Fields(line); len(words) > 0 && !strings.ContainsAny(words[0], `{"'\`) {
			return words[0], option.Source
		}
	}
	return nil, ""
}

// checkFiles looks for the file that a task reads, and checks it if it is a template.
func (c *checker) checkFiles(v *preview.Visit) {
	t := v.Task
	raw, subfolder := sourceOf(t)
	for _, each := range v.Cases {
		if raw == nil {
			break
		}
		outcome := each.Value(raw)
		name, _ := outcome.Value.(string)
		if name = strings.TrimSpace(name); !outcome.Settled() || outcome.Secret || name == "" || name == value.Omit {
			continue
		}
		switch path, tried := lookups.FindFile(each.Scope.SearchPath(), subfolder, name); {
		case path == "" && (each.Reach != preview.Never || !expand.HasTemplate(raw)):
			c.missingFile(v, each.Reach, name, tried)
		case path != "" && t.Is(spec.RendersSource):
			c.checkTemplateFile(v, each, path)
		}
	}
	if v.Reach != preview.Never && mayWriteLocally(v) {
		c.written.WriteString(value.Repr(value.NewList(t.Args, t.Keywords.Get(t.LoopKey))))
		for _, raw := range t.Args.All() {
			for _, each := range v.Cases {
				if expand.HasTemplate(raw) && each.Reach != preview.Never {
					c.written.WriteString(value.Repr(each.Value(raw).Value))
				}
			}
		}
	}
}

func mayWriteLocally(v *preview.Visit) bool {
	t := v.Task
	return t.Is(spec.WritesController) || t.Keyword(expand.DelegateTo) != nil ||
		t.Keyword(expand.Connection) != nil || inventory.IsLocalhost(v.Cases[0].Host.Name)
}

func (c *checker) missingFile(v *preview.Visit, reach preview.Reach, name string, tried []string) {
	t := v.Task
	// A file outside the content may be put there by anything, and one inside by an earlier task.
	outside := (filepath.IsAbs(name) || name[0] == '~') && (t.Role == nil || !strings.HasPrefix(name, t.Role.Path+"/"))
	if outside || strings.Contains(name, "://") || strings.Contains(c.written.String(), filepath.Base(name)) {
		return
	}
	problem := diag.Errorf(argumentPos(t, "src"), "%s cannot find '%s'", t.Module.Name, name)
	for _, path := range tried {
		problem.Hint = cmp.Or(problem.Hint, loader.SuggestFile(path))
	}
	severity := severityAt(v, reach)
	if reach == preview.Maybe && t.Is(spec.RendersSource) { // whoever guards it, no run makes templates
		severity = severityAt(v, preview.Sure)
	}
	c.add(MissingFile, severity, problem)
}

func (c *checker) checkTemplateFile(v *preview.Visit, each preview.Case, path string) {
	options := value.NewDict(0)
	for name, raw := range v.Task.Args.All() {
		if strings.HasSuffix(name, "_string") || strings.HasSuffix(name, "_blocks") {
			outcome := each.Value(raw)
			if !outcome.Settled() {
				return
			}
			options.Set(name, outcome.Value)
		}
	}
	references := c.readTemplateFile(path, options)
	if each.Reach != preview.Never && c.first(rendering{v.Task, each.Host, path}) {
		outcome := preview.Try(each.Scope, func() (any, error) { return each.Scope.RenderFile(path, options, v) })
		c.suspect(v, each, outcome, references)
	}
}

type rendering struct {
	task *expand.Task
	host *inventory.Host
	path string
}
