package explain

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// findUnused looks through the files that could be expected to define the variable.
func (e *explainer) findUnused() {
	for _, file := range e.walker.InventoryFiles(e.baseDirs...) {
		if file.Kind == "group_vars" || file.Owner == e.Host || e.Inventory.Host(file.Owner) == nil {
			layer := &inventory.Layer{Owner: file.Owner, OfHost: file.Kind == "host_vars", InFolder: true}
			e.considerFile(file.Path, vars.Binding{Source: vars.SourceInventory, Layer: layer}, filepath.Dir(file.Path), e.whyUnused(file))
		}
	}
	for _, role := range e.roles {
		for _, source := range []vars.Source{vars.SourceRoleDefaults, vars.SourceRoleVars} {
			section := map[vars.Source]string{vars.SourceRoleDefaults: "defaults", vars.SourceRoleVars: "vars"}[source]
			for _, path := range loader.FilesUnder(filepath.Join(role, section)) {
				why := "its role is overridden by another, or is not in scope where " + e.Host + " runs"
				if !strings.HasPrefix(path, filepath.Join(role, section, "main")) {
					why = "no task that " + e.Host + " reaches loads this file last"
				}
				e.considerFile(path, vars.Binding{Source: source}, filepath.Join(role, section, "main"), why)
			}
		}
	}
}

func (e *explainer) whyUnused(file inventory.VarsFile) string {
	if groups := e.Inventory.Groups(); file.Kind == "group_vars" && !groups.Has(file.Owner) && e.Playbook == "" {
		return strings.TrimSpace("the inventory has no group '" + file.Owner + "', though a playbook may add it. " + diag.DidYouMean(file.Owner, groups.Names()))
	}
	return cmp.Or(e.Inventory.WhyNotFor(file, e.Host), "it is not beside the inventory, nor beside the file of a play that has "+e.Host)
}

// considerFile lists a file's definition if no meaning has it. The files of one folder are read
// as one, so a definition that a later one among them replaces is overridden just below that.
func (e *explainer) considerFile(path string, b vars.Binding, folder, why string) {
	loaded, _ := e.Files.LoadVars(path)
	entry := loaded.Entry(e.Variable)
	if entry == nil || entry.At == nil || e.shown[*entry.At] {
		return
	}
	b.Raw, b.At = entry.Value, entry.At
	unused, placed := e.definition(e.Variable, b), false
	isSibling := func(d Definition) bool {
		return d.Source == unused.Source && strings.HasPrefix(path, folder+"/") && strings.HasPrefix(d.At.File, folder+"/") &&
			!strings.HasSuffix(folder, "_vars")
	}
	for _, m := range e.Meanings {
		if i := slices.IndexFunc(append([]Definition{m.Definition}, m.Overridden...), isSibling); i >= 0 {
			m.Overridden, placed = slices.Insert(m.Overridden, i, unused), true
		}
	}
	if unused.Note = why; !placed {
		e.Unused = append(e.Unused, unused)
	}
}
