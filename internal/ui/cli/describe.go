package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// Description is a command's help, for the manual page and the shells' completions.
type Description struct {
	Name  string // empty for the command that runs playbooks
	Usage string
	Flags []Flag
}

// Flag describes one flag. Value names its argument, and is empty if it takes none.
type Flag struct{ Long, Short, Value, Help string }

// helpShown ends a command that has printed the help for some flags.
type helpShown struct{ flags *flagSet }

func (helpShown) Error() string { return "help was printed" }

// Describe asks every command for its help, so that the manual cannot disagree with the program.
func Describe() []Description {
	var descriptions []Description
	for _, c := range commands() {
		in := &invocation{settings: config.Defaults()}
		in.console = console.New(io.Discard, io.Discard, in.settings)
		description := Description{Name: c.name}
		_, err := c.run(in, []string{"--help"})
		if shown, helped := errors.AsType[helpShown](err); helped {
			description.Usage, description.Flags = shown.flags.usage, shown.flags.describe()
		}
		descriptions = append(descriptions, description)
	}
	return descriptions
}

func (f *flagSet) describe() (flags []Flag) {
	f.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		value, help := pflag.UnquoteUsage(flag)
		if flag.NoOptDefVal != "" {
			value = ""
		}
		flags = append(flags, Flag{flag.Name, flag.Shorthand, value, help})
	})
	return flags
}

// help lays out the usage and a table of the flags. pflag's own shows "[=true|false]" on each switch.
func (f *flagSet) help(width int) string {
	const helpColumn = 34
	var text strings.Builder
	text.WriteString(f.usage + "\n\nFlags:")
	for _, flag := range f.describe() {
		line := strings.TrimRight("      --"+flag.Long+" "+flag.Value, " ")
		if flag.Short != "" {
			line = "  -" + flag.Short + ", " + strings.TrimLeft(line, " ")
		}
		for i, word := range strings.Fields(flag.Help) {
			if i == 0 && len(line) >= helpColumn || i > 0 && len(line)+1+len(word) > width {
				text.WriteString("\n" + line)
				line = ""
			}
			line = fmt.Sprintf("%-*s %s", helpColumn, line, word)
		}
		text.WriteString("\n" + line)
	}
	return text.String()
}
