package facts

import (
	"context"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// How long DNS may take over the host's own name. A host that is being built often has no working resolver.
const dnsPatience = time.Second

type kernelNames struct{ system, node, release, version, machine string }

func uname() kernelNames {
	var u unix.Utsname
	_ = unix.Uname(&u) // fails only on a bad pointer
	text := unix.ByteSliceToString
	return kernelNames{text(u.Sysname[:]), text(u.Nodename[:]), text(u.Release[:]), text(u.Version[:]), text(u.Machine[:])}
}

func platformFacts(ctx context.Context, h *host, python string) table {
	kernel := uname()
	facts := h.nameFacts(ctx, kernel.node)
	facts["system"], facts["kernel"], facts["kernel_version"] = kernel.system, kernel.release, kernel.version
	facts["machine"], facts["architecture"] = kernel.machine, kernel.machine
	facts["userspace_bits"] = strconv.Itoa(strconv.IntSize)
	if runtime.GOARCH == "amd64" {
		facts["userspace_architecture"] = "x86_64"
	}
	for _, path := range []string{"/etc/machine-id", "/var/lib/dbus/machine-id"} {
		if id := h.read(path); id != "" {
			facts["machine_id"] = id
		}
	}
	if about := h.describePython(ctx, python); about != nil {
		facts["python_version"] = strings.Join(value.Strings(about.Get("version_info"))[:3], ".")
	}
	return facts
}

// NameFacts returns the hostname, nodename, fqdn and domain facts of the task's host, were it named node.
func NameFacts(ctx context.Context, t *kit.Task, node string) map[string]any {
	return newHost(t, "").nameFacts(ctx, node)
}

func (h *host) nameFacts(ctx context.Context, node string) table {
	fqdn := h.qualify(ctx, node)
	short, _, _ := strings.Cut(node, ".")
	_, domain, _ := strings.Cut(fqdn, ".")
	return table{"nodename": node, "hostname": short, "fqdn": fqdn, "domain": domain}
}

// qualify returns the first dotted name of the address that name stands for.
func (h *host) qualify(ctx context.Context, name string) string {
	names := namesInHostsFile(h.lines("/etc/hosts"), name)
	if names == nil && h.root == "" {
		names = sys.NamesOf(ctx, name, dnsPatience)
	}
	if len(names) == 0 {
		return name
	}
	return strings.TrimSuffix(sys.Qualified(names), ".")
}

// namesInHostsFile finds name's address, and returns the names on that address's first line.
func namesInHostsFile(lines []string, name string) []string {
	byAddress := map[string][]string{}
	for _, line := range lines {
		line, _, _ = strings.Cut(line, "#")
		fields := strings.Fields(line)
		if len(fields) < 2 {
			continue
		}
		if byAddress[fields[0]] == nil {
			byAddress[fields[0]] = fields[1:]
		}
		if slices.ContainsFunc(fields[1:], func(other string) bool { return strings.EqualFold(other, name) }) {
			return byAddress[fields[0]]
		}
	}
	return nil
}

// Python returns the host's Python: the configured interpreter, or else the newest of the usual
// ones. It is empty if there is none.
func Python(t *kit.Task, configured string) string {
	if words := strings.Fields(configured); len(words) > 0 && !strings.HasPrefix(configured, "auto") {
		return t.Which(words[len(words)-1]) // the last word, for "/usr/bin/env python3"
	}
	for path := range t.Environ.Pythons() {
		return path
	}
	return ""
}

// pythonProbe imports nothing, which keeps it to a few milliseconds.
const pythonProbe = `import sys
print("%d %d %d %s %d " % tuple(sys.version_info) + (sys.implementation.name if sys.version_info[0] > 2 else "CPython"))`

func (h *host) describePython(ctx context.Context, configured string) *value.Dict {
	path := Python(h.Task, configured)
	words := strings.Fields(h.stableOutput(ctx, path, "-SEc", pythonProbe))
	if len(words) != 6 {
		return nil
	}
	major, minor, micro, serial := atoi(words[0]), atoi(words[1]), atoi(words[2]), atoi(words[4])
	return value.DictOf(
		"executable", path,
		"has_sslcontext", major > 2 || minor == 7 && micro >= 5,
		"type", words[5],
		"version", table{"major": major, "minor": minor, "micro": micro, "releaselevel": words[3], "serial": serial},
		"version_info", []any{major, minor, micro, words[3], serial},
	)
}

func pythonFacts(ctx context.Context, h *host, configured string) table {
	about := h.describePython(ctx, configured)
	if about == nil {
		return nil
	}
	facts := table{"python": about}
	if configured == "" || strings.HasPrefix(configured, "auto") {
		facts[wire.DiscoveredPython] = about.Get("executable")
	}
	return facts
}
