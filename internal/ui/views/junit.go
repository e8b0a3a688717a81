package views

import (
	"strings"

	"github.com/gplay-project/gplay/internal/tools/roletest"
	"github.com/gplay-project/gplay/internal/ui/console"
	"github.com/gplay-project/gplay/internal/ui/junit"
)

// WriteJUnit saves the results of tests as JUnit XML, with a suite for each file.
func WriteJUnit(path string, report *roletest.Report) error {
	passed, failed := report.Counts()
	document := junit.Suites{Totals: junit.Totals{Tests: passed + failed, Failures: failed, Time: junit.Seconds(report.Elapsed.Seconds())}}
	for _, file := range report.Files {
		suite := junit.Suite{Name: console.Relative(file.Path)}
		for _, result := range file.Results {
			c := junit.Case{Name: result.Name, Class: suite.Name, File: suite.Name, Line: result.At.Line, Time: junit.Seconds(result.Elapsed.Seconds())}
			var texts []string
			for _, problem := range result.Problems {
				texts = append(texts, problemText(problem, true))
			}
			if texts != nil {
				c.Failure = &junit.Problem{Message: result.Problems[0].Message, Text: strings.Join(texts, "\n")}
			}
			suite.Add(c)
		}
		document.Suites = append(document.Suites, suite)
	}
	return document.Save(path, func(text string) string { return text }) // a trial has hidden its own secrets
}
