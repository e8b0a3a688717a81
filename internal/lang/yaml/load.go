// Package yaml reads YAML as Ansible does, and writes it as PyYAML does.
//
// Both follow YAML 1.1, in which yes is a boolean, 0644 is octal and 22:22 is in base 60.
package yaml

import (
	"bytes"
	"path/filepath"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/textfile"
	"github.com/gplay-project/gplay/internal/base/value"
	yamlv3 "go.yaml.in/yaml/v3"
)

// A Loader reads the user's own content.
type Loader struct {
	Level compat.Level
	// Warn is told of each duplicate key, whose last value wins, and of pasted characters. It may be nil.
	Warn func(*diag.Error)
	// Unsafe marks the text that is tagged as unsafe. It may be nil.
	Unsafe *value.Marks[bool]
	// Latent marks the templates that have to be text for now, such as keys. It may be nil.
	Latent *value.Marks[*value.Template]
}

// MarkLatent returns a template's source as text that remembers what it was.
func (l Loader) MarkLatent(template *value.Template) string {
	if l.Latent == nil {
		return template.Source
	}
	return l.Latent.Add(template.Source, template)
}

// MarkUnsafe returns the instance of text that counts as tagged unsafe.
func (l Loader) MarkUnsafe(text string) string {
	if l.Unsafe == nil {
		return text
	}
	return l.Unsafe.Add(text, true)
}

// Load is Loader.Load at the default level, without warnings.
func Load(data []byte, file string) (any, error) {
	return Loader{Level: compat.Default()}.Load(data, file)
}

// Load reads one JSON or YAML document as a raw value: it may hold *value.Template and
// *value.Vaulted, and keys and items keep their positions. Keys are never templates.
// An empty file gives nil. An error is a *diag.Error of kind Syntax.
func (l Loader) Load(data []byte, file string) (any, error) {
	data, err := textfile.Decode(data, file)
	if err != nil {
		return nil, err
	}
	if looksLikeJSON(data) {
		if v, err := value.ParseJSON(string(data)); err == nil {
			return l.FromJSON(v, &diag.Pos{File: file}, true), nil
		}
	}
	return (&builder{Loader: l, file: file, trusted: true}).single(data)
}

// LoadData reads one YAML document that is data rather than content: its strings are inert.
func LoadData(data []byte, file string) (any, error) {
	data, err := textfile.Decode(data, file)
	if err != nil {
		return nil, err
	}
	return (&builder{file: file, isData: true}).single(data)
}

// LoadAll is LoadData for a stream of any number of documents.
func LoadAll(data []byte, file string) ([]any, error) {
	data, err := textfile.Decode(data, file)
	if err != nil {
		return nil, err
	}
	documents, err := parse(data, file)
	if err != nil {
		return nil, err
	}
	return value.TryMap(documents, func(document *yamlv3.Node) (any, error) {
		return (&builder{file: file, isData: true}).document(document, data)
	})
}

// IsFileName reports whether a name ends as that of a YAML file does.
func IsFileName(name string) bool {
	return filepath.Ext(name) == ".yml" || filepath.Ext(name) == ".yaml"
}

func (b *builder) single(data []byte) (any, error) {
	documents, err := parse(data, b.file)
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	if len(documents) > 1 {
		return nil, b.errorf(documents[1], "expected a single YAML document, but found another").
			WithHint("Remove this '---', or move what follows it to a file of its own.")
	}
	return b.document(documents[0], data)
}

func looksLikeJSON(data []byte) bool {
	data = bytes.TrimLeft(data, " \t\r\n")
	return len(data) > 0 && bytes.IndexByte([]byte(`{["0123456789`), data[0]) >= 0
}

// FromJSON turns parsed JSON into a raw value, and may change v. JSON spells the two tags as wrapper objects.
func (l Loader) FromJSON(v any, at *diag.Pos, trusted bool) any {
	switch v := v.(type) {
	case string:
		if trusted {
			return value.Trusted(v, *at)
		}
		return l.MarkUnsafe(v)
	case *value.List:
		v.At = make([]diag.Pos, len(v.Items))
		for i, item := range v.Items {
			v.Items[i], v.At[i] = l.FromJSON(item, at, trusted), *at
		}
	case *value.Dict:
		if ciphertext, ok := v.Get("__ansible_vault").(string); ok {
			return &value.Vaulted{Ciphertext: ciphertext, At: *at}
		}
		if v.Has("__ansible_unsafe") {
			return l.FromJSON(v.Get("__ansible_unsafe"), at, false)
		}
		raw := value.NewDict(v.Len())
		for _, e := range v.Entries() {
			if name, _ := e.Key.(string); trusted && !l.Level.NativeTemplates && value.HasTemplateSyntax(name) {
				e.Key = l.MarkLatent(&value.Template{Source: name, At: *at})
			}
			raw.Put(value.Entry{Key: e.Key, Value: l.FromJSON(e.Value, at, trusted), At: at})
		}
		return raw
	}
	return v
}
