package facts

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/modules/internal/fstab"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type mountFactsArgs struct {
	Devices     []string `arg:"devices" doc:"Shell patterns. Only mounts of a matching device are returned."`
	FSTypes     []string `arg:"fstypes" doc:"Shell patterns. Only mounts of a matching type are returned."`
	Sources     []string `arg:"sources,default=all" doc:"Where to look: files, mount (the program), static, dynamic or all. The first to tell of a mount point wins."`
	MountBinary any      `arg:"mount_binary,default=mount" doc:"The program to run for the source mount."`
	Timeout     float64  `arg:"timeout" doc:"Seconds to wait for each file system's usage; no limit by default."`
	OnTimeout   string   `arg:"on_timeout,choices=error|warn|ignore,default=error" doc:"What to do when that runs out."`
	Aggregate   *bool    `arg:"include_aggregate_mounts" doc:"Also list every mount, repeats included, in aggregate_mounts."`
}

func mountFactsModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.mount_facts", Summary: "Describes mounts, configured or live, in the fact mount_points.",
		Returns: kit.WithToolKeys("ansible_facts"),
		Traits:  spec.ReadOnly,
		Facts:   []string{"mount_points", "aggregate_mounts"},
	}, mountPoints)
}

func (args *mountFactsArgs) files() []string {
	var sources, seen []string
	for _, source := range args.Sources {
		dynamic, static := source == "all" || source == "dynamic", source == "all" || source == "static"
		for _, file := range (kit.Argv{}).If(dynamic, "/etc/mtab", "/proc/mounts").If(static, "/etc/fstab").If(!dynamic && !static, source) {
			if real := sys.RealPath(file); !slices.Contains(seen, real) {
				sources, seen = append(sources, file), append(seen, real)
			}
		}
	}
	return sources
}

// parseMountOutput reads a line such as "tmpfs on /run type tmpfs (rw)".
func parseMountOutput(line string) (entry fstab.Entry, ok bool) {
	entry.Source, line, _ = strings.Cut(line, " on ")
	entry.Path, line, _ = strings.Cut(line, " type ")
	entry.Type, entry.Options, ok = strings.Cut(strings.TrimSuffix(line, ")"), " (")
	return entry, ok
}

// deviceOf returns the device that a source of the form UUID=... stands for, or else the source.
func (h *host) deviceOf(ctx context.Context, source string) string {
	if uuid, found := strings.CutPrefix(source, "UUID="); found {
		return cmp.Or(strings.TrimSpace(h.output(ctx, "blkid", "--uuid", uuid)), source)
	}
	return source
}

func mountPoints(ctx context.Context, t *kit.Task, args *mountFactsArgs) (kit.Result, error) {
	if t.Given("timeout") && args.Timeout <= 0 {
		return nil, kit.Failf("argument 'timeout' must be a positive number or null, not %v", args.Timeout)
	}
	program, isText := value.Text(args.MountBinary)
	if !isText {
		return nil, kit.Failf("argument 'mount_binary' must be a string or null, not %s", value.Str(args.MountBinary))
	}
	selects := func(patterns []string, name string) bool { return len(patterns) == 0 || re.FnmatchAny(name, patterns) }
	h := newHost(t, "")
	uuids, points, all := h.deviceLinks()["uuids"], value.NewDict(0), []table{}
	for _, source := range args.files() {
		text, parse := h.read(source), fstab.ParseLine
		if source == "mount" {
			text, parse = h.output(ctx, program), parseMountOutput
		}
		for _, line := range kit.Lines(text) {
			entry, ok := parse(line)
			if !ok || !selects(args.FSTypes, entry.Type) || len(args.Devices) > 0 && !selects(args.Devices, h.deviceOf(ctx, entry.Source)) {
				continue
			}
			mount, err := args.measure(ctx, t, entry)
			if err != nil {
				return nil, err
			}
			if entry.Dump == "" {
				delete(mount, "dump")
			}
			if entry.Pass == "" {
				delete(mount, "passno")
			}
			mount["uuid"], mount["ansible_context"] = h.uuidOf(entry.Source, uuids, nil), table{"source": source, "source_data": strings.TrimSpace(line)}
			if all = append(all, mount); !points.Has(entry.Path) {
				points.Set(entry.Path, value.From(mount))
			} else if args.Aggregate == nil && points.Dict(entry.Path).Dict("ansible_context").Text("source") == source {
				t.Warnf("mount_facts: ignoring repeat mounts of %s in %s. Set include_aggregate_mounts to list them or to silence this.", entry.Path, source)
			}
		}
	}
	if args.Aggregate == nil || !*args.Aggregate {
		all = []table{}
	}
	return kit.Result{"ansible_facts": table{"mount_points": points, "aggregate_mounts": all}}, nil
}

func (args *mountFactsArgs) measure(ctx context.Context, t *kit.Task, entry fstab.Entry) (table, error) {
	if args.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(args.Timeout*float64(time.Second)))
		defer cancel()
	}
	mount := describeMount(entry)
	usage, err := usageOf(ctx, entry.Path)
	const late = "Timed out getting mount size for mount %s (type %s)"
	if maps.Copy(mount, usage); err != nil && args.OnTimeout == "error" {
		return nil, kit.Failf(late, entry.Path, entry.Type)
	} else if err != nil && args.OnTimeout == "warn" {
		t.Warnf(late, entry.Path, entry.Type)
	}
	return mount, nil
}
