// Package views prints the answers of the commands that run nothing: check, explain, doc, test, inventory and the listings.
package views

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// Listing says what to list of a playbook, in place of running it.
type Listing struct {
	Tasks, Tags bool
	// Evaluate resolves the templates in a keyword of a play.
	Evaluate func(play *expand.Play, raw any) (any, error)
	// Hosts gives a play's hosts and patterns. It is nil if hosts are not listed.
	Hosts func(play *expand.Play) (hosts, patterns []string, err error)
}

// Print lists a playbook as --list-tasks, --list-tags and --list-hosts do.
func (l Listing) Print(c *console.Console, playbook *expand.Playbook) error {
	headings := make([]string, len(playbook.Plays))
	for i, play := range playbook.Plays {
		heading, err := l.heading(play)
		if err != nil {
			return err
		}
		headings[i] = fmt.Sprintf("\n  play #%d %s", i+1, heading)
	}
	c.Println(console.Plain, "\nplaybook: "+playbook.Path)
	if !l.Tasks && !l.Tags && l.Hosts == nil {
		return nil
	}
	for i, play := range playbook.Plays {
		c.Println(console.Plain, headings[i])
		if l.Hosts != nil {
			hosts, patterns, err := l.Hosts(play)
			if err != nil {
				return err
			}
			c.Println(console.Plain, fmt.Sprintf("    pattern: %s\n    hosts (%d):", value.Repr(value.From(patterns)), len(hosts)))
			for _, host := range hosts {
				c.Println(console.Plain, "      "+host)
			}
		}
		l.printTasks(c, play)
	}
	return nil
}

// heading refuses hosts that cannot be evaluated. Such a name is shown as it was written.
func (l Listing) heading(play *expand.Play) (string, error) {
	hosts, err := l.Evaluate(play, play.Keywords.Get("hosts"))
	if err != nil {
		return "", diag.Syntaxf(play.Keywords.Pos("hosts"), "The field 'hosts' has an invalid value: %s", diag.Message(err))
	}
	patterns := strings.Join(value.Strings(hosts), ",")
	name, err := l.Evaluate(play, play.Name())
	if err != nil {
		name = play.Name()
	} else if !play.Keywords.Flag("name") {
		name = patterns
	}
	return fmt.Sprintf("(%s): %s\tTAGS: [%s]", patterns, value.Str(name), strings.Join(tagSet(play.Tags), ",")), nil
}

func (l Listing) printTasks(c *console.Console, play *expand.Play) {
	if l.Tasks {
		c.Println(console.Plain, "    tasks:")
	}
	var allTags []string
	var list func(tasks []*expand.Task)
	list = func(tasks []*expand.Task) {
		for _, t := range tasks {
			if list(t.Body); t.Group || t.Implicit || t.Deselected { // Ansible lists no rescue or always
				continue
			}
			allTags = append(allTags, t.Tags...)
			name := t.Action
			if value.Truthy(t.RawName()) {
				name = t.Title(value.Str(t.RawName()))
			}
			if l.Tasks {
				c.Println(console.Plain, fmt.Sprintf("      %s\tTAGS: [%s]", name, strings.Join(tagSet(t.Tags), ", ")))
			}
		}
	}
	list(slices.Concat(play.Sections[:]...))
	if l.Tags {
		c.Println(console.Plain, "      TASK TAGS: ["+strings.Join(tagSet(allTags), ", ")+"]")
	}
}

func tagSet(tags []string) []string { return slices.Compact(slices.Sorted(slices.Values(tags))) }
