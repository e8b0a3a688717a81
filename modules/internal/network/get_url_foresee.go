package network

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"strings"

	"github.com/gplay-project/gplay/internal/base/httpclient"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// downloads is the kind of setting that holds, for a path, what an overlay's file there stands for.
const downloads overlay.Kind = "download"

// receipt tells this download, at the file that is now at dest, from any other.
func (d *download) receipt() string {
	return fmt.Sprint(d.URL, d.Checksum, d.t.Over.Peek(d.dest, true).ID)
}

// isForeseen reports whether an earlier task would have downloaded the same file to dest.
func (d *download) isForeseen() bool {
	return d.t.Over != nil && d.t.Over.Recall(downloads, d.dest, "") == d.receipt()
}

// foreseeUnasked is foresee where there is no server to ask.
func (d *download) foreseeUnasked(ctx context.Context) error {
	if d.t.Disk.IsDir(d.dest) {
		d.dest = sys.Join(d.dest, path.Base(httpclient.URLPath(d.URL)))
	}
	if d.result["status_code"], d.result["msg"] = http.StatusOK, "OK"; d.t.Disk.Exists(d.dest) && !d.Force {
		return d.keep(ctx)
	} else if !d.t.Disk.Exists(sys.Dir(d.dest)) {
		return kit.Failf("Destination %s does not exist", sys.Dir(d.dest))
	} else if d.t.Check {
		d.result["changed"] = true
		return nil
	}
	return d.foresee(ctx)
}

// foresee stands in for save, and leaves a file whose content is unknown.
func (d *download) foresee(ctx context.Context) (err error) {
	view := d.t.Over
	if d.sum != "" && d.destHasChecksum() {
		return d.keep(ctx)
	}
	cause := "what " + view.TaskName() + " downloads"
	if d.sum == "" && d.t.Disk.Exists(d.dest) {
		view.Doubt(cause) // it may be what is there
	} else if err := d.Write(ctx, d.t, d.dest, strings.NewReader(""), nil); err != nil {
		return err
	}
	view.Unsettle(d.dest, overlay.Content, cause)
	view.Remember(downloads, d.dest, d.receipt())
	view.Guess(cause)
	for _, field := range []string{"src", "checksum_src", "checksum_dest", "md5sum"} {
		d.result[field] = overlay.Unforeseen
	}
	d.result["changed"] = true
	_, err = d.Apply(ctx, d.t, d.dest, nil)
	return err
}
