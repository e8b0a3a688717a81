package views

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/tools/check"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// findingsVersion changes when a field of the JSON form changes its meaning or goes away.
const findingsVersion = 1

var severityColors = map[check.Severity]console.Color{check.Note: console.Cyan, check.Warning: console.Yellow, check.Error: console.Red}

// Findings prints a check's report as text.
func Findings(c *console.Console, report *check.Report) {
	for _, f := range report.Findings {
		place := ""
		if f.At.Known() {
			place = console.Place(f.At) + ": "
		}
		c.Print(console.Span{Color: console.Bold, Text: place}, console.Span{Color: severityColors[f.Severity], Text: f.Severity.String()},
			console.Span{Text: ": " + console.ShortenPaths(f.Message) + " "}, console.Span{Color: console.Gray, Text: "[" + string(f.Code) + "]"})
		c.Println(console.Plain, "    "+console.ShortenPaths(f.Hint))
	}
	if len(report.Lacks) > 0 {
		c.Println(console.Plain, "\nWhat gplay cannot run here:"+c.Hide(routing.Summary(report.Lacks, console.Place)))
	}
	summary := fmt.Sprintf("Checked %s: %s, %s, %s", console.Plural(report.Tasks, "task"), console.Plural(report.Count(check.Error), "error"),
		console.Plural(report.Count(check.Warning), "warning"), console.Plural(report.Count(check.Note), "note"))
	if report.Silenced > 0 {
		summary += fmt.Sprintf(", %d silenced", report.Silenced)
	}
	if len(report.Findings) > 0 {
		summary = "\n" + summary
	}
	c.Println(console.Plain, summary+".")
}

// FindingsJSON prints a check's report as one JSON document.
func FindingsJSON(c *console.Console, report *check.Report) {
	findings := []any{}
	for _, f := range report.Findings {
		findings = append(findings, value.DictOf("code", string(f.Code), "severity", f.Severity.String(), "file", console.Relative(f.At.File),
			"line", f.At.Line, "message", console.ShortenPaths(f.Message), "hint", console.ShortenPaths(f.Hint)))
	}
	printDocument(c, value.DictOf("version", findingsVersion, "tasks", report.Tasks, "errors", report.Count(check.Error),
		"warnings", report.Count(check.Warning), "notes", report.Count(check.Note), "silenced", report.Silenced, "findings", findings))
}

// FindingsSARIF prints a check's report as SARIF 2.1.0, for code scanning services.
func FindingsSARIF(c *console.Console, report *check.Report) {
	rules := value.Map(check.Rules(), func(rule check.Rule) any {
		return value.DictOf("id", string(rule.Code), "shortDescription", value.DictOf("text", rule.Summary))
	})
	var results []any
	for _, f := range report.Findings {
		result := value.DictOf("ruleId", string(f.Code), "level", f.Severity.String(),
			"message", value.DictOf("text", console.ShortenPaths(strings.TrimSuffix(f.Message, ".")+". "+f.Hint)))
		if f.At.Known() {
			address := url.URL{Path: console.Relative(f.At.File)}
			if filepath.IsAbs(address.Path) {
				address.Scheme = "file"
			}
			location := value.DictOf("artifactLocation", value.DictOf("uri", address.String()))
			if f.At.Line > 0 {
				location.Set("region", value.DictOf("startLine", f.At.Line))
			}
			result.Set("locations", value.NewList(value.DictOf("physicalLocation", location)))
		}
		results = append(results, result)
	}
	run := value.DictOf("tool", value.DictOf("driver", value.DictOf("name", "gplay", "rules", rules)), "results", results)
	printDocument(c, value.DictOf("$schema", "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs", []any{run}))
}

func printDocument(c *console.Console, document *value.Dict) {
	c.Println(console.Plain, value.JSON(document, value.JSONStyle{Multiline: true, Indent: "  ", ASCII: true}))
}
