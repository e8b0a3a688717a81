// Package session opens what the command line, the Go API and role tests all need: settings, passwords,
// vaults and the secrets to mask, and then the level, inventory, variables, templating and the planner.
package session

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/content/requirements"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/filters"
	"github.com/gplay-project/gplay/internal/eval/lookups"
	"github.com/gplay-project/gplay/internal/eval/pybridge"
	"github.com/gplay-project/gplay/internal/eval/pybridge/core"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/lang/vault"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/run/action"
)

// Options says what to open.
type Options struct {
	// Settings have the flags laid over them already. The session takes a copy, which then never changes.
	Settings  *config.Settings
	BaseDir   string   // the first playbook's folder
	ExtraVars []string // as given to -e
	// Piped, if set, keeps what each of those has read from a pipe, by its index, and answers in that pipe's place.
	Piped map[int][]byte
	Limit string
	Check bool
	// Connects says that a run will reach hosts, so the login and become passwords are needed.
	Connects bool
	// User may be nil, if the settings ask for no password.
	User User
	// VaultIDs add to the sources of vault passwords in the settings, and VaultPasswords, by ID, to what those give.
	VaultIDs       []string
	VaultPasswords map[string]string
	// Keyring, if it is given, takes the place of all those.
	Keyring *vault.Keyring
	// ScopeTeardowns has the planner work out what a teardown's dependencies install, whatever the settings say.
	ScopeTeardowns bool
	// Warn receives each distinct warning once. It may be called from several goroutines.
	Warn func(*diag.Error)
	// Sealed keeps the project's own code from running on the controller: inventory scripts and Python plugins.
	Sealed bool
	// Distrust, if set, is like Sealed, but the session goes on without that code. It is for a preview.
	Distrust *Distrust
	// MoreHosts, if set, adds to the inventory each time its sources have been read.
	MoreHosts func(*inventory.Builder) error
	// LookupGuard stands before the lookups that reach outside the run; see lookups.Config.Guard.
	LookupGuard func(name string, terms []any, options *value.Dict) (results []any, handled bool, err error)
	// ReviseDocument and ReviseTemplate, if set, change the content as it is read, which is how a role test plants a fault.
	ReviseDocument func(path string, raw any)
	ReviseTemplate func(path string, content []byte) []byte

	hasPasswords bool // Settings are those of a session that has asked for them
}

// Session is everything that was opened.
type Session struct {
	Options
	Level     compat.Level
	Pin       string // the file that chose the level, if one did
	Files     *loader.Loader
	Inventory *inventory.Inventory
	Engine    *templating.Engine
	Lookups   *lookups.Set
	Vars      *vars.Manager
	Router    *routing.Router
	Bridge    *pybridge.Bridge
	Planner   *expand.Planner

	limit []string
}

// Open is OpenContext with no deadline.
func Open(o Options) (*Session, error) { return OpenContext(context.Background(), o) }

// OpenContext gets the passwords, for which ctx limits the wait, and reads the inventory and the extra vars.
// It connects to no host. The session must be closed.
func OpenContext(ctx context.Context, o Options) (p *Session, err error) {
	files := &loader.Loader{Merge: o.Settings.HashBehaviour == "merge", Revise: o.ReviseDocument}
	o.BaseDir, o.Warn = loader.Resolve("", o.BaseDir), once(o.Warn, &files.Secrets)
	defer func() { err = files.Secrets.HideError(err) }()
	if err := o.settle(ctx); err != nil {
		return nil, err
	}
	files.Keyring = o.Keyring
	p = &Session{Options: o, Files: files}
	if p.Level, p.Pin, err = o.Settings.Level(o.BaseDir); err != nil {
		return nil, err
	}
	p.Level.BooleanConditionals = p.Level.BooleanConditionals && !o.Settings.BrokenConditionals
	files.Secrets.Redactor.Automatic = p.Level.RedactsSecrets
	files.Secrets.Redactor.Note(value.From(o.Keyring.Passwords()))
	if o.Connects {
		files.Secrets.AddKnown(o.Settings.Password)
		files.Secrets.AddKnown(o.Settings.BecomePassword)
	}
	files.YAML = yaml.Loader{Level: p.Level, Warn: o.Warn, Unsafe: new(value.Marks[bool]), Latent: new(value.Marks[*value.Template])}
	if err := p.openPlugins(); err != nil {
		return nil, err
	}
	defer func(opened *Session) {
		if err != nil {
			opened.Close()
		}
	}(p)
	p.startTemplating()
	p.Files.LoadedLarge = p.Engine.ParseAhead
	p.Vars = &vars.Manager{Engine: p.Engine, Files: p.Files, Settings: o.Settings, Warn: o.Warn}
	if p.Vars.FactCache, err = p.openFactCache(); err != nil {
		return nil, err
	}
	if p.Vars.Extra, err = p.extraVars(); err != nil {
		return nil, err
	}
	if p.limit, err = inventory.LimitTerms(o.Limit); err != nil {
		return nil, err
	}
	p.Inventory, err = inventory.Load(o.Settings.Inventory, inventory.Options{
		Files: p.Files, Settings: o.Settings, Warn: o.Warn, Plugins: p.inventoryPlugin, AdmitScript: p.admitScript, More: o.MoreHosts, VarsPlugins: p.varsPlugins,
		IsLocalPlugin: func(name string) bool { return p.Router.Plugins.Find(routing.InventoryPlugin, name) != "" },
	})
	if err != nil {
		return nil, err
	}
	p.Vars.Inventory, p.Vars.Magic = p.Inventory, p.magic()
	p.startPlanning()
	return p, nil
}

func (p *Session) startPlanning() {
	p.followVarsPlugins()
	p.Planner = &expand.Planner{Files: p.Files, Vars: p.Vars, Router: p.Router, Settings: p.Settings, Level: p.Level}
	if p.ScopeTeardowns {
		p.Planner.Settings = new(*p.Settings)
		p.Planner.Settings.RoleDeps = config.RoleDepsScoped
	}
}

// settle puts the final settings and the vault passwords into the options. It asks in Ansible's order.
func (o *Options) settle(ctx context.Context) (err error) {
	s := new(*o.Settings)
	if o.Distrust != nil {
		s, o.Distrust.Withheld = s.WithoutProjectsPrograms()
	}
	o.Settings = s
	s.ApplyStrict()
	if o.Connects && !o.hasPasswords {
		if s.PrivateKeyFile != "" {
			s.PrivateKeyFile = loader.Resolve("", s.PrivateKeyFile)
		}
		if err := getPasswords(ctx, s, o.User); err != nil {
			return err
		}
	}
	if o.Keyring != nil {
		return nil
	}
	if o.Keyring, err = OpenKeyring(s, VaultSources(s, o.VaultIDs), VaultPrompt(ctx, o.User), o.Warn); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(o.VaultPasswords)) {
		o.Keyring.Add(id, []byte(o.VaultPasswords[id]))
	}
	return nil
}

// Load plans playbooks, and sees that the inventory has hosts for them.
func (p *Session) Load(paths []string) (playbooks []*expand.Playbook, err error) {
	if playbooks, err = value.TryMap(paths, p.Planner.Playbook); err != nil {
		return nil, err
	}
	return playbooks, p.CheckInventory()
}

// Reopen returns a session with the same settings and passwords, in which nothing has run yet.
func (p *Session) Reopen(warn func(*diag.Error)) (*Session, error) {
	o := p.Options
	o.Warn, o.hasPasswords = warn, true
	return Open(o)
}

// Close ends the helper that runs Python plugins, if one was started.
func (p *Session) Close() { p.Bridge.Close() }

// refuseUnimplemented fails for a setting, or a plugin in a configured folder, without which the run
// would have other variables or hosts.
func (p *Session) refuseUnimplemented() error {
	for _, setting := range p.Settings.Unimplemented {
		if !slices.Contains(p.Settings.RunWithout, setting.Name) {
			return setting.Refusal()
		}
	}
	err := p.Router.Plugins.AdmitConfigured()
	if err == nil && p.Settings.PlaybookDir != "" {
		err = p.Router.Plugins.Admit(p.BaseDir)
	}
	return err
}

// NewPlugins finds the plugins, the collections and the ansible-core for the playbooks in a folder.
func NewPlugins(s *config.Settings, level compat.Level, folder string) *routing.Plugins {
	plugins := routing.NewPlugins(s)
	plugins.Ansible.Level, plugins.Ansible.Project = level, folder
	plugins.Ansible.Pin = func() core.Pin { return core.Pin(requirements.CoreOf(folder)) }
	plugins.AddRoot(folder)
	return plugins
}

func (p *Session) openPlugins() error {
	p.Router = &routing.Router{
		Plugins: NewPlugins(p.Settings, p.Level, p.BaseDir), Files: p.Files, Actions: actionSpecs(), Level: p.Level, ValidateGroups: p.Settings.ValidateGroups,
	}
	p.Router.Plugins.Sealed = p.Sealed
	if err := p.refuseUnimplemented(); err != nil {
		return err
	}
	for _, name := range p.Settings.PythonModules {
		if a := action.All()[playbook.ShortName(name)]; a != nil && a.Traits.Has(spec.ControllerOnly) {
			return &diag.Error{Kind: diag.Options, Msg: "python_modules cannot name " + name + ", which is part of the run itself and not a module on a host"}
		}
	}
	p.Router.Forced, p.Router.Warn = p.Settings.PythonModules, p.Warn
	p.Bridge = pybridge.New(pybridge.Config{
		Router: p.Router, Engine: func() *templating.Engine { return p.Engine }, BaseDir: p.BaseDir, Warn: p.Warn, Verbosity: p.Settings.Verbosity,
		Native: p.Level.NativeTemplates || p.Settings.Jinja2Native, Sealed: p.Sealed || p.Distrust != nil, Environ: p.Settings.Environ, SettingsFile: p.Settings.File,
	})
	return nil
}

// once passes each distinct warning on, without the secrets that it may quote.
func once(warn func(*diag.Error), secrets *secret.Registry) func(*diag.Error) {
	var seen sync.Map
	return func(w *diag.Error) {
		if _, repeated := seen.LoadOrStore(w.Error(), true); !repeated && warn != nil {
			warn(secrets.HideProblem(w))
		}
	}
}

func actionSpecs() map[string]*spec.Spec {
	specs := map[string]*spec.Spec{}
	for name, a := range action.All() {
		specs[name] = a.Spec
	}
	return specs
}

func (p *Session) startTemplating() {
	p.Lookups = lookups.New(lookups.Config{
		Level: p.Level, Engine: func() *templating.Engine { return p.Engine }, Decrypt: p.Files.Decrypt,
		Settings: p.Settings, Guard: p.LookupGuard, Environ: p.Settings.Environ,
		MatchHosts: func(pattern string) (*value.List, error) { return p.Inventory.Match(pattern) },
	})
	library := filters.LibraryIn(p.Settings.Environ, p.Level)
	p.Bridge.Extend(library)
	p.Engine = templating.New(templating.Config{
		Level: p.Level, Native: p.Settings.Jinja2Native, Extensions: p.Settings.Jinja2Extensions, Library: library,
		Decrypt: p.Files.Decrypt, AnsibleManaged: p.Settings.AnsibleManaged,
		Lookup: p.RunLookup, Latent: p.Files.YAML.Latent, Unsafe: p.Files.YAML.Unsafe, Revise: p.ReviseTemplate,
	})
}

func (p *Session) magic() *value.Dict {
	s := p.Settings
	runTags := s.Tags
	if len(runTags) == 0 {
		runTags = []string{"all"}
	}

	magic := value.DictOf(
		"ansible_version", value.DictOf("string", p.Level.String(), "full", p.Level.String(), "major", 2, "minor", p.Level.Minor, "revision", p.Level.Patch),
		"ansible_check_mode", p.Check, "ansible_diff_mode", s.Diff, "ansible_forks", s.Forks, "ansible_verbosity", s.Verbosity,
		"ansible_run_tags", runTags, "ansible_skip_tags", s.SkipTags, "ansible_inventory_sources", p.Inventory.Sources,
		"ansible_config_file", value.OrNone(s.File),
		"ansible_playbook_python", cmp.Or(p.Router.Plugins.Ansible.Python(), s.Environ.OrProcess().LookPath("python3"), "/usr/bin/python3"),
	)
	if p.Limit != "" {
		magic.Set("ansible_limit", p.Limit)
	}
	return magic
}
