// Command dist builds the release files in dist/. It runs at the module's root, after the agents
// have been packed. The same commit and Go release give the same bytes.
package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/ui/cli"
)

const outputDir = "dist"

func main() {
	platforms := []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"}
	if len(os.Args) > 1 {
		platforms = os.Args[1:]
	}
	if err := release(platforms); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func release(platforms []string) error {
	stamp, err := commitTime()
	if err != nil {
		return err
	}
	license, err := os.ReadFile("LICENSE")
	if err != nil {
		return err
	}
	if err := os.RemoveAll(outputDir); err != nil {
		return err
	}
	commands := cli.Describe()
	extras := []file{
		{"share/bash-completion/completions/gplay", 0o644, bashCompletion(commands)},
		{"share/doc/gplay/copyright", 0o644, license},
		{"share/fish/vendor_completions.d/gplay.fish", 0o644, fishCompletion(commands)},
		{"share/man/man1/gplay.1", 0o644, manualPage(commands, stamp)},
		{"share/zsh/vendor-completions/_gplay", 0o644, zshCompletion(commands)},
	}
	var checksums []string
	for _, platform := range platforms {
		system, arch, _ := strings.Cut(platform, "/")
		program, err := build(system, arch)
		if err != nil {
			return err
		}
		files := append([]file{{"bin/gplay", 0o755, program}}, extras...)
		name := fmt.Sprintf("gplay-%s-%s-%s", cli.Version, system, arch)
		products := map[string][]byte{name + ".tar.gz": tarball(name+"/", files, stamp)}
		if system == "linux" {
			products[fmt.Sprintf("gplay_%s_%s.deb", cli.Version, arch)] = debianPackage(arch, files, stamp)
		}
		for name, content := range products {
			if err := os.WriteFile(filepath.Join(outputDir, name), content, 0o644); err != nil {
				return err
			}
			checksums = append(checksums, fmt.Sprintf("%x  %s\n", sha256.Sum256(content), name))
		}
	}
	slices.Sort(checksums)
	return os.WriteFile(filepath.Join(outputDir, "SHA256SUMS"), []byte(strings.Join(checksums, "")), 0o644)
}

// commitTime is the time that every file in a release carries.
func commitTime() (time.Time, error) {
	seconds := os.Getenv("SOURCE_DATE_EPOCH")
	if seconds == "" {
		printed, err := exec.Command("git", "log", "-1", "--format=%ct").Output()
		if err != nil {
			return time.Time{}, fmt.Errorf("outside a git checkout, set SOURCE_DATE_EPOCH: %w", err)
		}
		seconds = string(printed)
	}
	n, err := strconv.ParseInt(strings.TrimSpace(seconds), 10, 64)
	return time.Unix(n, 0).UTC(), err
}

func build(system, arch string) ([]byte, error) {
	path := filepath.Join(outputDir, "gplay")
	defer os.Remove(path)
	cmd := exec.Command("go", "build", "-trimpath", "-tags", "embedagents", "-ldflags", "-s -w", "-o", path, "./cmd/gplay")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("build for %s/%s: %w", system, arch, err)
	}
	return os.ReadFile(path)
}
