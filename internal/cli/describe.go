package cli

import (
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gplay-project/gplay/internal/config"
	"github.com/gplay-project/gplay/internal/loader"
	"github.com/gplay-project/gplay/internal/output"
)

// Description is a command's help, for the manual page and the shells' completions.
type Description struct {
	Name  string // empty for the command that runs playbooks
	Usage string
	Flags []Flag
}

// Flag describes one flag. Value names its argument, and is empty if it takes none.
type Flag struct{ Long, Short, Value, Help string }

// helpShown is errHelped with the flags that the help was about.
type helpShown struct{ flags *flagSet }

func (helpShown) Error() string { return errHelped.Error() }
func (helpShown) Unwrap() error { return errHelped }

// Describe asks every command for its help, so that the manual cannot disagree with the program.
func Describe() []Description {
	commands := subcommands()
	commands[""] = playbookCommand
	var descriptions []Description
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		in := &invocation{settings: config.Defaults(), secrets: &loader.Secrets{}}
		in.console = output.NewConsole(io.Discard, io.Discard, in.settings)
		description := Description{Name: name}
		var shown helpShown
		if _, err := commands[name](in, []string{"--help"}); errors.As(err, &shown) {
			description.Usage = shown.flags.usage
			shown.flags.VisitAll(func(flag *pflag.Flag) {
				value, help := pflag.UnquoteUsage(flag)
				if flag.NoOptDefVal != "" {
					value = ""
				}
				description.Flags = append(description.Flags, Flag{flag.Name, flag.Shorthand, value, help})
			})
		}
		descriptions = append(descriptions, description)
	}
	return descriptions
}
