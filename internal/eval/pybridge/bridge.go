// Package pybridge runs what gplay does not implement, with ansible-core as a library.
//
// Modules are bundled with the files that they import, to run on a host. Plugins
// run in a helper on the controller, which starts when the first of
// them is needed and calls back for variables, templates and hosts.
package pybridge

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// Config gives a Bridge what it needs of the run.
type Config struct {
	Router  *routing.Router
	Engine  func() *templating.Engine
	BaseDir string
	Warn    func(*diag.Error)
	// Verbosity is what plugins see as Display().verbosity.
	Verbosity int
	// Native says that templates give typed values, and so does the Jinja environment that plugins get.
	Native bool
	// Sealed keeps every plugin from being loaded. Using one then fails with ErrSealed.
	Sealed  bool
	Environ sys.Environ // nil means the process's
	// SettingsFile is the run's ansible.cfg, if it has one.
	SettingsFile string
}

// ErrSealed is the refusal of a sealed bridge.
var ErrSealed = errors.New("this command runs no Python plugins")

// Bridge is safe for concurrent use, and must be closed.
type Bridge struct {
	Modules
	config Config
	// readsInventory says that it was not sealed from the start.
	readsInventory bool
	becomes        becomes

	native    func() *jinja.Library // gplay's own filters and tests, at which a redirect may end
	functions atomic.Pointer[functionIndex]

	starting sync.Mutex
	helpers  []*helper // the last serves new requests
	handles  atomic.Int64
}

// New returns a bridge. It reads and starts nothing.
func New(config Config) *Bridge {
	return &Bridge{Modules: Modules{Router: config.Router}, config: config, readsInventory: !config.Sealed}
}

// Seal sets Config.Sealed, for a command that needs plugins only to read the inventory.
func (b *Bridge) Seal() { b.config.Sealed = true }

// Close ends the helper, and any plugin that is still running.
func (b *Bridge) Close() {
	b.starting.Lock()
	defer b.starting.Unlock()
	for _, h := range b.helpers {
		h.close()
	}
	b.helpers = nil
}
