package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/gplay-project/gplay/internal/base/abandon"
)

// asking keeps two questions from sharing the terminal.
var asking sync.Mutex

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// Ask puts a question to the user, if standard input is a terminal.
func (in *invocation) Ask(ctx context.Context, prompt string, echo bool) (answer string, answered bool, err error) {
	asking.Lock()
	defer asking.Unlock()
	if !isTerminal(os.Stdin) {
		if strings.HasSuffix(prompt, "\n") { // pause shows its text even then
			in.console.Prompt(prompt)
		}
		return "", false, nil
	}
	defer in.console.Suspend()()
	in.console.Prompt(prompt)
	answer, err = readLine(ctx, os.Stdin, echo)
	if !echo {
		in.console.Prompt("\n")
	}
	return answer, true, err
}

// readCommand reads a line for the debugger, from a terminal or not. It fails at the end of the input.
func (in *invocation) readCommand(ctx context.Context, prompt string) (string, error) {
	asking.Lock()
	defer asking.Unlock()
	defer in.console.Suspend()()
	in.console.Prompt(prompt)
	return readLineOrEnd(ctx, os.Stdin, true)
}

// AskPassword asks on the controlling terminal, so that it works under a pipe, and otherwise reads standard input.
func (in *invocation) AskPassword(ctx context.Context, prompt string) (string, error) {
	asking.Lock()
	defer asking.Unlock()
	defer in.console.Suspend()()
	source, screen := os.Stdin, os.Stderr
	if tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0); err == nil {
		defer tty.Close()
		source, screen = tty, tty
	}
	fmt.Fprint(screen, prompt)
	defer fmt.Fprintln(screen)
	return readLine(ctx, source, false)
}

// readLine takes the end of the input for an empty line.
func readLine(ctx context.Context, from *os.File, echo bool) (string, error) {
	line, err := readLineOrEnd(ctx, from, echo)
	if errors.Is(err, io.EOF) {
		return "", nil
	}
	return line, err
}

// readLineOrEnd reads no further than one line, and puts the terminal right if ctx ends first.
func readLineOrEnd(ctx context.Context, from *os.File, echo bool) (string, error) {
	fd := int(from.Fd())
	state, notTerminal := term.GetState(fd)
	line, err := abandon.Run(ctx, func() ([]byte, error) {
		if !echo && notTerminal == nil {
			return term.ReadPassword(fd)
		}
		return readUnbuffered(from)
	})
	if err != nil && ctx.Err() != nil {
		if notTerminal == nil {
			_ = term.Restore(fd, state)
		}
		return "", errors.New("the question was interrupted")
	} else if errors.Is(err, io.EOF) && len(line) > 0 {
		err = nil
	}
	return strings.TrimSuffix(string(line), "\r"), err
}

// readUnbuffered reads a line a byte at a time, which leaves the rest for the next question.
func readUnbuffered(from io.Reader) (line []byte, err error) {
	var next [1]byte
	for {
		if _, err := io.ReadFull(from, next[:]); err != nil || next[0] == '\n' {
			return line, err
		}
		line = append(line, next[0])
	}
}
