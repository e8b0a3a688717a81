// Package views prints the answers of the commands that run nothing: check, explain, doc, test, inventory and the listings.
package views

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// Listing says what to list of a playbook, in place of running it.
type Listing struct{ Hosts, Tasks, Tags bool }

// Print lists a playbook as --list-tasks, --list-tags and --list-hosts do.
func (l Listing) Print(c *console.Console, path string, plays []session.PlayOutline) {
	c.Println(console.Plain, "\nplaybook: "+path)
	if !l.Hosts && !l.Tasks && !l.Tags {
		return
	}
	for i, play := range plays {
		patterns, tags := strings.Join(play.Patterns, ","), strings.Join(tagSet(play.Tags), ",")
		c.Println(console.Plain, fmt.Sprintf("\n  play #%d (%s): %s\tTAGS: [%s]", i+1, patterns, play.Title, tags))
		if l.Hosts {
			c.Println(console.Plain, fmt.Sprintf("    pattern: %s\n    hosts (%d):", value.Repr(value.From(play.Patterns)), len(play.Hosts)))
			for _, host := range play.Hosts {
				c.Println(console.Plain, "      "+host)
			}
		}
		l.printTasks(c, play.Tasks)
	}
}

func (l Listing) printTasks(c *console.Console, tasks []session.TaskOutline) {
	if l.Tasks {
		c.Println(console.Plain, "    tasks:")
	}
	var allTags []string
	for _, t := range tasks {
		allTags = append(allTags, t.Tags...)
		if l.Tasks {
			c.Println(console.Plain, fmt.Sprintf("      %s\tTAGS: [%s]", t.Name, strings.Join(tagSet(t.Tags), ", ")))
		}
	}
	if l.Tags {
		c.Println(console.Plain, "      TASK TAGS: ["+strings.Join(tagSet(allTags), ", ")+"]")
	}
}

func tagSet(tags []string) []string { return slices.Compact(slices.Sorted(slices.Values(tags))) }
