package sshtest

import "sync"

// activity is a sync.WaitGroup that may gain work while it is waited for, as a client can connect at any time.
type activity struct {
	mu    sync.Mutex
	count int
	idle  chan struct{} // closed when count falls to zero
}

func (a *activity) Go(f func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.count++; a.count == 1 {
		a.idle = make(chan struct{})
	}
	go func() {
		defer a.done()
		f()
	}()
}

func (a *activity) done() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.count--; a.count == 0 {
		close(a.idle)
	}
}

func (a *activity) Wait() {
	a.mu.Lock()
	idle := a.idle
	a.mu.Unlock()
	if idle != nil {
		<-idle
	}
}
