package remote

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/host/agentbin"
	"github.com/gplay-project/gplay/internal/host/sshtest"
)

func TestUploadTakesTheQuickestForm(t *testing.T) {
	both, gzipOnly := &agentbin.Agent{Gzip: "g", Zstd: "z"}, &agentbin.Agent{Gzip: "g"}
	assert.Equal(t, &upload{"zstd -dc", "z"}, newUpload(both, []string{"cat", "gzip", "zstd"}))
	assert.Equal(t, &upload{"gzip -dc", "g"}, newUpload(both, []string{"cat", "gzip"}))
	assert.Equal(t, &upload{"gzip -dc", "g"}, newUpload(gzipOnly, []string{"cat", "gzip", "zstd"}))
	assert.Equal(t, "cat", newUpload(gzipOnly, []string{"cat", "zstd"}).unpacker)
}

func TestUploadFallsBackFromAZstdThatFails(t *testing.T) {
	tools := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(tools, "zstd"), []byte("#!/bin/sh\ntouch \"$0.tried\"\nexit 1\n"), 0o700))
	server := sshtest.Start(t, sshtest.Options{Env: []string{"PATH=" + tools + ":" + os.Getenv("PATH")}})
	program, err := agentbin.For(agentbin.Native)
	require.NoError(t, err)
	program.Zstd = strings.Repeat("z", 2*uploadPart)
	t.Cleanup(func() { program.Zstd = "" })

	assert.Equal(t, "ok", output(t, newPool(t, Options{}), targetOf(server), "echo ok"))
	assert.FileExists(t, filepath.Join(tools, "zstd.tried"))
	assert.Len(t, cacheOf(t, server.Home), 1, "the home is still the place for it")
}
