// Package engine runs Ansible playbooks from a Go program.
//
// It reads ansible.cfg and the ANSIBLE_* and GPLAY_* variables as the gplay command does.
package engine

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/host/agent"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/lang/vault"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/scheduler"
	"github.com/gplay-project/gplay/internal/run/session"
)

// Init serves as gplay's agent and never returns, if the program was started to be one: that is how
// tasks run on the local connection. Importing this package calls it, and calling it again does nothing.
func Init() { agent.RunIfInvoked() }

// A program that went on to its main would run its playbooks again in every agent.
func init() { Init() }

// Options says what to run. Each field means what the flag of that name means.
type Options struct {
	Playbooks      []string
	Inventory      []string // nil leaves it to the configuration
	ExtraVars      []string
	Limit          string
	Tags, SkipTags []string
	Check          bool
	VaultPassword  string

	// OnResult and OnWarning may be nil. They are called one at a time.
	OnResult  func(Result)
	OnWarning func(message string)
}

// Result is how one task ended on one host.
type Result struct {
	Task, Host string
	File       string // where the task is written
	Line       int
	Status     string // "ok", "skipped", "failed" or "unreachable"
	Changed    bool
	Data       json.RawMessage // what the task would register; nil under no_log. Secrets in it are not masked
}

// Counts is a host's line in the recap.
type Counts struct{ OK, Changed, Unreachable, Failed, Skipped, Rescued, Ignored int }

// Summary is how a run ended.
type Summary struct {
	ExitStatus int // as the gplay command's: 0, 2 if a host failed, 4 if one was unreachable
	Hosts      map[string]Counts
}

// Run runs playbooks to their end, or until ctx ends. Cancelling it leaves the running tasks to finish
// on their hosts; a deadline kills them, as a task's timeout does.
// A host that fails is no error: an error means that the content or the options are at fault.
// Errors and warnings hold no secret.
func Run(ctx context.Context, o Options) (Summary, error) {
	if len(o.Playbooks) == 0 {
		return Summary{}, errors.New("no playbook was given")
	}
	watcher := &watcher{Options: o, summary: Summary{Hosts: map[string]Counts{}}}
	p, err := o.open(watcher.warn)
	if err != nil {
		return Summary{}, err
	}
	defer p.Close()
	summary, err := watcher.run(ctx, p)
	return summary, p.Files.Secrets.HideError(err)
}

func (w *watcher) run(ctx context.Context, p *session.Session) (_ Summary, err error) {
	playbooks := make([]*expand.Playbook, len(w.Playbooks))
	for i, path := range w.Playbooks {
		if playbooks[i], err = p.Planner.Playbook(path); err != nil {
			return Summary{}, err
		}
	}
	if err := p.CheckInventory(); err != nil {
		return Summary{}, err
	}
	pool := remote.NewPool(remote.Options{Warn: func(message string) { p.Warn(&diag.Error{Msg: message}) }})
	defer pool.Close()
	w.summary.ExitStatus, err = scheduler.New(p, scheduler.Options{Runner: pool, Observer: w}).Playbooks(ctx, playbooks)
	return w.summary, err
}

func (o Options) open(warn func(*diag.Error)) (*session.Session, error) {
	settings, err := config.Load(os.Environ(), warn)
	if err != nil {
		return nil, err
	}
	if o.Inventory != nil {
		settings.Inventory = o.Inventory
	}
	settings.Tags, settings.SkipTags = append(settings.Tags, o.Tags...), append(settings.SkipTags, o.SkipTags...)
	keyring, err := o.keyring(settings, warn)
	if err != nil {
		return nil, err
	}
	return session.Open(session.Options{
		Settings: settings, BaseDir: filepath.Dir(o.Playbooks[0]), ExtraVars: o.ExtraVars, Limit: o.Limit, Check: o.Check, Keyring: keyring, Warn: warn,
	})
}

// keyring opens the configured vault passwords. An identity that cannot be read is only a warning,
// since the content may not need it.
func (o Options) keyring(settings *config.Settings, warn func(*diag.Error)) (*vault.Keyring, error) {
	keyring := &vault.Keyring{MatchID: settings.VaultIDMatch && o.VaultPassword == ""} // that one has no ID
	for _, identity := range settings.VaultIdentities {
		if err := keyring.AddSource(identity, nil); err != nil {
			warn(&diag.Error{Msg: err.Error()})
		}
	}
	if o.VaultPassword != "" {
		keyring.Add("", []byte(o.VaultPassword))
	} else if settings.VaultPasswordFile != "" {
		return keyring, keyring.AddFile("", settings.VaultPasswordFile)
	}
	return keyring, nil
}

// watcher turns a run's events into calls of the options' functions.
type watcher struct {
	Options
	mu      sync.Mutex
	summary Summary
}

func (w *watcher) warn(warning *diag.Error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.OnWarning != nil {
		w.OnWarning(warning.Error())
	}
}

func (w *watcher) Observe(e event.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch e := e.(type) {
	case *event.Recap:
		for host, counts := range e.Hosts {
			w.summary.Hosts[host] = Counts(counts)
		}
	case *event.Result:
		if e.IsItem || w.OnResult == nil {
			return
		}
		at := e.Task.Task.At
		result := Result{Task: e.Task.Name, Host: e.Host, File: at.File, Line: at.Line, Status: string(e.Status), Changed: e.Changed}
		if !e.NoLog {
			result.Data = json.RawMessage(value.JSON(e.Data, value.JSONStyle{}))
		}
		w.OnResult(result)
	}
}
