package jinja

import (
	"fmt"
	"strconv"
	"strings"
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
