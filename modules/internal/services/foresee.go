package services

import (
	"strings"

	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// The aspects of a service that an overlay remembers, each as "yes" or "no".
const (
	isRunning = "running"
	isEnabled = "enabled"
	isMasked  = "masked"
)

// verbEffects holds what each verb leaves.
var verbEffects = map[string][2]string{
	"start": {isRunning, "yes"}, "restart": {isRunning, "yes"}, "reload": {isRunning, "yes"}, "stop": {isRunning, "no"},
	"enable": {isEnabled, "yes"}, "disable": {isEnabled, "no"}, "mask": {isMasked, "yes"}, "unmask": {isMasked, "no"},
}

// memory is what an overlay has of one service. With no overlay it knows nothing, and keeps nothing.
type memory struct {
	view *overlay.View
	name string
}

func memoryOf(t *kit.Task, name string) memory {
	return memory{t.Over, strings.TrimSuffix(name, ".service")}
}

// recall returns an aspect as earlier tasks would have left it, given what the host says now.
func (m memory) recall(aspect string, actual bool) bool {
	remembered := m.view.Recall(overlay.Services, m.name+" "+aspect, "")
	if remembered != "" {
		return remembered == "yes"
	}
	// A package starts and enables its own service.
	if !actual && aspect != isMasked {
		m.view.DoubtAbsence(overlay.Services, "whether "+m.name+" is "+aspect)
	}
	return actual
}

// runs is recall for a task that wants a state. One that restarts does so either way, and raises no doubt.
func (m memory) runs(state string, actual bool) bool {
	if m.view != nil && (state == "restarted" || state == "reloaded") {
		return true
	}
	return m.recall(isRunning, actual)
}

// did leaves what a verb would have done. A daemon that starts may make files.
func (m memory) did(verb string) {
	effect := verbEffects[verb]
	m.view.Remember(overlay.Services, m.name+" "+effect[0], effect[1])
	m.view.Note(overlay.Effect{Kind: overlay.Services, Name: m.name, Action: verb})
	if effect == verbEffects["start"] {
		m.view.Fog(false)
	}
}

// mayExist reports whether a service that the host lacks may be there by now. On a bare overlay every one is.
func (m memory) mayExist() bool {
	return m.view.IsBare() || m.view.DoubtAbsence(overlay.Services, "whether the service "+m.name+" exists")
}

var unitFolders = []string{"/etc/systemd/system", "/run/systemd/system", "/usr/local/lib/systemd/system", "/usr/lib/systemd/system", "/lib/systemd/system"}

// foreseenFile returns the text of the unit's file, if an earlier task would have written that.
func (u *unit) foreseenFile() (text string, found bool) {
	name := u.name
	if !strings.Contains(name, ".") {
		name += ".service"
	}
	if template, _, isInstance := strings.Cut(name, "@"); isInstance {
		name = template + "@" + name[strings.LastIndexByte(name, '.'):]
	}
	for _, folder := range unitFolders {
		if path := folder + "/" + name; !u.Over.IsUntouched(path) && u.Over.Peek(path, true).Exists() {
			u.Over.RelyOn(path, overlay.Presence)
			content, _ := u.Over.Quietly().ReadFile(path)
			return string(content), true
		}
	}
	return "", false
}

// recallServices lays what earlier tasks would have done over a listing.
func recallServices(t *kit.Task, services listing) {
	t.Over.DoubtAbsence(overlay.Services, "which services there are")
	for key, v := range t.Over.Recollect(overlay.Services) {
		name, aspect, _ := strings.Cut(key, " ")
		if strings.Contains(name, ".") {
			continue // a unit of another kind
		}
		if services[name] == nil && services[name+".service"] == nil {
			services[name+".service"] = map[string]string{"name": name + ".service", "state": "stopped", "status": "disabled", "source": "systemd"}
		}
		for _, entry := range []map[string]string{services[name], services[name+".service"]} {
			switch {
			case entry == nil:
			case aspect == isRunning:
				entry["state"] = kit.Pick(v == "yes", "running", "stopped")
			case aspect == isMasked && v == "yes":
				entry["status"] = "masked"
			case aspect == isEnabled && entry["status"] != "masked":
				entry["status"] = kit.Pick(v == "yes", "enabled", "disabled")
			}
		}
	}
}

func scriptExists(t *kit.Task, name string) bool {
	return t.Disk.Exists(scriptPath(name)) || memoryOf(t, name).mayExist()
}

func (s initScript) memory() memory { return memoryOf(s.Task, s.name) }

// bootDiffers reports whether the task has to turn the script on or off at boot, given whether it would have to now.
func (s initScript) bootDiffers(wanted, differsNow bool) bool {
	differs := s.memory().recall(isEnabled, wanted != differsNow) != wanted
	if differs {
		s.memory().did(kit.Pick(wanted, "enable", "disable"))
	}
	return differs
}
