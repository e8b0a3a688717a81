package secret

import (
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Redacted stands in for a registered secret.
const Redacted = "$REDACTED$"

// Redactor holds the secrets that Ansible's own output hides from 2.22. Unlike a Registry it covers standard
// output, and matches only a secret's exact text and its form in JSON. The zero value is ready.
type Redactor struct {
	// Automatic says that vaulted values, passwords and the like count without being registered.
	Automatic bool

	mu    sync.RWMutex
	texts finder
}

// Register adds a secret, less the white space around it.
func (r *Redactor) Register(text string) {
	if text = strings.TrimSpace(text); text == "" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, form := range append(jsonForms(text), text) {
		r.texts.add(form)
	}
}

// Note registers the strings and numbers in a value that is secret by its source, if that is Automatic.
func (r *Redactor) Note(v any) {
	if r.Automatic {
		eachText(v, r.Register)
	}
}

func (r *Redactor) has(text string) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.texts.known[text]
}

// Empty reports whether there is nothing to redact.
func (r *Redactor) Empty() bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.texts.known == nil
}

// Replace puts one placeholder for each run of secrets that overlap or touch.
func (r *Redactor) Replace(text, placeholder string) string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.texts.replace(text, placeholder)
}

// Text redacts a piece of output, parts of which may have been redacted already.
func (r *Redactor) Text(text string) string {
	if r.Empty() {
		return text
	}
	parts := value.Map(strings.Split(text, Redacted), func(part string) string { return r.Replace(part, Redacted) })
	return strings.Join(parts, Redacted)
}

// Value returns a copy of a result with its values redacted. That must come before it is laid out, which may
// fold or escape a secret. Keys are left to Text, since callbacks look for them.
func (r *Redactor) Value(v any) any {
	switch v := v.(type) {
	case string:
		return r.Text(v)
	case int, float64:
		if r.has(value.Str(v)) {
			return Redacted
		}
	case *value.Template:
		if redacted := r.Text(v.Source); redacted != v.Source {
			return redacted
		}
	case *value.List:
		return value.NewList(value.Map(v.Items, r.Value)...)
	case value.Tuple:
		return value.Tuple(value.Map(v, r.Value))
	case *value.Dict:
		return r.dict(v)
	}
	return v
}

func (r *Redactor) dict(d *value.Dict) *value.Dict {
	redacted := d.Clone()
	for _, e := range d.Entries() {
		redacted.Set(e.Key, r.Value(e.Value))
	}
	for _, stream := range []string{"stdout", "stderr"} { // a secret may span several lines
		if text := redacted.Text(stream); d.Has(stream+"_lines") && text != d.Text(stream) {
			redacted.Set(stream+"_lines", value.From(strings.Split(strings.TrimSuffix(text, "\n"), "\n")))
		}
	}
	return redacted
}
