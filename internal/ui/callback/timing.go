package callback

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// stopwatch is ansible.posix.profile_tasks, or profile_roles: the time before each task, and the slowest at the end.
type stopwatch struct {
	console  *console.Console
	settings *config.Settings
	byRole   bool

	started, last time.Time
	current       *account
	accounts      []*account
	byOwner       map[any]*account
}

// account is the time spent on a task or a role.
type account struct {
	name, path string
	elapsed    time.Duration
}

func newStopwatch(c *console.Console, s *config.Settings, byRole bool) *stopwatch {
	now := time.Now()
	return &stopwatch{console: c, settings: s, byRole: byRole, started: now, last: now, byOwner: map[any]*account{}}
}

func (p *stopwatch) Observe(e event.Event) {
	switch e := e.(type) {
	case *event.TaskStart:
		summaryOnly, owner, name := p.settings.ProfileSummaryOnly, any(e.Task), e.Name
		if p.byRole {
			if name = e.Task.Action; e.Task.Role != nil {
				name = e.Task.Role.FullName()
			}
			summaryOnly, owner = p.settings.RolesSummaryOnly, name
		}
		if stamp := p.lap(); !summaryOnly {
			p.console.Println(console.Plain, stamp)
		}
		if p.current = p.byOwner[owner]; p.current == nil {
			p.current = &account{name: name, path: e.Task.At.String()}
			p.byOwner[owner], p.accounts = p.current, append(p.accounts, p.current)
		}
	case *event.Recap:
		if p.byRole {
			p.summariseRoles()
		} else {
			p.summariseTasks()
		}
	}
}

// lap charges the time since the last lap to the current account, and returns the line that says so.
func (p *stopwatch) lap() string {
	now := time.Now()
	elapsed := now.Sub(p.last)
	if p.last = now; p.current != nil {
		p.current.elapsed += elapsed
	}
	stamp := fmt.Sprintf("%s (%s)       %s ", now.Format("Monday 02 January 2006  15:04:05 -0700"), clock(elapsed), clock(now.Sub(p.started)))
	return stamp + strings.Repeat("*", max(console.MinColumns-len(stamp), 3)) + " "
}

func clock(d time.Duration) string {
	return fmt.Sprintf("%d:%02d:%02d.%03d", int(d.Hours()), int(d.Minutes())%60, int(d.Seconds())%60, d.Milliseconds()%1000)
}

// startSummary prints a summary's heading, and returns the accounts in the given order.
func (p *stopwatch) startSummary(title, order string) []*account {
	p.console.Banner(title)
	p.console.Println(console.Plain, p.lap()+"\n"+strings.Repeat("=", console.MinColumns)+" ")
	p.current = nil
	accounts := slices.Clone(p.accounts)
	if order != "none" {
		slices.SortStableFunc(accounts, func(a, b *account) int { return cmp.Compare(a.elapsed, b.elapsed) })
	}
	if order == "descending" {
		slices.Reverse(accounts)
	}
	return accounts
}

func (a *account) line(columns int) string {
	name, figure := a.name+" ", fmt.Sprintf(" %.2fs", a.elapsed.Seconds())
	return name + strings.Repeat("-", max(columns-9-len([]rune(name)), 0)+max(9-len(figure), 0)) + figure
}

func (p *stopwatch) summariseTasks() {
	accounts := p.startSummary("TASKS RECAP", p.settings.ProfileOrder)
	if limit, err := strconv.Atoi(p.settings.ProfileLimit); err == nil && limit >= 0 {
		accounts = accounts[:min(limit, len(accounts))]
	}
	for _, a := range accounts {
		if p.console.Println(console.Plain, a.line(p.console.Columns)); p.settings.Verbosity > 1 {
			p.console.Println(console.Plain, a.path+" "+strings.Repeat("-", max(p.console.Columns-len([]rune(a.path))-1, 0)))
		}
	}
}

func (p *stopwatch) summariseRoles() {
	total := &account{name: "total"}
	for _, a := range p.startSummary("ROLES RECAP", "descending") {
		p.console.Println(console.Plain, a.line(console.MinColumns))
		total.elapsed += a.elapsed
	}
	p.console.Println(console.Plain, strings.Repeat("~", console.MinColumns)+" \n"+total.line(console.MinColumns))
}

// newTimer is ansible.posix.timer.
func newTimer(c *console.Console) event.Observer {
	started := time.Now()
	return event.ObserverFunc(func(e event.Event) {
		if _, isRecap := e.(*event.Recap); isRecap {
			s := int(time.Since(started).Seconds())
			c.Banner("PLAYBOOK RECAP")
			c.Println(console.Plain, fmt.Sprintf("Playbook run took %d days, %d hours, %d minutes, %d seconds\n", s/86400, s/3600%24, s/60%60, s%60))
		}
	})
}
