package facts

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// HostnameSetting is the name under which an overlay remembers a new name of the host.
const HostnameSetting = "hostname"

// recallFacts puts right the facts that earlier tasks are known to have changed.
func recallFacts(t *kit.Task, facts table, factPath string) {
	if t.Over == nil {
		return
	}
	set := func(name string, v any) {
		if _, gathered := facts[name]; gathered {
			facts[name] = v
		}
	}
	if name := t.Over.Recall(overlay.Settings, HostnameSetting, ""); name != "" {
		short, _, _ := strings.Cut(name, ".")
		set("ansible_hostname", short)
		set("ansible_nodename", name)
		set("ansible_fqdn", overlay.Unforeseen)
		set("ansible_domain", overlay.Unforeseen)
		t.Over.Guess("what the host's new name resolves to")
	}
	if task := t.Over.BlurredBy(factPath); task != "" {
		set("ansible_local", overlay.Unforeseen)
		t.Over.Guess("the facts in " + factPath + " after " + task)
	}
	for _, name := range append(t.Over.Quietly().Names(factPath), sys.Real.Names(factPath)...) {
		if path := sys.Join(factPath, name); !t.Over.IsUntouched(path) || t.Over.Peek(path, false).Vague != 0 {
			set("ansible_local", overlay.Unforeseen)
			t.Over.Guess("the facts in " + path)
		}
	}
}

// accountFiles are the databases of getent that an overlay has as files.
var accountFiles = []string{"passwd", "group", "shadow"}

// foreseenEntries returns what getent would print of accounts that earlier tasks would have changed.
func foreseenEntries(t *kit.Task, args *getentArgs) (outcome sys.Outcome, foreseen bool) {
	const notFound = 2
	path := "/etc/" + args.Database
	if !slices.Contains(accountFiles, args.Database) || t.Over.IsUntouched(path) {
		return outcome, false
	}
	text, _ := t.Over.Quietly().ReadFile(path)
	if outcome.Stdout = string(text); t.Given("key") {
		entry := func(text []byte) string {
			byName, byNumber := sys.ScanEntries(string(text), 0, args.Key), sys.ScanEntries(string(text), 2, args.Key)
			return strings.Join(kit.Pick(byName != nil, byName, byNumber), ":")
		}
		isActual := func() bool {
			actual, _ := sys.Real.ReadFile(path)
			return outcome.Stdout == entry(actual)
		}
		if outcome.Stdout = entry(text); !t.Over.IsBare() && isActual() {
			return outcome, false
		} else if outcome.Stdout == "" {
			outcome.Status = notFound
		}
	}
	if !t.Over.IsBare() && outcome.Status == 0 {
		t.Over.Doubt("the numbers that new accounts get")
	}
	return outcome, true
}
