package jinja

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/value"
)

// Duration is Python's timedelta, in microseconds.
type Duration int64

const (
	second Duration = 1e6
	day             = 86400 * second
)

func (d Duration) parts() (days, seconds, micros int) {
	rest := (d%day + day) % day
	return int((d - rest) / day), int(rest / second), int(rest % second)
}

// TypeName implements value.Object.
func (d Duration) TypeName() string { return "timedelta" }

// Repr implements value.Object.
func (d Duration) Repr() string {
	days, seconds, micros := d.parts()
	var fields []string
	for i, n := range []int{days, seconds, micros} {
		if n != 0 {
			fields = append(fields, []string{"days=", "seconds=", "microseconds="}[i]+strconv.Itoa(n))
		}
	}
	if d == 0 {
		fields = []string{"0"}
	}
	return "datetime.timedelta(" + strings.Join(fields, ", ") + ")"
}

func (d Duration) String() string {
	days, seconds, micros := d.parts()
	text := fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	if micros != 0 {
		text += fmt.Sprintf(".%06d", micros)
	}
	switch days {
	case 0:
		return text
	case 1, -1:
		return fmt.Sprintf("%d day, %s", days, text)
	}
	return fmt.Sprintf("%d days, %s", days, text)
}

// Attr implements Attributed.
func (d Duration) Attr(name string) (any, bool) {
	days, seconds, micros := d.parts()
	switch name {
	case "days":
		return days, true
	case "seconds":
		return seconds, true
	case "microseconds":
		return micros, true
	case "total_seconds":
		return getter(name, float64(d)/float64(second)), true
	}
	return nil, false
}

// getter returns a method that takes no arguments and gives v.
func getter(name string, v any) *Function {
	return NewFunction(name, func(c *Call) (any, error) { return v, c.Bind() })
}

// inZone returns the time that shows the same clock as t in another zone.
func inZone(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
}

// instant reads a naive time as local time.
func instant(t value.Time) time.Time {
	if t.Zoned {
		return t.Time
	}
	return inZone(t.Time, time.Local)
}

func timeBetween(a, b value.Time) (Duration, error) {
	if a.Zoned != b.Zoned {
		return 0, errors.New("can't mix offset-naive and offset-aware datetimes")
	}
	if !a.Zoned {
		a.Time, b.Time = inZone(a.Time, time.UTC), inZone(b.Time, time.UTC)
	}
	return Duration(a.UnixMicro() - b.UnixMicro()), nil
}

func shiftTime(t value.Time, d Duration) value.Time {
	if t.DateOnly {
		days, _, _ := d.parts()
		d = Duration(days) * day
	}
	t.Time = inZone(time.UnixMicro(inZone(t.Time, time.UTC).UnixMicro()+int64(d)).UTC(), t.Location())
	return t
}

// timeArithmetic returns nil unless op is defined for a and b as times or durations.
func timeArithmetic(op string, a, b any) (any, error) {
	t, isTime := a.(value.Time)
	u, toTime := b.(value.Time)
	d, isDuration := a.(Duration)
	e, toDuration := b.(Duration)
	factor, toNumber := value.Float(b)
	switch {
	case isTime && toTime && op == "-" && t.DateOnly == u.DateOnly:
		return timeBetween(t, u)
	case isTime && toDuration && op == "+":
		return shiftTime(t, e), nil
	case isTime && toDuration && op == "-":
		return shiftTime(t, -e), nil
	case isDuration && toTime && op == "+":
		return shiftTime(u, d), nil
	case isDuration && toDuration && (op == "/" || op == "//"):
		return Arithmetic(op, int(d), int(e))
	case isDuration && toDuration && (op == "+" || op == "-" || op == "%"),
		isDuration && toNumber && (op == "*" || op == "/" || op == "//"):
		if toDuration {
			factor = float64(e)
		}
		result, err := floatArithmetic(op, float64(d), factor)
		micros, _ := result.(float64)
		return Duration(math.RoundToEven(micros)), err
	case toDuration && op == "*" && isScalar(a):
		return timeArithmetic(op, b, a)
	}
	return nil, nil
}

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

func timeAttribute(t value.Time, name string) (any, bool) {
	names := [...]string{"year", "month", "day", "hour", "minute", "second", "microsecond"}
	fields := [...]int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond() / 1000}
	for i, field := range names {
		if field == name && (i < 3 || !t.DateOnly) {
			return fields[i], true
		}
	}
	weekday := (int(t.Weekday()) + 6) % 7
	switch name {
	case "weekday":
		return getter(name, weekday), true
	case "isoweekday":
		return getter(name, weekday+1), true
	case "isocalendar":
		year, week := t.ISOWeek()
		return getter(name, value.Tuple{year, week, weekday + 1}), true
	case "toordinal":
		return getter(name, int(inZone(t.Time, time.UTC).Unix()/86400)+719163), true
	case "ctime":
		return getter(name, Strftime(t, "%c")), true
	case "timestamp":
		return getter(name, float64(instant(t).UnixMicro())/1e6), !t.DateOnly
	case "date":
		return getter(name, value.Time{Time: time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC), DateOnly: true}), !t.DateOnly
	case "utcoffset":
		if _, offset := t.Zone(); t.Zoned {
			return getter(name, Duration(offset)*second), true
		}
		return getter(name, nil), !t.DateOnly
	case "astimezone":
		return getter(name, value.Time{Time: instant(t).Local(), Zoned: true}), !t.DateOnly
	case "strftime":
		return NewFunction(name, func(c *Call) (any, error) {
			var format string
			err := c.Bind("format", &format)
			return Strftime(t, format), err
		}), true
	case "isoformat":
		return NewFunction(name, func(c *Call) (any, error) { return isoFormat(c, t) }), true
	case "fromtimestamp", "utcfromtimestamp":
		return NewFunction(name, func(c *Call) (any, error) {
			var seconds float64
			err := c.Bind("timestamp", &seconds)
			at := time.UnixMicro(int64(math.Round(seconds * 1e6)))
			if name == "utcfromtimestamp" {
				at = at.UTC()
			}
			return value.Time{Time: at}, err
		}), true
	case "replace":
		return NewFunction(name, func(c *Call) (any, error) { return replaceTime(c, t, fields) }), true
	}
	return nil, false
}

func isoFormat(c *Call, t value.Time) (any, error) {
	sep, precision := "T", "auto"
	if err := c.Bind("sep?", &sep, "timespec?", &precision); err != nil || precision == "auto" || t.DateOnly {
		return t.ISO(sep), err
	}
	layout, ok := map[string]string{
		"hours": "15", "minutes": "15:04", "seconds": "15:04:05", "milliseconds": "15:04:05.000", "microseconds": "15:04:05.000000",
	}[precision]
	if !ok {
		return nil, errors.New("Unknown timespec value")
	}
	return t.Format("2006-01-02") + sep + t.Format(layout) + Strftime(t, "%:z"), nil
}

func replaceTime(c *Call, t value.Time, f [7]int) (any, error) {
	err := c.Bind("year?", &f[0], "month?", &f[1], "day?", &f[2], "hour?", &f[3], "minute?", &f[4],
		"second?", &f[5], "microsecond?", &f[6], "tzinfo?", &t.Zoned)
	t.Time = time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], f[6]*1000, t.Location())
	if err == nil && (t.Year() != f[0] || t.Day() != f[2] || t.Minute() != f[4] || t.Second() != f[5]) {
		err = errors.New("a field of the date or time is out of range")
	}
	return t, err
}
