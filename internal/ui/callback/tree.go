package callback

import (
	"net/url"
	"os"
	"path/filepath"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// newTree is Ansible's tree callback: each host's latest result, in a file of the host's name.
func newTree(c *console.Console, folder string) event.Observer {
	return event.ObserverFunc(func(e event.Event) {
		r, isResult := e.(*event.Result)
		if !isResult || r.IsItem || r.Status == event.Skipped {
			return
		}
		name := r.Host
		if name != filepath.Base(name) {
			name = url.PathEscape(name)
		}
		err := os.MkdirAll(folder, 0o777)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, name), []byte(console.Inert(c.Redact(dumpJSON(abridged(r, 0), isShown(r))))), 0o666)
		}
		if err != nil {
			c.Warning(&diag.Error{Msg: "cannot save a result: " + err.Error()})
		}
	})
}
