package packages

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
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
	var managers []string
	for _, name := range args.Manager {
		switch name = strings.ToLower(name); name {
		case "auto":
			managers = append(managers, "apt", "rpm", "apk", "pacman")
		case "dnf", "dnf5", "yum", "zypper":
			managers = append(managers, "rpm")
		case "apt", "rpm", "apk", "pacman":
			managers = append(managers, name)
		default:
			return nil, kit.Failf("Unsupported package managers requested: %s", name)
		}
	}
	packages := map[string][]installedPackage{}
	for i, manager := range managers {
		if t.Over.IsBare() || slices.Contains(managers[:i], manager) || len(packages) > 0 && args.Strategy == "first" {
			continue
		}
		listed, err := listPackages(ctx, t, manager)
		if err != nil {
			t.Warnf("Failed to retrieve packages with %s: %v", manager, err)
		}
		for _, entry := range listed {
			entry["source"] = manager
			packages[entry["name"].(string)] = append(packages[entry["name"].(string)], entry)
		}
	}
	if recallPackages(t, packages); len(packages) == 0 && !t.Over.IsBare() {
		return nil, kit.Failf("Could not detect a supported package manager from the following list: %s", strings.Join(managers, ", "))
	}
	return kit.Result{"ansible_facts": map[string]any{"packages": packages}}, nil
}

// listPackages returns nothing for a manager that the host does not have.
func listPackages(ctx context.Context, t *kit.Task, manager string) ([]installedPackage, error) {
	switch {
	case manager == "apt":
		status, err := kit.ReadConfig(dpkgStatusPath)
		return listDebs(parseDpkg(status), "/var/lib/apt/lists"), err
	case manager == "apk":
		database, err := kit.ReadConfig("/lib/apk/db/installed")
		return listAPKs(database), err
	case t.Which(manager) == "":
		return nil, nil
	case manager == "pacman":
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
