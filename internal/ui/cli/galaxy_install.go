package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/content/requirements"
	"github.com/gplay-project/gplay/internal/tools/galaxy"
)

// galaxyRequest has the flags that say what to install, download, bundle or verify.
type galaxyRequest struct {
	galaxy.Request
	file             string
	signatures       []string
	isLocked, noLock bool
}

func (g *galaxyCall) addRequest() *galaxyRequest {
	r := &galaxyRequest{Request: galaxy.Request{Roles: g.kind != collectionKind, Collections: g.kind != roleKind}}
	g.StringVarP(&r.file, "requirements-file", "r", "", "take what is listed in `FILE`")
	if r.Roles {
		g.alias("role-file", "requirements-file")
	}
	return r
}

// addChoosing adds the flags that say which versions are taken.
func (g *galaxyCall) addChoosing(r *galaxyRequest) {
	g.BoolVar(&r.isLocked, "locked", false, "take exactly what the lock file says, and fail if that is out of date")
	g.BoolVar(&r.noLock, "no-lock", false, "neither read nor write the lock file")
	g.BoolVarP(&r.Upgrade, "upgrade", "U", false, "take the latest versions that are allowed, whatever is installed or locked")
	g.BoolVarP(&r.NoDeps, "no-deps", "n", false, "leave out dependencies")
	if !r.Collections {
		return
	}
	g.BoolVar(&r.Prereleases, "pre", false, "take prereleases of collections too")
	g.Bool("no-cache", false, "has no effect, as gplay keeps no answers of servers")
	g.BoolFunc("clear-response-cache", "delete the answers of servers that ansible-galaxy has kept", func(string) error {
		if err := os.Remove(filepath.Join(g.options.Galaxy.CacheDir, "api.json")); !errors.Is(err, os.ErrNotExist) {
			return err
		}
		return nil
	})
}

const statusCodesFlag = "ignore-signature-status-codes"

// joinStatusCodes gives each code its own flag, as argparse lets one flag take several words.
func joinStatusCodes(args []string) (joined []string) {
	for i := 0; i < len(args); i++ {
		if args[i] != "--"+statusCodesFlag || i+1 == len(args) || !slices.Contains(galaxy.FailureStatuses, args[i+1]) {
			joined = append(joined, args[i])
			continue
		}
		for ; i+1 < len(args) && slices.Contains(galaxy.FailureStatuses, args[i+1]); i++ {
			joined = append(joined, "--"+statusCodesFlag+"="+args[i+1])
		}
	}
	return joined
}

func (g *galaxyCall) addSigning(r *galaxyRequest) {
	s := g.options.Galaxy
	g.Func("keyring", "verify collections' signatures with the GnuPG keys in `FILE`", func(path string) error {
		s.Keyring = g.absolute(path)
		return nil
	})
	if g.kind == collectionKind {
		g.StringArrayVar(&r.signatures, "signature", nil, "verify the named collections by the signature at `ADDRESS` too")
	}
	g.Func("required-valid-signature-count", "need a `COUNT` of good signatures, or all; with + before it, fail a collection that has none", func(count string) error {
		s.SignatureCount = count
		_, err := galaxy.ParseQuorum(count)
		return err
	})
	g.Func(statusCodesFlag, "do not count a signature that fails with GnuPG's `CODES`", func(code string) error {
		if s.IgnoredStatuses = append(s.IgnoredStatuses, code); !slices.Contains(galaxy.FailureStatuses, code) {
			return errors.New("choose from " + strings.Join(galaxy.FailureStatuses, ", "))
		}
		return nil
	})
	g.alias("ignore-signature-status-code", statusCodesFlag)
}

// isGplay is false under the name ansible-galaxy, where scripts expect no file that Ansible would not write.
func (g *galaxyCall) isGplay() bool { return filepath.Base(g.argv[0]) != "ansible-galaxy" }

// settle completes a request from the requirements file or the names on the command line.
func (g *galaxyCall) settle(r *galaxyRequest) (err error) {
	err = cmp.Or(
		g.refuseTogether("locked", "no-lock", "upgrade"), g.refuseTogether("no-deps", "force-with-deps"), g.refuseTogether("signature", "requirements-file"),
	)
	switch {
	case err != nil:
		return err
	case r.isLocked:
		r.Locking = galaxy.Locked
	case r.noLock:
		r.Locking = galaxy.NoLock
	case !g.isGplay():
		r.Locking = galaxy.KeepIfThere
	}
	if r.file == "" {
		r.Wanted, r.Collections = &requirements.File{}, g.kind == collectionKind
		return g.parseNames(r)
	} else if g.kind == collectionKind && g.NArg() > 0 {
		return errors.New("give either names of collections or a requirements file, not both")
	}
	if r.Wanted, err = requirements.Read(g.absolute(r.file), g.console.Warning); err != nil {
		return err
	} else if r.Wanted.IsList && g.kind == collectionKind {
		return diag.Errorf(diag.Pos{File: r.Wanted.Path}, "the file is a list of roles, and has no key 'collections'")
	}
	r.OnlyRoles = g.Args()
	return nil
}

func (g *galaxyCall) parseNames(r *galaxyRequest) error {
	if g.NArg() == 0 && r.Collections {
		return errors.New("You must specify a collection name or a requirements file.")
	}
	for _, word := range g.Args() {
		if r.Collections {
			collection, err := requirements.ParseCollection(word)
			if err != nil {
				return err
			}
			collection.Signatures = r.signatures
			r.Wanted.Collections = append(r.Wanted.Collections, collection)
		} else if role, err := requirements.ParseRole(word, diag.Pos{}); err != nil {
			return err
		} else {
			r.Wanted.Roles = append(r.Wanted.Roles, role)
		}
	}
	return nil
}

func (g *galaxyCall) install() func() (int, error) {
	r := g.addRequest()
	destination := g.addDestination(r)
	g.addChoosing(r)
	bundle := g.String("bundle", "", "install from the bundle in `FILE`, with no network")
	g.BoolVarP(&r.Force, "force", "f", false, "replace what is asked for, though it is installed")
	g.BoolVar(&r.ForceWithDeps, "force-with-deps", false, "replace its dependencies too")
	g.BoolVarP(&r.IgnoreErrors, "ignore-errors", "i", false, "install the rest if something fails")
	g.BoolVar(&r.NoCore, "no-core", false, "do not fetch ansible-core, which modules and plugins in Python run with")
	g.BoolVar(&r.Offline, "offline", false, "ask no Galaxy server or package index")
	if r.Roles {
		g.BoolVarP(&r.KeepSCM, "keep-scm-meta", "g", false, "keep the .git of a role from a repository")
	}
	if r.Collections {
		g.addSigning(r)
		g.BoolVar(&g.options.Galaxy.DisableGPG, "disable-gpg-verify", g.options.Galaxy.DisableGPG, "verify no signatures")
	}
	return func() (int, error) {
		if err := destination(); err != nil {
			return 0, err
		} else if *bundle != "" {
			return 0, g.installBundle(r, g.absolute(*bundle))
		}
		isBare := r.file == "" && g.NArg() == 0
		if isBare && g.kind != collectionKind && (g.kind == roleKind || !g.isGplay()) {
			return 0, optionsError("you must specify a role's name or a requirements file")
		}
		files := []string{r.file}
		if usual := requirements.Usual("."); isBare && g.kind == "" && len(usual) > 0 {
			files = usual
		}
		for _, r.file = range files {
			if err := g.settle(r); err != nil {
				return 0, err
			}
			g.noteSkipped(r)
			if err := g.tool.Install(r.Request); err != nil {
				return 0, err
			}
		}
		return 0, nil
	}
}

// addDestination adds -p, and returns what sets the request's folders.
func (g *galaxyCall) addDestination(r *galaxyRequest) func() error {
	paths, rolesPath := g.settings.CollectionsPath, func() []string { return nil }
	if r.Roles {
		rolesPath = g.addRolesPath()
	} else {
		g.FuncP("collections-path", "p", "install into `FOLDER`, and not the first in collections_path", func(path string) error {
			paths = []string{g.absolute(path)}
			return nil
		})
	}
	return func() error {
		// As in Ansible, a folder for roles leaves collections out.
		r.Collections = r.Collections && !g.Changed("roles-path")
		if r.RolesPath = rolesPath(); r.Roles && len(r.RolesPath) == 0 || r.Collections && len(paths) == 0 {
			return errNoPath
		} else if r.Collections {
			r.CollectionsPath = paths[0]
		}
		return nil
	}
}

func (g *galaxyCall) noteSkipped(r *galaxyRequest) {
	if g.kind == "" && !r.Collections && len(r.Wanted.Collections) > 0 {
		g.console.Warning(diag.Errorf(diag.Pos{File: r.Wanted.Path}, "the file's collections are ignored, because -p names a folder for roles").
			WithHint("Install them with 'gplay galaxy collection install -r'."))
	}
	if (!r.Roles || len(r.Wanted.Roles) == 0) && (!r.Collections || len(r.Wanted.Collections) == 0) {
		g.options.Output.Say("No roles or collections to install")
	}
}

func (g *galaxyCall) installBundle(r *galaxyRequest, path string) error {
	if err := g.refuseTogether("bundle", "upgrade", "no-lock", "no-deps", "pre", "keep-scm-meta", "signature", "server"); err != nil {
		return err
	} else if g.NArg() > 0 {
		return usageError("--bundle installs all that the bundle holds, and takes no names")
	}
	if r.Wanted = new(requirements.File); r.file != "" {
		r.Wanted.Path = g.absolute(r.file)
	}
	if g.kind == "" && !r.Collections {
		g.console.Warning(&diag.Error{Msg: "the bundle's collections are ignored, because -p names a folder for roles"})
	}
	return g.tool.InstallBundle(r.Request, path)
}

func (g *galaxyCall) bundle() func() (int, error) {
	r := g.addRequest()
	output := g.StringP("output", "o", "", "write to `FILE`, and not to the requirements file's name with .bundle")
	g.addChoosing(r)
	g.addSigning(r)
	g.BoolVar(&r.NoCore, "no-core", false, "leave out ansible-core, which modules and plugins in Python run with")
	return func() (int, error) {
		if usual := requirements.Usual("."); r.file == "" && len(usual) == 1 {
			r.file = usual[0]
		}
		if r.file = cmp.Or(r.file, "requirements.yml"); g.NArg() > 0 {
			return 0, usageError("bundle takes a requirements file with -r, and its own name with -o")
		} else if err := g.settle(r); err != nil {
			return 0, err
		}
		path := g.absolute(cmp.Or(*output, strings.TrimSuffix(r.file, filepath.Ext(r.file))+".bundle"))
		if path == r.Wanted.Path || path == requirements.LockPath(r.Wanted.Path) {
			return 0, optionsError("the bundle would overwrite " + path)
		}
		return 0, g.tool.Bundle(r.Request, path)
	}
}

func (g *galaxyCall) download() func() (int, error) {
	r := g.addRequest()
	folder := g.StringP("download-path", "p", "./collections", "save into `FOLDER`, and not ./collections")
	g.addChoosing(r)
	return func() (int, error) {
		if err := g.settle(r); err != nil {
			return 0, err
		}
		return 0, g.tool.Download(r.Request, g.absolute(*folder))
	}
}

func (g *galaxyCall) verify() func() (int, error) {
	r := g.addRequest()
	paths := g.addPaths("collections-path", "look in `FOLDER` before collections_path")
	g.BoolVar(&r.Offline, "offline", false, "compare with each collection's own manifest, and ask no server")
	g.BoolVarP(&r.IgnoreErrors, "ignore-errors", "i", false, "go on if a collection cannot be compared")
	g.addSigning(r)
	return func() (int, error) {
		if err := g.settle(r); err != nil {
			return 0, err
		}
		if isSound, err := g.tool.Verify(r.Request, g.tool.CollectionRoots(paths()...)); !isSound {
			return 1, err
		}
		return 0, nil
	}
}
