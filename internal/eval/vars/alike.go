package vars

import (
	"sync"

	"github.com/gplay-project/gplay/internal/base/value"
)

// models lets hosts hold once what is alike in their facts and results. It has the latest list or dictionary
// of each name, on whichever host.
type models struct {
	mu     sync.Mutex
	latest map[string]model
}

type model struct {
	host        string
	given, held any
}

// factsName is no variable's.
const factsName = " facts"

// share returns what a host is to hold for v. The arguments are as for value.Share.
func (m *models) share(host, name string, v any, isMarked func(any) bool) any {
	if !value.Is[*value.Dict](v) && !value.Is[*value.List](v) {
		return v
	}
	m.mu.Lock()
	latest := m.latest[name]
	m.mu.Unlock()
	held := v
	if v == latest.given {
		held = latest.held
	} else if latest.host != host {
		held = value.Share(v, latest.held, isMarked)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.latest == nil {
		m.latest = map[string]model{}
	}
	m.latest[name] = model{host, v, held}
	return held
}

func (m *models) shareFacts(host string, facts *value.Dict, isMarked func(any) bool) *value.Dict {
	if facts == nil {
		return nil
	}
	return m.share(host, factsName, facts, isMarked).(*value.Dict)
}
