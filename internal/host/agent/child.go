package agent

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"github.com/gplay-project/gplay/internal/base/abandon"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules"
)

// child is a copy of this program that serves calls. If we die, it finishes those that it has begun.
type child struct {
	*wire.Client
	dismiss func()
}

func startChild(mode string, env []string, dir string) (*child, error) {
	cmd := exec.Command(executable(), mode)
	cmd.Args[0] = os.Args[0]
	cmd.Env, cmd.Dir = env, dir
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
	dismiss := sync.OnceFunc(func() {
		stdin.Close()
		go cmd.Wait() //nolint:errcheck // only reaps the child
	})
	return &child{wire.NewClient(bufio.NewReader(stdout), stdin, dismiss, nil), dismiss}, nil
}

// runInChild passes a call, with its files and output, to a child of its own.
func runInChild(ctx context.Context, mode string, call *wire.Call) (*value.Dict, error) {
	env := sys.Environ(os.Environ()).With(call.Env...) // where Go looks for proxies and CA files
	c, err := startChild(mode, env, call.Dir)
	if err != nil {
		return nil, err
	}
	defer c.dismiss()
	return c.Call(ctx, call)
}

func childFailure(call *wire.Call, err error) *value.Dict {
	return failure(fmt.Errorf("the process for the %s module failed: %w", call.Module, err))
}

// Local runs calls as the controller's own account. Whatever can change the machine runs in a
// child, so that it is finished even if the controller is killed. It is safe for concurrent use.
type Local struct {
	// Environ, if it is not nil, is the tasks' environment. They then all run in the child, which has it.
	Environ sys.Environ
	here    Host

	mu     sync.Mutex
	shared *child // started by the first call that needs it
}

// Run executes a call. An error means that ctx has ended.
func (l *Local) Run(ctx context.Context, call *wire.Call) (*value.Dict, error) {
	if l.Environ == nil && (call.Overlay != nil || modules.Has(call, spec.ReadOnly)) {
		return l.read(ctx, call)
	}
	result, err := l.runInShared(ctx, call)
	if errors.Is(err, wire.ErrNotStarted) { // the child had died between calls
		result, err = l.runInShared(ctx, call)
	}
	if err != nil && ctx.Err() == nil {
		return childFailure(call, err), nil
	}
	return result, err
}

// read does not wait for a module that is stuck in a system call.
func (l *Local) read(ctx context.Context, call *wire.Call) (*value.Dict, error) {
	result, err := abandon.Run(ctx, func() (*value.Dict, error) { return l.here.Run(ctx, call), nil })
	return result, cmp.Or(ctx.Err(), err)
}

func (l *Local) runInShared(ctx context.Context, call *wire.Call) (*value.Dict, error) {
	c, err := l.sharedChild()
	if err != nil {
		return nil, err
	}
	return c.Call(ctx, call)
}

func (l *Local) sharedChild() (_ *child, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.shared == nil || l.shared.Ended() {
		l.shared, err = startChild(localFlag, l.Environ, "")
	}
	return l.shared, err
}

// Close tells the child to exit once it is idle.
func (l *Local) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.shared != nil {
		l.shared.dismiss()
		l.shared = nil
	}
}
