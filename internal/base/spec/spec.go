// Package spec describes modules, actions and flow keywords: their options, how those are validated,
// their results and their traits. Other code asks for a trait, and never tests a module's name.
package spec

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/value"
)

// RawParams is the argument that holds the free-form text of command, include_tasks and the like.
const RawParams = "_raw_params"

// Info describes a module apart from its options.
type Info struct {
	Name     string   // the fully qualified name, such as "ansible.builtin.stat"
	Aliases  []string // other fully qualified names
	Summary  string   // one sentence for the reference
	Others   string   // the same, for the arguments of one that Forwards
	Untested string   // says what could be tested only against canned tool output
	LoggedAs string   // its name in a host's log, where Ansible reaches it through an action
	Traits   Trait
	Managers []string // the package managers of which a host needs one, the usual one first; nil if any host will do

	Imitation Imitation

	// Returns lists every top-level key that a result can have, beyond those common to all
	// modules. Reading any other key is reported as a typo, so nil, which turns that off, is
	// better than a list with a gap.
	Returns []string
	// ReturnsWithin does the same for the dictionaries under some of those keys.
	ReturnsWithin map[string][]string
	// Facts names the facts that do not start with "ansible_". The value of the option FactSuffix ends each.
	Facts      []string
	FactSuffix string

	// Rules between options. Each names options by their main name.
	MutuallyExclusive, RequiredOneOf, RequiredTogether [][]string
	RequiredIf                                         []RequiredIf
	Withdrawn                                          []Withdrawn
	// Tolerates names arguments that are no options, but that Ansible lets pass with no effect.
	Tolerates []string
	// Check is a rule that those above cannot state. It gets the arguments as given, and any may be Unknown.
	Check func(args *value.Dict) *Refusal

	// Secret, if set, names an option that is a secret given these arguments, or returns "". Invocation
	// masks it; the module itself must Hide it.
	Secret func(args *value.Dict) string
}

// Withdrawn is an option that is refused with a message, except at the levels that still have it.
type Withdrawn struct {
	Option, Message string
	Unless          func(compat.Level) bool // nil if none has
}

// Spec is the whole description of a module.
type Spec struct {
	Info
	// Options returns the options, in the order of the argument struct.
	Options  func() []Option
	argsType reflect.Type
}

// Of describes a module whose options are the tagged fields of A; see Option for the tags.
func Of[A any](info Info) *Spec {
	argsType := reflect.TypeFor[A]()
	return &Spec{info, sync.OnceValue(func() []Option { return optionsOf(argsType, nil) }), argsType}
}

// ShortName returns a name without its collection.
func ShortName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// Option returns the option with a name or an alias, or nil. It, HoldsConditions and FactNames take a nil Spec.
func (s *Spec) Option(name string) *Option {
	if s == nil {
		return nil
	}
	options := s.Options()
	for i := range options {
		if options[i].Name == name || slices.Contains(options[i].Aliases, name) {
			return &options[i]
		}
	}
	return nil
}

// HoldsConditions reports whether an argument reaches its action as it was written.
func (s *Spec) HoldsConditions(name string) bool {
	option := s.Option(name)
	return option != nil && option.Conditions
}

// Accepts reports whether an argument may have a name.
func (s *Spec) Accepts(name string) bool {
	return s.Traits.Has(Forwards) || s.Option(name) != nil || slices.Contains(s.Tolerates, name)
}

// OptionNames lists, sorted and with their aliases, the options that a user may write.
func (s *Spec) OptionNames() (names []string) {
	for _, option := range s.Options() {
		names = append(names, option.Names()...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "_") })
}

// FactNames lists the facts that a task with these arguments adds, beyond those that start with "ansible_".
func (s *Spec) FactNames(args *value.Dict) (names []string) {
	if s == nil {
		return nil
	}
	for _, name := range s.Facts {
		names = append(names, name+args.Text(s.FactSuffix))
	}
	return names
}
