package agent

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// serveJob answers one call with a job id, and runs it whatever becomes of the stream.
func serveJob() error {
	var jobs sync.WaitGroup
	defer jobs.Wait()
	return serve(&wire.Server{Handle: func(_ context.Context, call *wire.Call) *value.Dict {
		j, err := newJob(call)
		if err != nil {
			return failure(fmt.Errorf("could not start the async job: %w", err))
		}
		jobs.Go(j.run)
		started := j.running()
		started.Set("changed", true)
		return started
	}})
}

// job keeps its status in a JSON file that Ansible's async_status could read too.
type job struct {
	call     *wire.Call
	id, path string
}

func newJob(call *wire.Call) (*job, error) {
	dir := sys.JobDir(os.Environ(), call.AsyncDir)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	call.Output = nil
	for i, file := range call.Files {
		kept, err := keep(dir, file)
		if err != nil {
			return nil, err
		}
		call.Files[i] = kept
	}
	j := &job{call: call, id: fmt.Sprintf("j%d.%d", rand.Int64N(1e12), os.Getpid())}
	j.path = filepath.Join(dir, j.id)
	return j, j.record(j.running())
}

// keep copies a file to one with no name, since the controller will be gone when the job reads it.
func keep(dir string, file wire.File) (wire.File, error) {
	content, err := file.Open()
	if err != nil {
		return file, err
	}
	defer content.Close()
	kept, err := os.CreateTemp(dir, "")
	if err != nil {
		return file, err
	}
	os.Remove(kept.Name())
	size, err := io.Copy(kept, content)
	file.Open = func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(kept, 0, size)), nil }
	return file, err
}

func (j *job) running() *value.Dict {
	var started, finished any = 1, 0
	if j.call.Level.BooleanJobState {
		started, finished = true, false
	}
	return value.DictOf("started", started, "finished", finished, "ansible_job_id", j.id, "results_file", j.path)
}

func (j *job) run() {
	ctx, cancel := context.WithTimeout(context.Background(), j.call.Async)
	defer cancel()
	host := new(Host)
	defer host.Close()
	result := host.runHere(ctx, j.call)
	if ctx.Err() != nil {
		result = value.DictOf("failed", true, "msg", "Timeout exceeded", "child_pid", os.Getpid())
	}
	_ = j.record(result) // nobody is left to tell; the controller's polling runs out
}

func (j *job) record(status *value.Dict) error {
	return sys.Publish(j.path, []byte(value.JSON(status, value.JSONStyle{})), 0o600)
}
