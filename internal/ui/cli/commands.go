package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
)

// A command carries out the words after its name, and returns the exit status.
type command func(in *invocation, args []string) (int, error)

// namedCommand is a row of the table from which help, links, the manual and completions are made.
type namedCommand struct {
	name    string // the first word, which chooses it unless a file has that name; see choose
	link    string // the program of Ansible's that it stands in for, if any
	run     command
	summary string
}

// commands lists them in the order of the help. The first needs no name.
func commands() []namedCommand {
	return []namedCommand{
		{"", "ansible-playbook", playbookCommand, "run playbooks"},
		{"run", "ansible", adHocCommand, "run one module"},
		{"plan", "", planCommand, "say what a run would do"},
		{"resume", "", resumeCommand, "carry on a run that failed or was stopped"},
		{"runs", "", runsCommand, "list the runs that can be resumed"},

		{"inventory", "ansible-inventory", inventoryCommand, "show the inventory"},
		{"vault", "ansible-vault", vaultCommand, "encrypt and decrypt"},
		{"galaxy", "ansible-galaxy", galaxyCommand, "install roles and collections"},

		{"test", "", testCommand, "test roles against mock hosts"},
		{"check", "", checkCommand, "find mistakes without running anything"},
		{"explain", "", explainCommand, "say where a variable gets its value"},

		{"doc", "ansible-doc", docCommand, "describe modules, plugins and roles"},
		{"config", "ansible-config", configCommand, "show the settings"},
		{"pull", "ansible-pull", pullCommand, "run a repository's playbook on this machine"},
		{"links", "", linksCommand, "put gplay under the names of Ansible's programs"},
		{"version", "", versionCommand, "show the version"},
		{"help", "", helpCommand, "show the help of a command"},
	}
}

func subcommands() []namedCommand { return commands()[1:] }

// subcommand returns nil if there is none of that name.
func subcommand(name string) command {
	if i := slices.IndexFunc(subcommands(), func(c namedCommand) bool { return c.name == name }); i >= 0 {
		return subcommands()[i].run
	}
	return nil
}

// choose returns the command that the program's name or its first word asks for, with its arguments.
func choose(argv []string) (command, []string) {
	args := argv[1:]
	for _, c := range commands() {
		if c.link == filepath.Base(argv[0]) {
			return c.run, args
		}
	}
	switch {
	case len(args) == 0 || loader.IsLoadable(args[0]) && !isInspection(args[0]): // a project must not turn a check into a run
		return playbookCommand, args
	case subcommand(args[0]) != nil:
		return subcommand(args[0]), args[1:]
	case isMistyped(args[0]):
		return mistypedCommand, args
	}
	return playbookCommand, args
}

// isMistyped reports whether a first word is near a command's name, and can be no flag or playbook.
func isMistyped(word string) bool {
	_, err := os.Lstat(word)
	return err != nil && !strings.ContainsAny(word, "-./") && suggestCommand(word) != ""
}

// mistypedCommand comes before the flags are read, as they are those of the command that was meant.
func mistypedCommand(_ *invocation, args []string) (int, error) {
	return 0, &diag.Error{Msg: "the playbook: " + args[0] + " could not be found", Hint: suggestCommand(args[0])}
}

func suggestCommand(word string) string {
	names := value.Map(subcommands(), func(c namedCommand) string { return c.name })
	if near := diag.Nearest(word, names); near != "" {
		return "Did you mean 'gplay " + near + "'?"
	}
	return ""
}

// commandList has a line for each subcommand, each after a line end.
func commandList() string {
	var list strings.Builder
	for _, c := range subcommands() {
		fmt.Fprintf(&list, "\n  gplay %-11s %s", c.name, c.summary)
		if c.link != "" {
			list.WriteString(", as " + c.link + " does")
		}
	}
	return list.String()
}

const helpUsage = `Usage: gplay help [COMMAND]

Shows the help of a command, or of gplay itself.`

func helpCommand(in *invocation, args []string) (int, error) {
	f := newFlagSet(helpUsage)
	if _, err := f.parse(in.console, args); err != nil {
		return 0, err
	} else if f.NArg() == 0 {
		return playbookCommand(in, []string{"--help"})
	}
	run := subcommand(f.Arg(0))
	if run == nil {
		return 0, &diag.Error{Kind: diag.Usage, Msg: "gplay has no command called " + f.Arg(0), Hint: suggestCommand(f.Arg(0))}
	}
	return run(in, append(f.Args()[1:], "--help"))
}
