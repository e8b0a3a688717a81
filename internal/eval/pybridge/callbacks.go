package pybridge

import (
	"context"
	"math/big"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Callbacks is a run's callback plugins. gplay_helper/callbacks.py says what the events and the news hold.
type Callbacks struct{ resident *resident }

// Variables gives the variables at a numbered play or task, or at the latest play for zero. host may be empty.
type Variables func(place int, host string) (value.Mapping, error)

// StartCallbacks loads the plugins that setup names. Like each method of its result, it returns the news: what they have printed and changed.
func (b *Bridge) StartCallbacks(ctx context.Context, setup *value.Dict, variables Variables) (*Callbacks, []*value.Dict, error) {
	c := &Callbacks{b.newResident("the callback plugins")}
	c.resident.session.variablesAt = variables
	setup.Update(value.DictOf("base_dir", b.config.BaseDir, "folders", b.folders()))
	news, err := c.ask(ctx, "callbacks.start", Snapshot(setup).(*value.Dict))
	return c, news, err
}

// Hear passes on events, each of them a Snapshot.
func (c *Callbacks) Hear(ctx context.Context, events []any) ([]*value.Dict, error) {
	return c.ask(ctx, "callbacks.hear", value.DictOf("events", value.NewList(events...)))
}

// Finish lets the plugins do what they have left for the end of the process.
func (c *Callbacks) Finish(ctx context.Context) ([]*value.Dict, error) {
	return c.ask(ctx, "callbacks.finish", value.NewDict(0))
}

func (c *Callbacks) ask(ctx context.Context, function string, arguments *value.Dict) (news []*value.Dict, err error) {
	result, err := c.resident.request(ctx, function, arguments)
	items, _ := value.Items(result)
	return value.Map(items, func(item any) *value.Dict { return item.(*value.Dict) }), err
}

// Snapshot copies an event, so that it can wait while the run goes on. What cannot cross to Python becomes its text.
func Snapshot(event *value.Dict) any {
	return value.MapLeaves(WithCiphertexts(event), func(leaf any) any {
		switch leaf.(type) {
		case nil, bool, int, *big.Int, float64, string, value.Bytes, value.Time, *value.Template:
			return leaf
		}
		return value.Str(leaf)
	})
}
