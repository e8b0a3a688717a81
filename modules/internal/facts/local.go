package facts

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/configparser"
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
	if fact, ok := configparser.Read(text); ok {
		return fact, nil
	}
	return nil, fmt.Errorf("error loading facts as JSON or ini - please check content: %s", path)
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
