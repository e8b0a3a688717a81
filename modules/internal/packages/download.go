package packages

import (
	"context"
	"strings"

	"github.com/gplay-project/gplay/internal/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

func localCopy(_ context.Context, t *kit.Task, source, _ string) (path string, discard func(), err error) {
	if strings.Contains(source, "://") {
		return "", nil, kit.Failf("gplay does not implement a URL in deb")
	}
	return sys.RealPath(t.Path(source)), func() {}, nil
}
