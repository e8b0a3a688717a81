package sshtest

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"

	"github.com/gplay-project/gplay/internal/host/agentbin"
)

// UseSelfAsAgent makes the test's own program the agent that is uploaded, so none is compiled.
// Call it from TestMain after agent.RunIfInvoked, and call cleanup when the tests are over.
func UseSelfAsAgent() (cleanup func(), err error) {
	dir, err := os.MkdirTemp("", "gplay-agents-")
	if err != nil {
		return nil, err
	}
	return func() { os.RemoveAll(dir) }, errors.Join(PackSelf(dir, "0"), os.Setenv(agentbin.DirVariable, dir))
}

// PackSelf puts the test's own program in dir as one version of the agent, which is named in hex.
// It is compressed here, so that each run of gplay need not do that again.
func PackSelf(dir, version string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	w.Comment = version
	_, _ = w.Write(append(program, version...)) // a buffer takes everything
	w.Close()
	return os.WriteFile(filepath.Join(dir, agentbin.FileName(agentbin.Native)), packed.Bytes(), 0o600)
}
