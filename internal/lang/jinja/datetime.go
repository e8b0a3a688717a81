package jinja

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/strptime"
)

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
		return getter(name, dateOf(t)), !t.DateOnly
	case "utcoffset":
		if _, offset := t.Zone(); t.Zoned {
			return getter(name, Duration(offset)*second), true
		}
		return getter(name, nil), !t.DateOnly
	case "tzinfo":
		if t.Zoned {
			return timezone{t.Time}, true
		}
		return nil, !t.DateOnly
	case "tzname":
		if t.Zoned {
			return getter(name, zoneName(t.Time)), true
		}
		return getter(name, nil), !t.DateOnly
	case "astimezone":
		return NewFunction(name, func(c *Call) (any, error) {
			var zone any
			if err := c.Bind("tz?", &zone); err != nil {
				return nil, err
			}
			local, err := timeIn(instant(t), zone)
			local.Zoned = true
			return local, err
		}), !t.DateOnly
	case "strftime":
		return NewFunction(name, func(c *Call) (any, error) {
			var format String
			err := c.Bind("format", &format)
			return Strftime(t, string(format)), err
		}), true
	case "isoformat":
		return NewFunction(name, func(c *Call) (any, error) { return isoFormat(c, t) }), true
	case "replace":
		return NewFunction(name, func(c *Call) (any, error) { return replaceTime(c, t, fields) }), true
	}
	if construct := timeConstructor(name); construct != nil {
		return NewFunction(name, func(c *Call) (any, error) {
			made, err := construct(c)
			if t.DateOnly {
				made = dateOf(made)
			}
			return made, err
		}), true
	}
	return nil, false
}

func dateOf(t value.Time) value.Time {
	return value.Time{Time: time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC), DateOnly: true}
}

// timeConstructor returns a class method of datetime, or nil. A template reaches one through any time.
func timeConstructor(name string) func(c *Call) (value.Time, error) {
	shown := timeIn
	if strings.HasPrefix(name, "utc") {
		shown = func(t time.Time, _ any) (value.Time, error) { return value.Time{Time: t.UTC()}, nil }
	}
	switch name {
	case "now", "today", "utcnow":
		return func(c *Call) (value.Time, error) {
			if env, caches := c.Env().(interface{ MarkImpure() }); caches {
				env.MarkImpure()
			}
			var zone any
			if err := c.Bind("tz?", &zone); err != nil {
				return value.Time{}, err
			}
			return shown(input.Now(c.Env()), zone)
		}
	case "fromtimestamp", "utcfromtimestamp":
		return func(c *Call) (value.Time, error) {
			var seconds float64
			var zone any
			if err := c.Bind("timestamp", &seconds, "tz?", &zone); err != nil {
				return value.Time{}, err
			}
			return shown(time.UnixMicro(int64(math.Round(seconds*1e6))), zone)
		}
	case "strptime":
		return func(c *Call) (value.Time, error) {
			var text, format string
			if err := bindText(c, "string", &text, "format", &format); err != nil {
				return value.Time{}, err
			}
			return strptime.Parse(text, format)
		}
	case "fromisoformat":
		return fromISOFormat
	}
	return nil
}

func fromISOFormat(c *Call) (value.Time, error) {
	var text string
	if err := bindText(c, "date_string", &text); err != nil {
		return value.Time{}, err
	}
	for _, clock := range []string{"", "T15", "T15:04", "T15:04:05"} {
		for _, zone := range []string{"", "Z07:00", "Z0700"} {
			if t, err := time.ParseInLocation(time.DateOnly+clock+zone, strings.Replace(text, " ", "T", 1), time.UTC); err == nil {
				return value.Time{Time: t.Truncate(time.Microsecond), Zoned: zone != ""}, nil
			}
		}
	}
	return value.Time{}, fmt.Errorf("Invalid isoformat string: %s", value.Repr(text))
}

// A timezone is the tzinfo of a time: the offset and the name that its zone has at that moment.
type timezone struct{ at time.Time }

func (z timezone) TypeName() string { return "timezone" }
func (z timezone) Repr() string     { return zoneName(z.at) }

func zoneName(t time.Time) string {
	name, offset := t.Zone()
	if name == "" && offset != 0 {
		return "UTC" + t.Format("-07:00")
	}
	return cmp.Or(name, "UTC")
}

// timeIn returns a moment as a clock in a timezone shows it. For None, that is the naive local time.
func timeIn(t time.Time, zone any) (value.Time, error) {
	if zone == nil {
		return value.Time{Time: t.Local()}, nil
	}
	z, ok := zone.(timezone)
	if !ok {
		return value.Time{}, typeError("tzinfo argument must be None or of a tzinfo subclass, not type '%s'", zone)
	}
	return value.Time{Time: t.In(time.FixedZone(z.at.Zone())), Zoned: true}, nil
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
	var zone any = absent{}
	err := c.Bind("year?", &f[0], "month?", &f[1], "day?", &f[2], "hour?", &f[3], "minute?", &f[4],
		"second?", &f[5], "microsecond?", &f[6], "tzinfo?", &zone)
	if err == nil && !value.Is[absent](zone) {
		t, err = timeIn(t.Time, zone)
	}
	t.Time = time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], f[6]*1000, t.Location())
	if err == nil && (t.Year() != f[0] || t.Day() != f[2] || t.Minute() != f[4] || t.Second() != f[5]) {
		err = errors.New("a field of the date or time is out of range")
	}
	return t, err
}
