// Package testbed makes the files and servers that the tests of many packages need.
package testbed

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// WriteFile makes a file and its folders, and returns its path.
func WriteFile(t testing.TB, path, content string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// Eventually waits for a condition, with a patience that only a fault uses up.
func Eventually(t testing.TB, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, 2*time.Minute, 5*time.Millisecond)
}

// IsRunning is false for a process that has ended, even if nobody has reaped it.
func IsRunning(pid int) bool {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return pid != 0 && syscall.Kill(pid, 0) == nil && !bytes.Contains(status, []byte(") Z "))
}

// Serve returns the address of a server that ends with the test.
func Serve(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}
