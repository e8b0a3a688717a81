package main

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/ui/cli"
)

func manualPage(commands []cli.Description, stamp time.Time) []byte {
	roff := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "\n.", "\n\\&.").Replace
	var page bytes.Buffer
	fmt.Fprintf(&page, ".TH GPLAY 1 %s \"gplay %s\"\n.SH NAME\ngplay \\- run Ansible playbooks\n", stamp.Format(time.DateOnly), cli.Version)
	for _, command := range commands {
		heading := "DESCRIPTION"
		if command.Name != "" {
			heading = "GPLAY " + strings.ToUpper(command.Name)
		}
		fmt.Fprintf(&page, ".SH %s\n.nf\n%s\n.fi\n", heading, roff(command.Usage))
		for _, flag := range command.Flags {
			fmt.Fprintf(&page, ".TP\n\\fB%s\\fR \\fI%s\\fR\n\\&%s\n", roff(strings.Join(spellings(flag), ", ")), roff(flag.Value), roff(flag.Help))
		}
	}
	page.WriteString(".SH EXIT STATUS\n0 on success, 1 for an error such as a missing role, 2 if a host failed or the command line is wrong,\n" +
		"4 if a host was unreachable or the content cannot be parsed, 5 for a bad setting, and 99 if interrupted.\n")
	return page.Bytes()
}

func spellings(flag cli.Flag) []string {
	if flag.Short == "" {
		return []string{"--" + flag.Long}
	}
	return []string{"-" + flag.Short, "--" + flag.Long}
}

func subcommandNames(commands []cli.Description) string {
	names := value.Map(commands[1:], func(command cli.Description) string { return command.Name })
	return strings.Join(names, " ")
}

// eachCase writes a branch of a shell's case statement for each command, the default one last.
func eachCase(script *bytes.Buffer, commands []cli.Description, body func(cli.Description) string) {
	for _, command := range commands[1:] {
		fmt.Fprintf(script, "  %s) %s ;;\n", command.Name, body(command))
	}
	fmt.Fprintf(script, "  *) %s ;;\n  esac\n", body(commands[0]))
}

func bashCompletion(commands []cli.Description) []byte {
	script := bytes.NewBufferString("_gplay() {\n  local word=${COMP_WORDS[COMP_CWORD]} flags\n  case ${COMP_WORDS[1]} in\n")
	eachCase(script, commands, func(command cli.Description) string {
		flags := value.Map(command.Flags, func(flag cli.Flag) string { return "--" + flag.Long })
		return "flags='" + strings.Join(flags, " ") + "'"
	})
	fmt.Fprintf(script, `  if [[ $word == -* ]]; then
    COMPREPLY=($(compgen -W "$flags" -- "$word"))
  elif ((COMP_CWORD == 1)); then
    COMPREPLY=($(compgen -W '%s' -f -- "$word"))
  fi
}
complete -o default -o filenames -F _gplay gplay
`, subcommandNames(commands))
	return script.Bytes()
}

func zshCompletion(commands []cli.Description) []byte {
	escape := strings.NewReplacer("'", `'\''`, "[", `\[`, "]", `\]`, ":", `\:`).Replace
	script := bytes.NewBufferString("#compdef gplay\n  ((CURRENT == 2)) && compadd " + subcommandNames(commands) + "\n  case $words[2] in\n")
	eachCase(script, commands, func(command cli.Description) string {
		specs := "_arguments -s"
		for _, flag := range command.Flags {
			for _, spelling := range spellings(flag) {
				if specs += " '*" + spelling + "[" + escape(flag.Help) + "]"; flag.Value != "" {
					specs += ":" + escape(flag.Value) + ":_files"
				}
				specs += "'"
			}
		}
		return specs + " '*:file:_files'"
	})
	return script.Bytes()
}

func fishCompletion(commands []cli.Description) []byte {
	names := subcommandNames(commands)
	script := bytes.NewBufferString("complete -c gplay -n __fish_use_subcommand -a '" + names + "'\n")
	for _, command := range commands {
		when := "__fish_seen_subcommand_from " + command.Name
		if command.Name == "" {
			when = "not __fish_seen_subcommand_from " + names
		}
		for _, flag := range command.Flags {
			fmt.Fprintf(script, "complete -c gplay -n '%s' -l %s -d '%s'", when, flag.Long, strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(flag.Help))
			if flag.Short != "" {
				script.WriteString(" -s " + flag.Short)
			}
			if flag.Value != "" {
				script.WriteString(" -r")
			}
			script.WriteString("\n")
		}
	}
	return script.Bytes()
}
