package packages

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type aptKeyArgs struct {
	ID            string `arg:"id" doc:"The key's ID or fingerprint. With it, nothing is downloaded if the key is there."`
	State         string `arg:"state,choices=absent|present,default=present" doc:"Whether apt trusts the key."`
	Data          string `arg:"data" doc:"The key itself."`
	File          string `arg:"file" doc:"A file on the host that holds the key."`
	URL           string `arg:"url" doc:"Where to download the key."`
	Keyserver     string `arg:"keyserver" doc:"A key server to ask for id."`
	Keyring       string `arg:"keyring" doc:"The keyring to change, in place of apt's own."`
	ValidateCerts bool   `arg:"validate_certs,default=true" doc:"Check the certificate of url's server."`
}

func aptKeyModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.apt_key", Summary: "Adds or removes a key that apt trusts, on systems that still have apt-key.",
		Managers:          aptOnly,
		Returns:           kit.WithToolKeys("id", "key_id", "short_id", "fp", "before", "after"),
		MutuallyExclusive: [][]string{{"data", "file", "keyserver", "url"}},
		Traits:            spec.Isolated | spec.InstallsPackages,
	}, aptKey)
}

func aptKey(ctx context.Context, t *kit.Task, args *aptKeyArgs) (kit.Result, error) {
	if _, err := t.Require("apt-key"); err != nil {
		return nil, err
	}
	id, err := args.keyID(ctx, t)
	if err != nil {
		return nil, err
	}
	keyring, present := t.Path(args.Keyring), args.State == "present"
	// apt-key rewrites the keyring, and has no lock of its own.
	done, err := t.TakeTurn(ctx, cmp.Or(keyring, "/etc/apt/trusted.gpg"))
	if err != nil {
		return nil, err
	}
	defer done()
	before, trusted := trustedKeys(keyring, id)
	result := kit.Result{
		"id": args.ID, "key_id": id, "short_id": id[len(id)-8:], "fp": id[max(len(id)-16, 0):],
		"before": before, "changed": trusted != present,
	}
	if trusted == present || t.Check {
		return result, nil
	}
	argv := kit.Argv{"apt-key"}.Option("--keyring", keyring)
	switch {
	case !present:
		argv = argv.With("del", id)
	case args.Keyserver != "":
		proxy := cmp.Or(value.Map([]string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"}, t.Environ.Get)...)
		argv = argv.With("adv", "--no-tty", "--keyserver", args.Keyserver).If(proxy != "", "--keyserver-options", "http-proxy="+proxy).With("--recv", id)
	default:
		if err := args.load(ctx, t); err != nil {
			return nil, err
		} else if args.Data == "" {
			return nil, kit.Failf("No key to add: give data, file, url or keyserver")
		}
		argv = argv.With("add", "-")
	}
	const keyserverAttempts = 5
	for range kit.Pick(present && args.Keyserver != "", keyserverAttempts, 1) {
		if _, err = t.MustFeedTool(ctx, args.Data, argv...); err == nil {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	if result["after"], trusted = trustedKeys(keyring, id); trusted != present {
		return result, kit.Failf("apt-key did not return an error, but %s (check that the id is correct and *not* a subkey)",
			kit.Pick(present, "failed to add the key", "the key was not removed"))
	}
	return result, nil
}

// load reads the key into Data, unless it is there.
func (args *aptKeyArgs) load(ctx context.Context, t *kit.Task) (err error) {
	if source := cmp.Or(args.URL, args.File); args.Data == "" && source != "" {
		args.Data, err = fetch(ctx, t, source, args.ValidateCerts)
	}
	return err
}

// keyID returns the id option as plain hex. A task that has none gets that of the key itself.
func (args *aptKeyArgs) keyID(ctx context.Context, t *kit.Task) (string, error) {
	if args.ID == "" {
		if args.Keyserver != "" {
			return "", kit.Failf("Missing key_id, required with keyserver.")
		}
		if err := args.load(ctx, t); err != nil {
			return "", err
		}
		offered := fingerprints(args.Data)
		if len(offered) == 0 {
			return "", kit.Failf("Unable to extract key from '%s'", cmp.Or(args.URL, args.File, "inline data"))
		}
		args.ID = offered[0].id()
	}
	id, valid := normalKeyID(args.ID)
	if !valid || len(id) > 8 && len(id) < 16 {
		return "", kit.Failf("Invalid key_id")
	}
	return id, nil
}

// trustedKeys returns the IDs in a keyring, or in all of apt's, and whether id is among them.
// A key that has expired is left out, so that its renewal is added.
func trustedKeys(keyring, id string) (ids []string, found bool) {
	paths := []string{keyring}
	if keyring == "" {
		paths = append([]string{"/etc/apt/trusted.gpg"}, re.Glob("/etc/apt/trusted.gpg.d/*.[ga][ps][gc]")...)
		slices.Sort(paths)
	}
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		for _, key := range publicKeys(string(content)) {
			if key.hasExpired() {
				continue
			}
			shown := key.id()
			if len(id) == 8 { // a short ID is answered in kind
				shown = shown[8:]
			}
			if found = found || key.is(id); !slices.Contains(ids, shown) {
				ids = append(ids, shown)
			}
		}
	}
	return ids, found
}
