package commands

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type asyncStatusArgs struct {
	JobID string `arg:"jid,required" doc:"The ansible_job_id that the async task returned."`
	Mode  string `arg:"mode,choices=status|cleanup,default=status" doc:"Whether to report on the job, or delete its status file."`
	Dir   string `arg:"_async_dir" doc:"Where jobs keep their status."`
}

func asyncStatusModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:     "ansible.builtin.async_status",
		Summary:  "Reports on a background job, with its result once it has finished.",
		Traits:   spec.Verbatim | spec.Waits | spec.PollsJob,
		LoggedAs: "ansible.legacy.async_status",
	}, asyncStatus)
}

func asyncStatus(_ context.Context, t *kit.Task, args *asyncStatusArgs) (kit.Result, error) {
	var yes, no any = 1, 0
	if t.Level.BooleanJobState {
		yes, no = true, false
	}
	args.Dir = cmp.Or(args.Dir, t.AsyncDir)
	path := filepath.Join(t.Abs(sys.JobDir(t.Environ, args.Dir)), args.JobID)
	result := kit.Result{"ansible_job_id": args.JobID, "results_file": path, "started": yes, "finished": yes, "stdout": "", "stderr": ""}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return result, kit.Failf("could not find job")
	} else if err != nil {
		return result, err
	}
	if args.Mode == "cleanup" {
		delete(result, "results_file")
		result["erased"], result["started"], result["finished"] = path, no, no
		return result, os.Remove(path)
	}
	parsed, _ := value.ParseJSON(string(text))
	status, ok := parsed.(*value.Dict)
	if !ok { // it may be half written
		result["finished"] = no
		return result, nil
	}
	maps.Insert(result, status.All())
	if !status.Has("started") {
		result["finished"], result["ansible_job_id"] = yes, args.JobID
	} else if !status.Has("finished") {
		result["finished"] = no
	}
	if t.Level.BooleanJobState {
		result["started"], result["finished"] = value.Truthy(result["started"]), value.Truthy(result["finished"])
	}
	return result, nil
}
