package vars

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/playbook"
)

// CachePlugin keeps facts somewhere other than in jsonfile's files.
type CachePlugin interface {
	Load(host string) (*value.Dict, error) // nil if it has none
	Store(host string, facts *value.Dict) error
	Remove(host string) error
}

// ErrNotBuiltIn is OpenFactCache's answer for a cache that must come from a plugin.
var ErrNotBuiltIn = errors.New("gplay does not implement this fact cache")

// FactCacheIn returns the cache that a plugin keeps.
func FactCacheIn(plugin CachePlugin) *FactCache { return &FactCache{plugin: plugin} }

// FactCache is Ansible's jsonfile cache, with one JSON file for each host, or a plugin's. A nil one stores nothing.
type FactCache struct {
	plugin CachePlugin

	dir, prefix string
	lifetime    time.Duration // zero means for ever
	wrapped     bool          // in the format of 2.19 and later
	readOnly    bool
	lastSize    *atomic.Int64 // of a file that it wrote
}

// ReadOnly returns the same cache, for a pass that must leave it as it is.
func (c *FactCache) ReadOnly() *FactCache {
	if c == nil {
		return nil
	}
	same := *c
	same.readOnly = true
	return &same
}

// OpenFactCache returns the cache that the settings ask for.
func OpenFactCache(s *config.Settings, level compat.Level) (*FactCache, error) {
	switch playbook.ShortName(s.FactCache) {
	case "memory", "":
		return nil, nil
	case "jsonfile":
		if s.FactCacheDir == "" {
			return nil, &diag.Error{Msg: "fact_caching = jsonfile needs a folder", Hint: "Set fact_caching_connection."}
		}
		wrapped := level.WrappedFactCache && (s.FactCacheTags || !level.OptionalFactTags)
		lifetime := time.Duration(s.FactCacheTimeout) * time.Second
		return &FactCache{dir: s.FactCacheDir, prefix: s.FactCachePrefix, lifetime: lifetime, wrapped: wrapped, lastSize: new(atomic.Int64)}, nil
	}
	return nil, ErrNotBuiltIn
}

func (c *FactCache) path(host string, wrapped bool) string {
	if wrapped {
		host = schemaPrefix + host
	}
	return filepath.Join(c.dir, c.prefix+strings.ReplaceAll(host, "/", "%2F"))
}

func (c *FactCache) load(host string, warn func(*diag.Error)) *value.Dict {
	if c == nil {
		return nil
	}
	if c.plugin != nil {
		facts, err := c.plugin.Load(host)
		if err != nil {
			warn(diag.Errorf(diag.Pos{}, "the fact cache of %s cannot be read, so its facts count as not gathered: %w", host, err))
		}
		return facts
	}
	// Earlier releases of gplay wrote the plain format at every level. Such a file serves until it is superseded.
	wrapped := c.wrapped && sys.IsFile(c.path(host, true))
	path := c.path(host, wrapped)
	info, err := os.Stat(path)
	if err != nil || c.lifetime > 0 && time.Since(info.ModTime()) > c.lifetime {
		return nil
	}
	data, _ := os.ReadFile(path)
	facts, err := decodeFacts(unsafe.String(unsafe.SliceData(data), len(data)), wrapped)
	if err != nil {
		warn(diag.Errorf(diag.Pos{File: path}, "the fact cache of %s cannot be read, so its facts count as not gathered", host))
	}
	return facts
}

// store renames a finished file into place, so that another run never reads half of one.
func (c *FactCache) store(host string, facts *value.Dict, warn func(*diag.Error)) {
	if c == nil || c.readOnly {
		return
	}
	write := func() error {
		var text string
		if c.plugin == nil {
			text = encodeFacts(facts, c.wrapped, int(c.lastSize.Load()*9/8))
			c.lastSize.Store(int64(len(text)))
		}
		if (c.plugin != nil || strings.Contains(text, tagPrefix)) && imitatesTags(facts) {
			c.remove(host, warn)
			return errors.New("a fact has a key that starts with __ansible_, which Ansible would take for its own markup")
		}
		if c.plugin != nil {
			return c.plugin.Store(host, facts)
		}
		if err := os.MkdirAll(c.dir, 0o755); err != nil {
			return err
		}
		return sys.Publish(c.path(host, c.wrapped), []byte(text), 0o644)
	}
	if err := write(); err != nil {
		warn(diag.Errorf(diag.Pos{}, "cannot write the fact cache of %s: %w", host, err))
	}
}

func (c *FactCache) remove(host string, warn func(*diag.Error)) {
	switch {
	case c == nil || c.readOnly:
	case c.plugin == nil:
		_ = os.Remove(c.path(host, c.wrapped))
		_ = os.Remove(c.path(host, false)) // load would fall back on it
	default:
		if err := c.plugin.Remove(host); err != nil {
			warn(diag.Errorf(diag.Pos{}, "cannot clear the fact cache of %s: %w", host, err))
		}
	}
}
