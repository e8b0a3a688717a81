package cli

import (
	"cmp"
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/ui/console"
)

const pullUsage = `Usage: gplay pull -U URL [flags] [PLAYBOOK...]

Checks out a repository, and runs its playbook on this machine. It takes the flags of ansible-pull.
With no PLAYBOOK, it runs the first that exists of FQDN.yml, HOSTNAME.yml and local.yml.`

// pull is one use of gplay pull.
type pull struct {
	*invocation
	url, folder, revision, module string
	sleep                         int

	force, ifChanged, purge, clean, full, verify, submodules, acceptKey bool

	passed []passedFlag
}

// passedFlag is one of ansible-playbook's flags, for the run of the playbook.
type passedFlag struct{ name, value string }

func (p *pull) add(f *flagSet) {
	f.StringVarP(&p.url, "url", "U", "", "the repository's `URL`")
	f.StringVarP(&p.folder, "directory", "d", "", "check out into `FOLDER`, and not under ~/.ansible/pull")
	f.StringVarP(&p.revision, "checkout", "C", "", "check out this `REVISION`: a branch, tag or commit")
	f.StringVarP(&p.module, "module-name", "m", "git", "check out with `git|subversion|hg|bzr`")
	f.IntVarP(&p.sleep, "sleep", "s", 0, "first wait for a random time below `SECONDS`")
	f.BoolVarP(&p.force, "force", "f", false, "run the playbook even if the checkout fails")
	f.BoolVarP(&p.ifChanged, "only-if-changed", "o", false, "run the playbook only if the checkout has changed")
	f.BoolVar(&p.purge, "purge", false, "remove the checkout after the run")
	f.BoolVar(&p.clean, "clean", false, "discard changes to the checkout's files")
	f.BoolVar(&p.full, "full", false, "get the whole history")
	f.BoolVar(&p.verify, "verify-commit", false, "stop unless the commit has a good GPG signature")
	f.BoolVar(&p.submodules, "track-subs", false, "take the latest commit of each submodule")
	f.BoolVar(&p.acceptKey, "accept-host-key", false, "trust the repository's SSH host key if it is unknown")

	playbook := newFlagSet("")
	new(playbookFlags).add(playbook, config.Defaults())
	f.aliases = playbook.aliases
	playbook.VisitAll(func(flag *pflag.Flag) {
		if f.Lookup(flag.Name) != nil {
			return
		}
		short := flag.Shorthand
		if f.ShorthandLookup(short) != nil {
			short = ""
		}
		f.FuncP(flag.Name, short, flag.Usage, func(given string) error {
			p.passed = append(p.passed, passedFlag{flag.Name, fromHere(flag, given)})
			return flag.Value.Set(given) // so that a bad one is refused before the checkout
		})
		f.Lookup(flag.Name).NoOptDefVal = flag.NoOptDefVal
	})
}

// fromHere makes a flag's path absolute, as the playbook runs in the checkout.
func fromHere(flag *pflag.Flag, given string) string {
	switch takes, _ := pflag.UnquoteUsage(flag); {
	case takes == "FILE" && given != "-":
		return loader.Resolve("", given)
	case flag.Name == "module-path":
		return strings.Join(value.Map(strings.Split(given, ":"), func(folder string) string { return loader.Resolve("", folder) }), ":")
	case flag.Name == "extra-vars":
		if file, isFile := strings.CutPrefix(given, "@"); isFile {
			return "@" + loader.Resolve("", file)
		}
	}
	return given
}

// last returns the value of a flag that is passed on, or "".
func (p *pull) last(name string) (given string) {
	for _, flag := range p.passed {
		if flag.name == name {
			given = flag.value
		}
	}
	return given
}

func pullCommand(in *invocation, args []string) (int, error) {
	f, p := newFlagSet(pullUsage), &pull{invocation: in}
	p.add(f)
	if _, err := f.parse(in.console, args); err != nil {
		return 0, err
	} else if f.Changed("version") {
		return 0, printVersion(in, ".")
	}
	names := ownNames()
	if err := p.settle(f, names[0]); err != nil {
		return 0, err
	}
	in.console.Println(console.Plain, time.Now().Format("Starting Ansible Pull at "+time.DateTime))
	if p.sleep > 0 {
		seconds := rand.N(p.sleep)
		in.console.Println(console.Plain, "Sleeping for "+strconv.Itoa(seconds)+" seconds...")
		time.Sleep(time.Duration(seconds) * time.Second)
	}
	changed, status, err := p.checkOut()
	switch {
	case err != nil || status != 0 && !p.force:
		return status, err
	case status != 0:
		in.console.Warning(&diag.Error{Msg: "Unable to update repository. Continuing with (forced) run of playbook."})
	case p.ifChanged && !changed:
		in.console.Println(console.Plain, "Repository has not changed, quitting.")
		return 0, nil
	}
	return p.play(f.Args(), names)
}

func (p *pull) settle(f *flagSet, fqdn string) error {
	switch {
	case p.url == "":
		return optionsError("URL for repository not specified, use -h for help")
	case !slices.Contains([]string{"git", "subversion", "hg", "bzr"}, p.module):
		return optionsError("Unsupported repo module " + p.module + ", choices are git,subversion,hg,bzr")
	}
	for _, flag := range []string{"verify-commit", "track-subs", "accept-host-key"} {
		if f.Changed(flag) && p.module != "git" {
			return optionsError("--" + flag + " is only for git")
		}
	}
	if p.folder == "" {
		home, _, err := p.settings.Lookup(config.Query{Name: "ANSIBLE_HOME"})
		if p.folder = filepath.Join(value.Str(home), "pull", fqdn); err != nil {
			return err
		}
	}
	p.folder = loader.Resolve("", p.folder)
	if loader.IsLoadable(p.folder) {
		return optionsError(p.folder + " is not a valid or accessible directory.")
	}
	return nil
}

// run is the program once more, under a name. It reads the settings of the folder that it is then in.
func (p *pull) run(name string, args []string) int {
	p.console.Flush()
	return Main(append([]string{name}, args...))
}

func (p *pull) checkOut() (changed bool, status int, err error) {
	options := value.DictOf("repo", p.url, "dest", p.folder)
	give := func(wanted bool, name string, v any) {
		if wanted {
			options.Set(name, v)
		}
	}
	isGit, byVersion := p.module == "git", p.module == "git" || p.module == "bzr"
	if p.module == "bzr" {
		options = value.DictOf("name", p.url, "dest", p.folder)
	}
	give(p.revision != "" && byVersion, "version", p.revision)
	give(p.revision != "" && !byVersion, "revision", p.revision)
	give(p.clean, "force", true)
	give(!p.full && isGit, "depth", 1)
	give(!p.full && p.module == "subversion", "export", true)
	give(p.verify, "verify_commit", true)
	give(p.submodules, "track_submodules", true)
	give(p.acceptKey, "accept_hostkey", true)
	give(isGit && p.last("private-key") != "", "key_file", p.last("private-key"))

	results, err := os.MkdirTemp("", "gplay-pull-")
	if err != nil {
		return false, 0, err
	}
	defer os.RemoveAll(results)
	args := []string{"localhost", "-i", "localhost,", "-c", "local", "--tree", results, "-m", p.module, "-a", value.JSON(options, value.JSONStyle{})}
	for _, flag := range p.passed { // the URL may use variables, and those may be vaulted
		if slices.Contains([]string{"verbose", "extra-vars", "vault-password-file", "vault-id", "compat"}, flag.name) {
			args = append(args, "--"+flag.name+"="+flag.value)
		}
	}
	status = p.run("ansible", args)
	text, _ := os.ReadFile(filepath.Join(results, "localhost")) // there is none if the task did not start
	result, _ := value.ParseJSON(string(text))
	reported, _ := result.(*value.Dict)
	return reported.Flag("changed"), status, nil
}

func (p *pull) play(playbooks, names []string) (int, error) {
	if err := os.Chdir(p.folder); err != nil {
		return 0, err
	}
	if len(playbooks) == 0 {
		usual := []string{names[0] + ".yml", names[1] + ".yml", "local.yml"}
		at := slices.IndexFunc(usual, loader.IsLoadable)
		if at < 0 {
			return 0, &diag.Error{
				Kind: diag.Options, Msg: "Could not find a playbook to run.",
				Hint: p.folder + " has none of " + strings.Join(slices.Compact(usual), ", ") + ".",
			}
		}
		playbooks = usual[at : at+1]
	}
	here := slices.Compact(slices.Sorted(slices.Values(append(names, "localhost", "127.0.0.1"))))
	args := []string{"--connection=local", "--limit=" + strings.Join(here, ",")}
	for _, flag := range p.passed {
		if _, err := os.Stat(flag.value); flag.name == "inventory" && err != nil && !strings.Contains(flag.value, ",") {
			p.console.Warning(&diag.Error{Msg: "the checkout has no inventory " + flag.value + ", so that is not used"})
		} else {
			args = append(args, "--"+flag.name+"="+flag.value)
		}
	}
	if p.purge { // there will be nothing to resume
		_ = os.Setenv("GPLAY_JOURNAL", "0")
	}
	status := p.run("gplay", slices.Concat(args, []string{"--"}, playbooks))
	if p.purge {
		return status, cmp.Or(os.Chdir("/"), os.RemoveAll(p.folder))
	}
	return status, nil
}

// ownNames returns this machine's name with its domain and without, first as the resolver has it and then as the kernel does.
func ownNames() []string {
	node, _ := os.Hostname()
	fqdn := sys.Qualified(append(sys.NamesOf(context.Background(), node, 10*time.Second), node))
	short, _, _ := strings.Cut(fqdn, ".")
	shortNode, _, _ := strings.Cut(node, ".")
	return []string{fqdn, short, node, shortNode}
}
