package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// flagSet is a command's flags, read as Python's argparse reads them.
type flagSet struct {
	*pflag.FlagSet
	usage   string
	aliases map[string]string
}

func newFlagSet(usage string) *flagSet {
	f := &flagSet{FlagSet: pflag.NewFlagSet("gplay", pflag.ContinueOnError), usage: usage, aliases: map[string]string{}}
	f.SortFlags = false
	f.SetOutput(io.Discard)
	f.BoolP("help", "h", false, "show this help")
	return f
}

// alias gives a long flag another name.
func (f *flagSet) alias(other, name string) { f.aliases[other] = name }

// choice adds a flag that takes one of a few words.
func (f *flagSet) choice(target *string, name, usage string, choices ...string) {
	f.choiceP(target, name, "", usage, choices...)
}

// choiceP is choice for a flag that has a letter too.
func (f *flagSet) choiceP(target *string, name, short, usage string, choices ...string) {
	f.FuncP(name, short, usage, func(given string) error {
		if !slices.Contains(choices, given) {
			return fmt.Errorf("choose from %s", strings.Join(choices, ", "))
		}
		*target = given
		return nil
	})
}

// parse reads the arguments, and returns them again with every long flag spelt in full.
func (f *flagSet) parse(c *console.Console, args []string) ([]string, error) {
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if long, isLong := strings.CutPrefix(args[i], "--"); isLong {
			typed, v, hasValue := strings.Cut(long, "=")
			name, err := f.complete(typed)
			if err != nil {
				return nil, err
			}
			if args[i] = "--" + name; hasValue {
				args[i] += "=" + v
			}
		}
		if f.takesNext(args[i]) {
			i++
		}
	}
	if err := f.Parse(args); err != nil {
		return nil, usageError(err.Error())
	}
	if helped, _ := f.GetBool("help"); helped {
		c.Println(console.Plain, f.help(c.Columns+20))
		return nil, helpShown{f}
	}
	return args, nil
}

// takesNext reports whether arg is a flag, spelt in full, whose value is the next argument.
func (f *flagSet) takesNext(arg string) bool {
	if name, isLong := strings.CutPrefix(arg, "--"); isLong {
		flag := f.Lookup(name)
		return flag != nil && flag.NoOptDefVal == ""
	}
	return f.valueIndex(arg) == len(arg)
}

// group gives each argument before any "--", with its value if that is another word. They have been parsed.
func (f *flagSet) group(args []string) (groups [][]string, rest []string) {
	for len(args) > 0 && args[0] != "--" {
		length := 1
		if f.takesNext(args[0]) {
			length = 2
		}
		groups, args = append(groups, args[:length]), args[length:]
	}
	return groups, args
}

// valueIndex returns where the value starts in a cluster of short flags such as -be@file. It
// returns -1 if none of them takes one, and for any other kind of argument.
func (f *flagSet) valueIndex(cluster string) int {
	if !strings.HasPrefix(cluster, "-") || strings.HasPrefix(cluster, "--") {
		return -1
	}
	for i := 1; i < len(cluster); i++ {
		if flag := f.ShorthandLookup(cluster[i : i+1]); flag != nil && flag.NoOptDefVal == "" {
			return i + 1
		}
	}
	return -1
}

// complete returns the long flag that typed names or is an unambiguous prefix of. Ansible's
// flags come first, so that gplay's own take no prefix away from a script.
func (f *flagSet) complete(typed string) (string, error) {
	names := map[string]string{}
	f.VisitAll(func(flag *pflag.Flag) { names[flag.Name] = flag.Name })
	maps.Copy(names, f.aliases)
	if name, exact := names[typed]; exact {
		return name, nil
	}
	var matches, all []string
	for spelling, name := range names {
		if all = append(all, "--"+spelling); strings.HasPrefix(spelling, typed) && !slices.Contains(matches, name) {
			matches = append(matches, name)
		}
	}
	if inherited := slices.DeleteFunc(slices.Clone(matches), func(name string) bool { return slices.Contains(ownFlags, name) }); len(inherited) > 0 {
		matches = inherited
	}
	switch slices.Sort(matches); len(matches) {
	case 0:
		return "", usageError("unrecognized argument: --" + typed).WithHint(diag.DidYouMean("--"+typed, all))
	case 1:
		return matches[0], nil
	}
	return "", usageError("ambiguous option: --" + typed + " could match --" + strings.Join(matches, ", --"))
}

// refuseTogether fails if a flag is given with any of some others.
func (f *flagSet) refuseTogether(flag string, others ...string) error {
	if i := slices.IndexFunc(others, f.Changed); i >= 0 && f.Changed(flag) {
		return usageError("--" + flag + " is not allowed with --" + others[i])
	}
	return nil
}

func usageError(message string) *diag.Error {
	return &diag.Error{Kind: diag.Usage, Msg: message, Hint: "See --help."}
}
