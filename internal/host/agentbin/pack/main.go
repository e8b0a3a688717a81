// Command pack prepares the agents that "make build" embeds. It runs at the module's root, and
// takes the Linux architectures to include.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/gplay-project/gplay/internal/host/agentbin"
)

const (
	dir = "internal/host/agentbin/packed"
	// sizeLimit is what an agent must stay under as zstd, in bytes. Every new host is sent one.
	sizeLimit = 4_000_000
)

func main() {
	if err := pack(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "pack:", err)
		os.Exit(1)
	}
}

func pack(wanted []string) error {
	embeddable := []string{"amd64", "arm64"}
	for _, arch := range wanted {
		if !slices.Contains(embeddable, arch) {
			return fmt.Errorf("%s is not one of %v", arch, embeddable)
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, arch := range embeddable {
		platform := "linux-" + arch
		base := filepath.Join(dir, agentbin.FileName(platform))
		var err error
		if slices.Contains(wanted, arch) {
			err = packBothForms(platform, base)
		} else {
			err = errors.Join(os.WriteFile(base+".gz", nil, 0o644), os.WriteFile(base+".zst", nil, 0o644))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
	}
	return nil
}

func packBothForms(platform, base string) error {
	agent, err := agentbin.Pack(".", platform, dir)
	if err != nil {
		return err
	}
	if err := writeZstd(base+".zst", []byte(agent.Plain())); err != nil {
		return err
	}
	return checkSize(base + ".zst")
}

func checkSize(path string) error {
	info, err := os.Stat(path)
	if err == nil && info.Size() >= sizeLimit {
		return fmt.Errorf("the agent packs to %d bytes, and must stay under %d: see what it links with "+
			`"go build ./cmd/gplay-agent" and "go tool nm -size -sort size"`, info.Size(), sizeLimit)
	}
	return err
}

// writeZstd leaves a file alone that holds the program already.
func writeZstd(path string, program []byte) error {
	if packed, err := os.ReadFile(path); err == nil {
		if held, err := zstd.DecodeTo(nil, packed); err == nil && bytes.Equal(held, program) {
			return nil
		}
	}
	// A larger window saves under 1%, and costs the host that much memory to fault in.
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression), zstd.WithWindowSize(1<<20))
	if err != nil {
		return err
	}
	return os.WriteFile(path, encoder.EncodeAll(program, nil), 0o644)
}
