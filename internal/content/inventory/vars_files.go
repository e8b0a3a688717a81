package inventory

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
)

// VarsFile is a file under group_vars or host_vars.
type VarsFile struct {
	Path   string
	Folder string // the one that holds group_vars or host_vars
	Kind   string // "group_vars" or "host_vars"
	Owner  string // the group or host that it is for
}

// VarsFileAt describes a path, if it is under group_vars or host_vars.
func VarsFileAt(path string) (file VarsFile, found bool) {
	for entry := path; entry != filepath.Dir(entry); entry = filepath.Dir(entry) {
		if kind := filepath.Base(filepath.Dir(entry)); kind == "group_vars" || kind == "host_vars" {
			owner := filepath.Base(entry)
			if extension := filepath.Ext(owner); slices.Contains(loader.Extensions, extension) {
				owner = strings.TrimSuffix(owner, extension)
			}
			return VarsFile{path, filepath.Dir(filepath.Dir(entry)), kind, owner}, true
		}
	}
	return file, false
}

// SourceFolders lists the folders of the sources, whose group_vars and host_vars are read.
func (inv *Inventory) SourceFolders() (folders []string) {
	for _, source := range inv.Sources {
		if folder := inv.sourceFolders[source]; folder != "" {
			folders = append(folders, folder)
		}
	}
	return folders
}

// WhyNotFor says why a file would not be read for a host wherever its folder lay, or returns "".
func (inv *Inventory) WhyNotFor(file VarsFile, host string) string {
	groups := inv.Groups()
	switch {
	case file.Kind == "host_vars" && file.Owner != host && inv.Host(file.Owner) != nil:
		return "it is for the host " + file.Owner
	case file.Kind == "host_vars" && file.Owner != host:
		return strings.TrimSpace("the inventory has no host '" + file.Owner + "'. " + diag.DidYouMean(file.Owner, Names(inv.Hosts())))
	case file.Kind == "host_vars":
	case !groups.Has(file.Owner):
		return strings.TrimSpace("the inventory has no group '" + file.Owner + "'. " + diag.DidYouMean(file.Owner, groups.Names()))
	case file.Owner != "all" && !slices.Contains(value.Strings(groups.Get(file.Owner)), host):
		return host + " is not in the group " + file.Owner
	}
	if stem := strings.TrimSuffix(file.Path, filepath.Ext(file.Path)); filepath.Base(filepath.Dir(stem)) == file.Kind {
		if others, _ := filepath.Glob(stem + "*"); slices.ContainsFunc(others, func(other string) bool {
			return other != file.Path && (other == stem || strings.TrimSuffix(other, filepath.Ext(other)) == stem)
		}) {
			return "the file is not read, as another file or a folder is also named " + file.Owner
		}
	}
	return ""
}
