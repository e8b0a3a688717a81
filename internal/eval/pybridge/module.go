package pybridge

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// maxModuleSize keeps a binary module within one frame.
const maxModuleSize = 200 << 20

// Modules reads foreign modules, each once. It is safe for concurrent use.
type Modules struct {
	Router *routing.Router

	mu         sync.Mutex
	generation int64 // of the plugin folders that the rest was read from
	byPath     map[string]*bundle
	utilities  *utilities
}

// bundle is what a host needs to run one module.
type bundle struct {
	file    fs.FileInfo
	style   wire.Style
	module  *wire.Source
	sources []*wire.Source // the module and all that it may import; nil until a host needs them
	lack    *routing.Lack
}

// Complete returns a copy of foreign with its Style and Sources filled in. It refuses a module that would fail
// for something that the controller lacks, as that might be half way through its work.
func (m *Modules) Complete(foreign *wire.Foreign) (*wire.Foreign, error) {
	b, err := m.bundleOf(foreign.Path)
	if err != nil {
		return nil, err
	} else if b.lack != nil {
		return nil, fmt.Errorf("the module %s is unavailable: %w", foreign.Path, b.lack)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if b.sources == nil {
		if b.sources = []*wire.Source{b.module}; b.style == wire.Python {
			b.sources = m.currentUtilities().neededBy(b.module)
		}
	}
	complete := *foreign
	complete.Style, complete.Sources = b.style, b.sources
	return &complete, nil
}

func (m *Modules) currentUtilities() *utilities {
	if m.utilities == nil {
		m.utilities = newUtilities(m.Router)
	}
	return m.utilities
}

func (m *Modules) bundleOf(path string) (*bundle, error) {
	file, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the module: %w", err)
	}
	if file.Size() > maxModuleSize {
		return nil, fmt.Errorf("the module %s is larger than the limit of %d MiB", path, maxModuleSize>>20)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if generation := m.Router.Plugins.Generation(); m.byPath == nil || m.generation != generation {
		m.generation, m.byPath, m.utilities = generation, map[string]*bundle{}, nil
	}
	b := m.byPath[path]
	// A playbook may write or build a module as it runs.
	if b == nil || b.file.Size() != file.Size() || !b.file.ModTime().Equal(file.ModTime()) {
		if b, err = m.readBundle(path); err != nil {
			return nil, err
		}
		if b.file = file; b.lack == nil {
			m.byPath[path] = b
		} else {
			m.utilities = nil // it may also install what is lacking
		}
	}
	return b, nil
}

const commonMark = "#<<INCLUDE_ANSIBLE_MODULE_COMMON>>"

var importsModuleUtils = lazy.Regexp(`(?m)^\s*(from|import) +(ansible\.|\.{2,}|ansible_collections\.\w+\.\w+\.plugins\.)module_utils\b|^\s*(from|import) +ansible_collections\.`)

func (m *Modules) readBundle(path string) (*bundle, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the module: %w", err)
	}
	text, b := string(data), &bundle{}
	switch {
	case strings.Contains(text[:min(len(text), 1024)], "\x00"):
		b.style = wire.JSONFile
	case strings.Contains(text, commonMark) || importsModuleUtils().MatchString(text):
		b.style, text = wire.Python, strings.ReplaceAll(text, commonMark, "from ansible.module_utils.basic import *")
	case !strings.HasPrefix(text, "#!"):
		return nil, fmt.Errorf("module (%s) is missing interpreter line", path)
	case strings.Contains(text, wire.JSONArgsMark):
		b.style = wire.JSONInline
	case strings.Contains(text, "WANT_JSON"):
		b.style = wire.JSONFile
	}
	if b.module = newSource(importName(path), text); b.style == wire.Python {
		b.lack = m.currentUtilities().lackOf(b.module)
	}
	return b, nil
}

func newSource(name, text string) *wire.Source {
	digest := sha256.Sum256([]byte(text))
	return &wire.Source{Name: name, Data: text, Digest: hex.EncodeToString(digest[:16])}
}

// importName is the name that a module has in Python, on which its relative imports rest.
func importName(path string) string {
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	if at := strings.LastIndex(stem, "/ansible_collections/"); at >= 0 {
		if parts := strings.Split(stem[at+1:], "/"); len(parts) > 5 && parts[3] == "plugins" {
			return strings.Join(parts, ".")
		}
	}
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	return "ansible.modules." + name
}
