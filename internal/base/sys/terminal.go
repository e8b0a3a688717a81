package sys

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/creack/pty"

	"github.com/gplay-project/gplay/internal/base/lazy"
)

// Shell text for the hosts whose sudo has requiretty.
const (
	// AskRequireTTY succeeds on those hosts. sudo checks for the terminal before anything else.
	AskRequireTTY = `case "$(LC_ALL=C sudo -n -l 2>&1)" in *"must have a tty"*) ;; *) exit 1 ;; esac`
	// SafeTerminal makes a terminal harmless: a hang-up kills neither the command nor a daemon
	// that it starts, and a prompt reads the end of its input and does not wait.
	SafeTerminal = `trap "" HUP; stty -icanon min 0 time 0`
)

var sudoWord = lazy.Regexp(`(^|[^\w.-])sudo($|[^\w./-])`)

// MentionsSudo reports whether shell text may run sudo.
func MentionsSudo(text string) bool {
	return strings.Contains(text, "sudo") && sudoWord().MatchString(text)
}

// StartedOnTerminal is set by an agent whose own become program insisted on a terminal.
var StartedOnTerminal bool

// requiresTTY is asked once, as an agent is replaced when sudoers changes.
var requiresTTY = sync.OnceValue(func() bool {
	outcome, err := Run(context.Background(), Command{Argv: []string{"/bin/sh", "-c", AskRequireTTY}})
	return err == nil && outcome.Status == 0
})

// NeedsTerminal reports whether a task's command may run a sudo that insists on a terminal.
// Others get none, since programs that find one ask questions, and sudo logs being asked.
func NeedsTerminal(c Command) bool {
	return StartedOnTerminal || slices.ContainsFunc(c.Argv, c.leadsToSudo) && requiresTTY()
}

// leadsToSudo looks in an argument, and in the scripts that its first words name.
func (c Command) leadsToSudo(argument string) bool {
	const mostWords = 64
	if MentionsSudo(argument) {
		return true
	}
	seen := 0
	for word := range strings.FieldsFuncSeq(argument, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()'\"", r) }) {
		if seen++; seen > mostWords {
			break
		}
		if word != "/bin/sh" && (strings.Contains(word, "/") || strings.HasSuffix(word, ".sh")) &&
			MentionsSudo(scriptText(Join(c.Dir, c.Env.ExpandUser(word)))) {
			return true
		}
	}
	return false
}

// scriptText returns the text of a small file that can be run or is named as a script.
func scriptText(path string) string {
	const largest = 128 << 10
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largest || info.Mode()&0o111 == 0 && !strings.HasSuffix(path, ".sh") {
		return ""
	}
	text, _ := os.ReadFile(path)
	if slices.Contains(text, 0) {
		return ""
	}
	return string(text)
}

// WithTerminal returns the command with a controlling terminal, which none of its streams is on.
// Call release when it has ended.
func WithTerminal(c Command) (_ Command, release func()) {
	program := c.Argv[0]
	if strings.Contains(program, "/") {
		program = Join(c.Dir, program)
	}
	if c.Env.LookPath(program) == "" {
		return c, func() {} // starting it gives the usual error
	}
	master, terminal, err := pty.Open()
	if err != nil {
		return c, func() {} // sudo says what is missing
	}
	go io.Copy(io.Discard, master) //nolint:errcheck // it ends with the terminal
	// The leader of a new session gains a terminal by opening it.
	script := `true <>"$0"; { ` + SafeTerminal + `; } <"$0"; exec "$@"`
	c.Argv = slices.Concat([]string{"/bin/sh", "-c", script, terminal.Name()}, c.Argv)
	return c, func() {
		terminal.Close()
		master.Close()
	}
}
