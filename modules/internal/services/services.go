// Package services holds the modules that start, stop and list services.
package services

import (
	"strings"

	"github.com/gplay-project/gplay/modules/internal/kit"
)

// Modules lists this family's modules.
func Modules() []*kit.Module {
	return []*kit.Module{serviceModule(), serviceFactsModule(), systemdModule(), sysvinitModule()}
}

func missingService(name string) error {
	return kit.Failf("Could not find the requested service %s: host", name)
}

// verbFor returns what takes a service to a state, or "" if it is there already.
func verbFor(state string, running bool) string {
	switch {
	case state == "stopped" && running:
		return "stop"
	case state == "stopped", state == "started" && running:
		return ""
	case !running:
		return "start"
	}
	return strings.TrimSuffix(state, "ed")
}

// stateAfter returns the state that a result shows.
func stateAfter(state string) string { return kit.Pick(state == "stopped", state, "started") }
