package core

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/pybridge/pyindex"
)

// Plugins is a release's private Python environment. It also sees the packages of the Python that it was made from.
type Plugins struct {
	Python string `json:"-"`
	// Version is that of the ansible-core which it imports. That is older than the release if the controller's Python is too old for it.
	Version       string `json:"version"`
	PythonVersion string `json:"python_version"`
}

// readyName is the file that is written last, as an environment cannot be moved into place.
const readyName = "gplay.json"

func (r *Release) environment() string { return filepath.Join(r.folder, "python") }

// Plugins returns the environment that PreparePlugins has made, or nil. It starts no process.
func (r *Release) Plugins() *Plugins {
	p := &Plugins{Python: filepath.Join(r.environment(), "bin", "python")}
	text, _ := os.ReadFile(filepath.Join(r.environment(), readyName))
	if json.Unmarshal(text, p) != nil || !sys.IsFile(p.Python) {
		return nil
	}
	return p
}

// PreparePlugins makes the environment from the controller's Python, unless a sound one is there.
// Modules run without it, so its error, which says what is lost, is meant to be shown as a warning.
func (r *Release) PreparePlugins(ctx context.Context, o Options) (*Plugins, error) {
	plugins, err := r.preparePlugins(ctx, o)
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "Collections' modules will run, but not their plugins for the controller "+
			"(filters, lookups, actions, inventories, variables and callbacks), because %w", err).
			WithHint("A playbook that needs one is refused. Once this is mended, run 'gplay galaxy install' again.")
	}
	return plugins, nil
}

func (r *Release) preparePlugins(ctx context.Context, o Options) (*Plugins, error) {
	lock, err := takeLock(ctx, r.folder, "python")
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if ready := r.Plugins(); ready != nil {
		// An upgrade of the system may have put another Python behind it.
		if now, err := probe(ctx, o, ready.Python); err == nil && now.version() == ready.PythonVersion {
			return ready, nil
		}
	}
	base, err := r.choosePython(ctx, o)
	if err != nil {
		return nil, err
	}
	plugins, err := r.makeEnvironment(ctx, o, base)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(r.environment()))
	}
	if plugins.Version != r.Version {
		o.warn("Plugins on the controller will run with ansible-core %s, because %s needs Python %s and this machine has %s. Modules will run with %[2]s",
			plugins.Version, r.Version, r.RequiresPython, base.version())
	}
	return plugins, nil
}

// An interpreter is a Python on the controller.
type interpreter struct {
	path         string
	Version      []int
	Pip, MakePip bool
}

func (i interpreter) version() string { return fmt.Sprintf("%d.%d", i.Version[0], i.Version[1]) }

func (i interpreter) meets(specifiers string) bool {
	return specifiers == "" || config.Allows(specifiers, i.Version)
}

const describeSelf = `import importlib.util as u, json, sys
print(json.dumps({"version": sys.version_info[:3], "pip": bool(u.find_spec("pip")), "makepip": bool(u.find_spec("ensurepip"))}))`

func probe(ctx context.Context, o Options, path string) (interpreter, error) {
	found := interpreter{path: path}
	answer, err := runPython(ctx, o, path, describeSelf)
	if err == nil && (json.Unmarshal([]byte(answer), &found) != nil || len(found.Version) != 3) {
		err = fmt.Errorf("%s does not answer as Python does", path)
	}
	return found, err
}

// choosePython prefers python3, and then any other Python that the release supports.
func (r *Release) choosePython(ctx context.Context, o Options) (interpreter, error) {
	env := o.Environ.OrProcess()
	var tooOld []interpreter
	for _, path := range append([]string{env.LookPath("python3")}, slices.Collect(env.Pythons())...) {
		// A Python that is not on PATH is one that the user has not offered.
		if path == "" || env.LookPath(filepath.Base(path)) != path {
			continue
		}
		if found, err := probe(ctx, o, path); err == nil && found.meets(r.RequiresPython) {
			return found, nil
		} else if err == nil {
			tooOld = append(tooOld, found)
		}
	}
	if len(tooOld) == 0 {
		return interpreter{}, cmp.Or(ctx.Err(), errors.New("there is no python3 on PATH"))
	}
	return slices.MaxFunc(tooOld, func(a, b interpreter) int { return slices.Compare(a.Version, b.Version) }), nil
}

const importAnsible = `import ansible.plugins.loader, ansible.release; print(ansible.release.__version__)`

func (r *Release) makeEnvironment(ctx context.Context, o Options, base interpreter) (*Plugins, error) {
	folder := r.environment()
	if _, err := runPython(ctx, o, base.path, runModule, "venv", "--clear", "--without-pip", "--system-site-packages", folder); err != nil {
		return nil, fmt.Errorf("%s cannot make an environment: %w", base.path, err)
	}
	plugins := &Plugins{Python: filepath.Join(folder, "bin", "python"), PythonVersion: base.version()}
	site := filepath.Join(folder, "lib", "python"+base.version(), "site-packages")
	wanted := []string{"--upgrade", fmt.Sprintf("%s>=2.%d,<%s", project, firstWithWheels, r.Version)}
	if base.meets(r.RequiresPython) {
		// pip then takes ansible-core for installed, and adds only what that needs.
		wanted = []string{project + "==" + r.Version}
		if err := os.WriteFile(filepath.Join(site, "ansible-core.pth"), []byte(r.Site()+"\n"), 0o644); err != nil {
			return nil, err
		}
	}
	failure := addPip(ctx, o, plugins.Python, site)
	if failure == nil {
		failure = runPip(ctx, o, plugins.Python, "install", append([]string{"--no-user", "--no-compile"}, wanted...)...)
	}
	// Even if pip has failed, the system's own packages may be enough.
	version, err := runPython(ctx, o, plugins.Python, importAnsible)
	if plugins.Version = version; err != nil {
		return nil, fmt.Errorf("what ansible-core needs could not be installed for Python %s: %w", base.version(), cmp.Or(failure, err))
	}
	record, _ := json.Marshal(plugins)
	return plugins, os.WriteFile(filepath.Join(folder, readyName), record, 0o644)
}

// addPip sees that an environment has pip. Debian's Python has neither it nor ensurepip until they are asked for.
func addPip(ctx context.Context, o Options, python, site string) error {
	self, err := probe(ctx, o, python)
	if err != nil || self.Pip {
		return err
	}
	if self.MakePip {
		if _, err := runPython(ctx, o, python, runModule, "ensurepip"); err == nil {
			return nil
		}
	}
	client, err := o.client()
	if err != nil {
		return err
	}
	defer client.Close()
	offered, err := client.Wheels(ctx, "pip")
	offered = slices.DeleteFunc(offered, func(w pyindex.Wheel) bool { return w.Yanked || !w.Version.IsFinal() || !self.meets(w.RequiresPython) })
	if len(offered) == 0 {
		return cmp.Or(err, errors.New("it has no pip, and there is no wheel of pip in "+strings.Join(client.Sources(), " or ")))
	}
	newest := slices.MaxFunc(offered, func(a, b pyindex.Wheel) int { return a.Version.Compare(b.Version) })
	wheel := filepath.Join(site, newest.Name)
	defer os.Remove(wheel)
	if _, err := client.Download(ctx, newest, wheel); err != nil {
		return err
	}
	return pyindex.Unpack(wheel, site, func(string) bool { return true })
}

// Bundle copies the release's wheel into folder, for Options.Wheels on another machine. It adds the wheels
// that the environment for plugins needs, which fit this machine's platform and Python, or warns that it cannot.
func (r *Release) Bundle(ctx context.Context, o Options, folder string) error {
	wheel, err := os.ReadFile(r.Wheel())
	if err = cmp.Or(err, os.MkdirAll(folder, 0o755)); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(folder, r.File), wheel, 0o644); err != nil {
		return err
	}
	if folder, err = filepath.Abs(folder); err != nil {
		return err
	}
	plugins, err := r.preparePlugins(ctx, o)
	if err == nil {
		err = runPip(ctx, o, plugins.Python, "download", "--only-binary=:all:", "--dest", folder, "--find-links", folder, project+"=="+plugins.Version, "pip")
	}
	if err != nil && ctx.Err() == nil {
		o.warn("The bundle has ansible-core for modules, but not the Python packages that plugins on the controller need, because %w", err)
	}
	return ctx.Err()
}

func runPip(ctx context.Context, o Options, python, command string, args ...string) error {
	if o.Wheels != "" {
		wheels, err := filepath.Abs(o.Wheels)
		if err != nil {
			return err
		}
		o.Environ = o.Environ.OrProcess().With("PIP_NO_INDEX=1", "PIP_FIND_LINKS="+(&url.URL{Scheme: "file", Path: wheels}).String())
	}
	_, err := runPython(ctx, o, python, runModule, append([]string{"pip", command, "--quiet", "--no-input", "--disable-pip-version-check", "--prefer-binary"}, args...)...)
	return err
}

// runModule is Python's -m.
const runModule = `import runpy; runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)`

// runPython returns what some code prints. Its error is the last line of Python's own.
func runPython(ctx context.Context, o Options, python, code string, args ...string) (string, error) {
	// The current folder is the project's, and may well have a folder named ansible or venv.
	const importNothingFromHere = "import sys; sys.path[:] = filter(None, sys.path)\n"
	cmd := exec.CommandContext(ctx, python, append([]string{"-c", importNothingFromHere + code}, args...)...)
	cmd.Env = o.Environ
	printed, err := cmd.Output()
	if exit, exited := errors.AsType[*exec.ExitError](err); exited && len(exit.Stderr) > 0 {
		complaint := strings.TrimSpace(string(exit.Stderr))
		err = errors.New(strings.TrimPrefix(complaint[strings.LastIndexByte(complaint, '\n')+1:], "ERROR: "))
	}
	return strings.TrimSpace(string(printed)), err
}
