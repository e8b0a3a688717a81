// Package lookups holds the lookup plugins, which lookup(), query() and with_NAME run on the controller.
package lookups

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// SubfolderOption is the option through which a task tells first_found where its action looks:
// "files", "templates" or "vars". Other lookups pass over it.
const SubfolderOption = "_subdir"

// Config gives the lookups what they need from the run. A lookup whose function is nil fails.
type Config struct {
	Level  compat.Level
	Engine func() *templating.Engine
	// Decrypt opens vaulted data.
	Decrypt func(data []byte) ([]byte, error)
	// MatchHosts returns the names of the hosts that an inventory pattern selects.
	MatchHosts func(pattern string) (*value.List, error)
	// Settings are what the config lookup reads. If nil, it reads the defaults.
	Settings *config.Settings
	// Guard, if set, is given the short name of each lookup that reaches outside the run, before it runs.
	// It refuses with an error, or answers in the lookup's place by returning handled.
	Guard   func(name string, terms []any, options *value.Dict) (results []any, handled bool, err error)
	Environ sys.Environ // nil means the process's
}

// Set runs lookups. It is safe for concurrent use.
type Set struct {
	config    Config
	passwords sync.Mutex // Hosts that ask for a new password at once must all get the same one.
}

// New returns the lookups of a run.
func New(c Config) *Set { return &Set{config: c} }

// A reach says what a lookup's result depends on.
type reach int

const (
	termsOnly   reach = iota // or on variables, whose reads are tracked
	readsState               // of the controller
	readsFiles               // there
	sideEffects              // on the controller or beyond
)

type plugin struct {
	run     func(*call) ([]any, error)
	reach   reach
	options string // their names, which spaces separate
}

var plugins = sync.OnceValue(func() map[string]plugin {
	return map[string]plugin{
		"config":              {setting, readsState, "on_missing plugin_name plugin_type show_origin"},
		"csvfile":             {csvfile, readsFiles, csvOptions},
		"dict":                {dict, termsOnly, ""},
		"env":                 {environment, readsState, "default"},
		"file":                {file, readsFiles, "lstrip rstrip"},
		"fileglob":            {fileglob, readsFiles, ""},
		"first_found":         {firstFound, readsFiles, "files paths skip"},
		"indexed_items":       {indexedItems, termsOnly, ""},
		"ini":                 {ini, readsFiles, iniOptions},
		"inventory_hostnames": {inventoryHostnames, readsState, ""},
		"items":               {items, termsOnly, ""},
		"lines":               {lines, sideEffects, ""},
		"list":                {list, termsOnly, ""},
		"nested":              {nested, termsOnly, ""},
		"password":            {password, sideEffects, passwordOptions},
		"pipe":                {pipe, sideEffects, ""},
		"random_choice":       {randomChoice, readsState, ""},
		"sequence":            {sequence, termsOnly, sequenceOptions},
		"subelements":         {subelements, termsOnly, "skip_missing"},
		"template":            {template, readsState, templateOptions},
		"together":            {together, termsOnly, ""},
		"unvault":             {unvault, readsFiles, ""},
		"url":                 {fetchURLs, sideEffects, urlOptions},
		"varnames":            {varnames, readsState, ""},
		"vars":                {variables, termsOnly, "default"},

		// From community.general, to which Ansible redirects their short names.
		"cartesian": {cartesian, termsOnly, ""},
		"filetree":  {filetree, readsFiles, "exclude"},
		"flattened": {flattened, termsOnly, ""},
	}
})

func shortName(name string) string {
	switch name {
	case "community.general.cartesian", "community.general.filetree", "community.general.flattened":
		return strings.TrimPrefix(name, "community.general.")
	}
	return playbook.ShortName(name)
}

// Has reports whether a lookup is native.
func (s *Set) Has(name string) bool {
	_, found := plugins()[shortName(name)]
	return found
}

// OnlyReads reports whether a lookup is native, and runs no program, writes no file and opens no connection.
func OnlyReads(name string) bool {
	p, native := plugins()[shortName(name)]
	return native && p.reach != sideEffects
}

// Names lists the native lookups.
func (s *Set) Names() []string { return slices.Collect(maps.Keys(plugins())) }

// Run runs a lookup on terms that are already templated. The options may be nil.
func (s *Set) Run(env templating.Env, name string, terms []any, options *value.Dict) ([]any, error) {
	short := shortName(name)
	p, native := plugins()[short]
	preview, _ := env.(previewEnv)
	mayBeKnown := preview != nil && preview.IsPreview() && (p.reach == readsFiles || short == "template")
	if (!native || p.reach != termsOnly) && !mayBeKnown {
		markOutside(env)
	}
	if options.Has(SubfolderOption) && short != "first_found" {
		options = options.Clone().Drop(SubfolderOption)
	}
	if s.config.Guard != nil && (!native || p.reach != termsOnly) {
		if results, handled, err := s.config.Guard(short, terms, options); handled || err != nil {
			return results, err
		}
	}
	if !native {
		return nil, diag.Errorf(diag.Pos{}, "lookup plugin (%s) not found", name).
			WithHint(diag.DidYouMean(short, s.Names()))
	}
	if p.reach != termsOnly && short != "first_found" && short != "random_choice" {
		if missing := jinja.FindUndefined(value.Tuple(terms)); missing != nil {
			return nil, missing
		}
	}
	var budget value.Budget // a lookup may flatten its terms
	if err := budget.SpendAll(value.Tuple(terms)); err != nil {
		return nil, &Error{short, err}
	}
	// Ansible passes over an option that it does not know, so playbooks have them.
	for option := range options.All() {
		if known := strings.Fields(p.options); option != SubfolderOption && !slices.Contains(known, option) {
			env.Warn(diag.Errorf(diag.Pos{}, "the %s lookup has no option '%s'", short, option).WithHint(diag.DidYouMean(option, known)))
		}
	}
	c := &call{Set: s, env: env, terms: terms}
	c.options = c.withFlagsRead(options)
	results, err := p.run(c)
	if mayBeKnown && (c.sought == nil || !preview.KnowsFiles(c.sought, short == "template" && errors.Is(err, ErrNoFile))) {
		markOutside(env)
	}
	if _, isUndefined := err.(*jinja.Undefined); err != nil && !isUndefined { //nolint:errorlint // A wrapped one is wrapped again.
		return nil, &Error{short, err}
	}
	return results, err
}

// previewEnv is an Env in which a lookup's result may count as known, if its files cannot change.
type previewEnv interface {
	IsPreview() bool
	KnowsFiles(names []string, isMissingTemplate bool) bool
}

func markOutside(env templating.Env) {
	env.MarkImpure()
	env.MarkUntrusted()
}

// Error is the failure of a native lookup. A with_ loop reports only its cause, as Ansible does.
type Error struct {
	Lookup string
	Cause  error
}

func (e *Error) Error() string { return fmt.Sprintf("the %s lookup failed: %s", e.Lookup, e.Cause) }

func (e *Error) Unwrap() error { return e.Cause }

func (c *call) environ() sys.Environ { return c.config.Environ.OrProcess() }
