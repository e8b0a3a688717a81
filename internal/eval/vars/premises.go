package vars

// Premises is all that some work has gone by in a scope. The same work comes out the same in any other scope of
// that place in which they hold.
type Premises struct{ bindings []premise }

type premise struct {
	read
	source Source
	taint  Taint
}

// inquiry collects the names that are sought in a scope and in those that are made from it.
type inquiry struct {
	host     string
	names    map[string]bool
	isSpoilt bool // by something that no premise can stand for
}

// note is for a name that is sought in a scope. A delegate has the same variables for every host but one.
func (q *inquiry) note(s *Scope, name string) {
	if s.host.Name == q.host || name == "inventory_hostname" {
		q.names[name] = true
	}
}

// PremisesOf does work in a host's scope. It returns nil if the work has gone by more than its variables.
func (s *Scope) PremisesOf(work func()) *Premises {
	q, impure := &inquiry{host: s.host.Name, names: map[string]bool{}}, s.reads.impure
	s.reads.inquiry, s.memo = q, nil
	work()
	s.reads.inquiry = nil
	if q.isSpoilt || s.reads.impure != impure || !s.manager.Settings.VariableCache {
		return nil
	}
	// What an overlay had for a name follows from the rest. The name may have been sought outside it too.
	premises := &Premises{}
	for name := range q.names {
		premises.bindings = append(premises.bindings, s.premise(name))
	}
	return premises
}

func (s *Scope) premise(name string) premise {
	b, found := s.Binding(name)
	return premise{read{name, b.Raw, found}, b.Source, s.taintOf(name, b)}
}

// Meets reports whether premises hold in this scope.
func (s *Scope) Meets(premises *Premises) bool {
	for _, was := range premises.bindings {
		is := s.premise(was.name)
		if is.found != was.found || is.source != was.source || is.taint != was.taint || !identical(is.raw, was.raw) {
			return false
		}
	}
	return true
}
