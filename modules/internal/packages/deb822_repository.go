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
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// deb822Fields are the options that become fields of the file. See sources.list(5).
type deb822Fields struct {
	Name                     string   `arg:"name,required" doc:"Names the source, its file and its downloaded key."`
	Types                    []string `arg:"types,choices=deb|deb-src,default=deb" doc:"Binary packages, source packages or both."`
	URIs                     []string `arg:"uris" doc:"The archive's addresses."`
	Suites                   []string `arg:"suites" doc:"The releases, or a path that ends in a slash."`
	Components               []string `arg:"components" doc:"The sections of a release, such as main."`
	Architectures            []string `arg:"architectures" doc:"The architectures to fetch."`
	Languages                []string `arg:"languages" doc:"The translations to fetch."`
	Targets                  []string `arg:"targets" doc:"The kinds of index to fetch."`
	Include                  []string `arg:"include" doc:"The only packages to take from the source."`
	Exclude                  []string `arg:"exclude" doc:"Packages not to take from the source."`
	SignedBy                 string   `arg:"signed_by" doc:"The key: its URL, a keyring's path, fingerprints, or an armored block."`
	Enabled                  *bool    `arg:"enabled" doc:"Whether apt uses the source."`
	Trusted                  *bool    `arg:"trusted" doc:"Trust the source without checking signatures."`
	AllowInsecure            *bool    `arg:"allow_insecure" doc:"Accept an unsigned archive."`
	AllowWeak                *bool    `arg:"allow_weak" doc:"Accept weak signatures."`
	AllowDowngradeToInsecure *bool    `arg:"allow_downgrade_to_insecure" doc:"Accept an archive that has stopped being signed."`
	ByHash                   *bool    `arg:"by_hash" doc:"Fetch indexes by their hashes."`
	PDiffs                   *bool    `arg:"pdiffs" doc:"Update indexes by patches."`
	CheckDate                *bool    `arg:"check_date" doc:"Check the Release file's date against the clock."`
	CheckValidUntil          *bool    `arg:"check_valid_until" doc:"Refuse a Release file that has expired."`
	DateMaxFuture            *int     `arg:"date_max_future" doc:"Seconds by which the Release file may be ahead of the clock."`
	InReleasePath            string   `arg:"inrelease_path" doc:"Where the InRelease file is, from its usual place."`
}

type deb822Args struct {
	deb822Fields
	State               string `arg:"state,choices=absent|present,default=present" doc:"Whether the file and its downloaded key exist."`
	Mode                any    `arg:"mode,default=0644" doc:"The file's permissions."`
	InstallPythonDebian bool   `arg:"install_python_debian" doc:"Install what the module needs, which in gplay is nothing."`
}

func deb822Module() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.deb822_repository", Summary: "Adds or removes an apt source in the deb822 format, with its key.",
		Managers: aptOnly,
		Returns:  kit.WithPathKeys("repo", "dest", "key_filename"),
		Traits:   spec.Isolated | spec.InstallsPackages,
	}, func(ctx context.Context, t *kit.Task, args *deb822Args) (kit.Result, error) {
		return deb822Repository(ctx, t, args, "/etc/apt")
	})
}

func deb822Repository(ctx context.Context, t *kit.Task, args *deb822Args, etc string) (kit.Result, error) {
	slug := strings.Map(func(r rune) rune {
		switch {
		case r == '_' || unicode.IsSpace(r):
			return '-'
		case r == '-' || r >= 'a' && r <= 'z' || r >= '0' && r <= '9':
			return r
		}
		return -1
	}, strings.ToLower(args.Name))
	// A file that has the older form of the name keeps it, or apt would find the source twice.
	if t.Level.LiteralSourceNames && !strings.Contains(args.Name, "/") && !sys.Exists(etc+"/sources.list.d/"+slug+".sources") {
		slug = strings.ReplaceAll(args.Name, " ", "-")
	}
	dest, keyStem := etc+"/sources.list.d/"+slug+".sources", etc+"/keyrings/"+slug
	result := kit.Result{"repo": nil, "dest": dest, "key_filename": nil}
	keep := func(path, text string, mode any) error {
		changed, err := ensureFile(ctx, t, path, text, &kit.FileOptions{Mode: mode})
		if changed {
			result["changed"] = true
		}
		return err
	}
	if args.State == "absent" {
		result["key_filename"] = keyStem + ".gpg"
		err := errors.Join(keep(dest, "", nil), keep(keyStem+".asc", "", nil), keep(keyStem+".gpg", "", nil))
		return t.DescribePath(ctx, result, dest), err
	}
	if info, err := os.Stat(args.SignedBy); err == nil && info.Mode().IsRegular() {
		result["key_filename"] = args.SignedBy
	} else if isURL(args.SignedBy) && !strings.Contains(args.SignedBy, armorHeader) {
		key, err := fetch(ctx, t, args.SignedBy, true)
		if err != nil {
			return nil, kit.Failf("Could not fetch signed_by key: %w", err)
		}
		args.SignedBy = keyStem + kit.Pick(strings.Contains(key, armorHeader), ".asc", ".gpg")
		result["key_filename"] = args.SignedBy
		if err := keep(args.SignedBy, key, "0644"); err != nil {
			return nil, err
		}
	}
	text := args.deb822Fields.String()
	result["repo"] = text
	err := keep(dest, text, args.Mode)
	return t.DescribePath(ctx, result, dest), err
}

func (f deb822Fields) String() string {
	var text strings.Builder
	given := givenOptions(f)
	for _, option := range slices.Sorted(maps.Keys(given)) {
		content := strings.Join(value.Strings(given[option]), " ")
		if on, isBool := given[option].(bool); isBool {
			content = kit.Pick(on, "yes", "no")
		}
		if lines := kit.Lines(strings.TrimSpace(content)); len(lines) > 1 {
			content = ""
			for _, line := range lines {
				content += "\n    " + cmp.Or(strings.TrimSpace(line), ".")
			}
		} else {
			content = " " + strings.TrimSpace(content)
		}
		words := value.Map(strings.Split(option, "_"), func(word string) string { return strings.ToUpper(word[:1]) + word[1:] })
		name := cmp.Or(map[string]string{"name": "X-Repolib-Name", "uris": "URIs"}[option], strings.Join(words, "-"))
		text.WriteString(name + ":" + content + "\n")
	}
	return text.String()
}
