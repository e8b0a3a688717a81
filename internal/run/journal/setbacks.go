package journal

// setback is a job to which a host must go back, if it is lost.
type setback struct {
	ordinal int
	reason  Reason // zero for the start of a block whose recovery has changed nothing so far
	isOpen  bool   // that recovery is under way
}

// Mark is where a host stood when it entered a block.
type Mark struct{ ordinal, setbacks int }

// Mark must come before a block's first task.
func (j *Journal) Mark(name string) Mark {
	h := j.host(name)
	return Mark{h.ordinal, len(h.setbacks)}
}

// Fails says that a host's latest job has failed, and that this is not ignored.
func (j *Journal) Fails(name string) {
	if j == nil || j.host(name).page.isCutShort {
		return
	}
	h := j.host(name)
	h.setbacks = append(h.setbacks, setback{ordinal: h.ordinal, reason: Failed})
	if !h.page.hasFailed { // an include that cannot be loaded
		j.log.add(h.page.about(kindJobFailed))
	}
	j.writeCut(h)
}

// Lost says that no rescue can save a host, whoever's fault that is.
func (j *Journal) Lost(name string) {
	if j == nil {
		return
	}
	h := j.host(name)
	if j.isEnding.Load() && (h.page.isCutShort || !h.page.hasFailed) {
		return
	}
	if h.isLost = true; h.cut().ordinal == 0 {
		h.setbacks = append(h.setbacks, setback{ordinal: h.ordinal + 1, reason: Stopped})
	}
	j.writeCut(h)
}

// FailedBefore reports whether a host's latest job has a failure on record.
func (j *Journal) FailedBefore(name string) bool {
	if !j.Replays() {
		return false
	}
	past := j.host(name).page.past
	return past != nil && past.failed
}

// GoesOn reports whether a host that an earlier session had dropped is to go on. In a rehearsal, it does if it did.
func (j *Journal) GoesOn(name string) bool {
	return j.rehearsal == nil || j.host(name).hasRecordsAhead()
}

// Recovers says that a failing host enters the rescue or the always of a block. It must call end when it leaves.
func (j *Journal) Recovers(name string, block Mark) (end func()) {
	h := j.host(name)
	i := len(h.setbacks)
	h.setbacks = append(h.setbacks, setback{ordinal: block.ordinal + 1, isOpen: true})
	return func() {
		if i < len(h.setbacks) {
			h.setbacks[i].isOpen = false
		}
	}
}

// noteChange takes any change that is made while recovering for one that undoes the block.
func (j *Journal) noteChange(h *host) {
	for i := range h.setbacks {
		if h.setbacks[i].isOpen {
			h.setbacks[i].reason = Undone
		}
	}
	j.writeCut(h)
}

// Rescued says that the failures within a block are mended.
func (j *Journal) Rescued(name string, block Mark) {
	h := j.host(name)
	h.setbacks = h.setbacks[:min(block.setbacks, len(h.setbacks))]
	j.writeCut(h)
}

// Cleared says that all of a host's failures are forgiven.
func (j *Journal) Cleared(name string) {
	if j != nil {
		j.host(name).isLost = false
		j.Rescued(name, Mark{})
	}
}

// cut returns the earliest setback of a host that is lost.
func (h *host) cut() (earliest setback) {
	for _, s := range h.setbacks {
		isEarlier := earliest.ordinal == 0 || s.ordinal < earliest.ordinal || s.ordinal == earliest.ordinal && s.reason == Undone
		if h.isLost && s.reason != 0 && isEarlier {
			earliest = setback{ordinal: s.ordinal, reason: s.reason}
		}
	}
	return earliest
}

func (j *Journal) writeCut(h *host) {
	if cut := h.cut(); cut != h.written {
		h.written = cut
		j.log.commit(&record{Kind: kindCut, Host: h.name, Ordinal: cut.ordinal, Reason: cut.reason})
	}
}
