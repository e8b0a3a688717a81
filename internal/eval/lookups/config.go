package lookups

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/templating"
)

func setting(c *call) ([]any, error) {
	q := config.Query{Level: c.config.Level, Variable: c.env.Get}
	onMissing, showOrigin := "error", false
	err := readOptions(c.options, "on_missing", &onMissing, "show_origin", &showOrigin, "plugin_type", &q.PluginType, "plugin_name", &q.PluginName)
	switch onMissing = strings.ToLower(onMissing); {
	case err != nil:
		return nil, err
	case !slices.Contains([]string{"error", "warn", "skip"}, onMissing):
		return nil, &templating.OptionError{Option: "on_missing", Want: "a choice whose valid values are error, warn and skip"}
	case (q.PluginType == "") != (q.PluginName == ""):
		return nil, errors.New("plugin_type and plugin_name are needed together")
	}
	settings := c.config.Settings
	if settings == nil {
		settings = config.Defaults()
	}
	return c.eachName(func(name string) ([]any, error) {
		q.Name = name
		v, origin, err := settings.Lookup(q)
		switch missing := errors.Is(err, config.ErrNoSetting); {
		case missing && onMissing == "warn":
			c.env.Warn(diag.Errorf(diag.Pos{}, "Skipping, did not find setting %s", name))
			return nil, nil
		case missing && onMissing == "skip":
			return nil, nil
		case missing && q.PluginName == "" && name != strings.ToUpper(name):
			return nil, fmt.Errorf("%w. Invalid setting name: only a plugin's options are in lower case", err)
		case !showOrigin:
			return []any{v}, err
		case c.config.Level.SettingsHaveOrigins:
			return []any{value.NewList(v, origin)}, err
		case q.PluginName == "":
			return []any{value.Tuple{v, nil}}, err
		}
		return []any{value.Tuple{v, origin}}, err
	})
}
