package output

import (
	"encoding/xml"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/roletest"
)

type junitCounts struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Time     string `xml:"time,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Line    int           `xml:"line,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit saves the results of tests as JUnit XML, with a suite for each file.
func WriteJUnit(path string, report *roletest.Report) error {
	seconds := func(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()) }
	passed, failed := report.Counts()
	document := junitReport{junitCounts: junitCounts{passed + failed, failed, seconds(report.Elapsed)}}
	for _, file := range report.Files {
		suite := junitSuite{Name: Relative(file.Path)}
		var elapsed time.Duration
		for _, result := range file.Results {
			c := junitCase{Name: result.Name, Class: suite.Name, File: suite.Name, Line: result.At.Line, Time: seconds(result.Elapsed)}
			var texts []string
			for _, problem := range result.Problems {
				texts = append(texts, problemText(problem, true))
			}
			if texts != nil {
				c.Failure = &junitFailure{result.Problems[0].Message, strings.Join(texts, "\n")}
				suite.Failures++
			}
			suite.Cases, elapsed = append(suite.Cases, c), elapsed+result.Elapsed
		}
		suite.Tests, suite.Time = len(suite.Cases), seconds(elapsed)
		document.Suites = append(document.Suites, suite)
	}
	text, err := xml.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(xml.Header+string(text)+"\n"), 0o666)
}
