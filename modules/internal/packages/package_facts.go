package packages

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type packageFactsArgs struct {
	Manager  []string `arg:"manager,default=auto" doc:"The package managers to ask: auto, apt, rpm (or dnf, dnf5, yum, zypper), apk or pacman."`
	Strategy string   `arg:"strategy,choices=first|all,default=first" doc:"Stop at the first manager that has packages, or ask them all."`
}

func packageFactsModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.package_facts", Summary: "Lists the installed packages in the fact packages.",
		Returns: []string{"ansible_facts"}, Untested: "apk",
		Traits: spec.ReadOnly | spec.SelfContained | spec.Remembers,
		Facts:  []string{"packages"},
	}, packageFacts)
}

// installedPackage is one entry of the fact. Its keys depend on the manager.
type installedPackage = map[string]any

func packageFacts(ctx context.Context, t *kit.Task, args *packageFactsArgs) (kit.Result, error) {
	managers, named, err := managersToAsk(t, args.Manager)
	if err != nil {
		return nil, err
	}
	packages, found := map[string][]installedPackage{}, t.Over.IsBare()
	for i, manager := range managers {
		if t.Over.IsBare() || slices.Contains(managers[:i], manager) || !hasManager(t, manager) {
			continue
		}
		listed, err := listPackages(ctx, t, manager)
		if err != nil {
			t.Warnf("Failed to retrieve packages with %s: %v", manager, err)
		}
		for _, entry := range listed {
			if entry["source"] = manager; !t.Level.EmptyManagersPassed {
				delete(packages, entry["name"].(string))
			}
		}
		for _, entry := range listed {
			packages[entry["name"].(string)] = append(packages[entry["name"].(string)], entry)
		}
		found = found || len(listed) > 0 || !t.Level.EmptyManagersPassed
		if args.Strategy == "first" && (len(listed) > 0 || found && i < named) {
			break
		}
	}
	if recallPackages(t, packages); len(packages) == 0 && !found {
		return nil, kit.Failf("Could not detect a supported package manager from the following list: %s", strings.Join(managers, ", "))
	}
	return kit.Result{"ansible_facts": map[string]any{"packages": packages}}, nil
}

// managersToAsk returns the managers that the task names, their number, and after them those that auto stands for.
func managersToAsk(t *kit.Task, names []string) (managers []string, named int, err error) {
	known := []string{"apk", "apt", "pacman", "rpm"}
	var others []string
	for _, name := range names {
		switch name = strings.ToLower(name); {
		case name == "auto":
			others = known
		case t.Level.ManagerAliases && slices.Contains([]string{"dnf", "dnf5", "yum", "zypper"}, name):
			managers = append(managers, "rpm")
		case slices.Contains(known, name):
			managers = append(managers, name)
		default:
			return nil, 0, kit.Failf("Unsupported package managers requested: %s", name)
		}
	}
	return append(managers, others...), len(managers), nil
}

const apkDatabase = "/lib/apk/db/installed"

func hasManager(t *kit.Task, manager string) bool {
	switch manager {
	case "apt":
		return sys.Exists(dpkgStatusPath)
	case "apk":
		return sys.Exists(apkDatabase)
	}
	return t.Which(manager) != ""
}

func listPackages(ctx context.Context, t *kit.Task, manager string) ([]installedPackage, error) {
	switch manager {
	case "apt":
		status, err := kit.ReadConfig(dpkgStatusPath)
		return listDebs(parseDpkg(status), "/var/lib/apt/lists"), err
	case "apk":
		database, err := kit.ReadConfig(apkDatabase)
		return listAPKs(database), err
	case "pacman":
		text, err := t.MustTool(ctx, "pacman", "-Qi")
		return listPacman(text), err
	}
	text, err := t.MustTool(ctx, "rpm", "-qa", "--qf", `%{NAME} %{VERSION} %{RELEASE} %{EPOCH} %{ARCH}\n`)
	var listed []installedPackage
	for line := range strings.Lines(text) {
		if f := strings.Fields(line); len(f) == 5 {
			entry := installedPackage{"name": f[0], "version": f[1], "release": f[2], "epoch": nil, "arch": nil}
			if epoch, err := strconv.Atoi(f[3]); err == nil {
				entry["epoch"] = epoch
			}
			if t.Level.TextEpochs {
				entry["epoch"] = value.Str(entry["epoch"])
			}
			if f[4] != "(none)" {
				entry["arch"] = f[4]
			}
			listed = append(listed, entry)
		}
	}
	return listed, err
}

func listDebs(db dpkgDatabase, listsFolder string) []installedPackage {
	origins := debOrigins(db, listsFolder)
	var listed []installedPackage
	for key, s := range db {
		name := s.field("Package")
		// Each package is there under several keys; only a foreign one keeps its architecture.
		if s.onDisk() && (key == name || db[name] != s) {
			listed = append(listed, installedPackage{
				"name": key, "version": s.field("Version"), "arch": s.field("Architecture"),
				"category": s.field("Section"), "origin": origins[name],
			})
		}
	}
	return listed
}

// debOrigins names the repository that offers each installed version, going by apt's uncompressed lists.
func debOrigins(db dpkgDatabase, listsFolder string) map[string]string {
	origins := map[string]string{}
	releases, _ := filepath.Glob(listsFolder + "/*Release")
	for _, release := range releases {
		header, _ := os.ReadFile(release)
		origin := stanza(header).field("Origin")
		lists, _ := filepath.Glob(strings.TrimSuffix(strings.TrimSuffix(release, "Release"), "In") + "*Packages")
		for _, list := range lists {
			text, _ := kit.ReadConfig(list)
			for offered := range stanzas(text) {
				name := offered.field("Package")
				if current, known := db[name]; known && origins[name] == "" && current.field("Version") == offered.field("Version") {
					origins[name] = origin
				}
			}
		}
	}
	return origins
}

func listAPKs(database string) []installedPackage {
	var listed []installedPackage
	for s := range stanzas(database) {
		version, release, _ := strings.Cut(s.field("V"), "-")
		listed = append(listed, installedPackage{"name": s.field("P"), "version": version, "release": release})
	}
	return listed
}

func listPacman(text string) []installedPackage {
	var listed []installedPackage
	for s := range stanzas(text) {
		fields := map[string]string{}
		for line := range strings.Lines(string(s)) {
			name, v, _ := strings.Cut(line, ":")
			fields[strings.TrimSpace(name)] = strings.TrimSpace(v)
		}
		entry := installedPackage{"name": fields["Name"], "version": fields["Version"], "arch": fields["Architecture"], "provides": nil}
		if fields["Provides"] != "None" {
			provides := strings.Fields(fields["Provides"])
			for i := range provides {
				provides[i], _, _ = strings.Cut(provides[i], "=")
			}
			entry["provides"] = provides
		}
		listed = append(listed, entry)
	}
	return listed
}
