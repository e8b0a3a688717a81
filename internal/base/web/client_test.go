package web

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var testOptions = Options{Timeout: time.Minute, Environ: sys.Environ{"NETRC=/dev/null"}}

func TestPassingFailuresAreRetried(t *testing.T) {
	var requests atomic.Int32
	address := testbed.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", "0")
		switch count := requests.Add(1); {
		case r.URL.Path == "/forbidden":
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/busy" || count <= 3:
			w.WriteHeader([]int{429, 502, 520}[count%3])
		default:
			w.Header().Set("Content-Encoding", "gzip") // as some servers say of a .tar.gz
			fmt.Fprint(w, "whole")
		}
	})
	client, file := NewClient(testOptions), filepath.Join(t.TempDir(), "file")
	_, err := client.Download(t.Context(), address, file, func(_, _ int64) {})
	require.NoError(t, err)
	content, _ := os.ReadFile(file)
	assert.Equal(t, "whole", string(content))
	for path, want := range map[string]int32{"/busy": 7, "/forbidden": 1} {
		requests.Store(0)
		_, err = client.Page(t.Context(), Call{Address: strings.Replace(address, "//", "//s3cret@", 1) + path + "?signature=s3cret"})
		assert.Equal(t, want, requests.Load(), path)
		assert.NotContains(t, err.Error(), "s3cret")
	}
}

func TestACutDownloadStartsAgain(t *testing.T) {
	var requests atomic.Int32
	address := testbed.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 1 {
			w.Header().Set("Content-Length", "100")
		}
		fmt.Fprint(w, "whole")
	})
	file := filepath.Join(t.TempDir(), "file")
	_, err := NewClient(testOptions).Download(t.Context(), address, file, func(_, _ int64) {})
	require.NoError(t, err)
	content, _ := os.ReadFile(file)
	assert.Equal(t, "whole", string(content))
	assert.EqualValues(t, 2, requests.Load())
}
