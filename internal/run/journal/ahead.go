package journal

import "time"

// Ahead is a job that comes after the present one, or that one if it has no Task.
type Ahead struct {
	Task *Task
	// Calls counts those of its calls that go before their turn, and may change the host.
	Calls int
}

// SentAhead must come before such calls can reach a host. Each gets its own records at its turn.
func (p *Page) SentAhead(jobs []Ahead) {
	h := p.host
	h.aheadSince = time.Now().UnixNano()
	r, earlier := &record{Kind: kindAhead, Host: h.name}, map[uint64]uint32{}
	for _, job := range jobs {
		key := p.key
		if job.Task != nil {
			key = h.next(job.Task)
			key.Turn += earlier[key.Task]
			earlier[key.Task]++
		}
		for range job.Calls {
			r.Ahead = append(r.Ahead, key)
		}
	}
	p.journal.log.write(len(r.Ahead) > 0, r)
}

// CaughtUp says that each call which went ahead has either had its turn, or will never start.
func (p *Page) CaughtUp() {
	p.host.aheadSince = 0
	p.journal.log.add(&record{Kind: kindAhead, Host: p.host.name})
}
