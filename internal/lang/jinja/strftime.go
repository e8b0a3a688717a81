package jinja

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Strftime formats t as Python does with the C library of GNU systems, in the C locale.
func Strftime(t value.Time, format string) string {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		b.WriteString(before)
		if !found {
			return b.String()
		}
		flag := ""
		if len(rest) > 1 && strings.Contains("-_0^:", rest[:1]) {
			flag, rest = rest[:1], rest[1:]
		}
		if rest == "" {
			return b.String() + "%"
		}
		b.WriteString(timeField(t, flag, rest[0]))
		format = rest[1:]
	}
}

func timeField(t value.Time, flag string, code byte) string {
	if n, width, ok := timeNumber(t, code); ok {
		switch {
		case flag == "-":
			return strconv.Itoa(n)
		case flag == "_" || flag != "0" && (code == 'e' || code == 'k' || code == 'l'):
			return fmt.Sprintf("%*d", width, n)
		}
		return fmt.Sprintf("%0*d", width, n)
	}
	const codes = "aAbhBcDxFpPrRTXzZ%nt"
	layouts := [len(codes)]string{
		"Mon", "Monday", "Jan", "Jan", "January", "Mon Jan _2 15:04:05 2006", "01/02/06", "01/02/06", "2006-01-02",
		"PM", "pm", "03:04:05 PM", "15:04", "15:04:05", "15:04:05", "-0700", "MST", "%", "\n", "\t",
	}
	switch i := strings.IndexByte(codes, code); {
	case i < 0:
		return "%" + flag + string([]byte{code})
	case !t.Zoned && (code == 'z' || code == 'Z'):
		return ""
	case code == 'Z':
		return zoneName(t.Time)
	case flag == ":" && code == 'z':
		return t.Format("-07:00")
	case flag == "^":
		return strings.ToUpper(t.Format(layouts[i]))
	default:
		return t.Format(layouts[i])
	}
}

func timeNumber(t value.Time, code byte) (n, width int, ok bool) {
	isoYear, isoWeek := t.ISOWeek()
	sinceSunday, sinceMonday := int(t.Weekday()), (int(t.Weekday())+6)%7
	const codes = "YyCGgmdejHkIlMSfswuUWV"
	fields := [len(codes)][2]int{
		{t.Year(), 1}, {t.Year() % 100, 2}, {t.Year() / 100, 2}, {isoYear, 1}, {isoYear % 100, 2},
		{int(t.Month()), 2}, {t.Day(), 2}, {t.Day(), 2}, {t.YearDay(), 3},
		{t.Hour(), 2}, {t.Hour(), 2}, {(t.Hour()+11)%12 + 1, 2}, {(t.Hour()+11)%12 + 1, 2},
		{t.Minute(), 2}, {t.Second(), 2}, {t.Nanosecond() / 1000, 6}, {int(instant(t).Unix()), 1},
		{sinceSunday, 1}, {sinceMonday + 1, 1},
		{(t.YearDay() + 6 - sinceSunday) / 7, 2}, {(t.YearDay() + 6 - sinceMonday) / 7, 2}, {isoWeek, 2},
	}
	i := strings.IndexByte(codes, code)
	if i < 0 {
		return 0, 0, false
	}
	return fields[i][0], fields[i][1], true
}
