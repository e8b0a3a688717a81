// Package junit writes JUnit XML.
package junit

import (
	"encoding/xml"
	"os"
	"strconv"

	"github.com/gplay-project/gplay/internal/ui/console"
)

// The elements of a JUnit report. encoding/xml replaces what XML cannot hold, so any text is safe in them.
type (
	Suites struct {
		XMLName xml.Name `xml:"testsuites"`
		Totals
		Suites []Suite `xml:"testsuite"`
	}
	Suite struct {
		Name string `xml:"name,attr"`
		Totals
		Skipped int    `xml:"skipped,attr"`
		Cases   []Case `xml:"testcase"`
	}
	Totals struct {
		Tests    int     `xml:"tests,attr"`
		Failures int     `xml:"failures,attr"`
		Errors   int     `xml:"errors,attr"`
		Disabled int     `xml:"disabled,attr"`
		Time     Seconds `xml:"time,attr"`
	}
	Case struct {
		Name    string   `xml:"name,attr"`
		Class   string   `xml:"classname,attr"`
		File    string   `xml:"file,attr,omitempty"`
		Line    int      `xml:"line,attr,omitempty"`
		Time    Seconds  `xml:"time,attr"`
		Error   *Problem `xml:"error"`
		Failure *Problem `xml:"failure"`
		Skipped *Problem `xml:"skipped"`
		Output  string   `xml:"system-out,omitempty"`
	}
	Problem struct {
		Message string `xml:"message,attr,omitempty"`
		Type    string `xml:"type,attr,omitempty"`
		Text    string `xml:",chardata"`
	}
)

// Seconds is written without an exponent, which JUnit's schema does not allow.
type Seconds float64

func (s Seconds) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(s), 'f', 6, 64), nil
}

// Add appends a case, and counts it.
func (s *Suite) Add(c Case) {
	s.Cases, s.Tests, s.Time = append(s.Cases, c), s.Tests+1, s.Time+c.Time
	switch {
	case c.Error != nil:
		s.Errors++
	case c.Failure != nil:
		s.Failures++
	case c.Skipped != nil:
		s.Skipped++
	}
}

// Save writes the report, with redact applied to its text.
func (d Suites) Save(path string, redact func(string) string) error {
	text, err := xml.MarshalIndent(d, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(xml.Header+console.Inert(redact(string(text)))+"\n"), 0o666)
}
