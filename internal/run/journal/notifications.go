package journal

// A job that is done again may find nothing to change, as its first go has seen to that. Its handlers are still owed.

// Notifies is for a job that has handlers, before its End. It reports whether an earlier go has left them owed.
func (p *Page) Notifies(changed bool) (isOwed bool) {
	h := p.host
	isUnserved, isRecorded := h.past != nil && h.past.unserved[p.key], p.past != nil && p.past.notifies
	isNew := !isRecorded && (isUnserved || changed && p.called)
	if isNew {
		p.journal.log.add(p.about(kindNotifies))
	}
	if isNew || isUnserved {
		h.notifiers = append(h.notifiers, p.key)
	}
	return isUnserved || isRecorded
}

// Served says that a host has run all of the handlers that were notified.
func (j *Journal) Served(name string) {
	h := j.host(name)
	for _, key := range h.notifiers {
		j.log.add(&record{Kind: kindServed, Host: name, Job: key})
	}
	h.notifiers = nil
}
