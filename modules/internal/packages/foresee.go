package packages

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// An overlay remembers a package by its name, as its version or as one of these.
const (
	removed    = "removed"
	anyVersion = "present"
)

// refreshes is the kind of setting that names the latest task to refresh the package lists.
const refreshes overlay.Kind = "refresh"

// foresight is a package manager's task over an overlay.
type foresight struct {
	t       *kit.Task
	names   *[]string // the task's option, which is cut down to what the host has to be asked about
	state   string
	refresh bool // the task refreshes the lists first, which check mode does not
	// installed, if set, tells whether the host has a package now.
	installed func(name string) bool
}

// run answers for the packages that earlier tasks have dealt with, and leaves the rest to check, which is the module.
func (f foresight) run(ctx context.Context, check func() (kit.Result, error)) (kit.Result, error) {
	view := f.t.Over
	if view == nil {
		return check()
	}
	if f.refresh {
		view.Remember(refreshes, "", view.Outcome())
	}
	asked, changed := len(*f.names), false
	*f.names = slices.DeleteFunc(*f.names, func(spec string) bool {
		answered, changes := f.recall(ctx, spec)
		changed = changed || changes
		return answered
	})
	if view.IsBare() || asked > 0 && len(*f.names) == 0 {
		return kit.Result{"changed": changed}, nil
	}
	before := view.Noted()
	result, err := check()
	switch stale := view.Recall(refreshes, "", ""); {
	case err != nil:
		return result, f.doubtFailure(ctx, stale, err)
	case asked == 0 || f.state == "latest":
		view.Doubt(stale) // which decides what is upgraded, and whether the lists differ
	}
	if result["changed"] == true && view.Noted() == before {
		f.assumeDone(ctx, "")
	}
	if result["changed"] == true && !f.removes() && asked > 0 {
		view.DoubtAbsence(overlay.Packages, "which packages are installed")
	}
	if result == nil {
		result = kit.Result{}
	}
	result["changed"] = changed || result["changed"] == true
	return result, nil
}

func (f foresight) removes() bool { return f.state == "absent" || f.state == "removed" }

// bareName cuts the version off a package's name, where the two can be told apart.
func bareName(spec string) string {
	return strings.TrimSpace(spec[:strings.IndexAny(spec+"=", "<=>")])
}

func (f foresight) recall(ctx context.Context, spec string) (answered, changes bool) {
	view, name := f.t.Over, bareName(spec)
	version := view.Recall(overlay.Packages, name, kit.Pick(view.IsBare(), removed, ""))
	switch {
	case version == "" && f.removes() && (f.installed == nil || !f.installed(name)):
		view.DoubtAbsence(overlay.Packages, "whether "+name+" is installed")
		return false, false
	case version == "":
		return false, false
	case (version == removed) != f.removes():
		notePackage(ctx, f.t, overlay.Effect{Name: name, Action: kit.Pick(f.removes(), "remove", "install")})
		return true, true
	case version == removed:
		view.DoubtAbsence(overlay.Packages, "whether "+name+" is installed")
	case name != spec && !strings.HasSuffix(spec, "="+version):
		view.Doubt("which version of " + name + " an earlier task installs")
	}
	return true, false
}

// doubtFailure takes a failure for one that may pass, if the lists or the sources may be others by then.
func (f foresight) doubtFailure(ctx context.Context, stale string, err error) error {
	view := f.t.Over
	view.Doubt(stale)
	view.DoubtAbsence(overlay.Services, "which packages there are")
	if view.Doubted() != "" {
		f.assumeDone(ctx, view.Doubted())
	}
	return err
}

// assumeDone is for a tool that has not said what it would do, and so may bring other packages along.
func (f foresight) assumeDone(ctx context.Context, doubt string) {
	for _, spec := range *f.names {
		if name := bareName(spec); f.installed == nil || f.installed(name) == f.removes() {
			notePackage(ctx, f.t, overlay.Effect{Name: name, Action: kit.Pick(f.removes(), "remove", "install"), Doubt: doubt})
		}
	}
	if len(*f.names) > 0 {
		f.t.Over.Fog(true)
	}
}

// notePackage leaves in the overlay that a package is installed, upgraded or removed. Detail is its version.
func notePackage(ctx context.Context, t *kit.Task, effect overlay.Effect) {
	view, version := t.Over, kit.Pick(effect.Detail == "", anyVersion, effect.Detail)
	if !view.Acts() {
		return
	}
	if effect.Action != "install" && !view.IsBare() {
		view.Name(effect.Name) // its service may stop or start
		blurFilesOf(ctx, t, effect.Name)
	}
	if effect.Kind = overlay.Packages; effect.Action == "remove" {
		version = removed
	}
	view.Fog(false)
	view.Remember(overlay.Packages, effect.Name, version)
	view.Note(effect)
}

// blurFilesOf blurs the files that an installed package has brought.
func blurFilesOf(ctx context.Context, t *kit.Task, name string) {
	const lists = "/var/lib/dpkg/info/"
	var listed string
	paths, _ := filepath.Glob(lists + name + ":*.list")
	for _, path := range append(paths, lists+name+".list") {
		text, _ := os.ReadFile(path)
		listed += string(text)
	}
	if listed == "" && t.Which("rpm") != "" {
		outcome, _ := t.Tool(ctx, "rpm", "-ql", "--", name)
		listed = outcome.Stdout
	}
	for _, path := range kit.Lines(listed) {
		if strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "/usr/share/") && !sys.IsDir(path) {
			t.Over.Blur(path)
		}
	}
}

// simulatedStep matches apt-get's "Inst NAME [OLD] (NEW ORIGIN)" and "Remv NAME [OLD]".
var simulatedStep = lazy.Regexp(`(?m)^(Inst|Remv|Purg) (\S+)( \[[^\]]*\])?(?: \((\S+))?`)

// noteSimulated notes what apt-get says that it would do.
func (a aptRun) noteSimulated(ctx context.Context, output string) {
	for _, step := range simulatedStep().FindAllStringSubmatch(output, -1) {
		effect := overlay.Effect{Name: step[2], Action: "remove"}
		if step[1] == "Inst" {
			effect.Action, effect.Detail = kit.Pick(step[3] == "", "install", "upgrade"), step[4]
		}
		// apt-get does not know of the dependencies that an earlier task would have brought.
		if was := a.Over.Recall(overlay.Packages, effect.Name, ""); was != kit.Pick(effect.Action == "remove", removed, effect.Detail) {
			notePackage(ctx, a.Task, effect)
		}
	}
}

func foreseeApt(ctx context.Context, t *kit.Task, args *aptArgs, check func() (kit.Result, error)) (kit.Result, error) {
	f := foresight{t: t, names: &args.Name, state: args.State}
	if t.Over != nil && !t.Over.IsBare() {
		db, _ := readDpkg() // the module reports a failure
		f.installed = func(name string) bool { return db[name].installed() }
		a := aptRun{t, args}
		f.refresh = a.listsAreStale() || a.isFirstUse() || !hasLists()
	}
	return f.run(ctx, check)
}

// noteTransaction notes what dnf says that it would do.
func (d *dnfRun) noteTransaction(ctx context.Context, done transaction) {
	if d.Over == nil || d.DownloadOnly {
		return
	}
	has := func(among []rpmPackage, name string) bool { return len(withRPMName(among, name)) > 0 }
	for _, p := range done.leaving {
		if !has(done.arriving, p.name) {
			notePackage(ctx, d.Task, overlay.Effect{Name: p.name, Action: "remove"})
		}
	}
	for _, p := range done.arriving {
		if version := p.version; d.Over.Recall(overlay.Packages, p.name, "") != version {
			notePackage(ctx, d.Task, overlay.Effect{Name: p.name, Action: kit.Pick(has(d.installed, p.name), "upgrade", "install"), Detail: version})
		}
	}
}

// recallPackages lays what earlier tasks would have done over the fact.
func recallPackages(t *kit.Task, packages map[string][]installedPackage) {
	t.Over.DoubtAbsence(overlay.Packages, "which packages are installed")
	for name, version := range t.Over.Recollect(overlay.Packages) {
		entry := installedPackage{"name": name, "version": version}
		unknown := kit.Argv{"arch", "source", "release", "epoch", "category", "origin"}.If(version == anyVersion || t.Which("rpm") != "", "version")
		for _, key := range unknown {
			if !t.Over.IsBare() {
				entry[key] = overlay.Unforeseen
				t.Over.Guess("the details of " + name + ", which is not installed yet")
			}
		}
		if packages[name] = []installedPackage{entry}; version == removed {
			delete(packages, name)
		}
	}
}
