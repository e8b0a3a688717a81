package action

import (
	"context"
	"time"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// Effects is what an action asks of the scheduler. These travel beside the result, not in it, so
// that nothing a host returns can pass for one.
type Effects struct {
	Shown    bool // the result is printed at any verbosity
	Censored bool // the result holds what a vault held, and is treated as under no_log

	Variables    *value.Dict // from set_fact
	Cacheable    bool        // they are facts too
	IncludedVars *value.Dict // from include_vars, not yet evaluated
	Membership   *Membership
	Stats        *Stats
}

// Membership adds a host to the inventory or to groups.
type Membership struct {
	Host            string
	Vars            *value.Dict
	Taint           vars.Taint // of Vars
	Groups, Parents []string   // Parents are the groups' own
}

// Stats is what set_stats records.
type Stats struct {
	Data               *value.Dict
	PerHost, Aggregate bool
}

// Environment is what the actions of a whole run share.
type Environment struct {
	Settings  *config.Settings
	Files     *loader.Loader
	Inventory *inventory.Inventory
	// Sleep waits, unless ctx ends first. Role tests make it return at once.
	Sleep func(ctx context.Context, d time.Duration) error
	// Ask shows a prompt and reads a line. answered is false if there is no terminal to ask on.
	Ask    func(ctx context.Context, prompt string, echo bool) (answer string, answered bool, err error)
	Notice func(text string)
	Warn   func(text string)
}
