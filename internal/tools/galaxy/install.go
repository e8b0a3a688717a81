package galaxy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/requirements"
)

// Locking says what an install does with the lock file.
type Locking int

// The ways to use a lock file.
const (
	KeepLock    Locking = iota // follow it and bring it up to date, or make one
	KeepIfThere                // the same, but make none
	NoLock                     // neither read nor write it
	Locked                     // install exactly what it says, and fail if the requirements mean something else
)

// A Request says what to install, and how.
type Request struct {
	Wanted *requirements.File
	// Roles and Collections say which kinds in Wanted count.
	Roles, Collections bool
	// OnlyRoles, unless it is empty, picks some of the roles by name.
	OnlyRoles []string
	// RolesPath lists the folders for roles, of which the first that can be written is used.
	RolesPath       []string
	CollectionsPath string
	Locking         Locking

	Force, ForceWithDeps, NoDeps, IgnoreErrors bool
	Upgrade, Prereleases, Offline              bool
	KeepSCM, NoCore                            bool
}

// An installer carries out one Request.
type installer struct {
	*Tool
	Request
	changes *transaction
	// pins is the lock file as it was. It is empty if there was none.
	pins     requirements.Lock
	lockPath string
	// locks says that what is installed is to be recorded.
	locks bool
	// isFresh has everything fetched, whatever is installed.
	isFresh bool

	roles       []*role
	collections []*collection
	core        requirements.LockedCore

	hasFailures atomic.Bool // that were ignored
	mu          sync.Mutex
	unlockable  error // why the lock would not be whole
}

var errLocalDependency = errors.New("a downloaded package may not depend on a file or a repository of this machine")

func (t *Tool) newInstaller(r Request) (*installer, error) {
	in := &installer{Tool: t, Request: r, changes: t.newTransaction()}
	// A pipe, as in -r /dev/stdin, has no place for a lock beside it.
	if r.Locking == NoLock || !sys.IsFile(r.Wanted.Path) || strings.HasPrefix(r.Wanted.Path, "/dev/") {
		if r.Locking == Locked {
			return nil, &diag.Error{Kind: diag.Options, Msg: "--locked needs a requirements file, beside which the lock file is"}
		}
		return in, nil
	}
	in.lockPath = requirements.LockPath(r.Wanted.Path)
	lock, err := requirements.ReadLock(in.lockPath)
	switch {
	case errors.Is(err, requirements.ErrForeignLock) && r.Locking != Locked:
		if r.Locking == KeepLock {
			t.warn(diag.Of(err))
		}
		return in, nil
	case err != nil:
		return nil, err
	case lock != nil:
		in.pins = *lock
	case r.Locking == Locked:
		return nil, diag.Errorf(diag.Pos{}, "--locked needs %s, which does not exist", in.lockPath).WithHint("Run once without --locked, and commit that file.")
	}
	isWhole := !r.NoDeps && !r.KeepSCM && !r.Offline && len(r.OnlyRoles) == 0
	in.locks = isWhole && (lock != nil || r.Locking == KeepLock)
	return in, nil
}

// Install makes everything ready, and only then puts it in place. After an error, nothing has changed.
func (t *Tool) Install(r Request) error {
	in, err := t.newInstaller(r)
	if err != nil {
		return err
	}
	if err := in.prepare(func() error { return in.prepareCore("") }); err != nil {
		return err
	}
	if err := in.commit(); err != nil {
		return err
	}
	in.saveLock()
	return nil
}

// prepare fetches and stages roles, collections and ansible-core side by side.
func (in *installer) prepare(prepareCore func() error) error {
	if err := sideBySide(in.prepareRoles, in.prepareCollections, prepareCore); err != nil {
		return err
	}
	if in.Locking != Locked || !in.locks || in.hasFailures.Load() {
		return nil
	}
	lock := in.newLock()
	for _, old := range in.pins.Roles {
		if !slices.ContainsFunc(lock.Roles, func(r requirements.LockedRole) bool { return r.Name == old.Name }) {
			return in.staleLock("nothing needs the role " + old.Name)
		}
	}
	for _, old := range in.pins.Collections {
		if !slices.ContainsFunc(lock.Collections, func(c requirements.LockedCollection) bool { return c.Name == old.Name }) {
			return in.staleLock("nothing needs the collection " + old.Name)
		}
	}
	return nil
}

func (in *installer) commit() error {
	if err := in.ctx.Err(); err != nil {
		return err
	}
	if err := in.changes.commit(); err != nil {
		return err
	}
	in.reportRoles()
	in.reportCollections()
	return nil
}

// follows reports whether the lock file decides on versions.
func (in *installer) follows() bool { return in.Locking == Locked || !in.Upgrade }

// forces reports whether something is installed anew though it is there.
func (in *installer) forces(isRequested bool) bool {
	return in.isFresh || in.ForceWithDeps || in.Force && isRequested
}

// tolerate makes a warning of an error under --ignore-errors.
func (in *installer) tolerate(err error) error {
	if err == nil || !in.IgnoreErrors || in.ctx.Err() != nil {
		return err
	}
	in.warn(diag.Of(err))
	in.hasFailures.Store(true)
	in.cannotLock(errors.New("not everything was installed"))
	return nil
}

func (in *installer) cannotLock(why error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.unlockable = cmp.Or(in.unlockable, why)
}

func (in *installer) staleLock(why string) error {
	return diag.Errorf(diag.Pos{}, "%s is out of date: %s", in.lockPath, why).WithHint("Run without --locked to bring it up to date, and commit it.")
}

// differsFromLock is the error for content that has changed under the same name and version.
func differsFromLock(locked, found string) error {
	return diag.Errorf(diag.Pos{}, "its content is not what was locked: the checksum is %s, not %s", found, locked).
		WithHint("If you know why it has changed and trust that, --upgrade takes the new content.")
}

// newLock records what was chosen, and keeps the old entries of a kind that was not asked for.
func (in *installer) newLock() requirements.Lock {
	lock := in.pins
	lock.Core = cmp.Or(in.core, lock.Core)
	if in.Roles {
		lock.Roles = value.Map(in.roles, func(r *role) requirements.LockedRole { return r.LockedRole })
	}
	if in.Collections {
		lock.Collections = value.Map(in.collections, (*collection).locked)
	}
	return lock
}

// saveLock only warns of a failure, since what was asked for is installed.
func (in *installer) saveLock() {
	text := in.newLock().Text()
	if !in.locks || in.Locking == Locked || in.unlockable == nil && bytes.Equal(text, in.pins.Text()) {
		return
	}
	err := in.unlockable
	if err == nil {
		err = sys.WriteFile(sys.RealPath(in.lockPath), bytes.NewReader(text), false)
	}
	if err != nil {
		in.warn(&diag.Error{Msg: fmt.Sprintf("%s was not written: %s", in.lockPath, diag.Message(err)), Hint: "--no-lock does without it."})
		return
	}
	in.say("Wrote %s", in.lockPath)
}
