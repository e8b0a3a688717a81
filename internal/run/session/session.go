// Package session puts together what every command needs: settings, level, vaults, inventory,
// variables, templating and the planner.
package session

import (
	"cmp"
	"os"
	"slices"
	"sync"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/textfile"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/filters"
	"github.com/gplay-project/gplay/internal/eval/lookups"
	"github.com/gplay-project/gplay/internal/eval/pybridge"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/lang/vault"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/run/action"
)

// Options says what to open.
type Options struct {
	Settings  *config.Settings // with the command line already laid over them
	BaseDir   string           // the first playbook's folder
	ExtraVars []string         // as given to -e
	Limit     string
	Check     bool
	Keyring   *vault.Keyring
	// Warn receives each distinct warning once. It may be called from several goroutines.
	Warn func(*diag.Error)
	// Sealed keeps the project's own code from running on the controller: inventory scripts and Python plugins.
	Sealed bool
	// MoreHosts, if set, adds to the inventory each time its sources have been read.
	MoreHosts func(*inventory.Builder) error
	// LookupGuard stands before the lookups that reach outside the run; see lookups.Config.Guard.
	LookupGuard func(name string, terms []any, options *value.Dict) (results []any, handled bool, err error)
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

// Open reads the inventory and the extra vars. It connects to no host. The project must be closed.
func Open(o Options) (p *Session, err error) {
	o.Settings.ApplyStrict()
	files := &loader.Loader{Keyring: o.Keyring, Merge: o.Settings.HashBehaviour == "merge"}
	o.BaseDir, o.Warn = loader.Resolve("", o.BaseDir), once(o.Warn, &files.Secrets)
	defer func() { err = files.Secrets.HideError(err) }()
	p = &Session{Options: o, Files: files}
	if p.Level, p.Pin, err = o.Settings.Level(o.BaseDir); err != nil {
		return nil, err
	}
	p.Level.BooleanConditionals = p.Level.BooleanConditionals && !o.Settings.BrokenConditionals
	files.Secrets.Redactor.Automatic = p.Level.RedactsSecrets
	files.Secrets.Redactor.Note(value.From(o.Keyring.Passwords()))
	files.YAML = yaml.Loader{Level: p.Level, Warn: o.Warn, Unsafe: new(value.Marks[bool]), Latent: new(value.Marks[*value.Template])}
	p.Router = &routing.Router{Plugins: routing.NewPlugins(o.Settings), Files: p.Files, Actions: actionSpecs(), BareInclude: p.Level.BareInclude, ValidateGroups: o.Settings.ValidateGroups}
	p.Router.IncludeIsSyntaxError = p.Level.IncludeIsSyntaxError
	p.Router.Plugins.AddRoot(o.BaseDir)
	if err := p.refuseUnimplemented(); err != nil {
		return nil, err
	}
	if err := p.openBridge(); err != nil {
		return nil, err
	}
	defer func(opened *Session) {
		if err != nil {
			opened.Close()
		}
	}(p)
	p.startTemplating()
	p.Vars = &vars.Manager{Engine: p.Engine, Files: p.Files, Settings: o.Settings, Warn: o.Warn}
	if p.Vars.FactCache, err = vars.OpenFactCache(o.Settings, p.Level); err != nil {
		return nil, err
	}
	if p.Vars.Extra, err = p.extraVars(); err != nil {
		return nil, err
	}
	if p.limit, err = inventory.LimitTerms(o.Limit); err != nil {
		return nil, err
	}
	p.Inventory, err = inventory.Load(o.Settings.Inventory, inventory.Options{
		Files: p.Files, Settings: o.Settings, Warn: o.Warn, Plugins: p.inventoryPlugin, NoScripts: o.Sealed, More: o.MoreHosts,
		IsLocalPlugin: func(name string) bool { return p.Router.Plugins.Find(routing.InventoryPlugin, name) != "" },
	})
	if err != nil {
		return nil, err
	}
	p.Vars.Inventory, p.Vars.Magic = p.Inventory, p.magic()
	p.Planner = &expand.Planner{Files: p.Files, Vars: p.Vars, Router: p.Router, Settings: o.Settings, Level: p.Level}
	return p, nil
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

func (p *Session) openBridge() error {
	for _, name := range p.Settings.PythonModules {
		if a := action.All()[playbook.ShortName(name)]; a != nil && a.Traits.Has(spec.ControllerOnly) {
			return &diag.Error{Kind: diag.Options, Msg: "python_modules cannot name " + name + ", which is part of the run itself and not a module on a host"}
		}
	}
	p.Router.Forced, p.Router.Warn = p.Settings.PythonModules, p.Warn
	p.Bridge = pybridge.New(pybridge.Config{
		Router: p.Router, Engine: func() *templating.Engine { return p.Engine }, BaseDir: p.BaseDir, Warn: p.Warn, Verbosity: p.Settings.Verbosity,
		Native: p.Level.NativeTemplates || p.Settings.Jinja2Native, Sealed: p.Sealed,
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
		Setting: p.Settings.Lookup, Guard: p.LookupGuard,
		MatchHosts: func(pattern string) ([]string, error) {
			hosts, err := p.Inventory.Select(inventory.SplitPattern(pattern))
			return inventory.Names(hosts), err
		},
	})
	library := filters.Library(p.Level)
	p.Bridge.Extend(library)
	p.Engine = templating.New(templating.Config{
		Level: p.Level, Native: p.Settings.Jinja2Native, Extensions: p.Settings.Jinja2Extensions, Library: library,
		Decrypt: p.Files.Decrypt, AnsibleManaged: p.Settings.AnsibleManaged,
		Lookup: p.RunLookup, Latent: p.Files.YAML.Latent,
	})
}

func (p *Session) magic() *value.Dict {
	s := p.Settings
	runTags := s.Tags
	if len(runTags) == 0 {
		runTags = []string{"all"}
	}
	var configFile any
	if s.File != "" {
		configFile = s.File
	}
	magic := value.DictOf(
		"ansible_version", value.DictOf("string", p.Level.String(), "full", p.Level.String(), "major", 2, "minor", p.Level.Minor, "revision", p.Level.Patch),
		"ansible_check_mode", p.Check, "ansible_diff_mode", s.Diff, "ansible_forks", s.Forks, "ansible_verbosity", s.Verbosity,
		"ansible_run_tags", runTags, "ansible_skip_tags", s.SkipTags, "ansible_inventory_sources", p.Inventory.Sources,
		"ansible_config_file", configFile,
		"ansible_playbook_python", cmp.Or(p.Router.Plugins.Ansible.Python(), sys.Environ(os.Environ()).LookPath("python3"), "/usr/bin/python3"),
	)
	if p.Limit != "" {
		magic.Set("ansible_limit", p.Limit)
	}
	return magic
}

// extraVars reads each -e: @file, JSON or YAML, or key=value pairs.
func (p *Session) extraVars() (*value.Dict, error) {
	const source = "--extra-vars"
	var all *value.Dict
	for _, argument := range p.ExtraVars {
		var more *value.Dict
		var err error
		switch {
		case argument == "":
		case argument[0] == '@':
			more, err = p.Files.LoadVars(loader.Resolve("", argument[1:]))
		case argument[0] == '/' || argument[0] == '.':
			err = &diag.Error{Kind: diag.Options, Msg: "Please prepend extra_vars filename '" + argument + "' with '@'"}
		case argument[0] == '{' || argument[0] == '[':
			var raw any
			raw, err = p.Files.YAML.Load([]byte(argument), source)
			if more, _ = raw.(*value.Dict); more == nil && err == nil {
				err = &diag.Error{Kind: diag.Options, Msg: "Invalid extra vars data supplied: it could not be made into a dictionary"}
			}
		default:
			at := diag.Pos{File: source}
			if pasted := textfile.InPairs.Find(argument, at); pasted != nil {
				p.Warn(pasted)
			}
			if more, err = playbook.ParseKeyValues(value.Trusted(argument, at), false, at); more.Has(spec.RawParams) {
				p.Warn(diag.Errorf(at, "a word that is no key=value pair sets nothing").WithHint("Quote a value that has blanks, and put @ before a file's name."))
			}
		}
		if err != nil {
			return nil, err
		}
		all = p.Files.Combine(all, more)
	}
	for name, v := range all.All() {
		if secret.IsNamed(name, v) {
			p.Files.Secrets.AddValue(v)
		}
	}
	return all, nil
}

// Hosts returns the hosts that a pattern's terms select within --limit.
func (p *Session) Hosts(terms []string) ([]*inventory.Host, error) {
	hosts, err := p.Inventory.Select(terms)
	if err != nil || len(p.limit) == 0 {
		return hosts, err
	}
	allowed, err := p.Inventory.Select(p.limit)
	isAllowed := inventory.Set(allowed)
	return slices.DeleteFunc(hosts, func(host *inventory.Host) bool { return !isAllowed[host] }), err
}

// CheckInventory warns of an empty inventory, and refuses a --limit that leaves nothing of it.
func (p *Session) CheckInventory() error {
	if len(p.Inventory.Hosts()) == 0 {
		if p.Settings.LocalhostWarning {
			p.Warn(&diag.Error{Msg: "provided hosts list is empty, only localhost is available. Note that the implicit localhost does not match 'all'"})
		}
		return nil
	}
	allowed, err := p.Inventory.Select(p.limit)
	if err == nil && len(p.limit) > 0 && len(allowed) == 0 {
		return &diag.Error{Msg: "Specified inventory, host pattern and/or --limit leaves us with no hosts to target"}
	}
	return err
}
