// Package overlay remembers what tasks would have done to a machine, without doing it.
//
// A State holds files, and settings such as which packages are installed. It lies over the real machine,
// of which it only reads, or is bare and has nothing beneath. One run of a module works on a View of it.
//
// What a task would have done is not always known. A path can be blurred, so that nothing is sure at or below
// it, and a fog makes unsure that anything is absent. A module works on with the best guess, and its Report
// names the first such doubt that it met.
//
// In a plan the controller keeps a Machine, which is the log of a state's changes, and each agent keeps a replica.
package overlay

import (
	"strings"
	"unique"

	"golang.org/x/sys/unix"
)

// Aspects is a set of the things that can be known of a file.
type Aspects uint8

// The aspects.
const (
	Presence Aspects = 1 << iota // that it is there, and of its kind
	Content                      // or a link's target
	Mode
	Owner
	Group

	Attributes = Mode | Owner | Group
	Everything = Presence | Content | Attributes
)

// ID tells files apart. Those that only an overlay has are on no device.
type ID struct{ Device, Inode uint64 }

// Node is a file, a folder or a link. The zero value is none.
type Node struct {
	ID           ID
	Mode         uint32 // with the kind, as stat gives it
	UID, GID     int
	Links        int
	Size         int64
	Atime, Mtime int64  // in nanoseconds
	Target       string // of a link
	Origin       string // the real file that has the content, if one has
	SHA1         string // of the content, if the overlay has seen it

	Vague Aspects // those that are only a guess
	Cause string  // what they depend on
	since int     // the time of the change that put it there
}

// Exists reports whether n is anything.
func (n Node) Exists() bool { return n.Mode != 0 }

// IsDir reports whether n is a folder.
func (n Node) IsDir() bool { return n.kind() == unix.S_IFDIR }

// IsLink reports whether n is a symbolic link.
func (n Node) IsLink() bool { return n.kind() == unix.S_IFLNK }

// IsFile reports whether n is a regular file.
func (n Node) IsFile() bool { return n.kind() == unix.S_IFREG }

func (n Node) kind() uint32 { return n.Mode & unix.S_IFMT }

// mark is something that happened at a time, which counts changes. Zero is never.
type mark struct {
	at    int
	cause string
}

func later(a, b mark) mark {
	if b.at > a.at {
		return b
	}
	return a
}

// entry is what a state knows of one path.
type entry struct {
	children map[string]*entry
	id       ID   // zero if what is there is the real machine's, or nothing
	cleared  int  // when it was last removed, which hides all that the real machine has there
	blur     mark // the latest of the path itself
	below    mark // and of any path below it
}

// Kind is a kind of setting.
type Kind string

// The kinds of setting that a plan shows. Modules keep others for their own use.
const (
	Packages Kind = "package"
	Services Kind = "service"
	Users    Kind = "user"
	Groups   Kind = "group"
	Settings Kind = "setting"
)

type key struct {
	kind Kind
	name string
}

type setting struct {
	value string
	mark  // its cause is empty unless the value is only a guess
}

// State is a machine as earlier tasks would have left it. It is for one goroutine at a time.
type State struct {
	bare     bool
	clock    int
	root     *entry
	nodes    map[ID]Node
	settings map[key]setting
	blobs    map[string]unique.Handle[string] // contents, by SHA-1; many states have the same
	words    map[string]mark                  // the names that a task of unknown effect has used
	// fog is the latest task that may have made any file, account or service; wild, any package as well.
	fog, wild mark
	top       *place // the root's, in a bare state: see place.seen
}

func newState() *State {
	return &State{root: &entry{}, nodes: map[ID]Node{}, settings: map[key]setting{}, blobs: map[string]unique.Handle[string]{}, words: map[string]mark{}}
}

type operation int

const (
	put           operation = iota // node at path, or with no path only the node
	remove                         // path, and all below it
	blur                           // path
	blurAsWritten                  // the same, for an agent to resolve
	fog                            // everything but packages
	wild                           // and those
	name                           // the word in path
	remember                       // value, for the setting of the kind whose name is in path
)

// change is one step from a state to the next.
type change struct {
	operation   operation
	path, cause string
	kind        Kind
	value       string
	node        Node
}

// journal takes changes back. A nil one notes nothing.
type journal []func()

func assign[T any](j *journal, variable *T, v T) {
	if j != nil {
		old := *variable
		*j = append(*j, func() { *variable = old })
	}
	*variable = v
}

func store[K comparable, V any](j *journal, m map[K]V, k K, v V) {
	if j != nil {
		old, had := m[k]
		*j = append(*j, func() {
			if delete(m, k); had {
				m[k] = old
			}
		})
	}
	m[k] = v
}

// apply makes a change, whose path must be clean and free of links.
func (s *State) apply(c change, j *journal) {
	assign(j, &s.clock, s.clock+1)
	now := mark{s.clock, c.cause}
	switch c.operation {
	case put:
		c.node.since = s.clock
		if store(j, s.nodes, c.node.ID, c.node); c.path != "" {
			assign(j, &s.reach(c.path, j, nil).id, c.node.ID)
		}
	case remove:
		assign(j, s.reach(c.path, j, nil), entry{cleared: s.clock})
	case blur:
		assign(j, &s.reach(c.path, j, func(above *entry) { assign(j, &above.below, now) }).blur, now)
	case wild:
		assign(j, &s.wild, now)
		assign(j, &s.fog, now)
	case fog:
		assign(j, &s.fog, now)
	case name:
		store(j, s.words, c.path, now)
	case remember:
		store(j, s.settings, key{c.kind, c.path}, setting{c.value, now})
	}
}

// reach returns a path's entry, and makes those that it lacks. passing, if set, sees those above it.
func (s *State) reach(path string, j *journal, passing func(*entry)) *entry {
	e := s.root
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		if passing != nil {
			passing(e)
		}
		if e.children == nil {
			assign(j, &e.children, map[string]*entry{})
		}
		if e.children[name] == nil {
			store(j, e.children, name, &entry{})
		}
		e = e.children[name]
	}
	return e
}
