package packages

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/httpclient"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

func isURL(source string) bool { return strings.Contains(source, "://") }

// open opens a file on the host, or a URL.
func open(ctx context.Context, t *kit.Task, source string, validateCerts bool) (io.ReadCloser, error) {
	if isURL(source) {
		return httpclient.Get(ctx, t, source, validateCerts)
	}
	file, err := os.Open(t.Path(source))
	return file, kit.OSError(err)
}

// fetch reads a small file, such as a key, from the host or a URL.
func fetch(ctx context.Context, t *kit.Task, source string, validateCerts bool) (string, error) {
	content, err := open(ctx, t, source, validateCerts)
	if err != nil {
		return "", err
	}
	defer content.Close()
	data, err := io.ReadAll(content)
	return string(data), err
}

// localCopy returns an absolute path for a file on the host or a URL. It ends in suffix, by which
// package managers tell a file from a package's name.
func localCopy(ctx context.Context, t *kit.Task, source, suffix string, validateCerts bool) (path string, discard func(), err error) {
	if !isURL(source) && strings.HasSuffix(source, suffix) {
		path, err = filepath.Abs(t.Path(source))
		return path, func() {}, err
	}
	content, err := open(ctx, t, source, validateCerts)
	if err != nil {
		return "", nil, err
	}
	defer content.Close()
	return t.ScratchFile("gplay-*"+suffix, content)
}
