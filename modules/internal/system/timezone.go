package system

import (
	"cmp"
	"context"
	"maps"
	"os"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type timezoneArgs struct {
	Name    string `arg:"name" doc:"The time zone, such as Europe/Paris."`
	HWClock string `arg:"hwclock,aliases=rtc,choices=local|UTC" doc:"The time that the hardware clock keeps."`
}

func timezoneModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "community.general.timezone", Summary: "Sets the host's time zone.",
		Returns: kit.WithToolKeys(), RequiredOneOf: [][]string{{"hwclock", "name"}},
		Imitation: spec.AsSoleSetting,
	}, timezone)
}

const zoneFolder = "/usr/share/zoneinfo/"

func timezone(ctx context.Context, t *kit.Task, args *timezoneArgs) (kit.Result, error) {
	before, after := map[string]any{}, map[string]any{}
	if args.Name != "" {
		if info, err := os.Stat(zoneFolder + args.Name); err != nil || info.IsDir() {
			return nil, kit.Failf("Error message:\ngiven timezone %q is not available", args.Name)
		}
		before["name"], after["name"] = currentZone(), args.Name
	}
	if args.HWClock != "" {
		adjustment, _ := kit.ReadConfig("/etc/adjtime")
		before["hwclock"], after["hwclock"] = kit.Pick(strings.Contains(adjustment, "LOCAL"), "local", "UTC"), args.HWClock
	}
	t.KeepDiff()
	result := kit.Result{"changed": !maps.Equal(before, after), "diff": map[string]any{"before": before, "after": after}}
	if t.Over.RelyOn("/etc/localtime", overlay.Content); result["changed"] == true && t.Over.Acts() {
		t.Over.Blur("/etc/localtime")
		t.Over.Blur("/etc/timezone")
	}
	if t.Check || maps.Equal(before, after) {
		return result, nil
	}
	_, unmanaged := t.MustTool(ctx, "timedatectl")
	managed, local := unmanaged == nil, args.HWClock == "local"
	var err error
	switch {
	case before["name"] == after["name"]:
	case managed:
		_, err = t.MustTool(ctx, "timedatectl", "set-timezone", args.Name)
		result["msg"] = "executed `" + t.Which("timedatectl") + " set-timezone " + args.Name + "`"
	default:
		err = linkZone(ctx, t, args.Name)
	}
	switch {
	case err != nil || before["hwclock"] == after["hwclock"]:
	case managed:
		_, err = t.MustTool(ctx, "timedatectl", "set-local-rtc", kit.Pick(local, "yes", "no"))
		result["msg"] = "executed `" + t.Which("timedatectl") + " set-local-rtc " + kit.Pick(local, "yes", "no") + "`"
	default:
		_, err = t.MustTool(ctx, "hwclock", "--systohc", kit.Pick(local, "--localtime", "--utc"))
	}
	return result, err
}

func currentZone() string {
	if target, err := os.Readlink("/etc/localtime"); err == nil {
		_, name, _ := strings.Cut(target, "zoneinfo/")
		return name
	}
	name, _ := kit.ReadConfig("/etc/timezone")
	return cmp.Or(strings.TrimSpace(name), "n/a")
}

// linkZone sets the zone on a host that has no timedatectl.
func linkZone(ctx context.Context, t *kit.Task, name string) error {
	const staged = "/etc/.localtime.gplay"
	done, err := t.TakeTurn(ctx, "/etc/timezone")
	if err != nil {
		return err
	}
	defer done()
	_ = os.Remove(staged) // left by a run that was killed
	if err := cmp.Or(os.Symlink(zoneFolder+name, staged), os.Rename(staged, "/etc/localtime")); err != nil {
		return kit.OSError(err)
	}
	if sys.Exists("/etc/timezone") {
		return t.WriteConfig(ctx, "/etc/timezone", name+"\n")
	}
	return nil
}
