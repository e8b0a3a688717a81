package check

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/lookups"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/templating"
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
}

func (c *checker) missingFile(v *preview.Visit, reach preview.Reach, name string, tried []string) {
	t := v.Task
	// A file outside the content may be put there by anything, and one inside by an earlier task.
	outside := (filepath.IsAbs(name) || name[0] == '~') && (t.Role == nil || !strings.HasPrefix(name, t.Role.Path+"/"))
	making := c.walker.MakingOf(name)
	if outside || strings.Contains(name, "://") || making == preview.Named || isTestedFor(v, reach, name) {
		return
	}
	problem := diag.Errorf(argumentPos(t, "src"), "%s cannot find '%s'", t.Module.Name, name).WithHint(loader.SuggestFile(tried...))
	switch {
	case t.Is(spec.RendersSource) && reach != preview.Never: // whoever guards it, no run makes templates
		c.add(MissingFile, severityAt(v, preview.Sure), problem)
	case making == preview.NotMade || t.Is(spec.RendersSource):
		c.add(MissingFile, severityAt(v, reach), problem)
	case problem.Hint != "":
		c.add(MissingFile, Warning, problem)
	default:
		c.add(Unchecked, Note, diag.Errorf(problem.At, "'%s' is not there yet", name).WithHint("An earlier task on the controller may make it."))
	}
}

// isTestedFor reports whether a task may be one that runs only if a file is there.
func isTestedFor(v *preview.Visit, reach preview.Reach, name string) bool {
	return reach != preview.Sure && slices.ContainsFunc(v.Task.When, func(condition playbook.Item) bool {
		return strings.Contains(value.Str(condition.Value), filepath.Base(name)) || testsPath().MatchString(value.Str(condition.Value))
	})
}

var testsPath = lazy.Regexp(`\bis\s+(ansible\.builtin\.)?(exists|file)\b|\bfileglob\b`)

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
	readsItem := slices.ContainsFunc(references, func(r templating.Reference) bool { return r.Name == v.Task.LoopVariable() })
	if isFirst := each.Reach != preview.Never && c.first(rendering{v.Task, each.Host, path}); isFirst || each.Reach != preview.Never && readsItem {
		c.trial(v, each).render(path, options, references)
	}
}

// render renders a template file, and reads the result if that is meant to be YAML, JSON or TOML.
func (t trial) render(path string, options *value.Dict, references []templating.Reference) {
	if t.ceilingOfArguments(t.task) < Error {
		t = t.atMost(preview.Maybe)
	}
	if dest := t.Value(t.task.Args.Get("dest")); dest.Settled() {
		options = options.Clone()
		options.Set("dest", dest.Value)
	}
	at := diag.Pos{File: path}
	outcome := preview.Try(t.Scope, func() (any, error) { return t.Engine.RenderFile(path, options, t.Scope) })
	t.judge(outcome, references, at)
	o, isParsed := t.fileOutput(path)
	if t.onlyLacks || outcome.Settled() && !isParsed {
		return
	}
	o.at, o.draft = at, func(guess bool) *preview.Draft { return t.DraftFile(path, options, guess) }
	draft := o.draft(true)
	if t.judgeDraft(draft, at); isParsed {
		t.checkOutput(o, draft)
	}
}

type rendering struct {
	task *expand.Task
	host *inventory.Host
	path string
}
