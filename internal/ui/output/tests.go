package output

import (
	"fmt"
	"strings"

	"github.com/gplay-project/gplay/internal/tools/roletest"
)

// A problem shows this many of its notes, unless all are asked for.
const maxNotesShown = 8

// PrintTests prints a line for each test file, and each failure in full. verbose adds every test and what it ran.
func PrintTests(c *Console, report *roletest.Report, verbose bool) {
	for _, file := range report.Files {
		passed, failed := (&roletest.Report{Files: []roletest.File{file}}).Counts()
		if failed == 0 {
			c.Print(Span{Green, "ok    "}, Span{Plain, Relative(file.Path) + " (" + plural(passed, "test") + ")"})
		} else {
			c.Print(Span{Red, "FAIL  "}, Span{Plain, fmt.Sprintf("%s (%d of %s)", Relative(file.Path), failed, plural(passed+failed, "test"))})
		}
		for _, result := range file.Results {
			printTestResult(c, result, verbose)
		}
	}
	for _, path := range report.Updated {
		c.Print(Span{Yellow, "wrote "}, Span{Plain, Relative(path)})
	}
	if report.Coverage != nil {
		printCoverage(c, report.Coverage)
	}
	passed, failed := report.Counts()
	color := Green
	if failed > 0 {
		color = Red
	}
	c.Println(color, fmt.Sprintf("\n%d passed, %d failed in %.2fs", passed, failed, report.Elapsed.Seconds()))
}

func printTestResult(c *Console, result *roletest.Result, verbose bool) {
	if len(result.Problems) > 0 {
		c.Print(Span{Red, "  FAIL  "}, Span{Bold, result.Name})
	} else if verbose {
		c.Print(Span{Green, "  ok    "}, Span{Bold, result.Name})
	}
	colors := map[string]Color{"ok": Green, "changed": Yellow, "skipped": Cyan, "failed": Red, "unreachable": BrightRed}
	for _, step := range result.Trace {
		c.Print(Span{colors[step.Status], fmt.Sprintf("    %-8s ", step.Status)}, Span{Plain, "[" + step.Host + "] " + step.Task},
			Span{Gray, strings.TrimRight("  "+clip(step.Detail, maxLineLength), " ")})
	}
	for _, warning := range result.Warnings {
		c.Println(Purple, indent("    ", "warning  "+noteText(warning)))
	}
	for _, problem := range result.Problems {
		c.Println(Plain, indent("    ", problemText(problem, verbose)))
	}
}

func problemText(p roletest.Problem, whole bool) string {
	lines := []string{noteText(roletest.Note{At: p.At, Text: p.Message})}
	for i, note := range p.Notes {
		if i == maxNotesShown && !whole {
			lines = append(lines, fmt.Sprintf("  and %d more, which -v shows", len(p.Notes)-i))
			break
		}
		lines = append(lines, indent("  ", noteText(note)))
	}
	for _, more := range []string{strings.TrimSuffix(p.Diff, "\n"), p.Hint} {
		if more != "" {
			lines = append(lines, indent("  ", more))
		}
	}
	return strings.Join(lines, "\n")
}

func noteText(note roletest.Note) string {
	text := strings.ReplaceAll(shortenPaths(note.Text), "\n", "\n  | ")
	if note.At.Known() {
		return Place(note.At) + ": " + text
	}
	return text
}

func printCoverage(c *Console, coverage *roletest.Coverage) {
	c.Println(Bold, fmt.Sprintf("\nCovered: %d of %s, %d of %s of conditions",
		coverage.TasksRun, plural(coverage.Tasks, "task"), coverage.SidesSeen, plural(coverage.Sides, "side")))
	for _, gap := range coverage.Gaps {
		gap.Text = strings.Join(strings.Fields(gap.Text), " ")
		c.Println(Plain, "  "+noteText(gap))
	}
}
