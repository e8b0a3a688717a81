// Package strptime reads times by formats such as "%Y-%m-%d".
package strptime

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

// directivePatterns holds what each directive of strptime matches, apart from %Z.
var directivePatterns = [256]string{
	'Y': `\d{4}`,
	'y': `\d\d`,
	'm': `1[0-2]|0?[1-9]`,
	'I': `1[0-2]|0?[1-9]`,
	'd': `3[01]|[12]\d|[0 ]?[1-9]`,
	'e': `3[01]|[12]\d|[0 ]?[1-9]`,
	'j': `\d{1,3}`,
	'H': `2[0-3]|[01]?\d`,
	'M': `[0-5]?\d`,
	'S': `[0-5]?\d`,
	'f': `\d{1,6}`,
	'p': `am|pm`,
	'B': monthNames,
	'b': shortMonth,
	'A': `(?:mon|tues|wednes|thurs|fri|satur|sun)day`,
	'a': `mon|tue|wed|thu|fri|sat|sun`,
	'w': `[0-7]`,
	'u': `[0-7]`,
	'z': `[+-]\d\d:?[0-5]\d|Z`,
	'%': "%",
}

// Parse is Python's datetime.strptime in the C locale.
func Parse(text, format string) (value.Time, error) {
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
		case directive == "Z": // which says nothing of the offset
			local, _ := time.Now().Zone()
			pattern += `(?:utc|gmt|` + re.Escape(local) + ")"
		case directive == "" || directivePatterns[directive[0]] == "":
			return value.Time{}, fmt.Errorf("'%s' is not a supported directive in format '%s'", directive, format)
		default:
			pattern += "(" + directivePatterns[directive[0]] + ")"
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
