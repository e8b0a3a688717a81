package agent

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/gplay-project/gplay/internal/agent/foreign"
	"github.com/gplay-project/gplay/internal/sys"
	"github.com/gplay-project/gplay/internal/value"
	"github.com/gplay-project/gplay/internal/wire"
	"github.com/gplay-project/gplay/modules"
)

// Host runs calls as this process's account. It is safe for concurrent use.
type Host struct{ foreign foreign.Runner }

// NewHost returns a Host, which must be closed.
func NewHost() *Host { return &Host{} }

// Close ends the interpreters that were kept warm.
func (h *Host) Close() { h.foreign.Close() }

// Run executes a call, in a child process if it needs one.
func (h *Host) Run(ctx context.Context, call *wire.Call) *value.Dict {
	if !call.Timed {
		return h.run(ctx, call)
	}
	started := time.Now()
	result := h.run(ctx, call)
	result.Set(wire.ElapsedKey, int(time.Since(started).Microseconds()))
	return result
}

func (h *Host) run(ctx context.Context, call *wire.Call) *value.Dict {
	if call.Dir != "" && !usableDir(call.Dir) {
		elsewhere := *call
		elsewhere.Dir = ""
		call = &elsewhere
	}
	if call.Async > 0 {
		return runInChild(ctx, jobFlag, call)
	}
	if module := modules.Find(call.Module); call.Foreign == nil && module != nil && module.Isolated {
		return runInChild(ctx, childFlag, call)
	}
	return h.runHere(ctx, call)
}

func (h *Host) runHere(ctx context.Context, call *wire.Call) *value.Dict {
	if call.Foreign == nil {
		return modules.Run(ctx, call)
	}
	result, err := h.foreign.Run(ctx, call)
	if err != nil {
		return failure(err)
	}
	return result
}

func failure(err error) *value.Dict {
	return value.DictOf("changed", false, "failed", true, "msg", err.Error())
}

// runInChild passes a call, with its files and output, to a fresh copy of this program.
func runInChild(ctx context.Context, mode string, call *wire.Call) *value.Dict {
	result, err := callChild(ctx, mode, call)
	if err != nil {
		return failure(fmt.Errorf("the process for the %s module failed: %w", call.Module, err))
	}
	return result
}

func callChild(ctx context.Context, mode string, call *wire.Call) (*value.Dict, error) {
	cmd := exec.Command(executable(), mode)
	cmd.Args[0] = os.Args[0]
	cmd.Env = sys.Environ(os.Environ()).With(call.Env...) // where Go looks for proxies and CA files
	cmd.Dir = call.Dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); errors.Is(err, syscall.EPERM) && sys.Exists("/run/fapolicyd.pid") {
		return nil, fmt.Errorf("fapolicyd does not trust gplay's agent, so it cannot start a copy of itself; "+
			"docs/ssh.md says how to install and trust it: %w", err)
	} else if err != nil {
		return nil, err
	}
	result, err := wire.NewClient(bufio.NewReader(stdout), stdin, func() { stdin.Close() }, nil).Call(ctx, call)
	stdin.Close()
	go cmd.Wait() //nolint:errcheck // only reaps the child, which has answered or failed already
	return result, err
}
