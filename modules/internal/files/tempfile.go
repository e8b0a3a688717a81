package files

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type tempfileArgs struct {
	State  string `arg:"state,choices=file|directory,default=file" doc:"What to make."`
	Path   string `arg:"path" doc:"The folder to make it in. The default is the system's folder for temporary files."`
	Prefix string `arg:"prefix,default=ansible." doc:"How its name starts."`
	Suffix string `arg:"suffix" doc:"How its name ends."`
}

func tempfileModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:      "ansible.builtin.tempfile",
		Summary:   "Makes a private file or directory with a new name.",
		Returns:   kit.WithPathKeys("path"),
		Traits:    spec.NoCheckMode | spec.OnlyFiles | spec.Overlaid,
		Imitation: spec.AsTemporary,
	}, runTempfile)
}

func runTempfile(ctx context.Context, t *kit.Task, args *tempfileArgs) (kit.Result, error) {
	folder := t.Path(args.Path)
	if folder == "" {
		folder = t.TempDir()
	}
	path, err := filepath.Abs(sys.Join(folder, args.Prefix+strings.ToLower(rand.Text()[:8])+args.Suffix))
	if err != nil {
		return nil, err
	}
	if args.State == "directory" {
		err = t.Disk.Mkdir(path, 0o700)
	} else if file, openErr := t.Disk.Create(path, os.O_EXCL, 0o600); openErr == nil {
		err = file.Close()
	} else {
		err = openErr
	}
	if err != nil {
		return nil, kit.OSError(err)
	}
	t.Over.Settle(path, overlay.Everything) // nothing else can have had its name
	return t.DescribePath(ctx, kit.Result{"changed": true, "path": path}, path), nil
}
