package session

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/expand"
)

// PlayOutline is what can be told of a play without running it.
type PlayOutline struct {
	*expand.Play
	Title    string
	Patterns []string
	Hosts    []string      // in the order that the play runs them
	Tasks    []TaskOutline // those that the tags select, without what dynamic includes would bring
}

// TaskOutline is a task with its name as written.
type TaskOutline struct {
	*expand.Task
	Name string
}

// Outline lists a playbook's plays as --list-tasks does, and with their hosts if asked.
func (p *Session) Outline(playbook *expand.Playbook, withHosts bool) ([]PlayOutline, error) {
	outlines := make([]PlayOutline, len(playbook.Plays))
	for i, play := range playbook.Plays {
		scope, written, err := p.hostsKeyword(play)
		if err != nil {
			return nil, err
		}
		o := PlayOutline{Play: play, Patterns: value.Strings(written), Tasks: listed(slices.Concat(play.Sections[:]...))}
		if name, err := scope.Value(play.Name()); err != nil {
			o.Title = value.Str(play.Name())
		} else if play.Keywords.Flag("name") {
			o.Title = value.Str(name)
		} else {
			o.Title = strings.Join(o.Patterns, ",")
		}
		if withHosts {
			hosts, _, err := p.PlayHosts(play)
			if err == nil {
				hosts, err = p.InPlayOrder(play, hosts)
			}
			if err != nil {
				return nil, err
			}
			o.Hosts = inventory.Names(hosts)
		}
		outlines[i] = o
	}
	return outlines, nil
}

func listed(tasks []*expand.Task) (outlines []TaskOutline) {
	for _, t := range tasks {
		outlines = append(outlines, listed(t.Body)...) // Ansible lists no rescue or always
		if t.Group || t.Implicit || t.Deselected {
			continue
		}
		name := t.Action
		if value.Truthy(t.RawName()) {
			name = t.Title(value.Str(t.RawName()))
		}
		outlines = append(outlines, TaskOutline{t, name})
	}
	return outlines
}
