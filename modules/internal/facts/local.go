package facts

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/value"
)

// localFacts reads the user's own facts. One that cannot be read has the reason as its value.
func localFacts(ctx context.Context, h *host, folder string) table {
	local := table{}
	var warnings []string
	for _, file := range h.list(folder) {
		name, isFact := strings.CutSuffix(file, ".fact")
		if !isFact || strings.HasPrefix(file, ".") {
			continue
		}
		fact, err := h.localFact(ctx, filepath.Join(h.root+folder, file))
		if local[name] = fact; err != nil {
			local[name], warnings = err.Error(), append(warnings, err.Error())
		}
	}
	return table{"local": local, warningsKey: warnings}
}

func (h *host) localFact(ctx context.Context, path string) (any, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("Could not stat fact (%s): %w", path, err)
	}
	var text string
	if info.Mode()&0o100 == 0 {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("Could not read fact (%s): %w", path, err)
		}
		text = string(data)
	} else if outcome, err := h.Exec(ctx, path); err != nil {
		return nil, fmt.Errorf("Could not execute fact script (%s): %w", path, err)
	} else if text = outcome.Stdout; outcome.Status != 0 {
		return nil, fmt.Errorf("Failure executing fact script (%s), rc: %d, err: %s", path, outcome.Status, outcome.Stderr)
	}
	if fact, err := value.ParseJSON(text); err == nil {
		return fact, nil
	}
	if fact, ok := parseINI(text); ok {
		return fact, nil
	}
	return nil, fmt.Errorf("error loading facts as JSON or ini - please check content: %s", path)
}

// parseINI reads sections as Python's configparser does: lower-case keys, indented continuation
// lines, and a DEFAULT section that the others inherit.
func parseINI(text string) (*value.Dict, bool) {
	sections, defaults := value.NewDict(0), value.NewDict(0)
	var section *value.Dict
	var key string
	var keyIndent int
	for raw := range strings.Lines(text) {
		line := strings.TrimSpace(raw)
		indent := len(raw) - len(strings.TrimLeft(raw, " \t"))
		switch at := strings.IndexAny(line, "=:"); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case key != "" && indent > keyIndent:
			section.Set(key, section.Text(key)+"\n"+line)
		case line == "[DEFAULT]":
			section, key = defaults, ""
		case line[0] == '[' && strings.HasSuffix(line, "]"):
			section, key = value.NewDict(0), ""
			sections.Set(line[1:len(line)-1], section)
		case section == nil || at < 1:
			return nil, false
		default:
			key, keyIndent = strings.ToLower(strings.TrimSpace(line[:at])), indent
			section.Set(key, strings.TrimSpace(line[at+1:]))
		}
	}
	for name := range sections.All() {
		for key, v := range defaults.All() {
			if section := sections.Dict(name); !section.Has(key) {
				section.Set(key, v)
			}
		}
	}
	return sections, true
}

func facterFacts(ctx context.Context, h *host) table {
	for _, program := range []string{"facter", "/opt/puppetlabs/bin/facter"} {
		if h.Which(program) != "" {
			return prefixed("facter_", h.output(ctx, program, "--puppet", "--json"))
		}
	}
	return nil
}

func ohaiFacts(ctx context.Context, h *host) table { return prefixed("ohai_", h.output(ctx, "ohai")) }

func prefixed(prefix, document string) table {
	parsed, _ := value.ParseJSON(document)
	found, _ := parsed.(*value.Dict)
	facts := table{}
	for name, fact := range found.All() {
		facts[prefix+strings.ReplaceAll(name, "-", "_")] = fact
	}
	return facts
}
