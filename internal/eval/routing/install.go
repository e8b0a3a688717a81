package routing

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/content/loader"
)

// Install is the user's ansible-core, which may be absent. It is looked for only when asked about,
// and is safe for concurrent use.
type Install struct {
	// Python returns the interpreter that Ansible is installed for, or "". It starts no process.
	Python func() string
	// sites returns the folders that the interpreter imports from.
	sites func() []string
	// Package returns the folder of the Python package "ansible", or "".
	Package func() string

	configured string
}

// NewInstall returns the Ansible of the configured interpreter, or else the one on PATH.
func NewInstall(configured string, env sys.Environ) *Install {
	i := &Install{configured: configured}
	i.Python = sync.OnceValue(func() string { return findPython(configured, env.OrProcess()) })
	i.sites = sync.OnceValue(func() []string { return siteFolders(i.Python(), env.OrProcess()) })
	i.Package = sync.OnceValue(func() string {
		if at := slices.IndexFunc(i.sites(), holdsAnsible); at >= 0 {
			return filepath.Join(i.sites()[at], "ansible")
		}
		return ""
	})
	return i
}

func holdsAnsible(site string) bool {
	return sys.IsFile(filepath.Join(site, "ansible", "module_utils", "basic.py"))
}

// Advice tells a user who has no ansible-core how to get it, and with it a collection if one is named.
func (i *Install) Advice(collection string) string {
	advice := "install ansible-core on the controller (pipx install ansible-core), or point GPLAY_ANSIBLE_PYTHON at a Python that has it"
	if i.configured != "" {
		advice = "GPLAY_ANSIBLE_PYTHON is " + i.configured + ", which is not a Python with ansible-core: install ansible-core for it, or name another"
	}
	if collection != "" && collection != builtin {
		advice += ", and run 'ansible-galaxy collection install " + collection + "'"
	}
	return advice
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
		if sites = slices.Compact(sites); len(sites) == 1 && holdsAnsible(sites[0]) {
			return sites
		}
	}
	ask := exec.Command(python, "-c", `import sys; print("\n".join(sys.path))`)
	ask.Env = env
	listing, _ := ask.Output()
	return slices.DeleteFunc(strings.Split(string(listing), "\n"), func(path string) bool { return !filepath.IsAbs(path) })
}
