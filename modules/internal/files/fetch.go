package files

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type fetchArgs struct {
	Src              string `arg:"src,required" doc:"The file on the host."`
	Dest             string `arg:"dest,required" doc:"The folder on the controller, in which the file is saved as HOST/PATH."`
	Flat             bool   `arg:"flat" doc:"Save the file as dest itself, or directly in dest if that ends in a slash."`
	FailOnMissing    bool   `arg:"fail_on_missing,default=true" doc:"Fail if the file cannot be read."`
	ValidateChecksum bool   `arg:"validate_checksum,default=true" doc:"Compare the checksums of what was sent and what arrived."`

	Known  string `arg:"_known" doc:"The SHA-1 of the controller's copy, which spares sending an equal file."`
	Locate bool   `arg:"_locate" doc:"Only expand src, and return it as file."`
}

func fetchModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:      "ansible.builtin.fetch",
		Summary:   "Copies a file from a host to the controller.",
		Returns:   []string{"file", "dest", "checksum", "md5sum", "remote_checksum", "remote_md5sum"},
		Traits:    spec.NoCheckMode | spec.FetchesFile | spec.WritesController | spec.NoInvocation | spec.SelfContained,
		Imitation: spec.AsFetch,
		LoggedAs:  "ansible.legacy.slurp",
	}, runFetch)
}

// runFetch streams the file to the fetch action. The result has no remote_checksum if it could not be read.
func runFetch(_ context.Context, t *kit.Task, args *fetchArgs) (kit.Result, error) {
	path := t.LoginPath(args.Src)
	result := kit.Result{"file": path}
	if args.Locate {
		return result, nil
	}
	if t.Output == nil {
		return nil, kit.Failf("fetch cannot run in the background")
	}
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
	}
	if problem := fetchProblem(path, err); problem != "" {
		result["msg"] = problem + ", not transferring, ignored"
		if args.FailOnMissing {
			return result, kit.Failf("%s", result["msg"])
		} else if sys.IsDir(path) {
			delete(result, "file")
		}
		return result, nil
	}
	if args.Known != "" {
		if sum, _ := sys.Digest(path, sha1.New()); sum == args.Known {
			result["remote_checksum"] = sum
			return result, nil
		}
	}
	sum := sha1.New()
	if _, err := io.Copy(t.Output, io.TeeReader(file, sum)); err != nil {
		return result, kit.OSError(err)
	}
	if !t.Level.FetchNamesSource {
		delete(result, "file")
	}
	result["changed"], result["remote_checksum"] = true, hex.EncodeToString(sum.Sum(nil))
	return result, nil
}

func fetchProblem(path string, openErr error) string {
	switch {
	case errors.Is(openErr, fs.ErrNotExist):
		return "the remote file does not exist"
	case openErr != nil:
		return "file is not readable: " + sys.ErrorText(openErr)
	case sys.IsDir(path):
		return "remote file is a directory, fetch cannot work on directories"
	}
	return ""
}
