package roletest

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/internal/run/action"
	"github.com/gplay-project/gplay/modules"
)

// What is here is part of the format: a test passes or fails by these results.

const (
	timestamp = "2025-01-01 00:00:00.000000"
	emptySHA1 = "da39a3ee5e6b4b0d3255bfef95601890afd80709"
)

func isCommand(module string) bool {
	return module == "command" || module == "shell" || module == "raw" || module == "script"
}

func skipsInCheckMode(module string, args *value.Dict) bool {
	if isCommand(module) {
		return !args.Has("creates") && !args.Has("removes")
	}
	native := modules.Find(module)
	return native != nil && native.NoCheckMode
}

// usualResult is a module's success on a fresh host, where nothing exists and so everything changes.
func (d double) usualResult(x *exchange, module string, args *value.Dict) *value.Dict {
	result := value.DictOf("changed", true)
	if x.Module.Kind != routing.Native && x.Module.Kind != routing.Action {
		return result
	}
	argument := func(name string) any {
		v, _ := argumentOf(x.Module, args, name)
		return v
	}
	native := modules.Find(module)
	if native != nil && native.ReadOnly || action.All()[module].ReadOnly || module == "uri" || module == "wait_for" {
		result.Set("changed", false)
	}
	if native != nil {
		// Modules echo many of their arguments, such as dest, name and state.
		for _, key := range native.Returns {
			if v := argument(key); v != nil {
				result.Set(key, v)
			}
		}
	}
	facts := func(name string) *value.Dict {
		return value.DictOf("ansible_facts", value.DictOf(name, value.NewDict(0)))
	}
	var own *value.Dict
	switch module {
	case "command", "shell", "expect":
		line := cmp.Or(argument("cmd"), argument("command"))
		if words, err := shlex.Split(value.Str(line)); module == "command" && err == nil {
			line = words
		}
		own = value.DictOf("cmd", line, "rc", 0, "stdout", "", "stderr", "", "msg", "", "start", timestamp, "end", timestamp, "delta", "0:00:00.000000")
	case "raw", "script", "pip":
		own = value.DictOf("rc", 0, "stdout", "", "stderr", "")
	case "setup":
		own = value.DictOf("ansible_facts", d.factsOf(x.runsOn()))
	case "package_facts":
		own = facts("packages")
	case "service_facts":
		own = facts("services")
	case "mount_facts":
		own = facts("mount_points")
	case "getent":
		own = facts("getent_" + args.Text("database"))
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
		own = value.DictOf("url", argument("url"), "status", 200, "msg", "OK (0 bytes)", "elapsed", 0, "redirected", false)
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
func failure(module string, usual *value.Dict, message string) *value.Dict {
	result := value.DictOf("changed", false, "failed", true, "msg", message)
	switch {
	case isCommand(module):
		result = overlay(usual, value.DictOf("failed", true, "rc", 1, "msg", "non-zero return code", "stderr", message))
	case slices.Contains([]string{"get_url", "uri"}, module):
		status := map[string]string{"get_url": "status_code", "uri": "status"}[module]
		result.Update(value.DictOf("url", usual.Get("url"), status, -1, "elapsed", 0))
	}
	return result
}
