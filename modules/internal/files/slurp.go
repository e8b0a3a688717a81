package files

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"syscall"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type slurpArgs struct {
	Src   string `arg:"src,required,aliases=path" doc:"The file to read."`
	Armor bool   `arg:"armor,default=true" doc:"Give the content in base64. Otherwise it is given as UTF-8 text."`
}

func slurpModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:    "ansible.builtin.slurp",
		Summary: "Returns the content of a file, in base64.",
		Returns: []string{"content", "encoding", "source"},
		Traits:  spec.ReadOnly | spec.FetchesFile | spec.SelfContained | spec.Overlaid,
	}, func(_ context.Context, t *kit.Task, args *slurpArgs) (kit.Result, error) {
		path := t.Path(args.Src)
		content, err := slurp(t, path, args.Armor)
		if err != nil {
			msg := slurpProblem(path, err)
			if t.Level.CapitalSlurpErrors {
				msg = strings.ToUpper(msg[:1]) + msg[1:]
			}
			return nil, kit.Failf("%s", msg)
		}
		encoding := "utf-8"
		if args.Armor {
			encoding = "base64"
		}
		return kit.Result{"content": content, "encoding": encoding, "source": t.Environ.ExpandPath(args.Src)}, nil
	})
}

// maxSlurp is the most that fits in a result as base64.
const maxSlurp = sys.MaxOutput / 4 * 3

// slurp encodes a file as it reads, so that only the result is ever in memory.
func slurp(t *kit.Task, path string, armor bool) (string, error) {
	file, err := t.Disk.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var content strings.Builder
	if info, err := t.Disk.Stat(path); err == nil {
		content.Grow(base64.StdEncoding.EncodedLen(int(min(info.Size(), maxSlurp))))
	}
	encoder := base64.NewEncoder(base64.StdEncoding, &content)
	var to io.Writer = &content
	if armor {
		to = encoder
	}
	size, err := io.Copy(to, io.LimitReader(file, maxSlurp+1))
	if size > maxSlurp {
		return "", fmt.Errorf("%s is larger than the limit of %d MiB: use fetch", path, maxSlurp>>20)
	}
	encoder.Close()
	return content.String(), err
}

func slurpProblem(path string, err error) string {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "file not found: " + path
	case errors.Is(err, fs.ErrPermission):
		return "file is not readable: " + path
	case errors.Is(err, syscall.EISDIR):
		return "source is a directory and must be a file: " + path
	}
	return "unable to slurp file: " + sys.ErrorText(err)
}
