package session

import (
	"errors"
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/inventory"
)

// Distrust has a session do without whatever the project would have it run: the programs that its ansible.cfg
// names, inventory scripts, Python plugins, and lookups with side effects.
type Distrust struct {
	// IsUsersOwn reports whether an inventory script may run all the same.
	IsUsersOwn func(path string) bool

	// Withheld lists what was not run, so far.
	Withheld []*diag.Error
	// HidesVariables says that some of it may have given hosts, groups or variables.
	HidesVariables bool
}

// Withheld lists what the session has done without, for want of trust.
func (p *Session) Withheld() []*diag.Error {
	if p.Distrust == nil {
		return nil
	}
	return p.Distrust.Withheld
}

// MayLackVariables reports whether a run may have other hosts, groups or variables than the session.
func (p *Session) MayLackVariables() bool { return p.Distrust != nil && p.Distrust.HidesVariables }

// withhold notes a source of hosts or variables that is not run.
func (d *Distrust) withhold(at diag.Pos, what string) {
	warning := config.Withheld(at, what)
	if !slices.ContainsFunc(d.Withheld, func(known *diag.Error) bool { return known.Error() == warning.Error() }) {
		d.Withheld, d.HidesVariables = append(d.Withheld, warning), true
	}
}

func (p *Session) admitScript(path string) error {
	switch {
	case p.Sealed:
		return errors.New("it is a program, and a test runs none")
	case p.Distrust != nil && !p.Distrust.IsUsersOwn(path):
		p.Distrust.withhold(diag.Pos{File: path}, "this inventory script")
		return inventory.ErrPassedOver
	}
	return nil
}
