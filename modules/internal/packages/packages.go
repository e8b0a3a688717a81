// Package packages holds the modules that install software and say where it comes from.
package packages

import (
	"context"
	"path"
	"strings"
	"time"

	"github.com/gplay-project/gplay/modules/internal/kit"
)

// Modules lists this family's modules.
func Modules() []*kit.Module {
	return []*kit.Module{aptModule(), dpkgSelectionsModule(), packageModule(), packageFactsModule()}
}

func isPattern(text string) bool { return strings.ContainsAny(text, "*?[") }

func matches(pattern, text string) bool {
	matched, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), text)
	return matched
}

// pause waits, and fails if the task is ended meanwhile.
func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
