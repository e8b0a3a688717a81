package routing

import (
	"bufio"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/content/requirements"
	"github.com/gplay-project/gplay/internal/eval/pybridge/core"
)

// Install is the ansible-core that the bridge uses, which may be absent: that of the Python which the settings name,
// or else the fetched one, or else the one on PATH. It is looked for only when asked about, and is safe for concurrent use.
type Install struct {
	// Level and Pin choose among the fetched releases. They must be set before anything is asked.
	Level compat.Level
	Pin   func() core.Pin
	// Project is the folder of the playbook, whose requirements file the advice names.
	Project string

	// Python returns the interpreter that has the controller's libraries, or "". It starts no process.
	Python func() string
	// Sites returns the folders that an installed Ansible imports from. Their collections are found whichever ansible-core is used.
	Sites func() []string
	// Package returns the folder of the Python package "ansible", or "".
	Package func() string

	configured string
	env        sys.Environ
	fetched    func() *core.Release
	private    func() *core.Plugins
}

// NewInstall takes the interpreter that the settings name, or "".
func NewInstall(configured string, env sys.Environ) *Install {
	i := &Install{Level: compat.Default(), Pin: func() core.Pin { return core.Pin{} }, configured: configured, env: env.OrProcess()}
	i.fetched = sync.OnceValue(i.findFetched)
	i.private = sync.OnceValue(func() *core.Plugins {
		if i.fetched() == nil {
			return nil
		}
		return i.fetched().Plugins()
	})
	installed := sync.OnceValue(func() string { return findPython(configured, i.env) })
	i.Python = sync.OnceValue(func() string {
		if installed() == "" && i.private() != nil {
			return i.private().Python
		}
		return installed()
	})
	i.Sites = sync.OnceValue(func() []string { return siteFolders(installed(), i.env) })
	i.Package = sync.OnceValue(func() string {
		if i.fetched() != nil {
			return filepath.Join(i.fetched().Site(), "ansible")
		} else if at := slices.IndexFunc(i.Sites(), core.IsIn); at >= 0 {
			return filepath.Join(i.Sites()[at], "ansible")
		}
		return ""
	})
	return i
}

func (i *Install) findFetched() *core.Release {
	if i.configured != "" {
		return nil
	}
	if pin := i.Pin(); core.Serves(pin.Version, i.Level) {
		if pinned := core.Find(i.env, i.Level, pin); pinned != nil {
			return pinned
		}
	}
	return core.Find(i.env, i.Level, core.Pin{})
}

// PluginPython returns the interpreter for plugins on the controller, or "". Only if RunsPlugins can it import Ansible.
func (i *Install) PluginPython() string {
	if i.private() != nil {
		return i.private().Python
	}
	return cmp.Or(i.Python(), i.env.LookPath("python3"))
}

// RunsPlugins reports whether the controller has a Python that can import Ansible. Modules need only Package.
func (i *Install) RunsPlugins() bool {
	return i.private() != nil || slices.ContainsFunc(i.Sites(), core.IsIn)
}

// Advice tells a user how to get ansible-core for modules, and with it a collection if one is named.
func (i *Install) Advice(collection string) string {
	isOther := collection != "" && collection != builtin
	switch {
	case i.configured == "" && isOther:
		return requirements.CollectionAdvice(i.Project, collection)
	case i.configured == "":
		return "run 'gplay galaxy install', which fetches ansible-core " + core.Line(i.Level)
	}
	advice := "GPLAY_ANSIBLE_PYTHON is " + i.configured + ", which is not a Python with ansible-core: install ansible-core for it, or name another"
	if isOther {
		advice += ", and " + requirements.CollectionAdvice(i.Project, collection)
	}
	return advice
}

// PluginAdvice is Advice for a plugin on the controller, which needs a Python too.
func (i *Install) PluginAdvice() string {
	switch {
	case i.configured == "" && i.PluginPython() == "":
		return "install python3 on the controller, and then run 'gplay galaxy install'"
	case i.fetched() != nil:
		return "run 'gplay galaxy install', which makes the Python environment for plugins or says why it cannot"
	}
	return i.Advice("")
}

// Describe says which ansible-core modules and plugins use.
func (i *Install) Describe() (modules, plugins string) {
	modules, plugins = "none: "+i.Advice(""), "none: "+i.PluginAdvice()
	if at := slices.IndexFunc(i.Sites(), core.IsIn); at >= 0 {
		modules = versionIn(i.Sites()[at]) + ", installed in " + i.Sites()[at]
		plugins = versionIn(i.Sites()[at]) + ", under " + i.PluginPython()
	}
	if i.fetched() != nil {
		modules = i.fetched().Version + ", fetched to " + i.fetched().Site()
	}
	if i.private() != nil {
		plugins = i.private().Version + ", under " + i.PluginPython()
	}
	return modules, plugins
}

func versionIn(site string) string {
	release, _ := os.ReadFile(filepath.Join(site, "ansible", "release.py"))
	if match := regexp.MustCompile(`(?m)^__version__ = ["'](.+)["']`).FindSubmatch(release); match != nil {
		return string(match[1])
	}
	return "an unknown version"
}

func findPython(configured string, env sys.Environ) string {
	if configured != "" {
		path := env.LookPath(env.ExpandUser(configured))
		if path == "" {
			return ""
		}
		return loader.Resolve("", path)
	}
	// ansible-playbook comes last, as it may be gplay under that name.
	for _, program := range []string{"ansible", "ansible-galaxy", "ansible-playbook"} {
		if python := interpreterOf(env.LookPath(program), env); python != "" {
			return python
		}
	}
	return ""
}

// interpreterOf returns the Python that runs a script, or "".
func interpreterOf(script string, env sys.Environ) string {
	file, err := os.Open(script)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := bufio.NewReader(file).Peek(1024)
	lines := strings.SplitN(string(head)+"\n\n", "\n", 3)
	if !strings.HasPrefix(lines[0], "#!") {
		return ""
	}
	// pip puts a path that is too long for the first line on the second.
	words := regexp.MustCompile(`"[^"]+"|'/[^']+'|[^\s"']+`).FindAllString(lines[0][2:]+" "+lines[1], -1)
	for _, word := range words {
		if word = strings.Trim(word, `"'`); strings.HasPrefix(filepath.Base(word), "python") {
			return env.LookPath(word)
		}
	}
	// The shims of pyenv and its like have a Python beside them.
	return env.LookPath(filepath.Join(filepath.Dir(script), "python3"))
}

// siteFolders reads the layout of a virtual or conda environment, and asks any other interpreter.
func siteFolders(python string, env sys.Environ) []string {
	if python == "" {
		return nil
	}
	prefix := filepath.Dir(filepath.Dir(python))
	isolated := sys.IsFile(filepath.Join(prefix, "pyvenv.cfg")) || sys.IsDir(filepath.Join(prefix, "conda-meta"))
	if isolated && env.Get("PYTHONPATH") == "" {
		sites, _ := filepath.Glob(filepath.Join(prefix, "lib", "python3*", "site-packages"))
		for i := range sites {
			sites[i], _ = filepath.EvalSymlinks(sites[i])
		}
		if sites = slices.Compact(sites); len(sites) == 1 && core.IsIn(sites[0]) {
			return sites
		}
	}
	ask := exec.Command(python, "-c", `import sys; print("\n".join(sys.path))`)
	ask.Env = env
	listing, _ := ask.Output()
	return slices.DeleteFunc(strings.Split(string(listing), "\n"), func(path string) bool { return !filepath.IsAbs(path) })
}
