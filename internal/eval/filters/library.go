// Package filters holds Ansible's filters and tests, and those of the collections that playbooks commonly use.
package filters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/filters/ipaddr"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// library is a jinja.Library that is being filled.
type library struct {
	*jinja.Library
	level   compat.Level
	environ sys.Environ
}

// Library returns Jinja's filters, tests and globals together with Ansible's, as they are at a level.
func Library(level compat.Level) *jinja.Library { return LibraryIn(nil, level) }

// LibraryIn is Library for a run with an environment of its own.
func LibraryIn(environ sys.Environ, level compat.Level) *jinja.Library {
	l := library{jinja.NewLibrary(), level, environ}
	l.AddPrefix("ansible.builtin.")
	l.AddPrefix("ansible.legacy.")
	for _, add := range []func(){
		l.addLogic, l.addText, l.addEncodings, l.addURLs, l.addPaths, l.addRegexes, l.addNumbers,
		l.addLists, l.addSets, l.addDicts, l.addFormats, l.addTimes, l.addRandom, l.addSecrets,
		l.addVersions, l.addResults, l.addAddresses, l.addCertificates,
	} {
		add()
	}
	return l.Library
}

func (l library) addAddresses() {
	// These check their arguments as a module does, for which None is no text and a view is nothing at all.
	check := func(c *jinja.Call, in any, takesText, takesLists bool) error {
		if !l.level.NullIsEmptyText && (in == nil || takesText && len(c.Args) > 0 && c.Args[0] == nil) {
			return jinja.WrongType(c, "text", nil)
		} else if c.IsDictView() && !takesLists {
			return fmt.Errorf("%s cannot take a %s", c.Name, c.View())
		}
		return nil
	}
	for name, filter := range ipaddr.Filters() {
		takesLists := slices.Contains([]string{"ipaddr", "ipv4", "ipv6", "ipwrap"}, name)
		takesText := takesLists || slices.Contains([]string{"cidr_merge", "hwaddr", "macaddr", "ip4_hex", "ipsubnet"}, name)
		f := func(c *jinja.Call, in any) (any, error) {
			if err := check(c, in, takesText, takesLists); err != nil {
				return nil, err
			}
			if missing := l.undefinedOption(c, in, !takesLists); missing != nil {
				return nil, missing
			}
			if items, _ := value.Items(in); name == "reduce_on_network" && !l.level.NullIsEmptyText && slices.Contains(items, nil) {
				return nil, jinja.WrongType(c, "text", nil)
			}
			return filter(c, in)
		}
		var traits jinja.Trait
		if name == "ipwrap" { // it hands on what is no address
			traits = l.whileEager(jinja.Selective)
		}
		if takesLists {
			traits |= jinja.ChecksInput
		}
		l.AddFilter("ansible.utils."+name, f, traits)
		l.AddFilter("ansible.netcommon."+name, f, traits)
		if l.level.BareNetFilters {
			l.AddFilter(name, f, traits)
		}
	}
	for name, f := range ipaddr.Tests() {
		l.AddTest("ansible.utils."+name, func(c *jinja.Call, in any) (bool, error) {
			if missing := l.undefinedOption(c, in, true); missing != nil && !l.level.DeferredUndefined {
				return false, missing
			}
			for _, argument := range slices.Concat(c.Args, c.Kwargs.Values()) {
				if items, _ := value.Items(argument); !l.level.NullIsEmptyText && (argument == nil || slices.Contains(items, nil)) {
					return false, jinja.WrongType(c, "a network", nil)
				}
			}
			holds, err := f(c, in)
			return holds, cmp.Or(check(c, in, true, false), err)
		})
	}
}

// undefinedOption finds an undefined value among what a plugin of ansible.utils checks as a module's options.
func (l library) undefinedOption(c *jinja.Call, in any, inputIsOption bool) *jinja.Undefined {
	if missing := jinja.FindUndefined(value.Tuple(c.Args)); missing != nil || !inputIsOption || l.level.DeferredUndefined {
		return missing
	}
	return jinja.FindUndefined(in)
}

// whileEager gives a trait only at the levels that do not defer undefined values.
func (l library) whileEager(trait jinja.Trait) jinja.Trait {
	if l.level.DeferredUndefined {
		return 0
	}
	return trait
}

// addTest adds a test under each of several names, which spaces separate.
func (l library) addTest(names string, f jinja.TestFunc, traits ...jinja.Trait) {
	for name := range strings.FieldsSeq(names) {
		l.AddTest(name, f, traits...)
	}
}

// markImpure says that the result depends on more than the input and the arguments.
func markImpure(c *jinja.Call) {
	if env, ok := c.Env().(templating.Env); ok {
		env.MarkImpure()
	}
}

// passOver warns of keywords that Ansible's filter takes no notice of, and that playbooks therefore have.
func passOver(c *jinja.Call, keywords *value.Dict) {
	env, canWarn := c.Env().(templating.Env)
	for name := range keywords.All() {
		if canWarn {
			env.Warn(diag.Errorf(diag.Pos{}, "the %s filter has no option '%s'", c.Name, name))
		}
	}
}

func impure(f jinja.FilterFunc) jinja.FilterFunc {
	return func(c *jinja.Call, in any) (any, error) {
		markImpure(c)
		return f(c, in)
	}
}

// textOf binds the arguments, and returns the input as text whatever its type.
func textOf(c *jinja.Call, in any, params ...any) (string, error) {
	if err := c.Bind(params...); err != nil {
		return "", err
	}
	if bytes, ok := in.(value.Bytes); ok {
		return string(bytes), nil
	}
	return jinja.Text(in)
}

// stringOf is textOf for an input that must be a string.
func stringOf(c *jinja.Call, in any, params ...any) (string, error) {
	switch in.(type) {
	case string, value.Bytes:
		return textOf(c, in, params...)
	}
	return "", jinja.WrongType(c, "a string", in)
}

// itemsOf binds the arguments, and returns what iterating over the input gives.
func itemsOf(c *jinja.Call, in any, params ...any) ([]any, error) {
	if err := c.Bind(params...); err != nil {
		return nil, err
	}
	return jinja.Iterate(in)
}

func dictOf(c *jinja.Call, in any) (*value.Dict, error) {
	if !jinja.IsMapping(in) {
		return nil, jinja.WrongType(c, "a dictionary", in)
	}
	return jinja.AsDict(in)
}

// onString makes a filter with no arguments.
func onString[T any](f func(string) T) jinja.FilterFunc {
	return func(c *jinja.Call, in any) (any, error) {
		text, err := stringOf(c, in)
		if err != nil {
			return nil, err
		}
		return f(text), nil
	}
}

func checkChoice(c *jinja.Call, parameter, given string, choices ...string) error {
	if slices.Contains(choices, given) {
		return nil
	}
	return fmt.Errorf("%s: %s must be one of %s, not '%s'", c.Name, parameter, strings.Join(choices, ", "), given)
}
