package inventory

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Plugins reads a source with a plugin, such as constructed. options is the source's content, or just
// the plugin's name if the source does not name it.
type Plugins func(b *Builder, path string, options *value.Dict) error

// ErrDeclined is the error of a plugin that takes a source not to be its own.
var ErrDeclined = errors.New("it does not accept this file; most plugins need its name to end in a certain way")

// ErrPassedOver is the error for a script or a plugin that is not to be run. The inventory does without it.
var ErrPassedOver = errors.New("it was not run")

// pluginFailure is an error of Plugins.
type pluginFailure struct{ error }

func (f pluginFailure) Unwrap() error { return f.error }

func (b *Builder) readWithPlugin(path string, options *value.Dict) error {
	if err := b.inv.options.Plugins(b, path, options); err != nil {
		return pluginFailure{err}
	}
	return nil
}

// offer lets the plugins in enable_plugins that gplay does not have take a source, as far as they come
// before the one that would read it. A collection's plugin is not asked about an ordinary inventory.
func (b *Builder) offer(path string) (taken bool, err error) {
	isForeign := func(name string) bool { return !slices.Contains(ownPlugins, spec.ShortName(name)) }
	if !slices.ContainsFunc(b.inv.options.Settings.InventoryEnabled, isForeign) {
		return false, nil
	}
	_, readers, _ := b.readerFor(path)
	if slices.Contains(readers, "auto") { // the source names its plugin
		return false, nil
	}
	isOrdinary := readers == nil || readers[0] != "ini" || slices.Contains([]string{"", ".ini"}, filepath.Ext(path))
	for _, name := range b.inv.options.Settings.InventoryEnabled {
		if slices.Contains(readers, spec.ShortName(name)) && isOrdinary {
			break
		}
		if !isForeign(name) || isOrdinary && !b.inv.options.IsLocalPlugin(name) {
			continue
		}
		if err := b.readWithPlugin(path, value.DictOf("plugin", name)); !errors.Is(err, ErrDeclined) && !errors.Is(err, ErrPassedOver) {
			return true, err
		}
	}
	return false, nil
}
