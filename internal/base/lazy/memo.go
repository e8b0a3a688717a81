package lazy

import "sync"

// Memo works out the answer for each key once. Its zero value is ready, and it is safe for concurrent use.
type Memo[Key comparable, Answer any] struct{ answers sync.Map }

// Try returns what work gave when the key was first asked for. Others who ask meanwhile wait for that.
func (m *Memo[Key, Answer]) Try(key Key, work func() (Answer, error)) (Answer, error) {
	answer, known := m.answers.Load(key)
	if !known {
		answer, _ = m.answers.LoadOrStore(key, sync.OnceValues(work))
	}
	return answer.(func() (Answer, error))()
}

// Get is Try for work that cannot fail.
func (m *Memo[Key, Answer]) Get(key Key, work func() Answer) Answer {
	answer, _ := m.Try(key, func() (Answer, error) { return work(), nil })
	return answer
}
