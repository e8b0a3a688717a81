package overlay

import (
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/internal/base/sys"
)

// place is a path with no link on the way to it, and what is there.
type place struct {
	Node
	path    string
	parent  *place
	entry   *entry // may be nil
	real    bool   // the node is as the real machine has it
	hidden  bool   // nothing of the real machine shows below
	cleared int    // the latest removal of it, or of a folder above
	blur    mark   // the latest blur of the same

	// seen holds some of the places in a folder. A module asks about the same few paths many times, and in a bare
	// state the answers hold for as long as its clock is the one at which the folder was looked at.
	seen  []*place
	clock int
}

// newPlace looks at a path, whose folder is parent. The root has none.
func (v *View) newPlace(parent *place, path string, e *entry) (*place, error) {
	p := &place{path: path, parent: parent, entry: e, hidden: v.state.bare, clock: v.state.clock}
	if parent != nil {
		p.hidden, p.cleared, p.blur = parent.hidden, parent.cleared, parent.blur
	}
	if e != nil {
		p.hidden, p.cleared, p.blur = p.hidden || e.cleared > 0, max(p.cleared, e.cleared), later(p.blur, e.blur)
	}
	if e != nil && e.id != (ID{}) {
		p.Node = v.state.nodes[e.id]
		p.hidden = p.hidden || p.ID.Device == 0
	} else if !p.hidden {
		if err := v.lookBeneath(p); err != nil {
			return p, err
		}
	}
	if p.Exists() && p.blur.at > p.since {
		p.Vague, p.Cause = Everything, p.blurred()
	}
	return p, nil
}

func (p *place) blurred() string { return "what " + p.blur.cause + " does to " + p.path }

func (v *View) lookBeneath(p *place) error {
	status, err := sys.Real.Status(p.path, false)
	if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	} else if err != nil {
		return err
	}
	id := ID{uint64(status.Dev) + 1, status.Ino} //nolint:unconvert // narrower on macOS
	if changed, known := v.state.nodes[id]; known {
		p.Node = changed // under another of its names
		return nil
	}
	p.real = true
	p.Node = Node{
		ID: id, Mode: uint32(status.Mode), UID: int(status.Uid), GID: int(status.Gid), Links: int(status.Nlink), //nolint:unconvert // the same
		Size: status.Size, Atime: status.Atim.Nano(), Mtime: status.Mtim.Nano(), Origin: p.path,
	}
	if p.IsLink() {
		p.Target, err = os.Readlink(p.path)
	}
	return err
}

// child looks at a name in a folder.
func (v *View) child(folder *place, name string) (*place, error) {
	const mostSeen = 8
	isCurrent := v.isCurrent(folder)
	for _, p := range folder.seen {
		if isCurrent && p.path[strings.LastIndexByte(p.path, '/')+1:] == name {
			return p, nil
		}
	}
	var e *entry
	if folder.entry != nil {
		e = folder.entry.children[name]
	}
	p, err := v.newPlace(folder, sys.Join(folder.path, name), e)
	if isCurrent && len(folder.seen) == mostSeen {
		folder.seen = folder.seen[:0]
	}
	if isCurrent {
		folder.seen = append(folder.seen, p)
	}
	return p, err
}

func (v *View) isCurrent(p *place) bool { return v.state.bare && p != nil && p.clock == v.state.clock }

// top looks at the root.
func (v *View) top() (_ *place, err error) {
	if !v.isCurrent(v.state.top) {
		v.state.top, err = v.newPlace(nil, "/", v.state.root)
	}
	return v.state.top, err
}

// resolve finds where a path leads. That nothing is there is no error, if its folder is.
func (f files) resolve(path string, follow bool) (*place, error) {
	const mostLinks = 40
	if path == "" {
		return nil, syscall.ENOENT
	} else if path[0] != '/' {
		path = f.dir + "/" + path
	}
	root, err := f.top()
	at := root
	for links := 0; err == nil; {
		path = strings.TrimLeft(path, "/")
		if path == "" {
			return at, nil
		}
		name, rest, leadsOn := strings.Cut(path, "/")
		if path = rest; !at.real && !f.may(at, unix.X_OK) {
			return nil, syscall.EACCES
		}
		if name == "." || name == ".." {
			if name == ".." && at.parent != nil {
				at = at.parent
			}
			continue
		}
		folder, isLast := at, strings.Trim(rest, "/") == ""
		switch at, err = f.child(folder, name); {
		case err != nil:
			f.doubtRefusal(folder)
		case at.IsLink() && (leadsOn || follow):
			f.relyOn(at, Presence|Content)
			if links++; links > mostLinks {
				return nil, syscall.ELOOP
			}
			if leadsOn {
				path = "/" + path
			}
			if path, at = at.Target+path, folder; strings.HasPrefix(path, "/") {
				at = root
			}
		case !at.Exists() && !isLast:
			f.relyOn(at, Presence)
			err = syscall.ENOENT
		case at.Exists() && leadsOn && !at.IsDir():
			f.relyOn(at, Presence)
			err = syscall.ENOTDIR
		}
	}
	return nil, err
}

// find is resolve for something that must be there.
func (f files) find(path string, follow bool) (*place, error) {
	p, err := f.resolve(path, follow)
	if err != nil {
		return nil, err
	}
	if f.relyOn(p, Presence); !p.Exists() {
		return nil, syscall.ENOENT
	}
	return p, nil
}

// relyOn notes that the module goes by some aspects of what is at a place.
func (f files) relyOn(p *place, aspects Aspects) {
	if f.quiet {
		return
	}
	if !p.real && (p.Exists() || p.cleared > 0) {
		f.report.Foreseen = true
	}
	if !p.Exists() {
		f.Doubt(f.whyUnsure(p, "whether "+p.path+" exists"))
	} else if p.Vague&aspects != 0 {
		f.Doubt(p.Cause)
	}
}

// whyUnsure says what may have put something at or below a place since it was last known, if anything may have.
func (v *View) whyUnsure(p *place, question string) string {
	named := p.blur
	if p.entry != nil {
		named = later(named, p.entry.below)
	}
	if named.at <= p.cleared {
		named = v.state.fog
	}
	if named.at > p.cleared {
		return question + " after " + named.cause
	}
	return ""
}

// doubtRefusal is for the real machine's refusal to show something, which it might not give after the changes above.
func (f files) doubtRefusal(p *place) {
	for at := p; at != nil && !f.quiet; at = at.parent {
		if !at.real {
			f.Doubt("what is in " + p.path + ", which this account may not read yet")
		}
	}
}

// may reports whether a node's permissions allow the account some access.
func (v *View) may(p *place, access uint32) bool {
	allowed := p.Mode
	switch {
	case v.account.UID == 0:
		return access&unix.X_OK == 0 || p.IsDir() || p.Mode&0o111 != 0
	case v.account.UID == p.UID:
		allowed >>= 6
	case v.isMember(p.GID):
		allowed >>= 3
	}
	return allowed&access == access
}

func (v *View) isMember(gid int) bool { return gid == v.account.GID || slices.Contains(v.groups, gid) }

// check asks the real machine where it can, since that knows of ACLs and read-only mounts.
func (f files) check(p *place, access uint32) error {
	var err error
	if p.real {
		err = unix.Access(p.path, access)
	} else if !f.may(p, access) {
		err = syscall.EACCES
	}
	if err != nil {
		f.relyOn(p, Attributes)
	}
	return err
}
