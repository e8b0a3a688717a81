package services

import (
	"context"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Starts that Ansible spreads over minutes come within seconds here, and can meet a unit's start
// limit. One that counts over a longer time than this would have stopped Ansible too.
const shortStartLimit = 5 * time.Minute

// restartRelations are the properties that list the units which restart with a unit.
var restartRelations = []string{"RequiredBy", "BoundBy", "ConsistsOf"}

// forgetRecentStarts keeps a start or restart of the unit clear of short start limits: its own, and
// those of the units that restart with it. To try again after meeting one would be too late, since
// by then systemd has stopped those units, and has run OnFailure= and StartLimitAction=.
//
// It ignores failures, since the start may succeed all the same, and otherwise tells the cause.
func (u *unit) forgetRecentStarts(ctx context.Context, restart bool) {
	seen := map[string]bool{u.name: true, u.status.Text("Id"): true}
	var visit func(name string, properties *value.Dict)
	visit = func(name string, properties *value.Dict) {
		age, started := sinceLastStart(properties)
		if !started || age > shortStartLimit {
			return
		}
		if interval := startLimitInterval(properties); age < interval && interval <= shortStartLimit {
			_, _ = u.askAbout(ctx, "reset-failed", name)
		}
		if !restart {
			return
		}
		for _, relation := range restartRelations {
			for dependent := range strings.FieldsSeq(properties.Text(relation)) {
				if seen[dependent] {
					continue
				}
				seen[dependent] = true
				shown, _ := u.askAbout(ctx, "show", dependent)
				if its := parseProperties(shown.Stdout); its.Text("ActiveState") == "active" {
					visit(dependent, its)
				}
			}
		}
	}
	visit(u.name, u.status)
}

func sinceLastStart(properties *value.Dict) (age time.Duration, started bool) {
	var now unix.Timespec
	microseconds, _ := strconv.ParseInt(properties.Text("InactiveExitTimestampMonotonic"), 10, 64)
	if microseconds == 0 || unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) != nil {
		return 0, false
	}
	return max(time.Duration(now.Nano())-time.Duration(microseconds)*time.Microsecond, 0), true
}

// startLimitInterval returns zero if the unit has no limit, or one of a day or more.
func startLimitInterval(properties *value.Dict) time.Duration {
	text := strings.NewReplacer("min", "m", " ", "").Replace(properties.Text("StartLimitIntervalUSec"))
	if text == "" { // an old systemd
		text = properties.Text("StartLimitInterval") + "us"
	}
	interval, _ := time.ParseDuration(text)
	return interval
}
