package services

import (
	"context"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/sys"
	"github.com/gplay-project/gplay/internal/value"
)

// Starts that Ansible spreads over minutes come within seconds here, and can meet a unit's start
// limit. One that counts over a longer time than this would have stopped Ansible too.
const shortStartLimit = 5 * time.Minute

// metShortStartLimit reports whether a start has just failed for being one too many.
//
// The unit's Result does not tell, since an earlier failure, such as a daemon's exit status on
// SIGTERM, stays in it. But only the limit fails a unit without its having begun to start.
func (u *unit) metShortStartLimit(ctx context.Context) bool {
	shown, err := u.ask(ctx, "show")
	if err != nil {
		return false
	}
	const lastBegun = "InactiveExitTimestampMonotonic"
	now := parseProperties(shown.Stdout)
	interval := startLimitInterval(now)
	return now.Text("ActiveState") == "failed" && now.Text(lastBegun) == u.status.Text(lastBegun) && interval > 0 && interval <= shortStartLimit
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

// startPastLimit has systemd forget the unit's earlier starts, and starts it.
func (u *unit) startPastLimit(ctx context.Context) (sys.Outcome, error) {
	if _, err := u.ask(ctx, "reset-failed"); err != nil {
		return sys.Outcome{}, err
	}
	outcome, err := u.ask(ctx, "start")
	if err == nil && outcome.Status == 0 {
		u.Warnf("systemd refused to start %s again so soon, so gplay reset its count of starts", u.name)
	}
	return outcome, err
}
