package sys

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Command is a program to run.
type Command struct {
	Argv  []string
	Env   Environ // also supplies the PATH that Argv[0] is found on
	Dir   string
	Stdin io.Reader // nil means none
	// Stdout and Stderr, if both are set, get a copy of the output as it comes.
	Stdout, Stderr io.Writer
	// Refusal, if set, is what Run returns in place of starting the program.
	Refusal error
}

// Outcome is what a program printed and returned.
type Outcome struct {
	Stdout, Stderr string
	Status         int // the exit status, or minus the signal that ended it
}

// Run runs a program to its end. An error means that it could not be started, that it printed
// too much, or that ctx ended, which kills its process group. A non-zero status is no error.
func Run(ctx context.Context, c Command) (Outcome, error) {
	if c.Refusal != nil {
		return Outcome{}, c.Refusal
	}
	path := c.Argv[0]
	if !strings.Contains(path, "/") {
		if path = c.Env.LookPath(path); path == "" {
			return Outcome{}, &fs.PathError{Op: "exec", Path: c.Argv[0], Err: syscall.ENOENT}
		}
	}
	if ctx.Err() != nil {
		return Outcome{}, ctx.Err()
	}
	child, err := start(path, c)
	if err != nil {
		return Outcome{}, err
	}
	defer child.close()
	defer context.AfterFunc(ctx, func() { _ = syscall.Kill(-child.pid, syscall.SIGKILL) })()
	var printed output
	copies := [2]io.Writer{c.Stdout, c.Stderr}
	status, err := child.finish(func(stream int, data []byte) bool {
		if printed.add(stream, data); printed.size <= MaxOutput && c.Stdout != nil && c.Stderr != nil {
			_, _ = copies[stream].Write(data) // the outcome is whole even if a copy is not
		}
		return printed.size <= maxDiscardedOutput
	})
	if err == nil && printed.size > MaxOutput {
		err = ErrTooMuchOutput
	}
	outcome := Outcome{Stdout: printed.text(0), Stderr: printed.text(1), Status: status.ExitStatus()}
	if status.Signaled() {
		outcome.Status = -int(status.Signal())
	}
	return outcome, cmp.Or(ctx.Err(), err)
}

// KillTree kills a process that has no process group of its own, with its descendants as far as
// /proc lists them.
func KillTree(pid int) {
	_ = syscall.Kill(pid, syscall.SIGSTOP) // so that it starts no more of them
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			if id, err := strconv.Atoi(child); err == nil {
				KillTree(id)
			}
		}
	}
	_ = syscall.Kill(pid, syscall.SIGKILL)
}

const (
	// MaxOutput is the most that is kept of what one program prints, on both streams together.
	MaxOutput = 256 << 20
	// Past MaxOutput a program is still left to finish, unless it prints this much and so seems endless.
	maxDiscardedOutput = 4 << 30
	// Output is kept in blocks, as one growing buffer would hold several times its size.
	outputBlock = 1 << 20
)

// ErrTooMuchOutput is the error of a program that printed more than MaxOutput.
var ErrTooMuchOutput = fmt.Errorf("the command printed more than the limit of %d MiB: send its output to a file", MaxOutput>>20)

// output collects a program's standard output and error.
type output struct {
	blocks [2][][]byte
	size   int64
}

func (o *output) add(stream int, data []byte) {
	if o.size += int64(len(data)); o.size > MaxOutput {
		o.blocks = [2][][]byte{}
		return
	}
	blocks := o.blocks[stream]
	if len(blocks) == 0 {
		blocks = append(blocks, nil)
	} else if len(blocks[len(blocks)-1])+len(data) > outputBlock {
		blocks = append(blocks, make([]byte, 0, outputBlock))
	}
	blocks[len(blocks)-1] = append(blocks[len(blocks)-1], data...)
	o.blocks[stream] = blocks
}

func (o *output) text(stream int) string {
	size := 0
	for _, block := range o.blocks[stream] {
		size += len(block)
	}
	var text strings.Builder
	text.Grow(size)
	for _, block := range o.blocks[stream] {
		text.Write(block)
	}
	return text.String()
}
