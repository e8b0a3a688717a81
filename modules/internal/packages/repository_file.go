package packages

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/modules/internal/kit"
)

// ensureFile gives a file its text and options, or removes it if text is empty. It heeds check mode.
func ensureFile(ctx context.Context, t *kit.Task, path, text string, options *kit.FileOptions) (changed bool, err error) {
	current, err := t.ReadConfig(path)
	switch {
	case err != nil:
		return false, err
	case text == "" && (t.Check || !t.Disk.Exists(path)):
		return t.Disk.Exists(path), nil
	case text == "":
		return true, t.RemoveConfig(ctx, path)
	case current != text && t.Check:
		return true, nil
	case current != text:
		if err := t.Disk.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return false, kit.OSError(err)
		}
		if err := options.Write(ctx, t, t.Disk.RealPath(path), strings.NewReader(text), nil); err != nil {
			return false, err
		}
	}
	changed, err = options.Apply(ctx, t, t.Disk.RealPath(path), nil)
	return changed || current != text, err
}
