package engine

import (
	"context"

	"github.com/gplay-project/gplay/internal/run/session"
)

// Play is what can be told of a play without running it.
type Play struct {
	Name  string
	Hosts []string // within Limit, in the order that the play runs them
	// Tasks holds those that the tags select, with their names as written. As in Ansible's listing, it has
	// no handlers, rescue or always, and a dynamic include is one task.
	Tasks []Task
	File  string
	Line  int
}

// List returns the plays that Run would run, as --list-hosts and --list-tasks show them. It connects to no host.
// An error is an *Error.
func List(ctx context.Context, o Options) ([]Play, error) {
	w := newWatcher(o)
	s, err := o.open(ctx, false, w.warn)
	if err != nil {
		return nil, exported(err)
	}
	defer s.Close()
	w.watch(s)
	plays, err := w.list(s)
	return plays, exported(s.Files.Secrets.HideError(err))
}

func (w *watcher) list(s *session.Session) (plays []Play, err error) {
	playbooks, err := s.Load(w.Playbooks)
	if err != nil {
		return nil, err
	}
	for _, playbook := range playbooks {
		outlines, err := s.Outline(playbook, true)
		if err != nil {
			return nil, err
		}
		for _, outline := range outlines {
			play := Play{Name: w.mask(outline.Title), Hosts: outline.Hosts, File: w.mask(outline.At.File), Line: outline.At.Line}
			for _, t := range outline.Tasks {
				play.Tasks = append(play.Tasks, w.describe(t.Task, t.Name))
			}
			plays = append(plays, play)
		}
	}
	return plays, nil
}
