package pybridge

import (
	"context"
	"sync"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
)

// Cache is a cache plugin that keeps facts. It is safe for concurrent use.
type Cache struct {
	// Open starts the plugin, which its first use does too.
	Open func() error

	resident *resident
}

// Cache finds a cache plugin, and starts nothing.
func (b *Bridge) Cache(name string) (*Cache, error) {
	resolved, err := b.Resolve(routing.CachePlugin, name, nil)
	c := &Cache{resident: b.newResident(subjectOf(routing.CachePlugin, name))}
	c.Open = sync.OnceValue(func() error {
		_, err := c.resident.request(context.Background(), "cache.start", value.DictOf("name", resolved, "folders", b.folders()))
		return err
	})
	return c, err
}

func (c *Cache) ask(function string, arguments ...any) (any, error) {
	if c.resident.session.config.Sealed { // to a preview no fact is known anyway
		return nil, nil
	} else if err := c.Open(); err != nil {
		return nil, err
	}
	return c.resident.request(context.Background(), function, value.DictOf(arguments...))
}

// Load returns a host's facts, or nil.
func (c *Cache) Load(host string) (*value.Dict, error) {
	result, err := c.ask("cache.load", "host", host)
	facts, _ := result.(*value.Dict)
	return facts, err
}

// Store replaces a host's facts.
func (c *Cache) Store(host string, facts *value.Dict) error {
	_, err := c.ask("cache.store", "host", host, "facts", facts)
	return err
}

// Remove forgets a host's facts.
func (c *Cache) Remove(host string) error {
	_, err := c.ask("cache.remove", "host", host)
	return err
}
