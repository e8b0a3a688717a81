package output

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/tools/check"
)

// findingsVersion changes when a field of the JSON form changes its meaning or goes away.
const findingsVersion = 1

var severityColors = map[check.Severity]Color{check.Note: Cyan, check.Warning: Yellow, check.Error: Red}

// Findings prints a check's report as text.
func (c *Console) Findings(report *check.Report) {
	for _, f := range report.Findings {
		place := ""
		if f.At.Known() {
			place = Place(f.At) + ": "
		}
		c.Print(Span{Color: Bold, Text: place}, Span{Color: severityColors[f.Severity], Text: f.Severity.String()},
			Span{Text: ": " + shortenPaths(f.Message) + " "}, Span{Color: Gray, Text: "[" + string(f.Code) + "]"})
		c.Println(Plain, "    "+shortenPaths(f.Hint))
	}
	summary := fmt.Sprintf("Checked %s: %s, %s, %s", plural(report.Tasks, "task"), plural(report.Count(check.Error), "error"),
		plural(report.Count(check.Warning), "warning"), plural(report.Count(check.Note), "note"))
	if report.Silenced > 0 {
		summary += fmt.Sprintf(", %d silenced", report.Silenced)
	}
	if len(report.Findings) > 0 {
		summary = "\n" + summary
	}
	c.Println(Plain, summary+".")
}

// FindingsJSON prints a check's report as one JSON document.
func (c *Console) FindingsJSON(report *check.Report) {
	findings := []any{}
	for _, f := range report.Findings {
		findings = append(findings, value.DictOf("code", string(f.Code), "severity", f.Severity.String(), "file", Relative(f.At.File),
			"line", f.At.Line, "message", shortenPaths(f.Message), "hint", shortenPaths(f.Hint)))
	}
	c.printDocument(value.DictOf("version", findingsVersion, "tasks", report.Tasks, "errors", report.Count(check.Error),
		"warnings", report.Count(check.Warning), "notes", report.Count(check.Note), "silenced", report.Silenced, "findings", findings))
}

// FindingsSARIF prints a check's report as SARIF 2.1.0, for code scanning services.
func (c *Console) FindingsSARIF(report *check.Report) {
	rules, results := []any{}, []any{}
	for _, rule := range check.Rules() {
		rules = append(rules, value.DictOf("id", string(rule.Code), "shortDescription", value.DictOf("text", rule.Summary)))
	}
	for _, f := range report.Findings {
		result := value.DictOf("ruleId", string(f.Code), "level", f.Severity.String(),
			"message", value.DictOf("text", shortenPaths(strings.TrimSuffix(f.Message, ".")+". "+f.Hint)))
		if f.At.Known() {
			address := url.URL{Path: Relative(f.At.File)}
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
	c.printDocument(value.DictOf("$schema", "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs", []any{run}))
}

func (c *Console) printDocument(document *value.Dict) {
	c.Println(Plain, value.JSON(document, value.JSONStyle{Multiline: true, Indent: "  ", ASCII: true}))
}
