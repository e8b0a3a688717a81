package scheduler

import (
	"context"
	"slices"

	"github.com/gplay-project/gplay/internal/eval/expand"
)

// trail is where the walk stands, from the innermost place outwards. Each link is a list, a block or an include.
type trail struct {
	outer *trail
	rest  []*expand.Task // what follows in a list
	block *expand.Task   // as it still applies: without a section that has begun
	later []*inclusion   // what else the same task has included
}

// within returns a position inside a block, of which these sections are still to come.
func (at position) within(block *expand.Task, rescue, always []*expand.Task) position {
	left := *block
	left.Rescue, left.Always = rescue, always
	at.trail = &trail{outer: at.trail, block: &left}
	return at
}

// comeback is what was left of a play for hosts that could not be reached. clear_host_errors has them run it
// once the others have finished.
type comeback struct {
	step     *step
	included []*inclusion   // those of the trail that the hosts have yet to enter
	tasks    []*expand.Task // the rest of the section
	section  int
	members  []*member
}

// noteComeback keeps the place of a host that the step could not reach.
func (s *step) noteComeback(m *member) {
	c := &comeback{step: s, section: m.section}
	for at := s.at.trail; at != nil; at = at.outer {
		c.tasks = append(c.tasks, at.rest...)
		for _, inc := range at.later {
			if slices.Contains(inc.members, m) {
				c.included, c.tasks = append(c.included, inc), append(c.tasks, inc.tasks...)
			}
		}
		if at.block != nil {
			block := *at.block
			block.Body = c.tasks
			c.tasks = []*expand.Task{&block}
		}
	}
	m.comeback = c
}

// recall lets a host go on later from where it could not be reached, together with those that stopped there too.
func (b *batch) recall(m *member) {
	own := m.comeback
	same := slices.IndexFunc(b.comebacks, func(c *comeback) bool {
		return b.lockstep() && c.step == own.step && slices.Equal(c.included, own.included)
	})
	if same < 0 {
		same, b.comebacks = len(b.comebacks), append(b.comebacks, own)
	}
	b.comebacks[same].members = append(b.comebacks[same].members, m)
	m.comeback, m.isWaiting, m.suspended = nil, true, 0
}

func (b *batch) runComebacks(ctx context.Context) {
	for len(b.comebacks) > 0 && b.aborted == "" {
		c := b.comebacks[0]
		b.comebacks = b.comebacks[1:]
		for _, m := range c.members {
			m.isWaiting, m.section = false, c.section
		}
		if c.section != gathering {
			b.section(ctx, c.tasks, c.members)
		}
		b.sectionsFrom(ctx, c.section+1, c.members)
	}
}
