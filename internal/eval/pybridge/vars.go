package pybridge

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/routing"
)

// ErrVarsPlugin is in the chain of a vars plugin's failure, such as for want of a key.
var ErrVarsPlugin = errors.New("failed")

// What a plugin with these words gives is kept out of gplay's own messages, as a vault's content is.
var handlesSecrets = lazy.Regexp(`(?i)secret|crypt|vault|passw|credential|token`)

// varsPlugin is an inventory.VarsPlugin. It is part of reading the inventory, so Seal does not stop it.
type varsPlugin struct {
	bridge    *Bridge
	name      string
	at        diag.Pos
	isSecret  bool
	stage     any
	hasLoaded bool
}

// VarsPlugin returns the plugin of a name. It starts nothing.
func (b *Bridge) VarsPlugin(name string) (inventory.VarsPlugin, error) {
	resolved, err := b.Resolve(routing.VarsPlugin, name, nil)
	if err != nil {
		return nil, err
	}
	path := b.Router.Plugins.FileOf(routing.VarsPlugin, resolved)
	source, _ := os.ReadFile(path) // Python reports a file that cannot be read
	return &varsPlugin{bridge: b, name: resolved, at: diag.Pos{File: path}, isSecret: handlesSecrets().Match(source)}, nil
}

func (p *varsPlugin) ask(function string, more ...any) (any, error) {
	s := &session{Bridge: p.bridge, subject: subjectOf(routing.VarsPlugin, p.name), needsAnsible: true, ofInventory: true}
	result, err := s.request(context.Background(), function, value.DictOf(append(more, "name", p.name, "folders", p.bridge.folders())...))
	if err != nil {
		return nil, diag.Errorf(p.at, "%w", fmt.Errorf("%s %w: %w", s.subject, ErrVarsPlugin, err))
	}
	return result, nil
}

func (p *varsPlugin) Name() string { return p.name }

func (p *varsPlugin) JoinsSources() (_ bool, err error) {
	if !p.hasLoaded {
		p.stage, err = p.ask("vars_plugins.stage")
		p.hasLoaded = err == nil
	}
	return p.stage == "inventory", err
}

func (p *varsPlugin) Vars(folder string, owner inventory.Owner) (*value.Dict, error) {
	result, err := p.ask("vars_plugins.get", "path", folder, "base_dir", p.bridge.config.BaseDir, "owner",
		value.DictOf("name", owner.Name, "is_host", owner.IsHost, "vars", WithCiphertexts(owner.Vars.Clone()), "related", owner.Related))
	given, isMapping := result.(*value.Dict)
	if err == nil && !isMapping {
		err = fmt.Errorf("%s returned a %s, not a dictionary", subjectOf(routing.VarsPlugin, p.name), value.TypeName(result))
	}
	if p.isSecret && given.Len() > 0 {
		p.bridge.Router.Files.TakeForVaulted(p.at.File, given)
	}
	vars := value.NewDict(given.Len())
	for _, e := range given.Entries() {
		vars.Put(value.Entry{Key: e.Key, Value: e.Value, At: &p.at})
	}
	return vars, err
}
