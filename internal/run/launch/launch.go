// Package launch starts a run on real hosts. The command line and the Go API both go through it.
package launch

import (
	"context"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/run/scheduler"
	"github.com/gplay-project/gplay/internal/run/session"
)

// Options says how to run. The Runner and Ask come from the session.
type Options struct {
	scheduler.Options
	// Trace, if set, receives the steps of each login at high verbosity. They hold no secret.
	Trace func(line string)
	// Gate, if set, returns what is to stand between the run and its hosts.
	Gate func(remote.Runner) remote.Runner
}

// Run is a run with its connections.
type Run struct {
	scheduler   *scheduler.Run
	pool        *remote.Pool
	stopWaiting context.CancelFunc
}

// New prepares a run, whose Playbooks must then be called once with the same context.
func New(ctx context.Context, s *session.Session, o Options) *Run {
	// An interrupt ends a wait for the user, but lets running tasks end.
	waiting, stopWaiting := context.WithCancel(ctx)
	connecting := remote.Options{Environ: s.Settings.Environ, Warn: func(message string) { s.Warn(&diag.Error{Msg: message}) }}
	if o.Trace != nil {
		connecting.Trace = func(address, message string) { o.Trace(s.Files.Secrets.Hide("<" + address + "> " + message)) }
	}
	if user := s.User; user != nil {
		connecting.Passphrase = func(keyFile string) (string, error) {
			return user.AskPassword(waiting, "Enter passphrase for key '"+keyFile+"': ")
		}
		connecting.Confirm = func(question string) bool {
			answer, _, _ := user.Ask(waiting, question, true)
			return strings.EqualFold(strings.TrimSpace(answer), "yes")
		}
		o.Ask = func(_ context.Context, prompt string, echo bool) (string, bool, error) {
			if o.Journal.Rehearses() {
				return "", false, nil
			}
			return user.Ask(waiting, prompt, echo)
		}
	}
	if read := o.ReadCommand; read != nil {
		o.ReadCommand = func(_ context.Context, prompt string) (string, error) { return read(waiting, prompt) }
	}
	pool := remote.NewPool(connecting)
	if o.Runner = pool; o.Gate != nil {
		o.Runner = o.Gate(pool)
	}
	return &Run{scheduler: scheduler.New(s, o.Options), pool: pool, stopWaiting: stopWaiting}
}

// Playbooks runs playbooks in turn, closes the connections, and returns the exit status.
func (r *Run) Playbooks(ctx context.Context, playbooks []*expand.Playbook) (status int, err error) {
	defer r.stopWaiting()
	defer r.pool.Close()
	return r.scheduler.Playbooks(ctx, playbooks)
}

// Interrupt lets running tasks end, and starts no other. It may be called from any goroutine.
func (r *Run) Interrupt() {
	r.scheduler.Interrupt()
	r.stopWaiting()
}
