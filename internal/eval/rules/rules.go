// Package rules holds what a task means wherever it is met. A run, check and explain each go through
// a playbook in their own way, and all ask here which handler answers, whether a role has run, what a
// loop's items are, and what an include loads.
package rules

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/lookups"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// FindFile searches the role, task and playbook folders for name, in their subfolder (such
// as "files") first. Its error lists the places tried. A trailing slash is kept.
func FindFile(scope *vars.Scope, subfolder, name string) (string, error) {
	path, tried := lookups.FindFile(scope.SearchPath(), subfolder, name)
	awaited := scope.AwaitedSource(tried...)
	if awaited == nil && filepath.IsAbs(name) {
		awaited = scope.AwaitedFile(name, false)
	}
	if awaited != nil {
		return "", awaited
	}
	if path != "" {
		if strings.HasSuffix(name, "/") && !strings.HasSuffix(path, "/") {
			path += "/"
		}
		return path, nil
	}
	hint := loader.SuggestFile(tried...)
	return "", diag.Errorf(diag.Pos{}, "%s\nSearched in:\n\t%s on the Ansible Controller",
		strings.TrimSpace("Could not find or access '"+name+"' "+hint), strings.Join(tried, "\n\t")).WithCode(diag.MissingFile)
}

// Inclusion works out what a dynamic include loads, from its evaluated arguments.
func Inclusion(t *expand.Task, args *value.Dict, scope *vars.Scope) (*expand.Inclusion, error) {
	if t.Is(spec.OfRole) {
		mode, _, err := scope.Var(expand.RoleDepsVariable)
		text, _ := mode.(string)
		return &expand.Inclusion{Target: expand.RoleName(args), Args: args, RoleDeps: text}, err
	}
	name := args.Text(spec.RawParams) + args.Text("file")
	if name == "" {
		return nil, errors.New("No include file was specified to the include")
	}
	path := t.FindTaskFile(name)
	return &expand.Inclusion{Target: path, Args: args}, scope.AwaitedSource(path)
}

// HeedsWhen reports whether a task's conditions count. Those of a few meta actions do not.
func HeedsWhen(t *expand.Task) bool {
	return !t.Is(spec.Steers) || !slices.Contains([]string{"noop", "refresh_inventory", "reset_connection"}, t.Args.Text(spec.RawParams))
}

// IsForEachHost reports whether a meta action is decided for each host. The others are decided by the first, for all.
func IsForEachHost(action string) bool {
	return slices.Contains([]string{"noop", "reset_connection", "end_host", "end_role", "flush_handlers"}, action)
}

// A HostList gives the names of hosts. It is called only if a template reads them, and from any goroutine.
type HostList func() []string

func (list HostList) variable() vars.Later {
	return sync.OnceValue(func() any { return value.NewNameList(value.Map(list(), func(name string) any { return name })) })
}

// SetPlayHosts sets the magic variables that list a play's hosts: all of them, and those still in it.
func SetPlayHosts(live *vars.Play, all, remaining HostList) {
	magic := value.NewDict(2)
	magic.Set("ansible_play_hosts_all", all.variable())
	magic.Set("ansible_play_hosts", remaining.variable())
	live.SetMagic(magic)
}

// SetBatchHosts sets those that list the hosts still in a batch.
func SetBatchHosts(live *vars.Play, remaining HostList) {
	magic, names := value.NewDict(2), remaining.variable()
	magic.Set("ansible_play_batch", names)
	magic.Set("play_hosts", names)
	live.SetMagic(magic)
}

// The magic variables that a run changes as hosts drop out, and as roles are included.
var (
	RemainingHosts = []string{"ansible_play_hosts", "ansible_play_batch", "play_hosts"}
	RoleNames      = []string{"ansible_play_role_names", "ansible_dependent_role_names", "ansible_role_names", "role_names", "role_uuid"}
)
