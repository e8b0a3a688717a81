package scheduler

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/run/executor"
	"github.com/gplay-project/gplay/internal/run/state"
)

// preflight refuses, before any host is touched, what is sure to fail later.
func (r *Run) preflight(playbooks []*expand.Playbook) (err error) {
	if r.halt, err = newHaltRules(r.Settings); err != nil {
		return err
	}
	if err := r.refuseUnrunnable(playbooks); err != nil {
		return err
	}
	for _, play := range expand.PlaysOf(playbooks) {
		if err := r.checkHaltVariable(play); err != nil {
			return err
		}
		mayRunAny := r.options.Double != nil // a mock can answer for any module
		if sure := sureToBeUnavailable(slices.Concat(play.Sections[:]...)); sure != nil && !mayRunAny && r.waitingFor == "" && r.hasHosts(play) {
			return executor.Unavailable(sure.Module, sure.ActionAt)
		}
	}
	return nil
}

// hasHosts is false for a play that has none yet, or whose pattern is not known yet. That may never run.
func (r *Run) hasHosts(play *expand.Play) bool {
	hosts, _, err := r.PlayHosts(play)
	return err == nil && len(hosts) > 0
}

// refuseUnrunnable looks ahead for the plugins that would otherwise end the run half way.
func (r *Run) refuseUnrunnable(playbooks []*expand.Playbook) (err error) {
	for _, play := range expand.PlaysOf(playbooks) {
		// A name that Ansible lacks too ends the run where it does there.
		if name, lacking := play.CheckStrategy(); lacking != nil && r.Router.Plugins.MayHaveStrategy(name) && r.hasHosts(play) {
			return lacking
		}
		expand.Walk(slices.Concat(play.Sections[:]...), func(t *expand.Task) {
			if folder := t.RoleToInclude(); folder != "" && !t.Deselected && !t.LeftOut {
				err = cmp.Or(err, r.Router.Plugins.Inspect(folder))
			}
		})
	}
	r.warnOfDroppedCallbacks()
	return err
}

func (r *Run) warnOfDroppedCallbacks() {
	for _, warning := range r.Router.Plugins.DroppedCallbacks() {
		r.Warn(warning)
	}
}

// sureToBeUnavailable returns the first task that nothing can skip and whose module cannot run.
func sureToBeUnavailable(tasks []*expand.Task) *expand.Task {
	for _, t := range tasks {
		if t.Group {
			if found := cmp.Or(sureToBeUnavailable(t.Body), sureToBeUnavailable(t.Always)); found != nil {
				return found
			}
		} else if t.Module.Kind == routing.Unavailable && !t.Deselected && !t.LeftOut && len(t.When) == 0 {
			return t
		}
	}
	return nil
}

func (r *Run) writeRetryFile(playbook *expand.Playbook) {
	lost := r.state.With(state.Lost)
	if !r.Settings.RetryFiles || len(lost) == 0 || r.options.Journal.Rehearses() || r.foresees() {
		return
	}
	folder := cmp.Or(r.Settings.RetryFilesPath, filepath.Dir(playbook.Path))
	path := filepath.Join(folder, strings.TrimSuffix(filepath.Base(playbook.Path), filepath.Ext(playbook.Path))+".retry")
	err := os.MkdirAll(folder, 0o755)
	if err == nil {
		err = os.WriteFile(path, []byte(strings.Join(lost, "\n")+"\n"), 0o644)
	}
	if err != nil {
		r.Warn(diag.Errorf(diag.Pos{}, "Could not create retry file '%s': %w", path, err))
	}
}
