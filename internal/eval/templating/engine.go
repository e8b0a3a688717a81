// Package templating gives Jinja templates the meaning that they have in Ansible, at each level.
//
// Up to 2.18 a template makes text, and text that looks like a list, a dictionary or a boolean
// is read back as one. From 2.19 a template gives its value with its type, and an undefined value
// fails only where it is used.
package templating

import (
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// Env is where a template is evaluated. A filter gets it from jinja.Call.Env.
type Env interface {
	// Get returns a variable's value, already passed through Engine.Resolve.
	Get(name string) (v any, found bool, err error)
	Names() []string
	// With returns an overlay of further raw variables.
	With(raw *value.Dict) Env
	// SearchPath returns ansible_search_path.
	SearchPath() []string
	// MarkImpure says that the result must not be cached.
	MarkImpure()
	// MarkUntrusted says that data from a lookup was read.
	MarkUntrusted()
	// UntrustedReads grows whenever host or lookup data is read. Text that was built while it
	// grew is never evaluated.
	UntrustedReads() int
	Warn(w *diag.Error)
}

// RawEnv is an Env that can also give a variable as it was written. Up to 2.18, "{{ port }}" keeps
// a number's type only if port was written as a number, and not as another template. With a
// plain Env the type is always kept.
type RawEnv interface {
	Env
	Raw(name string) (raw any, found bool)
}

// SupposingEnv is an Env that may ask for some missing fields to read as nothing, in variables' definitions too.
type SupposingEnv interface {
	Absent() func(*UndefinedError) bool
}

// Config sets up an Engine.
type Config struct {
	Level      compat.Level
	Native     bool           // the setting jinja2_native
	Extensions []string       // the setting jinja2_extensions; do and loopcontrols are known
	Library    *jinja.Library // the engine works on a copy; nil means Jinja's own
	// Lookup runs a lookup plugin. The options exclude wantlist, errors and allow_unsafe.
	// It marks env as impure and untrusted if the plugin reads anything but variables.
	Lookup func(env Env, name string, terms []any, options *value.Dict) ([]any, error)
	// Decrypt opens vaulted data.
	Decrypt        func(data []byte) ([]byte, error)
	AnsibleManaged string // the setting of that name; empty means "Ansible managed"
	// Latent marks the text that is a template once it is a variable's value. It may be nil.
	Latent *value.Marks[*value.Template]
	// Unsafe marks the text that is tagged !unsafe. It may be nil.
	Unsafe *value.Marks[bool]
	// Revise, if set, returns what a template's file is taken to hold.
	Revise func(path string, content []byte) []byte
}

// Engine evaluates templates. It is safe for concurrent use.
type Engine struct {
	// VariableNames marks what the varnames lookup lists.
	VariableNames value.Marks[bool]

	config       Config
	level        compat.Level
	syntax       jinja.Syntax  // of a template in a playbook
	inline, file jinja.Dialect // for such a template, and for one in a file of its own

	sources sync.Map // sourceKey to *compiled
	files   sync.Map // fileKey to *templateFile
	carried sync.Map // text to *value.Template; see Carried
	hints   sync.Map // see suggestVariable
	warned  sync.Map // the text of each warning given
	// verbatim marks the results of to_json and its like. Up to 2.18 these are never read back as
	// literals, however many variables they pass through, while equal text from elsewhere is.
	verbatim  value.Marks[bool]
	decrypted value.Marks[string] // the plain texts of vaulted values, with their ciphertexts
	lazies    recursionGuard
}

// New returns an engine.
func New(config Config) *Engine {
	level := config.Level
	e := &Engine{config: config, level: level}
	library := config.Library
	if library == nil {
		library = jinja.NewLibrary()
	}
	library = library.Clone()
	e.addGlobals(library)
	e.addVaultTests(library)

	extension := func(name string) bool {
		return slices.ContainsFunc(config.Extensions, func(full string) bool { return strings.HasSuffix(full, ".ext."+name) })
	}
	e.syntax = jinja.Syntax{
		TrimBlocks: true, Escapes: jinja.NoEscapes, Do: extension("do"), LoopControls: extension("loopcontrols"),
		Embedding: lookupFunctions, EmbedInOperands: !level.NativeTemplates,
	}
	e.file = jinja.Dialect{
		Library:            library,
		Print:              e.print,
		Embedded:           func(t *value.Template, vars jinja.Variables) (any, error) { return e.Resolve(t, vars.(Env)) },
		Derived:            e.derived,
		Structural:         structural,
		DropNone:           level.NativeTemplates,
		PropagateUndefined: level.DeferredUndefined,
		EagerVariables:     !level.DeferredUndefined,
		EagerNames:         !level.DeferredUndefined,
		EagerRanges:        !level.NativeTemplates,
		SetViews:           !level.NativeTemplates,
		StrictItems:        level.DeferredUndefined && !level.Unpinned,
		StrictDefault:      level.DeferredUndefined && !level.Unpinned,
		WrapKeepsSpace:     !level.NativeTemplates,
		SumsIntsExactly:    level.NativeTemplates,
		FreshOperands:      level.NativeTemplates,
		HidePrivate:        level.SandboxedTemplates && !level.Unpinned,
	}

	if level.NativeTemplates {
		e.file.Awaken = e.awaken
	}
	if level.Unpinned {
		e.file.TestedUndefined = e.warnOfTestedUndefined
	}
	if !level.NativeTemplates {
		e.file.Lasting = func(filter, text string) bool {
			return (e.config.Native || looksLikeLiteral(text)) && givesVerbatim(filter)
		}
	}
	e.inline = e.file
	e.inline.Capture = e.outputValue
	if level.NativeTemplates {
		e.syntax.Escapes, e.file.Capture = jinja.RawEscapes, e.outputValue
	} else {
		e.syntax.EmbeddingKeywords = []string{"template_vars"}
	}
	return e
}

// IsMarked reports whether v is a string that means more than an equal one: see value.Marks.
func (e *Engine) IsMarked(v any) bool {
	return e.verbatim.Has(v) || e.decrypted.Has(v) || e.VariableNames.Has(v) || e.config.Latent.Has(v) || e.config.Unsafe.Has(v)
}

// IsNative reports whether the setting jinja2_native is on, at a level where that means something.
func (e *Engine) IsNative() bool { return e.config.Native && !e.level.NativeTemplates }

// warnOnce gives a warning unless the same has been given for the same place.
func (e *Engine) warnOnce(env Env, w *diag.Error) {
	if _, given := e.warned.Load(w.Error()); given || SpoilTrial(env) {
		return
	}
	if _, given := e.warned.LoadOrStore(w.Error(), true); !given && env != nil {
		env.Warn(w)
	}
}

// SpoilTrial reports whether env is evaluating a task before its turn, and so must cause nothing. That trial is then void.
func SpoilTrial(env any) bool {
	trial, mayBeTrial := env.(interface{ SpoilTrial() bool })
	return mayBeTrial && trial.SpoilTrial()
}

// refuse returns problem, which is about something that 2.18 accepted and later levels do not.
// If no level is pinned, it warns instead.
func (e *Engine) refuse(env Env, problem *diag.Error) error {
	if !e.level.Unpinned {
		return problem
	}
	problem.Msg += " (accepted, but ansible-core 2.19 and later refuse it)"
	e.warnOnce(env, problem)
	return nil
}

func (e *Engine) warnOfTestedUndefined(u *jinja.Undefined, name string, variables jinja.Variables) {
	problem := diag.Errorf(u.At, "'%s' is given an undefined value: %s", name, u).WithHint("Add '| default(none)'.")
	_ = e.refuse(variables.(Env), problem)
}

// Library returns the engine's filters, tests and globals, which must not be changed.
func (e *Engine) Library() *jinja.Library { return e.inline.Library }
