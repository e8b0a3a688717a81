// Package page writes the one self-contained HTML page of --report.
package page

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
)

var (
	//go:embed page.html
	skeleton string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Tone is how something went, which gives it a colour.
type Tone string

// The tones.
const (
	OK      Tone = "ok"
	Ignored Tone = "ignored"
	May     Tone = "may"
	Will    Tone = "will"
	Changed Tone = "changed"
	Failed  Tone = "failed"
)

// Shade is a tone in the timeline's legend.
type Shade struct {
	Tone  Tone   `json:"name"`
	Label string `json:"label"`
}

// Page is what the page shows. Whoever fills it keeps secrets out.
type Page struct {
	Subject, Outcome  string
	Tone              Tone
	Figures, Notes    []string
	Failures, Changes []Entry

	Shades  []Shade // the gravest last
	Tasks   []Task
	Spans   map[string][]Span // by host
	Elapsed time.Duration
}

// Entry is a failure or a change, with the hosts that have it alike.
type Entry struct {
	Title string   `json:"title"`
	Label string   `json:"label,omitempty"`
	Place string   `json:"place,omitempty"`
	Tone  Tone     `json:"tone"`
	Hosts []string `json:"-"`
	Text  string   `json:"text,omitempty"`
	Diff  string   `json:"diff,omitempty"`
}

// Task is one in the timeline.
type Task struct {
	Name  string `json:"name"`
	Place string `json:"place"`
}

// Span is a host's turn at a task. Task and Shade are indexes.
type Span struct {
	Task, Shade   int32
	Start, Length time.Duration
}

// Create makes a page's file, before the work that it is about, so that a bad name costs nothing.
func Create(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot write the report: %w", err)
	}
	return file, nil
}

// Save writes the page to that file, and closes it.
func (p *Page) Save(file *os.File) error {
	if err := errors.Join(p.write(file), file.Close()); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

// write puts the data in as JSON, in which no character of markup stands as itself, and
// the page's policy lets nothing load or run but its own script.
func (p *Page) write(w io.Writer) error {
	data, err := json.Marshal(p.data())
	if err != nil {
		return err
	}
	policy := fmt.Sprintf("default-src 'none'; style-src '%s'; script-src '%s'; base-uri 'none'", hashOf(style), hashOf(script))
	_, err = strings.NewReplacer("@policy@", policy, "@style@", style, "@script@", script, "@data@", string(data)).WriteString(w, skeleton)
	return err
}

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// data names each host once, and gives the spans as plain numbers, to keep a large run's page small.
func (p *Page) data() map[string]any {
	hosts, indexes := p.hosts()
	type indexed struct {
		Entry
		Hosts []int `json:"hosts"`
	}
	entries := func(list []Entry) []indexed {
		all := make([]indexed, len(list))
		for i, entry := range list {
			all[i] = indexed{entry, []int{}}
			for _, host := range entry.Hosts {
				all[i].Hosts = append(all[i].Hosts, indexes[host])
			}
			slices.Sort(all[i].Hosts)
		}
		return all
	}
	spans := make([][]int64, len(hosts))
	for i, host := range hosts {
		for _, span := range p.Spans[host] {
			spans[i] = append(spans[i], int64(span.Task), span.Start.Microseconds(), span.Length.Microseconds(), int64(span.Shade))
		}
	}
	return map[string]any{
		"subject": p.Subject, "outcome": p.Outcome, "tone": p.Tone, "figures": notNil(p.Figures), "notes": notNil(p.Notes),
		"hosts": notNil(hosts), "failures": entries(p.Failures), "changes": entries(p.Changes),
		"tones": notNil(p.Shades), "tasks": notNil(p.Tasks), "spans": spans, "elapsed": p.Elapsed.Microseconds(),
	}
}

func notNil[T any](list []T) []T { return append([]T{}, list...) }

// hosts returns all that the page names: those with a failure first, and otherwise in the order of their start.
func (p *Page) hosts() (names []string, indexes map[string]int) {
	indexes, failed := map[string]int{}, map[string]int{}
	for host := range p.Spans {
		indexes[host] = 0
	}
	for i, entry := range slices.Concat(p.Failures, p.Changes) {
		for _, host := range entry.Hosts {
			if indexes[host] = 0; i < len(p.Failures) {
				failed[host] = 1
			}
		}
	}
	start := func(host string) time.Duration {
		if spans := p.Spans[host]; len(spans) > 0 {
			return spans[0].Start
		}
		return p.Elapsed
	}
	names = slices.SortedFunc(maps.Keys(indexes), func(a, b string) int {
		return cmp.Or(failed[b]-failed[a], cmp.Compare(start(a), start(b)), cmp.Compare(a, b))
	})
	for i, host := range names {
		indexes[host] = i
	}
	return names, indexes
}
