package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gplay-project/gplay/internal/content/config"
)

func TestAListenerKeepsTasksFromGoingAhead(t *testing.T) {
	for name, c := range map[string]struct {
		options          Options
		configured, want string
	}{
		"no listener": {Options{}, "auto", "auto"},
		"events":      {Options{OnEvent: func(Event) {}}, "auto", config.SendAheadNever},
		"results":     {Options{OnResult: func(Result) {}}, "auto", config.SendAheadNever},
		"asked for":   {Options{OnEvent: func(Event) {}}, config.SendAheadAlways, config.SendAheadAlways},
	} {
		settings := config.Defaults()
		settings.SendAhead = c.configured
		c.options.layOver(settings)
		assert.Equal(t, c.want, settings.SendAhead, name)
	}
}
