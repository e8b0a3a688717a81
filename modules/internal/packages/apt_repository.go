package packages

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/modules/internal/facts"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type aptRepositoryArgs struct {
	Repo        string `arg:"repo,required" doc:"A line of sources.list, or ppa:OWNER/NAME."`
	State       string `arg:"state,choices=absent|present,default=present" doc:"Whether apt has the source."`
	Filename    string `arg:"filename" doc:"The file in sources.list.d for a new source, without .list. Made from the URL by default."`
	Mode        any    `arg:"mode" doc:"The permissions of a new file; 0644 by default."`
	Codename    string `arg:"codename" doc:"The Ubuntu release for a PPA, in place of the host's."`
	UpdateCache bool   `arg:"update_cache,aliases=update-cache,default=true" doc:"Refresh the package lists after a change, and undo the change if that fails."`
	aptRetries
	ValidateCerts    bool `arg:"validate_certs,default=true" doc:"Check certificates when fetching a PPA's key."`
	InstallPythonApt bool `arg:"install_python_apt,default=true" doc:"Install what the module needs, which in gplay is nothing."`
}

func aptRepositoryModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.apt_repository", Summary: "Adds or removes a one-line apt source.",
		Managers: aptOnly,
		Returns:  kit.WithToolKeys("repo", "state", "sources_added", "sources_removed"),
		Traits:   spec.Isolated | spec.InstallsPackages | spec.SelfContained,
	}, func(ctx context.Context, t *kit.Task, args *aptRepositoryArgs) (kit.Result, error) {
		return aptRepository(ctx, t, args, "/etc/apt")
	})
}

// parseSource returns a line's source with its spacing evened, or "" if it has none.
func parseSource(line string) (source string, enabled bool) {
	line, disabled := strings.CutPrefix(strings.TrimSpace(line), "#")
	line, _, _ = strings.Cut(line, "#")
	if words := strings.Fields(line); len(words) > 1 && slices.Contains([]string{"deb", "deb-src", "rpm", "rpm-src"}, words[0]) {
		return strings.Join(words, " "), !disabled
	}
	return "", false
}

// fileNameFrom makes a file's name from the letters and digits of text.
func fileNameFrom(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "_")
}

// sourceAddress returns a source's address without its scheme and credentials.
func sourceAddress(source string) string {
	_, rest, _ := strings.Cut(source, " ")
	if strings.HasPrefix(rest, "[") {
		_, rest, _ = strings.Cut(rest, "]")
	}
	address, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	for _, end := range []string{"://", "@"} {
		if _, after, found := strings.Cut(address, end); found {
			address = after
		}
	}
	return address
}

func aptRepository(ctx context.Context, t *kit.Task, args *aptRepositoryArgs, etc string) (kit.Result, error) {
	source, enabled := parseSource(args.Repo)
	stem := sourceAddress(source)
	ppa, isPPA := strings.CutPrefix(args.Repo, "ppa:")
	if isPPA {
		codename := cmp.Or(args.Codename, facts.DistributionOf(t).Release)
		ppa, stem = ppa+kit.Pick(strings.Contains(ppa, "/"), "", "/ppa"), args.Repo+"_"+codename
		source = "deb https://ppa.launchpadcontent.net/" + ppa + "/ubuntu " + codename + " main"
	} else if !enabled {
		return nil, kit.Failf("Invalid repository string: %s", args.Repo)
	}
	target := sys.Join(etc+"/sources.list.d", cmp.Or(args.Filename, fileNameFrom(stem))+".list")
	before, err := readSources(ctx, t, etc, target)
	if err != nil {
		return nil, err
	}
	after := editSources(before, source, target, args.State == "present")
	added, removed, diffs := []string{}, []string{}, []any{}
	for _, path := range slices.Sorted(maps.Keys(after)) {
		added, removed = kit.Argv(added).If(before[path] == "", path), kit.Argv(removed).If(after[path] == "", path)
		if before[path] == "" || after[path] == "" { // as in Ansible, only a file that comes or goes is shown
			diff := kit.TextDiff(path, before[path], after[path])
			diff[kit.Pick(before[path] == "", "before_header", "after_header")] = os.DevNull
			diffs = append(diffs, diff)
		}
	}
	result := kit.Result{
		"changed": len(after) > 0, "repo": args.Repo, "state": args.State,
		"sources_added": added, "sources_removed": removed, "diff": diffs,
	}
	if len(after) == 0 || t.Check {
		return result, nil
	}
	if isPPA && args.State == "present" {
		if err := trustPPA(ctx, t, ppa, etc, args.ValidateCerts); err != nil {
			return nil, err
		}
	}
	_, extendsTarget := after[target]
	err = saveSources(ctx, t, after, kit.Pick(args.State == "present" && extendsTarget, args.Mode, nil))
	if err == nil && args.UpdateCache {
		const lockTimeout = 60
		err = args.update(ctx, t, lockTimeout)
	}
	if err != nil {
		// A source that cannot be fetched would fail every later use of apt.
		for path := range after {
			after[path] = before[path]
		}
		return nil, errors.Join(err, saveSources(ctx, t, after, nil))
	}
	return result, nil
}

// readSources reads the files to edit. sources.list comes first, so that its turn covers the listing of the rest.
func readSources(ctx context.Context, t *kit.Task, etc, target string) (files map[string]string, err error) {
	files = map[string]string{}
	for _, path := range slices.Concat([]string{etc + "/sources.list"}, re.Glob(etc+"/sources.list.d/*.list"), []string{target}) {
		if files[path], err = t.ReadToEdit(ctx, path); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// editSources returns the new text of each file that changes. A source that is commented out is enabled where it stands.
func editSources(files map[string]string, source, target string, present bool) map[string]string {
	edited, found, active := map[string]string{}, false, false
	for path, text := range files {
		var lines []string
		for _, line := range kit.Lines(text) {
			if other, enabled := parseSource(line); other == source && (present || enabled) {
				if found, active = true, active || enabled; !present {
					continue
				}
				line = strings.TrimLeft(line, "# \t")
			}
			lines = append(lines, line)
		}
		if !slices.Equal(lines, kit.Lines(text)) {
			edited[path] = kit.JoinLines(lines)
		}
	}
	if present && active {
		return nil
	}
	if present && !found {
		edited[target] = kit.JoinLines(append(kit.Lines(files[target]), source))
	}
	return edited
}

// saveSources writes files, and removes those that are left empty.
func saveSources(ctx context.Context, t *kit.Task, files map[string]string, mode any) error {
	for path, text := range files {
		options := kit.FileOptions{Mode: mode}
		if mode == nil && !sys.Exists(path) {
			options.Mode = "0644"
		}
		if _, err := ensureFile(ctx, t, path, text, &options); err != nil {
			return err
		}
	}
	return nil
}

func trustPPA(ctx context.Context, t *kit.Task, ppa, etc string, validateCerts bool) error {
	owner, name, _ := strings.Cut(ppa, "/")
	text, err := fetch(ctx, t, "https://api.launchpad.net/1.0/~"+owner+"/+archive/"+name, validateCerts)
	if err != nil {
		return kit.Failf("failed to fetch PPA information, error was: %w", err)
	}
	parsed, _ := value.ParseJSON(text)
	about, _ := parsed.(*value.Dict)
	id, _ := normalKeyID(about.Text("signing_key_fingerprint"))
	key, err := fetch(ctx, t, "https://keyserver.ubuntu.com/pks/lookup?op=get&options=mr&search=0x"+id, validateCerts)
	if err != nil {
		return err
	}
	if offered := fingerprints(key); len(offered) == 0 || offered[0] != fingerprint(id) {
		return kit.Failf("the key server did not send the key %s of ppa:%s", id, ppa)
	}
	_, err = ensureFile(ctx, t, etc+"/trusted.gpg.d/"+fileNameFrom(ppa)+".asc", key, &kit.FileOptions{Mode: "0644"})
	return err
}
