package packages

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/py/pep440"
	"github.com/gplay-project/gplay/modules/internal/facts"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type pipArgs struct {
	Name                []string `arg:"name" doc:"Packages, each a name with any version specifiers, a path or a URL."`
	Version             string   `arg:"version" doc:"The version of a single package."`
	Requirements        string   `arg:"requirements" doc:"A requirements file on the host."`
	State               string   `arg:"state,choices=absent|forcereinstall|latest|present,default=present" doc:"latest also upgrades; forcereinstall installs again."`
	Virtualenv          string   `arg:"virtualenv" doc:"A virtual environment to install into, which is made if it is missing."`
	VirtualenvCommand   string   `arg:"virtualenv_command,default=virtualenv" doc:"The command that makes it, such as \"python3 -m venv\"."`
	VirtualenvPython    string   `arg:"virtualenv_python" doc:"The Python that a new environment is made for."`
	SitePackages        bool     `arg:"virtualenv_site_packages" doc:"Let a new environment see the system's packages."`
	Executable          string   `arg:"executable" doc:"The pip to run, in place of that of the host's Python."`
	ExtraArgs           string   `arg:"extra_args" doc:"More arguments for pip."`
	Editable            bool     `arg:"editable" doc:"Install in editable mode."`
	Chdir               string   `arg:"chdir" doc:"The directory to run in. Without it, a relative requirements or virtualenv is in the temporary one."`
	Umask               string   `arg:"umask" doc:"The umask to install with, in octal."`
	BreakSystemPackages bool     `arg:"break_system_packages" doc:"Change a Python that the system's package manager looks after."`
	Python              string   `arg:"_python" doc:"The host's ansible_python_interpreter."`
}

func pipModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.pip", Summary: "Installs and removes Python packages.",
		Returns:           kit.WithToolKeys("name", "version", "state", "requirements", "virtualenv"),
		RequiredOneOf:     [][]string{{"name", "requirements"}},
		MutuallyExclusive: [][]string{{"name", "requirements"}, {"executable", "virtualenv"}},
		Traits:            spec.InstallsPackages,
	}, pip)
}

func pip(ctx context.Context, t *kit.Task, args *pipArgs) (kit.Result, error) {
	if args.State == "latest" && args.Version != "" {
		return nil, kit.Failf("version is incompatible with state=latest")
	}
	launcher, err := args.prepare(t)
	if err != nil {
		return nil, err
	}
	environment := t.Path(args.Virtualenv)
	created := environment != "" && !sys.Exists(environment+"/bin/activate")
	if created && t.Check {
		return kit.Result{"changed": true}, nil
	} else if created {
		if err := args.makeEnvironment(ctx, t, launcher, environment); err != nil {
			return nil, err
		}
	}
	specs, err := pipSpecs(t, args.Name, args.Version)
	if err != nil {
		return nil, err
	} else if len(specs) == 0 && args.Requirements == "" {
		t.Warnf("No valid name or requirements file found.")
		return kit.Result{"changed": created}, nil
	}
	tool, err := args.findPip(ctx, t, environment)
	if err != nil {
		return nil, err
	}
	if t.Check {
		return args.predict(ctx, t, tool, specs)
	}
	result, err := args.change(ctx, t, launcher, tool, specs)
	if err == nil && created {
		result["changed"] = true
	}
	return result, err
}

// prepare gives the task pip's directory and environment. It returns what must precede a command
// that writes files.
func (args *pipArgs) prepare(t *kit.Task) (launcher kit.Argv, err error) {
	if args.Chdir != "" {
		t.Dir = t.Path(args.Chdir)
	} else {
		// Ansible runs pip in the temporary folder. Python would import from there what any account has put there.
		args.Requirements, args.Virtualenv = inTempDir(t, args.Requirements), inTempDir(t, args.Virtualenv)
	}
	if args.BreakSystemPackages {
		t.Environ = t.Environ.With("PIP_BREAK_SYSTEM_PACKAGES=1")
	}
	if args.Umask == "" {
		return nil, nil
	}
	if _, err := strconv.ParseUint(args.Umask, 8, 12); err != nil {
		return nil, kit.Failf("umask must be an octal integer")
	}
	return kit.Argv{"sh", "-c", "umask " + args.Umask + ` && exec "$@"`, "sh"}, nil
}

func inTempDir(t *kit.Task, path string) string {
	if path == "" || isURL(path) || filepath.IsAbs(t.Environ.ExpandPath(path)) {
		return path
	}
	return filepath.Join(t.TempDir(), path)
}

func (args *pipArgs) subcommand(specs []string) (kit.Argv, error) {
	extra, err := splitOption("extra_args", args.ExtraArgs)
	argv := map[string]kit.Argv{
		"present": {"install"}, "absent": {"uninstall", "-y"}, "latest": {"install", "-U"}, "forcereinstall": {"install", "-U", "--force-reinstall"},
	}[args.State].With(extra...).If(args.Editable && args.Requirements != "", "-e").Option("-r", args.Requirements)
	for _, spec := range specs {
		argv = argv.If(args.Editable, "-e").With(spec)
	}
	return argv, err
}

// change installs or removes the packages.
func (args *pipArgs) change(ctx context.Context, t *kit.Task, launcher, tool kit.Argv, specs []string) (kit.Result, error) {
	subcommand, err := args.subcommand(specs)
	if err != nil {
		return nil, err
	}
	argv := tool.With(subcommand...)
	// pip may reinstall from a repository every time, so there the list of packages tells what changed.
	byListing := args.State != "absent" && (args.Requirements != "" || slices.ContainsFunc(specs, isInRepository))
	var before string
	if byListing {
		before, _ = t.MustTool(ctx, tool.With("list", "--format=freeze")...)
	}
	outcome, err := t.Tool(ctx, launcher.With(argv...)...)
	if err != nil {
		return nil, err
	}
	if outcome.Status != 0 && (args.State != "absent" || !strings.Contains(outcome.Stdout+outcome.Stderr, "not installed")) {
		return kit.Result{"cmd": argv}, kit.Failf("%s%s\n:stderr: %s", kit.Pick(outcome.Stdout != "", "stdout: ", ""), outcome.Stdout, outcome.Stderr)
	}
	changed := strings.Contains(outcome.Stdout, kit.Pick(args.State == "absent", "Successfully uninstalled", "Successfully installed"))
	if byListing {
		after, _ := t.MustTool(ctx, tool.With("list", "--format=freeze")...)
		changed = before != after
	}
	result := kit.Result{"changed": changed, "cmd": argv, "state": args.State, "name": nil, "stdout": outcome.Stdout, "stderr": outcome.Stderr}
	for _, option := range []string{"version", "requirements", "virtualenv"} {
		result[option] = t.Args.Get(option)
	}
	if t.Given("name") {
		result["name"] = args.Name
	}
	return result, nil
}

func isInRepository(spec string) bool {
	system, _, found := strings.Cut(spec, "+")
	return found && slices.Contains([]string{"bzr", "git", "hg", "svn"}, system)
}

// pipSpecs joins what splitting the name option at commas took apart, as in "a>1,<2" and "a[b,c]".
func pipSpecs(t *kit.Task, names []string, version string) ([]string, error) {
	var specs []string
	for _, name := range names {
		last := len(specs) - 1
		if name = strings.TrimSpace(name); name == "" {
			continue
		} else if last >= 0 && (strings.ContainsAny(name[:1], pipOperators) || strings.Count(specs[last], "[") > strings.Count(specs[last], "]")) && !strings.HasPrefix(name, "~/") {
			specs[last] += "," + name
		} else {
			specs = append(specs, name)
		}
	}
	switch {
	case version == "" || len(specs) == 0:
		return specs, nil
	case len(specs) > 1:
		return nil, kit.Failf("'version' argument is ambiguous when installing multiple package distributions. " +
			"Please specify version restrictions next to each package in 'name' argument.")
	case strings.Contains(specs[0], "/"):
		t.Warnf("version is not used: %s is a path or a URL", specs[0])
		return specs, nil
	case strings.ContainsAny(specs[0], pipOperators):
		return nil, kit.Failf("The 'version' argument conflicts with any version specifier provided along with a package name. " +
			"Please keep the version specifier, but remove the 'version' argument.")
	}
	return []string{specs[0] + kit.Pick(isDigit(version[0]), "==", "") + version}, nil
}

const pipOperators = "<=>!~"

func (args *pipArgs) makeEnvironment(ctx context.Context, t *kit.Task, launcher kit.Argv, path string) error {
	words, err := splitOption("virtualenv_command", t.Environ.ExpandPath(args.VirtualenvCommand))
	if err != nil || len(words) == 0 {
		return cmp.Or(err, kit.Failf("virtualenv_command is empty"))
	}
	argv := kit.Argv(words).If(args.SitePackages, "--system-site-packages")
	if !slices.Contains(words, "venv") && filepath.Base(words[0]) != "pyvenv" {
		argv = argv.Option("-p", cmp.Or(args.VirtualenvPython, facts.Python(t, args.Python)))
	} else if args.VirtualenvPython != "" {
		return kit.Failf("virtualenv_python should not be used when using the venv module or pyvenv as virtualenv_command")
	}
	_, err = t.MustTool(ctx, launcher.With(argv...).With(path)...)
	return err
}

func (args *pipArgs) findPip(ctx context.Context, t *kit.Task, environment string) (kit.Argv, error) {
	if environment != "" {
		t.Environ = t.Environ.With("PATH=" + environment + "/bin:" + t.Environ.Get("PATH"))
		if path := cmp.Or(t.Which(environment+"/bin/pip3"), t.Which(environment+"/bin/pip")); path != "" {
			return kit.Argv{path}, nil
		}
		return nil, kit.Failf("Unable to find pip in the virtualenv, %s, under any of these names: pip3, pip. Make sure pip is present in the virtualenv.", environment)
	}
	if python := facts.Python(t, args.Python); python != "" && args.Executable == "" && hasPip(ctx, t, python) {
		return kit.Argv{python, "-m", "pip.__main__"}, nil
	}
	name := cmp.Or(t.Environ.ExpandPath(args.Executable), "pip3")
	if path := t.Which(name); path != "" {
		return kit.Argv{path}, nil
	}
	return nil, kit.Failf("Unable to find any of %s to use.  pip needs to be installed.", name)
}

// hasPip reports whether a Python can import pip. The newest on a host often cannot, while pip3 works.
func hasPip(ctx context.Context, t *kit.Task, python string) bool {
	outcome, err := t.Exec(ctx, python, "-c", "import pip")
	return err == nil && outcome.Status == 0
}

// predict answers for check mode. What only the package index could tell counts as a change.
func (args *pipArgs) predict(ctx context.Context, t *kit.Task, tool kit.Argv, specs []string) (kit.Result, error) {
	if args.ExtraArgs != "" || args.Editable || args.Requirements != "" || args.State == "latest" || args.State == "forcereinstall" {
		return kit.Result{"changed": true}, nil
	}
	argv := tool.With("list", "--format=freeze")
	listing, err := t.MustTool(ctx, argv...)
	changed := slices.ContainsFunc(specs, func(spec string) bool { return pipSatisfies(listing, spec) != (args.State == "present") })
	return kit.Result{"changed": changed && err == nil, "cmd": strings.Join(argv, " "), "stdout": listing, "stderr": ""}, err
}

// pipSatisfies reports whether a listing of NAME==VERSION lines meets a requirement.
func pipSatisfies(listing, spec string) bool {
	canonical := func(name string) string {
		return strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(name))
	}
	spec, _, _ = strings.Cut(strings.ReplaceAll(spec, " ", ""), ";")
	end := strings.IndexAny(spec+"=", pipOperators)
	name, _, _ := strings.Cut(spec[:end], "[")
	for _, line := range kit.Lines(listing) {
		if other, text, _ := strings.Cut(line, "=="); canonical(other) == canonical(name) {
			version, _ := pep440.Parse(text)
			return version.Meets(spec[end:])
		}
	}
	return false
}
