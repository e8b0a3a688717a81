package jinja

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/re"
)

const (
	monthNames = "january|february|march|april|may|june|july|august|september|october|november|december"
	shortMonth = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
)

// directivePattern returns what a strptime directive matches, or "" if there is no such directive.
func directivePattern(directive byte) string {
	switch directive {
	case 'Y':
		return `\d{4}`
	case 'y':
		return `\d\d`
	case 'm', 'I':
		return `1[0-2]|0?[1-9]`
	case 'd', 'e':
		return `3[01]|[12]\d|[0 ]?[1-9]`
	case 'j':
		return `\d{1,3}`
	case 'H':
		return `2[0-3]|[01]?\d`
	case 'M', 'S':
		return `[0-5]?\d`
	case 'f':
		return `\d{1,6}`
	case 'p':
		return `am|pm`
	case 'B':
		return monthNames
	case 'b':
		return shortMonth
	case 'A':
		return `(?:mon|tues|wednes|thurs|fri|satur|sun)day`
	case 'a':
		return `mon|tue|wed|thu|fri|sat|sun`
	case 'w', 'u':
		return `[0-7]`
	case 'z':
		return `[+-]\d\d:?[0-5]\d|Z`
	case 'Z':
		local, _ := time.Now().Zone()
		return `utc|gmt|` + re.Escape(local)
	case '%':
		return "%"
	}
	return ""
}

// Strptime is Python's datetime.strptime in the C locale.
func Strptime(text, format string) (value.Time, error) {
	var pattern string
	var directives []byte
	expanded := strings.NewReplacer("%%", "%%", "%c", "%a %b %d %H:%M:%S %Y", "%x", "%m/%d/%y", "%X", "%H:%M:%S",
		"%T", "%H:%M:%S", "%F", "%Y-%m-%d").Replace(format)
	for _, m := range re.MustCompile(`%(.?)|(\s+)|[^%\s]+`, 0).FindAll(expanded, 0) {
		switch directive := m.Group(1); {
		case m.Start(2) >= 0:
			pattern += `\s+`
		case m.Start(1) < 0:
			pattern += re.Escape(m.Group(0))
		case directive == "" || directivePattern(directive[0]) == "":
			return value.Time{}, fmt.Errorf("'%s' is not a supported directive in format '%s'", directive, format)
		default:
			pattern += "(" + directivePattern(directive[0]) + ")"
			directives = append(directives, directive[0])
		}
	}
	expr, err := re.Compile(pattern, re.IgnoreCase|re.ASCII)
	if err != nil {
		return value.Time{}, err
	}
	m := expr.FullMatch(text)
	if m == nil {
		return value.Time{}, fmt.Errorf("time data '%s' does not match format '%s'", text, format)
	}
	fields := map[byte]int{'Y': 1900, 'm': 1, 'd': 1}
	for i, directive := range directives {
		setTimeField(fields, directive, strings.ToLower(strings.TrimSpace(m.Group(i+1))))
	}
	if hour, ok := fields['I']; ok {
		fields['H'] = hour%12 + fields['p']
	}
	offset, zoned := fields['z']
	t := time.Date(fields['Y'], time.Month(fields['m']), fields['d'], fields['H'], fields['M'], fields['S'],
		1000*fields['f'], time.FixedZone("", offset))
	if t.Day() != fields['d'] {
		return value.Time{}, fmt.Errorf("day is out of range for month in '%s'", text)
	}
	if day, ok := fields['j']; ok {
		t = t.AddDate(0, 0, day-t.YearDay())
	}
	return value.Time{Time: t, Zoned: zoned}, nil
}

func setTimeField(fields map[byte]int, directive byte, text string) {
	n, _ := strconv.Atoi(strings.ReplaceAll(text, ":", ""))
	switch directive {
	case 'y':
		directive, n = 'Y', 1969+(n+31)%100
	case 'e':
		directive = 'd'
	case 'b', 'B':
		directive, n = 'm', 1+slices.Index(strings.Split(shortMonth, "|"), text[:3])
	case 'f':
		n, _ = strconv.Atoi((text + "00000")[:6])
	case 'z':
		n = n/100*3600 + n%100*60
	case 'p':
		if text == "pm" {
			n = 12
		}
	}
	fields[directive] = n
}
