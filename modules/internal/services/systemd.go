package services

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/facts"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type systemdArgs struct {
	Name         string `arg:"name,aliases=service|unit" doc:"The unit. A name with no suffix is a service's."`
	State        string `arg:"state,choices=reloaded|restarted|started|stopped" doc:"started and stopped act only if needed; restarted and reloaded always do, and start a stopped unit."`
	Enabled      *bool  `arg:"enabled" doc:"Whether the unit starts at boot."`
	Masked       *bool  `arg:"masked" doc:"Whether the unit is barred from starting."`
	Force        bool   `arg:"force" doc:"Replace links that are in the way."`
	DaemonReload bool   `arg:"daemon_reload,aliases=daemon-reload" doc:"First have systemd read its unit files again."`
	DaemonReexec bool   `arg:"daemon_reexec,aliases=daemon-reexec" doc:"First have systemd execute itself anew."`
	Scope        string `arg:"scope,choices=system|user|global,default=system" doc:"Whose units: the system's, this user's, or every user's."`
	NoBlock      bool   `arg:"no_block" doc:"Queue the start or stop without waiting for it."`
}

func systemdModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.systemd_service", Aliases: []string{"ansible.builtin.systemd"},
		Summary: "Starts, stops, enables and masks systemd units.",
		Returns: kit.WithToolKeys("name", "status", "enabled", "state"),
		Traits:  spec.ManagesService | spec.SelfContained | spec.Remembers,
	}, systemd)
}

// unit is one task's work on a systemd unit.
type unit struct {
	*kit.Task
	name      string
	systemctl kit.Argv
	status    *value.Dict
	found     bool
	memory    memory
	static    bool // it is new in an overlay, and has nothing that enables it
	queues    bool // a verb returns before systemd has carried it out
	result    kit.Result
}

func systemd(ctx context.Context, t *kit.Task, args *systemdArgs) (kit.Result, error) {
	for _, option := range []string{"state", "enabled", "masked"} {
		if t.Given(option) && !t.Given("name") {
			return nil, kit.Failf("missing parameter(s) required by '%s': name", option)
		}
	}
	if at := strings.IndexAny(args.Name, "*?["); at >= 0 {
		return nil, kit.Failf("This module does not currently support using glob patterns, found '%c' in service name: %s", args.Name[at], args.Name)
	}
	if t.Environ.Get("XDG_RUNTIME_DIR") == "" {
		t.Environ = t.Environ.With("XDG_RUNTIME_DIR=/run/user/" + strconv.Itoa(os.Geteuid()))
	}
	u := &unit{
		Task: t, name: args.Name, status: value.NewDict(0), queues: args.NoBlock,
		systemctl: kit.Argv{"systemctl"}.If(args.Scope != "system", "--"+args.Scope).If(args.NoBlock, "--no-block").If(args.Force, "--force"),
	}
	u.result = kit.Result{"name": nil, "status": u.status}
	for _, verb := range (kit.Argv{}).If(args.DaemonReload, "daemon-reload").If(args.DaemonReexec, "daemon-reexec") {
		if err := u.tellManager(ctx, verb); err != nil {
			return nil, err
		}
	}
	if args.Name == "" {
		return u.result, nil
	}
	u.result["name"] = args.Name
	err := u.load(ctx)
	if u.memory = memoryOf(t, cmp.Or(u.status.Text("Id"), u.name)); t.Over != nil && !u.found {
		text, written := u.foreseenFile()
		u.found, u.static = written || u.memory.mayExist(), written && !strings.Contains(text, "[Install]")
	}
	if err == nil && args.Masked != nil {
		err = u.mask(ctx, *args.Masked)
	}
	if err == nil && args.Enabled != nil {
		err = u.enable(ctx, *args.Enabled, args.Scope)
	}
	if err == nil && args.State != "" {
		err = u.reach(ctx, args.State)
	}
	if err != nil {
		return nil, err
	}
	return u.result, nil
}

// offline reports whether there is no systemd to talk to, as in a chroot or an image being built.
func (u *unit) offline() bool {
	return u.Environ.Get("SYSTEMD_OFFLINE") == "1" || facts.InChroot(u.Task)
}

func (u *unit) tellManager(ctx context.Context, verb string) error {
	if u.Check {
		return nil
	}
	outcome, err := u.Tool(ctx, u.systemctl.With(verb)...)
	if err != nil || outcome.Status == 0 {
		return err
	}
	if u.offline() {
		u.Warnf("%s failed, but target is a chroot or systemd is offline. Continuing. Error was: %d / %s", verb, outcome.Status, outcome.Stderr)
		return nil
	}
	return kit.Failf("failure %d during %s: %s", outcome.Status, verb, outcome.Stderr)
}

func (u *unit) ask(ctx context.Context, verb string) (sys.Outcome, error) {
	return u.askAbout(ctx, verb, u.name)
}

func (u *unit) askAbout(ctx context.Context, verb, name string) (sys.Outcome, error) {
	return u.call(ctx, verb, "--", name)
}

func (u *unit) call(ctx context.Context, args ...string) (sys.Outcome, error) {
	if u.Over.IsBare() { // where a unit is what tasks have made of it
		return sys.Outcome{Status: kit.Pick(args[0] == "show", 0, 1), Stdout: kit.Pick(args[0] == "show", "LoadState=not-found\nActiveState=inactive", "disabled")}, nil
	}
	return u.Tool(ctx, u.systemctl.With(args...)...)
}

func (u *unit) load(ctx context.Context) error {
	shown, err := u.ask(ctx, "show")
	if err != nil {
		return err
	}
	if shown.Status == 0 || strings.Contains(shown.Stderr, "Failed to parse bus message") {
		u.status.Update(parseProperties(shown.Stdout))
	}
	if state := u.status.Text("LoadState"); state != "" {
		u.found = state != "not-found"
		if u.found && state != "masked" && u.status.Has("LoadError") {
			return kit.Failf("Error loading unit file '%s': %s", u.name, u.status.Text("LoadError"))
		}
	} else {
		// With no manager to ask, the unit's file still tells whether it exists.
		enablement, err := u.ask(ctx, "is-enabled")
		if err != nil {
			return err
		}
		state := strings.TrimSpace(enablement.Stdout)
		if u.found = state != "" && state != "not-found"; !u.found && shown.Status != 0 && !u.offline() {
			return kit.ToolFailf(shown, "%s", strings.TrimSpace(shown.Stderr))
		}
	}
	if !u.found && u.Over.Quietly().Exists(scriptPath(u.name)) {
		u.found = true
		u.Warnf("The service (%s) is actually an init script but the system is managed by systemd", u.name)
	}
	return nil
}

// parseProperties reads the output of systemctl show, in which only a command may span lines.
func parseProperties(text string) *value.Dict {
	properties := value.NewDict(strings.Count(text, "\n"))
	var open string
	for line := range strings.SplitSeq(text, "\n") {
		key, v, found := strings.Cut(line, "=")
		if open != "" {
			key, v = open, properties.Text(open)+"\n"+line
		} else if !found {
			continue
		}
		v, open = strings.TrimSpace(v), ""
		if strings.HasPrefix(key, "Exec") && strings.HasPrefix(v, "{") && !strings.HasSuffix(v, "}") {
			open = key
		}
		properties.Set(key, v)
	}
	return properties
}

// change runs a verb on the unit, outside check mode.
func (u *unit) change(ctx context.Context, verb string) error {
	if u.result["changed"] = true; u.Check {
		u.memory.did(verb)
		return nil
	}
	if verb == "start" || verb == "restart" {
		u.forgetRecentStarts(ctx, verb == "restart")
	}
	outcome, err := u.ask(ctx, verb)
	switch {
	case err != nil || outcome.Status == 0:
		return err
	case !u.found:
		return missingService(u.name)
	}
	return kit.Failf("Unable to %s service %s: %s", verb, u.name, outcome.Stdout+outcome.Stderr)
}

func (u *unit) mask(ctx context.Context, wanted bool) error {
	outcome, err := u.ask(ctx, "is-enabled")
	if err != nil || u.memory.recall(isMasked, strings.TrimSpace(outcome.Stdout) == "masked") == wanted {
		return err
	}
	return u.change(ctx, kit.Pick(wanted, "mask", "unmask"))
}

func (u *unit) enable(ctx context.Context, wanted bool, scope string) error {
	if !u.found {
		return missingService(u.name)
	}
	outcome, err := u.call(ctx, "is-enabled", "--full", "--", u.name)
	if err != nil {
		return err
	}
	state, links, _ := strings.Cut(strings.TrimSpace(outcome.Stdout), "\n")
	enabled := outcome.Status == 0
	switch state {
	case "alias", "indirect": // such as Debian's sshd; only the links that are listed below tell
		enabled = enabled && links != ""
	case "enabled-runtime":
		enabled = enabled && !u.Level.RuntimeUnitsDisabled
	}
	if outcome.Status == 1 && scope == "system" && !strings.HasSuffix(state, "disabled") {
		enabled = sys.Exists(scriptPath(u.name)) && startsAtBoot(u.name, "?")
	}
	if u.result["enabled"] = wanted; u.memory.recall(isEnabled, enabled || u.static) == wanted {
		return nil
	}
	return u.change(ctx, kit.Pick(wanted, "enable", "disable"))
}

func (u *unit) reach(ctx context.Context, state string) error {
	active := u.status.Text("ActiveState")
	switch {
	case !u.found:
		return missingService(u.name)
	case active == "" && u.offline():
		u.result["state"] = state
		u.Warnf("Target is a chroot or systemd is offline. This can lead to false positives or prevent the init system tools from working.")
		return nil
	case active == "":
		return kit.Failf("Service is in unknown state")
	}
	u.result["state"] = stateAfter(state)
	running := active == "active" || active == "activating" || active == "deactivating" && state == "stopped"
	if verb := verbFor(state, u.memory.runs(state, running)); verb != "" {
		return u.changeState(ctx, verb)
	}
	return nil
}

func (u *unit) changeState(ctx context.Context, verb string) error {
	start := watchStart(u.Task, verb)
	err := u.change(ctx, verb)
	// Units that restart with this one may still be stopping.
	takesOthers := verb == "restart" && slices.ContainsFunc(restartRelations, func(relation string) bool { return u.status.Text(relation) != "" })
	if err == nil && !u.queues && !takesOthers {
		start.noteRest(ctx, u.result)
	}
	return err
}
