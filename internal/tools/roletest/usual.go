package roletest

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

// What is here is part of the format: a test passes or fails by these results.

const (
	timestamp = "2025-01-01 00:00:00.000000"
	emptySHA1 = "da39a3ee5e6b4b0d3255bfef95601890afd80709"
)

const commands = spec.RunsCommand | spec.RunsScript

func skipsInCheckMode(module routing.Module, args *value.Dict) bool {
	return module.Is(spec.NoCheckMode) || module.Is(commands) && !args.Has("creates") && !args.Has("removes")
}

// usualResult is a module's success on a fresh host, where nothing exists and so everything changes.
// It is the answer of a module that is not carried out, and fills the gaps in that of one which is only remembered.
func (d double) usualResult(x *exchange, module routing.Module, args *value.Dict) *value.Dict {
	result := value.DictOf("changed", true)
	if x.Module.Kind != routing.Native && x.Module.Kind != routing.Action {
		return result
	}
	argument := func(name string) any {
		v, _ := argumentOf(x.Module, args, name)
		return v
	}
	result.Set("changed", !module.Is(spec.ReadOnly))
	if module.Spec != nil {
		// Modules echo many of their arguments, such as dest, name and state.
		for _, key := range module.Spec.Returns {
			if v := argument(key); v != nil {
				result.Set(key, v)
			}
		}
	}
	if names := module.Spec.FactNames(args); names != nil {
		result.Set("ansible_facts", value.DictOf(names[0], value.NewDict(0)))
	}
	var own *value.Dict
	switch module.Name { // a table of results; a module that it lacks has only what is above
	case "command", "shell", "expect":
		line := cmp.Or(argument("cmd"), argument("command"))
		if words, err := shlex.Split(value.Str(line)); module.Is(spec.RunsCommand) && !module.Is(spec.InShell) && err == nil {
			line = words
		}
		own = value.DictOf("cmd", line, "rc", 0, "stdout", "", "stderr", "", "msg", "", "start", timestamp, "end", timestamp, "delta", "0:00:00.000000")
	case "raw", "script", "pip":
		own = value.DictOf("rc", 0, "stdout", "", "stderr", "")
	case "setup":
		own = value.DictOf("ansible_facts", d.factsOf(x.runsOn()))
	case "stat":
		own = value.DictOf("stat", value.DictOf("exists", false))
	case "find":
		own = value.DictOf("files", value.NewList(), "matched", 0, "examined", 0, "skipped_paths", value.NewDict(0), "msg", "All paths examined")
	case "slurp":
		own = value.DictOf("content", "", "encoding", "base64", "source", argument("src"))
	case "tempfile":
		own = value.DictOf("path", path.Join(cmp.Or(args.Text("path"), "/tmp"), cmp.Or(args.Text("prefix"), "ansible.")+"test"+args.Text("suffix")))
	case "copy", "template", "assemble":
		own = value.DictOf("checksum", emptySHA1, "state", "file", "size", 0)
	case "fetch":
		own = value.DictOf("file", argument("src"), "checksum", emptySHA1, "remote_checksum", emptySHA1)
	case "get_url":
		own = value.DictOf("status_code", 200, "msg", "OK (0 bytes)", "elapsed", 0, "checksum_src", emptySHA1, "checksum_dest", nil, "state", "file")
	case "uri":
		own = value.DictOf("changed", false, "url", argument("url"), "status", 200, "msg", "OK (0 bytes)", "elapsed", 0, "redirected", false)
		if args.Flag("return_content") {
			own.Set("content", "")
		}
	case "service", "systemd", "systemd_service", "sysvinit":
		own = value.DictOf("status", value.NewDict(0))
	case "apt":
		own = value.DictOf("cache_updated", args.Flag("update_cache"), "stdout", "", "stderr", "")
	case "dnf", "dnf5", "yum":
		own = value.DictOf("rc", 0, "msg", "", "results", value.NewList())
	case "git", "subversion":
		own = value.DictOf("before", nil, "after", strings.Repeat("0", len(emptySHA1)))
	case "user":
		own = value.DictOf("uid", cmp.Or(argument("uid"), 1000), "home", cmp.Or(args.Text("home"), "/home/"+value.Str(argument("name"))))
	case "group":
		own = value.DictOf("gid", cmp.Or(argument("gid"), 1000))
	case "ping":
		own = value.DictOf("ping", cmp.Or(args.Text("data"), "pong"))
	case "reboot":
		own = value.DictOf("rebooted", true, "elapsed", 0)
	case "wait_for", "wait_for_connection":
		own = value.DictOf("elapsed", 0)
	case "hostname":
		short, _, _ := strings.Cut(args.Text("name"), ".")
		own = value.DictOf("ansible_facts", value.DictOf("ansible_hostname", short, "ansible_nodename", args.Text("name")))
	case "pause":
		own = value.DictOf("user_input", "", "rc", 0, "stdout", "", "stderr", "")
	case "async_status":
		return d.jobResult(args)
	}
	result.Update(own)
	return result
}

// failure keeps of a usual result only what the module also returns when it fails, since content
// that reads the rest of a failed result is a fault for a test to find.
func failure(module routing.Module, usual *value.Dict, message string) *value.Dict {
	result := value.DictOf("changed", false, "failed", true, "msg", message)
	switch {
	case module.Is(commands):
		result = usual.With(value.DictOf("failed", true, "rc", 1, "msg", "non-zero return code", "stderr", message))
	case usual.Has("url") && usual.Has("elapsed"): // a request
		status := "status"
		if module.Is(spec.Downloads) {
			status = "status_code"
		}
		result.Update(value.DictOf("url", usual.Get("url"), status, -1, "elapsed", 0))
	}
	return result
}

// imitationOf settles how the mock host meets this call.
func imitationOf(module routing.Module, args *value.Dict) spec.Imitation {
	if module.Kind == routing.Foreign || module.Spec == nil {
		return spec.Recalled
	}
	possible := module.Is(spec.Overlaid | spec.Remembers)
	switch how := module.Spec.Imitation; how {
	case spec.CarriedOut:
	case spec.AsDatabase:
		possible = slices.Contains([]string{"passwd", "group", "shadow"}, args.Text("database"))
	case spec.AsKeys:
		possible = !strings.HasPrefix(args.Text("key"), "http") && !strings.HasPrefix(args.Text("key"), "file:")
	case spec.AsPackages:
		names, _ := argumentOf(module, args, "name")
		possible = names != nil && value.Str(names) != "*"
	default:
		return how
	}
	if possible {
		return spec.CarriedOut
	}
	return spec.Recalled
}
