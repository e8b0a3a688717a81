package output

import (
	"strings"

	"github.com/gplay-project/gplay/internal/tools/roletest"
)

// WriteJUnit saves the results of tests as JUnit XML, with a suite for each file.
func WriteJUnit(path string, report *roletest.Report) error {
	passed, failed := report.Counts()
	document := junitSuites{junitTotals: junitTotals{Tests: passed + failed, Failures: failed, Time: seconds(report.Elapsed.Seconds())}}
	for _, file := range report.Files {
		suite := junitSuite{Name: Relative(file.Path)}
		for _, result := range file.Results {
			c := junitCase{Name: result.Name, Class: suite.Name, File: suite.Name, Line: result.At.Line, Time: seconds(result.Elapsed.Seconds())}
			var texts []string
			for _, problem := range result.Problems {
				texts = append(texts, problemText(problem, true))
			}
			if texts != nil {
				c.Failure = &junitProblem{Message: result.Problems[0].Message, Text: strings.Join(texts, "\n")}
			}
			suite.add(c)
		}
		document.Suites = append(document.Suites, suite)
	}
	return document.save(path, func(text string) string { return text }) // a trial has hidden its own secrets
}
