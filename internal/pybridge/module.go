// Package pybridge prepares what gplay does not implement, such as a project's own modules, to be run.
package pybridge

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/wire"
)

// maxModuleSize keeps a binary module within one frame.
const maxModuleSize = 200 << 20

// Modules reads foreign modules, each once. The zero value is ready, and safe for concurrent use.
type Modules struct {
	mu     sync.Mutex
	byPath map[string]*bundle
}

// bundle is what a host needs to run one module.
type bundle struct {
	file    fs.FileInfo
	style   wire.Style
	sources []*wire.Source
}

// Complete returns a copy of foreign with its Style and Sources filled in.
func (m *Modules) Complete(foreign *wire.Foreign) (*wire.Foreign, error) {
	file, err := os.Stat(foreign.Path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the module: %w", err)
	}
	if file.Size() > maxModuleSize {
		return nil, fmt.Errorf("the module %s is larger than the limit of %d MiB", foreign.Path, maxModuleSize>>20)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	b := m.byPath[foreign.Path]
	// A playbook may write or build a module as it runs.
	if b == nil || b.file.Size() != file.Size() || !b.file.ModTime().Equal(file.ModTime()) {
		if b, err = readBundle(foreign.Path); err != nil {
			return nil, err
		}
		if m.byPath == nil {
			m.byPath = map[string]*bundle{}
		}
		b.file, m.byPath[foreign.Path] = file, b
	}
	complete := *foreign
	complete.Style, complete.Sources = b.style, b.sources
	return &complete, nil
}

const commonMark = "#<<INCLUDE_ANSIBLE_MODULE_COMMON>>"

var importsModuleUtils = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*(from|import) +(ansible\.|\.{2,}|ansible_collections\.\w+\.\w+\.plugins\.)module_utils\b`)
})

func readBundle(path string) (*bundle, error) {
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
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	b.sources = []*wire.Source{newSource("ansible.modules."+name, text)}
	if b.style == wire.Python {
		b.sources = withPackages(append(b.sources, standIn()...))
	}
	return b, nil
}

func newSource(name, text string) *wire.Source {
	digest := sha256.Sum256([]byte(text))
	return &wire.Source{Name: name, Data: text, Digest: hex.EncodeToString(digest[:16])}
}

// withPackages adds an empty package for each parent that sources lack.
func withPackages(sources []*wire.Source) []*wire.Source {
	for i := 0; i < len(sources); i++ {
		parent := sources[i].Name[:max(0, strings.LastIndexByte(sources[i].Name, '.'))]
		if parent != "" && !slices.ContainsFunc(sources, func(s *wire.Source) bool { return s.Name == parent }) {
			empty := newSource(parent, "")
			empty.Package = true
			sources = append(sources, empty)
		}
	}
	return sources
}

//go:embed standin/ansible/module_utils/*.py standin/ansible/module_utils/*/*.py standin/ansible/module_utils/*/*/*.py
var standInFiles embed.FS

// standIn is our own small ansible.module_utils, for modules that need little but AnsibleModule.
var standIn = sync.OnceValue(func() (sources []*wire.Source) {
	// Reading embedded files cannot fail.
	_ = fs.WalkDir(standInFiles, "standin", func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			text, _ := standInFiles.ReadFile(path)
			name := strings.TrimSuffix(strings.TrimPrefix(path, "standin/"), ".py")
			source := newSource(strings.ReplaceAll(name, "/", "."), string(text))
			source.Preload = true
			sources = append(sources, source)
		}
		return nil
	})
	return sources
})
