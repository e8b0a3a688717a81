package preview

import (
	"path/filepath"
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/eval/expand"
)

// InventoryFiles lists the files under group_vars and host_vars, beside the inventory's sources and in the folders.
func (w *Walker) InventoryFiles(folders ...string) (files []inventory.VarsFile) {
	folders = slices.Concat(folders, w.project.Inventory.SourceFolders())
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		for _, kind := range []string{"group_vars", "host_vars"} {
			entries, _ := filepath.Glob(filepath.Join(folder, kind, "[^.]*"))
			for _, entry := range entries {
				for _, path := range loader.FilesUnder(entry) {
					file, _ := inventory.VarsFileAt(path)
					files = append(files, file)
				}
			}
		}
	}
	return files
}

// doubtVarsFiles doubts the variables of each file that a play may load, where only a run can tell which it is.
func (w *Walker) doubtVarsFiles(play *expand.Play) {
	base := play.Place().Play.BaseDir
	for _, a := range w.cast {
		for _, entry := range play.Place().Play.Files {
			c := Case{Host: a.Host, Scope: w.scope(a.Host, play.Place())}
			if c.Scope == nil || c.Value(entry.Value).Known {
				continue
			}
			var paths []string
			for _, candidate := range value.FlatStrings(entry.Value) {
				paths = append(paths, matches([]string{filepath.Join(base, "vars"), base}, globOf(c, candidate, 2))...)
			}
			if len(paths) == 0 {
				w.loseSight()
			}
			for _, path := range paths {
				w.doubtVarsFile(path, play)
			}
		}
	}
}

func (w *Walker) doubtVarsFile(path string, play *expand.Play) {
	raw, err := w.project.Files.Load(path)
	if err != nil {
		w.fail(err)
	}
	loaded, _ := raw.(*value.Dict) // a playbook may match too
	if w.Loaded != nil {
		w.Loaded(loaded)
	}
	for _, name := range loaded.Names() {
		w.doubtInPlay(name)
		w.MayBeLoaded[name] = true
	}
	if slices.ContainsFunc(loaded.Names(), play.Keywords.Dict("vars").Has) { // doubt does not reach so high
		w.loseSight()
	}
}
