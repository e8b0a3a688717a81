package failure

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/run/event"
)

// How many definitions a failure names, and for how many failures they are looked for.
const (
	maxDefinitions = 3
	maxSearches    = 5
)

// A search is for the definitions of a variable that a host lacked at a task.
type search struct {
	name, host string
	task       *expand.Task
}

// finder carries out a search.
type finder struct {
	*Explainer
	search
	plays  []*expand.Play
	loaded []string // the files that the run has read
	// Those that a run came close to are likelier to be meant than those of content that it never touched.
	near, far []event.Definition
}

// Complete adds what is too costly to work out for a failure that may yet be rescued.
func (e *Explainer) Complete(report *event.Report, playbooks []*expand.Playbook) {
	plays := expand.PlaysOf(playbooks)
	var files []string
	done := map[search]bool{}
	for _, loss := range report.Losses {
		for _, f := range loss.Failures {
			wanted := e.searches[f]
			kind := search{name: wanted.name, task: wanted.task} // the report shows the details of one host
			if wanted.name == "" || done[kind] || len(done) == maxSearches {
				continue
			} else if done[kind] = true; files == nil {
				files = loader.ContentFiles(e.projectFolders(wanted.task))
			}
			f.Definitions = (&finder{Explainer: e, search: wanted, plays: plays, loaded: e.Files.Paths()}).find(files)
		}
	}
}

// projectFolders lists where the project may have files. Playbooks often lie in a folder of their own.
func (e *Explainer) projectFolders(t *expand.Task) []string {
	folders := slices.Concat([]string{t.Play.Place().Play.BaseDir, e.BaseDir}, e.Inventory.SourceFolders(), e.Settings.RolesPath)
	above, current := filepath.Dir(e.BaseDir), loader.Resolve("", ".")
	if filepath.Base(e.BaseDir) == "playbooks" || current == above && above != "/" {
		folders = append(folders, above)
	}
	return folders
}

func (f *finder) find(files []string) []event.Definition {
	f.inInventory()
	for _, path := range files {
		data, _ := sys.ReadInput(context.Background(), path)
		if !bytes.Contains(data, []byte(f.name)) || strings.Contains(path, "/templates/") {
			continue
		}
		switch document, _ := yaml.Load(data, path); document := document.(type) {
		case *value.Dict:
			if document.Has(f.name) {
				f.inVarsFile(document.Pos(f.name))
			}
		case *value.List:
			f.inTasks(document)
		default:
			f.inOtherInventory(path, data)
		}
	}
	all := append(f.near, f.far...)
	return all[:min(len(all), maxDefinitions)]
}

func (f *finder) add(to *[]event.Definition, at diag.Pos, why string) {
	isSame := func(d event.Definition) bool { return d.At.Compare(at) == 0 }
	if !slices.ContainsFunc(f.near, isSame) && !slices.ContainsFunc(f.far, isSame) {
		*to = append(*to, event.Definition{At: at, Why: f.Files.Secrets.Hide(why)})
	}
}

// inInventory looks at what the inventory gives other hosts.
func (f *finder) inInventory() {
	for _, host := range f.Inventory.Hosts() {
		view, err := f.Inventory.View(host, f.task.Play.Place().Play.BaseDir)
		for i := 0; err == nil && i < len(view.Layers) && len(f.near) < maxDefinitions; i++ {
			switch layer := view.Layers[i]; {
			case !layer.Vars.Pos(f.name).Known():
			case layer.OfHost:
				f.add(&f.near, layer.Vars.Pos(f.name), "it is for the host "+layer.Owner)
			default:
				f.add(&f.near, layer.Vars.Pos(f.name), f.host+" is not in the group "+layer.Owner)
			}
		}
	}
}

func (f *finder) inOtherInventory(path string, data []byte) {
	setting := regexp.MustCompile(`(?m)^[^#;\n]*\b` + regexp.QuoteMeta(f.name) + `\s*=`).FindIndex(data)
	if filepath.Ext(path) == ".ini" && setting != nil && !slices.Contains(f.Inventory.Sources, path) {
		f.add(&f.far, diag.Pos{File: path, Line: bytes.Count(data[:setting[0]], []byte("\n")) + 1}, "the file is not among this run's inventories")
	}
}

var roleSection = lazy.Regexp(`/([^/]+)/(?:defaults|vars)/main(?:\.\w+|/.*)?$`)

func (f *finder) inVarsFile(at diag.Pos) {
	_, wasRead := slices.BinarySearch(f.loaded, at.File)
	file, isInventorys := inventory.VarsFileAt(at.File)
	role := roleSection().FindStringSubmatch(at.File)
	switch {
	case isInventorys && file.Folder != f.task.Play.Place().Play.BaseDir && !slices.Contains(f.Inventory.SourceFolders(), file.Folder):
		f.add(&f.near, at, "not read, as this "+file.Kind+" folder is beside neither the inventory nor the playbook")
	case isInventorys:
		f.add(&f.near, at, cmp.Or(f.Inventory.WhyNotFor(file, f.host), "not read, as its name does not end in .yml, .yaml or .json"))
	case role != nil && wasRead:
		f.add(&f.near, at, "the variables of the role "+role[1]+" are not in scope here: it is in another play, or is included without public")
	case f.whyNotIncluded(at.File) != "":
		f.add(&f.near, at, f.whyNotIncluded(at.File))
	case role != nil:
		f.add(&f.far, at, "not read, as no play so far uses the role "+role[1])
	case wasRead:
		f.add(&f.near, at, "the file was loaded only for another play or host")
	default:
		f.add(&f.far, at, "not read, as no vars_files, include_vars or -e has loaded it")
	}
}
