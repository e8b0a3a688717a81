// Package vars decides what a variable means for one host at one task.
//
// Nothing is merged or copied per task: a Scope looks a name up through the layers of Ansible's
// precedence order, evaluates it when it is read, and caches what is pure.
package vars

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// Taint says what a value was made from.
type Taint uint8

// The taints.
const (
	Untrusted Taint = 1 << iota // data from a host or a lookup: never evaluated
	Secret                      // vaulted, or from a no_log task: never in gplay's own messages
	Unsafe                      // from text that is tagged !unsafe
	LookedUp                    // by any lookup; only type_debug tells
	Foreseen                    // in a plan, from something that check mode would see otherwise
)

// Binding is one definition of a variable.
type Binding struct {
	Raw    any
	At     *diag.Pos        // nil if it has no place in a file
	Layer  *inventory.Layer // for SourceInventory
	Source Source
	Taint  Taint
	// Blank is set when set_fact copied the empty output of a registered result.
	Blank *BlankOutput
	// HoldsLatent is set when a registered result has the user's own templates in it, as text.
	HoldsLatent bool
}

// BlankOutput names the empty output of a task.
type BlankOutput struct {
	Expression string // as written, such as "node.stdout"
	Origin     *value.Origin
}

// Manager holds a run's variables. It is safe for concurrent use once its fields are set.
type Manager struct {
	Inventory *inventory.Inventory
	Engine    *templating.Engine
	Files     *loader.Loader
	Settings  *config.Settings
	Extra     *value.Dict // --extra-vars
	Magic     *value.Dict // the magic variables that are the same throughout the run
	FactCache *FactCache  // nil if facts are kept in memory only
	Inputs    Inputs      // nil if the run keeps no journal
	Foresight *Foresight  // nil outside a plan
	Warn      func(*diag.Error)
	// Preview says that nothing will run: no lookup with side effects is made, and every name that
	// could be a fact is bound, as Untrusted.
	Preview bool
	// Believes, in a preview before a run, is the run's own manager. The cached facts are taken from it, and so are read once.
	Believes *Manager
	// Doubted holds the names that a preview has lost track of: magic variables such as groups, and those of
	// groups that a host may have joined.
	Doubted map[string]bool
	// IsFixedFile, in a preview, reports whether no task so far may have made or changed a file on the controller.
	IsFixedFile func(searchPath []string, name string, isMissingTemplate bool) bool
	// Context, if set, ends every evaluation when it ends.
	Context context.Context

	addedExtra atomic.Pointer[value.Dict]
	live       atomic.Pointer[Play] // see Enter
	hosts      sync.Map             // name → *hostState
	states     inventory.Shortcuts[hostState]
	shared     sync.Map // what was evaluated → *evaluation, the latest on any host
	// renderings holds, for each turn, the set of the keys in shared of the files that it rendered.
	renderings sync.Map
	models     models
	findings   atomic.Pointer[findings]
	hostNames  hostNames
	// generation counts the changes to anything that hostvars shows.
	generation atomic.Int64
}

// hostState is what a run has learnt about a host.
type hostState struct {
	mu          sync.RWMutex
	facts       *value.Dict // as modules returned them; replaced, never changed
	namespaced  *value.Dict // the variable ansible_facts
	included    map[string]Binding
	set         map[string]Binding
	added       map[string]Taint // of the inventory variables that add_host has set
	bound       []string         // the names in those two, in the order of their first binding
	evaluations map[any]*evaluation
	view        atomic.Pointer[inventoryView]
	untracked   atomic.Pointer[jinja.Undefined] // see LoseTrack
	shown       sync.Map                        // by name, the latest of each value that hostvars has given
}

type inventoryView struct {
	*inventory.View
	version int64 // of the inventory
	baseDir string
}

func (m *Manager) state(host string) *hostState {
	if known, ok := m.hosts.Load(host); ok {
		return known.(*hostState)
	}
	state := &hostState{included: map[string]Binding{}, set: map[string]Binding{}, added: map[string]Taint{}, evaluations: map[any]*evaluation{}}
	state.setFacts(m.firstFacts(host))
	m.hostNames.add(state.facts.Names()...)
	known, _ := m.hosts.LoadOrStore(host, state)
	return known.(*hostState)
}

func (h *hostState) setFacts(facts *value.Dict) {
	h.facts, h.namespaced = facts, value.NewDict(facts.Len())
	for name, v := range facts.All() {
		if name != "ansible_local" {
			name = strings.TrimPrefix(name, "ansible_")
		}
		h.namespaced.Set(name, v)
	}
}

func (m *Manager) change(host string, edit func(h *hostState)) {
	state := m.state(host)
	state.mu.Lock()
	defer state.mu.Unlock()
	edit(state)
	m.generation.Add(1)
}

// InventoryChanged must follow every change to the inventory.
func (m *Manager) InventoryChanged() { m.generation.Add(1) }

// AddExtra lays variables over the extra vars, in mid-run.
func (m *Manager) AddExtra(vars *value.Dict) {
	added := m.addedExtra.Load().Clone()
	added.Update(vars)
	m.addedExtra.Store(added)
	m.generation.Add(1)
}

// AddToPlay lays variables over those of the play that was entered last, if there is one.
func (m *Manager) AddToPlay(vars *value.Dict) {
	if live := m.live.Load(); live != nil {
		live.AddVars(vars)
	}
}

// Set binds a variable at the level of set_fact and register.
func (m *Manager) Set(host, name string, b Binding) {
	m.hostNames.add(name)
	b.Raw = m.models.share(host, name, b.Raw, m.Engine.IsMarked)
	m.change(host, func(h *hostState) { h.bind(h.set, name, b) })
}

// Unset undoes Set.
func (m *Manager) Unset(host, name string) {
	m.change(host, func(h *hostState) {
		delete(h.set, name)
		if _, included := h.included[name]; !included {
			h.bound = slices.DeleteFunc(slices.Clone(h.bound), func(bound string) bool { return bound == name })
		}
	})
}

// TaintInventory records what add_host made a host's variables from.
func (m *Manager) TaintInventory(host string, names []string, taint Taint) {
	m.change(host, func(h *hostState) {
		for _, name := range names {
			h.added[name] = taint
		}
	})
}

// Include binds a variable at the level of include_vars.
func (m *Manager) Include(host, name string, b Binding) {
	m.hostNames.add(name)
	m.change(host, func(h *hostState) {
		if old, bound := h.included[name]; bound && m.Files.Merge {
			b.Raw = merged(old.Raw, b.Raw)
		}
		h.bind(h.included, name, b)
	})
}

func (h *hostState) bind(level map[string]Binding, name string, b Binding) {
	if _, known := level[name]; !known {
		h.bound = append(h.bound, name)
	}
	level[name] = b
}

func merged(base, over any) any {
	low, isDict := base.(*value.Dict)
	if high, alsoDict := over.(*value.Dict); isDict && alsoDict {
		return value.Merge(low, high)
	}
	return over
}

// AddFacts lays facts over a host's, and stores them in the fact cache.
func (m *Manager) AddFacts(host string, facts *value.Dict) {
	m.hostNames.add(facts.Names()...)
	m.change(host, func(h *hostState) {
		all := h.facts.Clone()
		all.Update(facts)
		all = m.models.shareFacts(host, all, m.Engine.IsMarked)
		h.setFacts(all)
		m.FactCache.store(host, all, m.Warn)
	})
}

// ClearFacts forgets a host's facts, in the cache too.
func (m *Manager) ClearFacts(host string) {
	m.change(host, func(h *hostState) {
		h.setFacts(nil)
		m.FactCache.remove(host, m.Warn)
	})
}

// Facts returns a host's facts, under their names without "ansible_".
func (m *Manager) Facts(host string) *value.Dict {
	state := m.state(host)
	state.mu.RLock()
	defer state.mu.RUnlock()
	return state.namespaced
}

// isReserved reports whether a fact would say how gplay reaches or treats a host. A host is not
// trusted with that, so such a fact is never a variable.
func isReserved(fact string) bool {
	name, prefixed := strings.CutPrefix(fact, "ansible_")
	if !prefixed {
		return strings.HasPrefix(fact, "gplay_")
	}
	switch name {
	case "connection", "host", "port", "user", "password", "private_key_file", "timeout", "pipelining",
		"executable", "shell_executable", "shell_type", "remote_tmp", "async_dir", "host_key_checking",
		"rsync_path", "playbook_python", "facts", "network_os", "module_compression",
		"private_key", "private_key_passphrase", "sshpass_prompt", "system_tmpdirs":
		return true
	}
	for _, prefix := range []string{"become", "sudo_", "su_", "doas_", "ssh_", "sftp_", "scp_", "paramiko_", "winrm_", "local_"} {
		if strings.HasPrefix(name, prefix) {
			return !strings.HasPrefix(name, "ssh_host_key_") || name == "ssh_host_key_checking"
		}
	}
	return strings.HasSuffix(name, "_interpreter")
}

// FactVariables returns the variables that a module's facts would add.
func FactVariables(facts *value.Dict) *value.Dict {
	if facts.Len() == 0 {
		return nil
	}
	variables := value.NewDict(facts.Len())
	for name, v := range facts.All() {
		if !isReserved(name) {
			variables.Set(name, v)
		}
	}
	return variables
}
