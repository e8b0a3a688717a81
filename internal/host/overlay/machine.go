package overlay

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync"
	"unique"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// Machine is the controller's side of the overlay on one real machine. It keeps the log of changes, and brings each
// agent's replica up to date as it sends a call. Contents go only to an agent that may read the file and asks for it.
// A Machine is for one goroutine at a time.
type Machine struct {
	id    string
	log   []any
	blobs map[string]string
	sent  map[any]int // how much of the log each agent has
}

// NewMachine returns an overlay with no changes.
func NewMachine() *Machine {
	return &Machine{id: rand.Text(), blobs: map[string]string{}, sent: map[any]int{}}
}

// Send runs a call on a machine.
type Send func(ctx context.Context, call *wire.Call) (*value.Dict, error)

// Run runs a call of a native module over the overlay, and keeps what it would have done. agent tells apart the
// processes that send may reach. It is nil for one that will not be there for the next call.
func (m *Machine) Run(ctx context.Context, agent any, task Task, original *wire.Call, send Send) (*value.Dict, Report, error) {
	const mostTries = 100
	// Whatever receives the call, it runs the module in check mode or over the overlay.
	call := *original
	call.Check, call.Async, call.Audit.Off = true, 0, true
	blobs := value.NewDict(0)
	from := m.sent[agent]
	for range mostTries {
		call.Overlay = value.DictOf("id", m.id, "from", from, "blobs", blobs, "task", encodeOne(task))
		call.Overlay.Set("changes", value.NewList(m.log[from:]...))
		result, err := send(ctx, &call)
		answer := result.Dict(wire.OverlayKey)
		if err != nil || answer == nil { // its process has failed
			return result, Report{}, err
		}
		result.Delete(wire.OverlayKey)
		if has, lags := answer.Get("has").(int); lags {
			from = min(max(has, 0), len(m.log))
			continue
		}
		if agent != nil {
			from, m.sent[agent] = len(m.log), len(m.log)
		}
		if wanted := value.Strings(answer.Get("wanted")); len(wanted) > 0 {
			for _, sum := range wanted {
				blobs.Set(sum, m.blobs[sum])
			}
			continue
		}
		m.log = append(m.log, itemsOf(answer.Get("changes"))...)
		for sum, content := range answer.Dict("blobs").All() {
			m.blobs[sum] = value.Str(content)
		}
		report := decodeOne[Report](answer.Get("report"))
		report.Touches, report.Effects = decodeAll[Touch](answer.Get("touches")), decodeAll[Effect](answer.Get("effects"))
		return result, report, nil
	}
	return nil, Report{}, errors.New("the agent keeps asking for more of the overlay")
}

// Content returns what a file holds, if that was kept.
func (m *Machine) Content(n Node) (content string, kept bool) {
	content, kept = m.blobs[n.SHA1]
	return content, kept
}

// Unknown is what a task may have done that was not carried out.
type Unknown struct {
	Task     string   // as in Task.Name
	Paths    []string // absolute, or starting with ~user: anything may have happened at or below these
	Words    []string // and to the packages, services and accounts of these names
	Anything bool     // any file, account, service or package may have been made
}

// Add leaves an unknown for later tasks.
func (m *Machine) Add(u Unknown) {
	note := func(o operation, path string) {
		m.log = append(m.log, encodeOne(change{operation: o, path: path, cause: u.Task}))
	}
	for _, path := range u.Paths {
		note(blurAsWritten, path)
	}
	for _, word := range u.Words {
		note(name, word)
	}
	if u.Anything {
		note(wild, "")
	}
}

// Identify returns a text that is the same for every way to one machine, and for no other machine.
func Identify(ctx context.Context, level compat.Level, send Send) (string, error) {
	result, err := send(ctx, &wire.Call{Module: "ping", Args: value.NewDict(0), Level: level, Check: true, Overlay: value.DictOf("identify", true)})
	return result.Text("machine"), err
}

// identity tells containers on one kernel apart by their root folders.
func identity() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	installation, _ := os.ReadFile("/etc/machine-id")
	host, _ := os.Hostname()
	root, _ := sys.Real.Status("/", true)
	return fmt.Sprint(string(boot), string(installation), host, root.Dev, root.Ino)
}

// Replicas is an agent's side. The zero value is ready, and it is safe for concurrent use.
type Replicas struct {
	mu      sync.Mutex
	id      string // an agent serves one run, and so one machine
	state   *State
	applied int
}

// Serve answers a call that has an Overlay. run is to run its module in the view.
func (r *Replicas) Serve(call *wire.Call, run func(*View) *value.Dict) *value.Dict {
	request := call.Overlay
	if request.Flag("identify") {
		return value.DictOf("machine", identity())
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.id != request.Text("id") {
		r.id, r.state, r.applied = request.Text("id"), newState(), 0
	}
	if !r.catchUp(request) {
		return value.DictOf(wire.OverlayKey, value.DictOf("has", r.applied))
	}
	v := r.state.begin(decodeOne[Task](request.Get("task")))
	defer v.rollBack() // the changes come back with the log
	result := run(v)
	if v.finish(); len(v.wanted) > 0 {
		return value.DictOf(wire.OverlayKey, value.DictOf("wanted", v.wanted))
	}
	result.Set(wire.OverlayKey, value.DictOf("changes", encodeAll(v.changes), "blobs", v.made,
		"report", encodeOne(v.report), "touches", encodeAll(v.report.Touches), "effects", encodeAll(v.report.Effects)))
	return result
}

// catchUp applies the changes that a request brings. It reports false if they do not follow on those that are here.
func (r *Replicas) catchUp(request *value.Dict) bool {
	from, _ := request.Get("from").(int)
	if from > r.applied {
		return false
	}
	v, changes := r.state.begin(Task{}), itemsOf(request.Get("changes"))
	for _, encoded := range changes[min(r.applied-from, len(changes)):] {
		if c := decodeOne[change](encoded); c.operation == blurAsWritten {
			v.blur(c.path, c.cause)
		} else {
			v.change(c)
		}
		r.applied++
	}
	for sum, content := range request.Dict("blobs").All() {
		r.state.blobs[sum] = unique.Make(value.Str(content))
	}
	return true
}

func (v *View) rollBack() {
	for i := len(v.undo) - 1; i >= 0; i-- {
		v.undo[i]()
	}
}

// Unforeseen stands in a result for a field that only the real run can tell. The report's Guess says why.
const Unforeseen = spec.Unknown
