package unidiff

import "slices"

// A span is a range of lines in each text: [a, endA) in the first and [b, endB) in the second.
type span struct{ a, endA, b, endB int }

// A matcher pairs lines as difflib does: the longest run that the texts share, the first of equals,
// and then the same on each side of it. A line that is common in a long text does not count towards a run.
type matcher struct {
	a, b    []int // a number for each distinct line; -1 for one that b lacks
	starts  []int // places[starts[n]:starts[n+1]] are the places of line n in b
	places  []int
	common  int // a line with more places than this is common
	changes []span
}

// changesBetween lists the spans in which two texts differ, in order.
func changesBetween(a, b []string) []span {
	const longText = 200
	m := &matcher{common: len(b)}
	if len(b) >= longText {
		m.common = len(b)/100 + 1
	}
	m.index(m.number(a, b))
	m.compare(span{0, len(a), 0, len(b)})
	return m.changes
}

func (m *matcher) number(a, b []string) (distinct int) {
	m.a, m.b = make([]int, len(a)), make([]int, len(b))
	firstPlace := make(map[string]int, len(b))
	for j, line := range b {
		if earlier, known := firstPlace[line]; known {
			m.b[j] = m.b[earlier]
		} else {
			m.b[j], firstPlace[line] = distinct, j
			distinct++
		}
	}
	next := 0 // the texts mostly keep in step, which saves looking a line up
	for i, line := range a {
		if next < len(b) && b[next] == line {
			m.a[i] = m.b[next]
		} else if j, known := firstPlace[line]; known {
			m.a[i], next = m.b[j], j
		} else {
			m.a[i] = -1
		}
		next++
	}
	return distinct
}

func (m *matcher) index(distinct int) {
	m.starts, m.places = make([]int, distinct+1), make([]int, len(m.b))
	for _, line := range m.b {
		m.starts[line]++
	}
	for line := range distinct {
		m.starts[line+1] += m.starts[line]
	}
	for j, line := range slices.Backward(m.b) {
		m.starts[line]--
		m.places[m.starts[line]] = j
	}
}

// placesOf returns where line i of a stands in b, unless it is common.
func (m *matcher) placesOf(i int) []int {
	line := m.a[i]
	if line < 0 || m.starts[line+1]-m.starts[line] > m.common {
		return nil
	}
	return m.places[m.starts[line]:m.starts[line+1]]
}

func (m *matcher) counts(i, j int) bool { return m.a[i] == m.b[j] && m.placesOf(i) != nil }

func (m *matcher) compare(within span) {
	runs := m.longestRuns(within)
	if len(runs) == 0 {
		shared := m.widen(span{within.a, within.a, within.b, within.b}, within)
		if change := (span{shared.endA, within.endA, shared.endB, within.endB}); change.a < change.endA || change.b < change.endB {
			m.changes = append(m.changes, change)
		}
		return
	}
	for _, run := range runs {
		m.compare(span{within.a, run.a, within.b, run.b})
		within.a, within.b = run.endA, run.endB
	}
	m.compare(within)
}

// longestRuns finds in one pass all the runs of the greatest length that would be chosen one after the
// other. With a pass for each, evenly spaced changes would cost the square of their number.
func (m *matcher) longestRuns(within span) (runs []span) {
	longest, rest := 0, within
	for i := within.a; i < within.endA; i++ {
		places := m.placesOf(i)
		first, _ := slices.BinarySearch(places, within.b)
		for _, j := range places[first:] {
			if j >= within.endB {
				break
			}
			length := m.runStartingAt(i, j, within)
			if length > longest {
				longest, rest, runs = length, within, runs[:0]
			}
			if length > 0 && length == longest && i >= rest.a && j >= rest.b {
				run := m.widen(span{i, i + length, j, j + length}, rest)
				runs, rest.a, rest.b = append(runs, run), run.endA, run.endB
			}
		}
	}
	return runs
}

// runStartingAt gives a run's length, which is zero if the run starts earlier.
func (m *matcher) runStartingAt(i, j int, within span) (length int) {
	if i > within.a && j > within.b && m.counts(i-1, j-1) {
		return 0
	}
	for i+length < within.endA && j+length < within.endB && m.counts(i+length, j+length) {
		length++
	}
	return length
}

// widen adds to a run the equal lines on both sides, common or not.
func (m *matcher) widen(run, within span) span {
	for run.a > within.a && run.b > within.b && m.a[run.a-1] == m.b[run.b-1] {
		run.a, run.b = run.a-1, run.b-1
	}
	for run.endA < within.endA && run.endB < within.endB && m.a[run.endA] == m.b[run.endB] {
		run.endA, run.endB = run.endA+1, run.endB+1
	}
	return run
}
