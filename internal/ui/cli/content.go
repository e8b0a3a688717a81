package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/lang/vault"
	"github.com/gplay-project/gplay/internal/run/session"
)

// ownFlags are those that ansible-playbook does not have.
var ownFlags = strings.Fields("compat strict undefined role-deps empty-args halt-when fail-fast stream events profile")

// contentFlags are the flags of every command that reads an inventory and playbooks.
type contentFlags struct {
	vaultFlags
	inventory, extraVars, modulePaths []string
	limit                             string
	verbosity                         int
	warn                              func(*diag.Error) // nil prints the warnings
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

// open reads the project whose playbooks are in baseDir.
func (c *contentFlags) open(in *invocation, baseDir string, check bool) (*session.Session, error) {
	s := in.settings
	if c.inventory != nil {
		s.Inventory = c.inventory
	}
	if c.verbosity > 0 {
		s.Verbosity = c.verbosity
	}
	for _, folders := range c.modulePaths {
		for _, folder := range slices.Backward(strings.Split(folders, ":")) {
			s.Library = slices.Insert(s.Library, 0, loader.Resolve("", folder))
		}
	}
	keyring, err := c.keyring(in)
	if err != nil {
		return nil, err
	}
	if c.warn == nil {
		c.warn = in.console.Warning
	}
	p, err := session.Open(session.Options{
		Settings: s, BaseDir: baseDir, ExtraVars: c.extraVars, Limit: c.limit, Check: check, Keyring: keyring, Warn: c.warn,
	})
	if err == nil {
		in.secrets, in.opened = &p.Files.Secrets, append(in.opened, p)
		in.console.LeveledLog, in.console.Redact = p.Level.LeveledLog, p.Files.Secrets.Redactor.Text
	}
	return p, err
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

func (v *vaultFlags) keyring(in *invocation) (*vault.Keyring, error) {
	return in.openKeyring(v.sources(in.settings), in.askVaultPassword)
}

// sources lists every source of a password, in the form that --vault-id takes.
func (v *vaultFlags) sources(s *config.Settings) []string {
	sources := slices.Concat(s.VaultIdentities, v.vaultIDs)
	files := v.passwordFiles
	if s.VaultPasswordFile != "" {
		files = append(slices.Clip(files), s.VaultPasswordFile)
	}
	for _, file := range files {
		sources = append(sources, vault.DefaultID+"@"+file)
	}
	if s.AskVaultPass {
		sources = append(sources, askedPassword)
	}
	return sources
}

const askedPassword = vault.DefaultID + "@prompt_ask_vault_pass"

func (in *invocation) askVaultPassword(question string) ([]byte, error) {
	password, err := in.askPassword(context.Background(), question)
	return []byte(password), err
}

// openKeyring gets the passwords. A source that fails is only a warning if another gives one.
func (in *invocation) openKeyring(sources []string, prompt vault.Prompt) (*vault.Keyring, error) {
	keyring := &vault.Keyring{MatchID: in.settings.VaultIDMatch}
	var problems []error
	for _, source := range sources {
		problems = append(problems, keyring.AddSource(source, prompt))
	}
	if err := errors.Join(problems...); err != nil && len(keyring.IDs()) == 0 {
		return nil, err
	} else if err != nil {
		in.console.Warning(&diag.Error{Msg: err.Error()})
	}
	return keyring, nil
}
