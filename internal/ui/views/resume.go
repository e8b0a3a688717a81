package views

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/gplay-project/gplay/internal/run/journal"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// placeKind is how the places of one reason are told.
type placeKind struct {
	reason      journal.Reason
	color       console.Color
	what, where string
}

// placeKinds has first what most needs to be read.
var placeKinds = []placeKind{
	{journal.Edited, console.Yellow, "GOES BACK because of an edit, and does all from there on again", "to"},
	{journal.Breaks, console.Yellow, "Will fail where it had passed, so look at your edits", "at"},
	{journal.Replaced, console.Yellow, "Reinstalled or replaced, so starts from the top", ""},
	{journal.Missing, console.Yellow, "Not in the inventory now, so stays unfinished", ""},
	{journal.Asked, console.Plain, "Goes back, as --start-at-task says", "to"},
	{journal.Undone, console.Plain, "Starts a block again, which its rescue or always has undone", "at"},
	{journal.Failed, console.Plain, "Tries again where it failed", "at"},
	{journal.Stopped, console.Plain, "Goes on where it stopped", "at"},
	{journal.AfterLast, console.Plain, "Goes on where it stopped", "after"},
	{journal.NotBegun, console.Plain, "Had not begun", ""},
}

// PrintPlaces says where each host of a resume will carry on. It writes to standard error, as standard output is the callback's.
func PrintPlaces(c *console.Console, run journal.Entry, places []journal.Place, finished []string) {
	c.Errorln(console.Bold, fmt.Sprintf("Resuming %s (run %s, started %s)", strings.Join(run.Playbooks, " "), run.ID, run.Started.Format(time.DateTime)))
	for _, kind := range placeKinds {
		kind.print(c, places)
	}
	if len(finished) > 0 {
		c.Errorln(console.Green, "  Finished, and left alone: "+console.NameHosts(finished))
	}
}

// print groups the hosts that are at one task.
func (k placeKind) print(c *console.Console, places []journal.Place) {
	type spot struct {
		task        string
		isUncertain bool
		ahead       int
	}
	var spots []spot
	hosts := map[spot][]string{}
	for _, place := range places {
		if place.Reason != k.reason {
			continue
		}
		at := spot{isUncertain: place.Uncertain, ahead: place.Ahead}
		if place.Task != nil {
			at.task = "'" + c.Hide(place.Task.Title) + "' (" + console.Place(place.Task.At) + ")"
		}
		if hosts[at] == nil {
			spots = append(spots, at)
		}
		hosts[at] = append(hosts[at], place.Host)
	}
	for _, at := range spots {
		c.Errorln(k.color, "  "+k.what+": "+console.NameHosts(hosts[at]))
		if at.task != "" {
			c.Errorln(console.Plain, "      "+k.where+" "+at.task)
		}
		if at.isUncertain {
			c.Errorln(console.Yellow, "      A task was IN FLIGHT. It may have run wholly, in part or not at all, and will be run again.")
		}
		if at.ahead > 0 {
			c.Errorln(console.Yellow, fmt.Sprintf("      So may the tasks or items that had been sent ahead of their turn (%d).", at.ahead))
		}
	}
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
