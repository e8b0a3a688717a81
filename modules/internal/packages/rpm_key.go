package packages

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type rpmKeyArgs struct {
	Key           string   `arg:"key,required" doc:"A URL or a file on the host; or the ID of a key to remove."`
	State         string   `arg:"state,choices=absent|present,default=present" doc:"Whether rpm trusts the key."`
	Fingerprint   []string `arg:"fingerprint" doc:"The key is refused unless each of these is its fingerprint or a subkey's."`
	ValidateCerts bool     `arg:"validate_certs,default=true" doc:"Check the certificate of the key's server."`
}

func rpmKeyModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.rpm_key", Summary: "Adds or removes a key that rpm trusts.", Returns: kit.WithToolKeys(),
		Managers: slices.Concat(dnfAndKin, []string{"zypper"}),
		Traits:   spec.Isolated | spec.InstallsPackages,
	}, rpmKey)
}

func rpmKey(ctx context.Context, t *kit.Task, args *rpmKeyArgs) (kit.Result, error) {
	id, isID := normalKeyID(args.Key)
	var content string
	var offered []fingerprint
	if !isID {
		if !isURL(args.Key) && !sys.Exists(t.Path(args.Key)) {
			return nil, kit.Failf("Not a valid key %s", args.Key)
		}
		var err error
		if content, err = fetch(ctx, t, args.Key, args.ValidateCerts); err != nil {
			return nil, err
		}
		if offered = fingerprints(content); len(offered) == 0 {
			return nil, kit.Failf("Not a public key: %s", args.Key)
		}
		id = string(offered[0])
	}
	holder, err := rpmKeyHolder(ctx, t, id)
	if err != nil || (holder != "") == (args.State == "present") {
		return nil, err
	}
	argv := []string{"rpm", "--erase", "--allmatches", holder}
	if args.State == "present" {
		if isID {
			return nil, kit.Failf("When importing a key, a valid file must be given")
		}
		if slices.ContainsFunc(args.Fingerprint, func(text string) bool {
			expected, _ := normalKeyID(text)
			return !slices.Contains(offered, fingerprint(expected))
		}) {
			return nil, kit.Failf("The specified fingerprint, '%s', does not match any key fingerprints in '%s'",
				strings.Join(args.Fingerprint, ", "), value.Repr(value.From(offered)))
		}
		// rpm gets the very bytes that were checked.
		path, discard, err := t.ScratchFile("gplay-*.asc", strings.NewReader(content))
		if err != nil {
			return nil, err
		}
		defer discard()
		argv = []string{"rpm", "--import", path}
	}
	if !t.Check {
		_, err = t.MustTool(ctx, argv...)
	}
	return kit.Result{"changed": err == nil}, err
}

// rpmKeyHolder returns the gpg-pubkey package that holds a key, or "".
func rpmKeyHolder(ctx context.Context, t *kit.Task, id string) (string, error) {
	const mark = "\ngpg-pubkey-"
	listed, err := t.Tool(ctx, "rpm", "-q", "gpg-pubkey", "--qf", mark+`%{VERSION}\n%{DESCRIPTION}`)
	for _, entry := range strings.Split(listed.Stdout, mark)[1:] {
		version, key, _ := strings.Cut(entry, "\n")
		if slices.ContainsFunc(fingerprints(key), func(f fingerprint) bool { return f.is(id) }) {
			return "gpg-pubkey-" + version, nil
		}
	}
	return "", err
}
