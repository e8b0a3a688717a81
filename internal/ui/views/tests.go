package views

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/tools/roletest"
	"github.com/gplay-project/gplay/internal/ui/console"
	"github.com/gplay-project/gplay/internal/ui/junit"
)

// A problem shows this many of its notes, unless all are asked for.
const maxNotesShown = 8

const outsideRoles = "(playbooks)"

// PrintTests prints a line for each test file, and each failure in full. verbose adds every test and what it ran.
func PrintTests(c *console.Console, report *roletest.Report, verbose bool) {
	for _, file := range report.Files {
		passed, failed := (&roletest.Report{Files: []roletest.File{file}}).Counts()
		if failed == 0 {
			c.Print(console.Span{Color: console.Green, Text: "ok    "}, console.Span{Color: console.Plain, Text: console.Relative(file.Path) + " (" + console.Plural(passed, "test") + ")"})
		} else {
			c.Print(console.Span{Color: console.Red, Text: "FAIL  "}, console.Span{Color: console.Plain, Text: fmt.Sprintf("%s (%d of %s)", console.Relative(file.Path), failed, console.Plural(passed+failed, "test"))})
		}
		for _, result := range file.Results {
			printTestResult(c, result, verbose)
		}
		printRemarks(c, file, verbose)
	}
	printWritten(c, report.Updated)
	if report.Coverage != nil {
		printCoverage(c, report.Coverage)
	}
	if report.Mutation != nil {
		printMutation(c, report.Mutation)
	}
	passed, failed := report.Counts()
	color := console.Green
	if failed > 0 {
		color = console.Red
	}
	c.Println(color, fmt.Sprintf("\n%d passed, %d failed in %.2fs", passed, failed, report.Elapsed.Seconds()))
}

// PrintFirstTest prints what --init wrote, and what is left to do.
func PrintFirstTest(c *console.Console, first *roletest.FirstTest) {
	printWritten(c, first.Written)
	for _, advice := range first.Advice {
		c.Println(console.Plain, "  "+advice)
	}
}

func printWritten(c *console.Console, paths []string) {
	for _, path := range paths {
		c.Print(console.Span{Color: console.Yellow, Text: "wrote "}, console.Span{Color: console.Plain, Text: console.Relative(path)})
	}
}

// printRemarks prints each remark on a file's tests once.
func printRemarks(c *console.Console, file roletest.File, whole bool) {
	shown := map[roletest.Note]bool{}
	for _, result := range file.Results {
		for _, remark := range result.Remarks {
			if !shown[remark] && (whole || len(shown) < maxNotesShown) {
				c.Println(console.Purple, "  note  "+noteText(remark))
			}
			shown[remark] = true
		}
	}
	if !whole && len(shown) > maxNotesShown {
		c.Println(console.Purple, fmt.Sprintf("  and %d more, which -v shows", len(shown)-maxNotesShown))
	}
}

func printMutation(c *console.Console, m *roletest.Mutation) {
	c.Println(console.Bold, fmt.Sprintf("\nCaught: %d of %s", m.Planted-len(m.Missed), console.Plural(m.Planted, "planted fault")))
	for _, missed := range m.Missed {
		c.Println(console.Plain, "  "+noteText(missed))
	}
}

func printTestResult(c *console.Console, result *roletest.Result, verbose bool) {
	if len(result.Problems) > 0 {
		c.Print(console.Span{Color: console.Red, Text: "  FAIL  "}, console.Span{Color: console.Bold, Text: result.Name})
	} else if verbose {
		c.Print(console.Span{Color: console.Green, Text: "  ok    "}, console.Span{Color: console.Bold, Text: result.Name})
	}
	colors := map[string]console.Color{"ok": console.Green, "changed": console.Yellow, "skipped": console.Cyan, "failed": console.Red, "unreachable": console.BrightRed}
	for _, step := range result.Trace {
		c.Print(console.Span{Color: colors[step.Status], Text: fmt.Sprintf("    %-8s ", step.Status)}, console.Span{Color: console.Plain, Text: "[" + step.Host + "] " + step.Task},
			console.Span{Color: console.Gray, Text: strings.TrimRight("  "+console.Clip(step.Detail, console.MaxLineLength), " ")})
	}
	for _, warning := range result.Warnings {
		c.Println(console.Purple, console.Indent("    ", "warning  "+noteText(warning)))
	}
	if verbose {
		for _, assumed := range result.Assumed {
			c.Println(console.Purple, "    assumed  "+noteText(assumed))
		}
	}
	for _, problem := range result.Problems {
		c.Println(console.Plain, console.Indent("    ", problemText(problem, verbose)))
	}
}

func problemText(p roletest.Problem, whole bool) string {
	lines := []string{noteText(roletest.Note{At: p.At, Text: p.Message})}
	for i, note := range p.Notes {
		if i == maxNotesShown && !whole {
			lines = append(lines, fmt.Sprintf("  and %d more, which -v shows", len(p.Notes)-i))
			break
		}
		lines = append(lines, console.Indent("  ", noteText(note)))
	}
	for _, more := range []string{strings.TrimSuffix(p.Diff, "\n"), p.Hint} {
		if more != "" {
			lines = append(lines, console.Indent("  ", more))
		}
	}
	return strings.Join(lines, "\n")
}

func noteText(note roletest.Note) string {
	text := strings.ReplaceAll(console.ShortenPaths(note.Text), "\n", "\n  | ")
	if note.At.Known() {
		return console.Place(note.At) + ": " + text
	}
	return text
}

func printCoverage(c *console.Console, coverage *roletest.Coverage) {
	c.Println(console.Bold, fmt.Sprintf("\nCovered: %d of %s, %d of %s of conditions",
		coverage.TasksRun, console.Plural(coverage.Tasks, "task"), coverage.SidesSeen, console.Plural(coverage.Sides, "side")))
	width := 0
	for _, share := range coverage.Roles {
		width = max(width, len(cmp.Or(share.Role, outsideRoles)))
	}
	for _, share := range coverage.Roles {
		c.Println(console.Plain, fmt.Sprintf("  %-*s  %d of %s, %d of %s", width, cmp.Or(share.Role, outsideRoles),
			share.TasksRun, console.Plural(share.Tasks, "task"), share.SidesSeen, console.Plural(share.Sides, "side")))
	}
	for _, gap := range coverage.Gaps {
		gap.Text = strings.Join(strings.Fields(gap.Text), " ")
		c.Println(console.Plain, "  "+noteText(gap))
	}
}

// WriteJUnit saves the results of tests as JUnit XML, with a suite for each file.
func WriteJUnit(path string, report *roletest.Report) error {
	passed, failed := report.Counts()
	document := junit.Suites{Totals: junit.Totals{Tests: passed + failed, Failures: failed, Time: junit.Seconds(report.Elapsed.Seconds())}}
	for _, file := range report.Files {
		suite := junit.Suite{Name: console.Relative(file.Path)}
		for _, result := range file.Results {
			c := junit.Case{Name: result.Name, Class: suite.Name, File: suite.Name, Line: result.At.Line, Time: junit.Seconds(result.Elapsed.Seconds())}
			if len(result.Problems) > 0 {
				texts := value.Map(result.Problems, func(p roletest.Problem) string { return problemText(p, true) })
				c.Failure = &junit.Problem{Message: result.Problems[0].Message, Text: strings.Join(texts, "\n")}
			}
			suite.Add(c)
		}
		document.Suites = append(document.Suites, suite)
	}
	return document.Save(path, func(text string) string { return text }) // a trial has hidden its own secrets
}
