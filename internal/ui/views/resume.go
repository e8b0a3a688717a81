package views

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/gplay-project/gplay/internal/run/journal"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// placeWording says where a host carries on, and why there.
var placeWording = map[journal.Reason][2]string{
	journal.Failed:    {"at", "where it failed"},
	journal.Undone:    {"at", "the start of a block that its rescue or always has undone"},
	journal.Stopped:   {"at", "where it stopped"},
	journal.Edited:    {"GOES BACK to", "which an edit has changed: all from there on is done again"},
	journal.Asked:     {"goes back to", "as --start-at-task says"},
	journal.Replaced:  {"starts from the top", "as it has been reinstalled or replaced"},
	journal.Breaks:    {"will fail at", "which it had passed: look at your edits"},
	journal.AfterLast: {"after", "the last task that it came to"},
}

// PrintPlaces says where each host of a resume will carry on. It writes to standard error, as standard output is the callback's.
func PrintPlaces(c *console.Console, run journal.Entry, places []journal.Place, finished []string) {
	c.Errorln(console.Bold, fmt.Sprintf("Resuming %s (run %s, started %s)", strings.Join(run.Playbooks, " "), run.ID, run.Started.Format(time.DateTime)))
	var texts []string
	hosts, colors := map[string][]string{}, map[string]console.Color{}
	for _, place := range places {
		text := placeText(c, place)
		if hosts[text] == nil {
			texts = append(texts, text)
		}
		hosts[text] = append(hosts[text], place.Host)
		if place.Uncertain || place.Reason == journal.Edited || place.Reason == journal.Breaks || place.Reason == journal.Replaced {
			colors[text] = console.Yellow
		}
	}
	for _, text := range texts {
		c.Errorln(colors[text], "  "+console.NameHosts(hosts[text])+": "+text)
	}
	if len(finished) > 0 {
		c.Errorln(console.Green, "  "+console.NameHosts(finished)+": finished, and left alone")
	}
}

func placeText(c *console.Console, place journal.Place) string {
	wording := placeWording[place.Reason]
	text := wording[0]
	if place.Task != nil {
		text += " '" + c.Hide(place.Task.Title) + "' (" + console.Place(place.Task.At) + ")"
	}
	text += ", " + wording[1]
	if place.Uncertain {
		text += "\n    A task was IN FLIGHT. It may have run wholly, in part or not at all, and will be run again."
	}
	return text
}

// Run is an unfinished run, with a word on whether it can be resumed.
type Run struct {
	journal.Entry
	State string
}

// PrintRuns lists runs, with their folders if asked.
func PrintRuns(c *console.Console, runs []Run, withFolders bool) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(folder string, cells ...string) {
		if withFolders {
			cells = append(cells, folder)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	row("FOLDER", "ID", "STARTED", "LAST AT WORK", "STATE", "PLAYBOOKS")
	for _, run := range runs {
		row(run.Folder, run.ID, run.Started.Format(time.DateTime), run.Changed.Format(time.DateTime), run.State, strings.Join(run.Playbooks, " "))
	}
	table.Flush()
	c.Println(console.Plain, strings.TrimSuffix(text.String(), "\n"))
}
