// Command pack prepares the agents that "make build" embeds. It runs at the module's root, and
// takes the Linux architectures to include.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gplay-project/gplay/internal/agentbin"
)

const dir = "internal/agentbin/packed"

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
		var err error
		if platform := "linux-" + arch; slices.Contains(wanted, arch) {
			err = packWithinLimit(platform)
		} else {
			err = os.WriteFile(filepath.Join(dir, agentbin.FileName(platform)+".gz"), nil, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func packWithinLimit(platform string) error {
	agent, err := agentbin.Pack(".", platform, dir)
	if err == nil {
		err = agent.CheckSize()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", platform, err)
	}
	return nil
}
