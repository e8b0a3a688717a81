package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/lang/vault"
	"github.com/gplay-project/gplay/internal/run/session"
)

// ownFlags are those that ansible-playbook does not have.
var ownFlags = strings.Fields("compat strict undefined role-deps empty-args halt-when fail-fast stream events profile report")

// contentFlags are the flags of every command that reads an inventory and playbooks.
type contentFlags struct {
	vaultFlags
	inventory, extraVars, modulePaths []string
	limit                             string
	verbosity                         int
}

func (c *contentFlags) add(f *flagSet, s *config.Settings) {
	f.StringArrayVarP(&c.inventory, "inventory", "i", nil, "an inventory `SOURCE`: a file, folder, script or comma-separated list of hosts")
	f.alias("inventory-file", "inventory")
	f.StringVarP(&c.limit, "limit", "l", "", "use only the hosts that match `PATTERN`, or are listed in @FILE")
	f.StringArrayVarP(&c.extraVars, "extra-vars", "e", nil, "set `VARS`, as key=value, YAML, JSON or @FILE")
	f.StringArrayVarP(&c.modulePaths, "module-path", "M", nil, "look for modules in `FOLDERS` first")
	f.CountVarP(&c.verbosity, "verbose", "v", "say more; repeat for more still")
	c.vaultFlags.add(f, s)
	addBehaviourFlags(f, s)
}

// addBehaviourFlags adds the flags that say how closely gplay follows Ansible, and which one.
func addBehaviourFlags(f *flagSet, s *config.Settings) {
	f.StringVar(&s.Compat, "compat", s.Compat, "behave like ansible-core `X.Y[.Z]`, whatever the project pins")
	f.BoolVar(&s.Strict, "strict", s.Strict, "give Ansible's outcome for conditionals, role dependencies and empty arguments")
	f.choice(&s.Undefined, "undefined", "what a missing value means in a conditional: `safe|strict|lenient`",
		config.UndefinedSafe, config.UndefinedStrict, config.UndefinedLenient)
	f.choice(&s.RoleDeps, "role-deps", "whether a teardown entry point installs its role's dependencies: `scoped|always`",
		config.RoleDepsScoped, config.RoleDepsAlways)
	f.choice(&s.EmptyArgs, "empty-args", "what to do when a task's empty output leaves a word out of a command: `warn|fail|allow`",
		config.EmptyArgsWarn, config.EmptyArgsFail, config.EmptyArgsAllow)
}

// open completes the options with the settings and these flags, and opens the invocation's session.
func (c *contentFlags) open(in *invocation, o session.Options) (*session.Session, error) {
	s := in.settings
	if c.inventory != nil {
		s.Inventory = c.inventory
	}
	s.Verbosity = cmp.Or(c.verbosity, s.Verbosity)
	s.Library = withFoldersFirst(s.Library, c.modulePaths)
	o.Settings, o.User, o.VaultIDs, o.ExtraVars, o.Limit = s, in, c.ids(), c.extraVars, c.limit
	if o.Warn == nil {
		o.Warn = in.console.Warning
	}
	p, err := session.Open(o)
	if err == nil {
		in.adopt(p)
	}
	return p, err
}

func (in *invocation) adopt(p *session.Session) {
	in.opened, in.console.LeveledLog = p, p.Level.LeveledLog
	in.console.Mask(&p.Files.Secrets)
}

// withFoldersFirst puts before a path the folders of some flags, each of which may have several between colons.
func withFoldersFirst(path, flags []string) []string {
	for _, folders := range flags {
		for _, folder := range slices.Backward(strings.Split(folders, ":")) {
			path = slices.Insert(path, 0, loader.Resolve("", folder))
		}
	}
	return path
}

// vaultFlags say where vault passwords come from.
type vaultFlags struct{ vaultIDs, passwordFiles []string }

func (v *vaultFlags) add(f *flagSet, s *config.Settings) {
	f.StringArrayVar(&v.vaultIDs, "vault-id", nil, "get a vault password from `[ID@]SOURCE`: a file, a program or \"prompt\"")
	f.StringArrayVar(&v.passwordFiles, "vault-password-file", nil, "get a vault password from a `FILE` or program")
	f.alias("vault-pass-file", "vault-password-file")
	f.BoolVarP(&s.AskVaultPass, "ask-vault-password", "J", s.AskVaultPass, "ask for the vault password")
	f.alias("ask-vault-pass", "ask-vault-password")
}

// ids lists the sources that the flags name, in the form that --vault-id takes.
func (v *vaultFlags) ids() []string {
	ids := slices.Clone(v.vaultIDs)
	for _, file := range v.passwordFiles {
		ids = append(ids, vault.DefaultID+"@"+file)
	}
	return ids
}
