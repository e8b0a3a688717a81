package agentbin

import (
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
)

const modulePath = "github.com/gplay-project/gplay"

// Pack compiles a platform's agent from the module at source, and leaves it in dir, both plain
// and compressed. It rewrites neither if the agent's code has not changed.
func Pack(source, platform, dir string) (*Agent, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	path, err := filepath.Abs(filepath.Join(dir, FileName(platform)))
	if err != nil {
		return nil, err
	}
	goos, goarch, _ := strings.Cut(platform, "-")
	// With no paths or commit in it, the agent keeps its hash, and its place in hosts' caches.
	build := exec.Command("go", slices.Concat([]string{"build", "-trimpath", "-buildvcs=false", "-o", path}, shrinkFlags(), []string{"./cmd/gplay-agent"})...)
	build.Dir, build.Env = source, append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch, "GOWORK=off")
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("go build: %w: %s", err, output)
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if agent := readPacked(path + ".gz"); agent != nil && agent.Hash == hashOf(program) {
		return agent, nil
	}
	agent := compress(program, gzip.BestCompression)
	return agent, sys.Publish(path+".gz", []byte(agent.Gzip), 0o644)
}

func readPacked(path string) *Agent {
	compressed, _ := os.ReadFile(path)
	return parse(string(compressed))
}

// fromSource compiles an agent once for each build of gplay, and keeps it in the user's cache.
func fromSource(platform string) (*Agent, error) {
	agent, err := compileOnce(platform)
	if err != nil {
		return nil, fmt.Errorf("this build of gplay has no agent for %s, and could not compile one (%w): "+
			`build gplay with "make build", or put %s in a directory named by %s`, platform, err, FileName(platform), DirVariable)
	}
	return agent, nil
}

func compileOnce(platform string) (*Agent, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(self)
	if err != nil {
		return nil, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(cache, "gplay", "built", hashOf([]byte(self)))
	base, build := filepath.Join(dir, FileName(platform)), fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	if builtFor, _ := os.ReadFile(base + ".stamp"); string(builtFor) == build {
		if agent := readPacked(base + ".gz"); agent != nil {
			return agent, nil
		}
	}
	source, err := findSource(self)
	if err != nil {
		return nil, err
	}
	agent, err := Pack(source, platform, dir)
	if err != nil {
		return nil, err
	}
	return agent, os.WriteFile(base+".stamp", []byte(build), 0o644)
}

// findSource looks where this file was compiled. If -trimpath hid that, it tries the module
// cache and the directories above the program.
func findSource(self string) (string, error) {
	_, file, _, _ := runtime.Caller(0)
	starts := []string{file, self}
	if !filepath.IsAbs(file) {
		modules, _ := exec.Command("go", "env", "GOMODCACHE").Output()
		starts[0] = filepath.Join("/", strings.TrimSpace(string(modules)), file)
	}
	for _, dir := range starts {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if text, _ := os.ReadFile(filepath.Join(dir, "go.mod")); strings.HasPrefix(string(text), "module "+modulePath+"\n") {
				return dir, nil
			}
		}
	}
	return "", errors.New("its source is not on this machine")
}

// coldPackages spend their time waiting for a tool or the network, or run once for each pattern or
// handshake. Inlining gains them nothing and makes the agent 6% larger.
const coldPackages = `
	archive/... crypto/ecdsa crypto/elliptic crypto/hpke crypto/rsa crypto/tls crypto/x509/... encoding/asn1
	mime/... net/... regexp/syntax github.com/dlclark/regexp2/v2/syntax
	vendor/golang.org/x/crypto/cryptobyte vendor/golang.org/x/net/... vendor/golang.org/x/text/...
	crypto/ecdh crypto/internal/fips140/ecdh crypto/internal/fips140/ecdsa crypto/internal/fips140/rsa crypto/internal/fips140/tls12
	crypto/internal/fips140/tls13 crypto/internal/fips140/hkdf os/exec os/user ./internal/base/daemons ./internal/base/web
	./internal/host/agent/foreign ./modules/internal/commands ./modules/internal/accounts
	./modules/internal/facts ./internal/base/httpclient ./modules/internal/network
	./modules/internal/packages ./modules/internal/services ./modules/internal/system`

// shrinkFlags returns the flags of "go build" that keep the agent small.
func shrinkFlags() []string {
	flags := []string{"-ldflags=-s -w", "-tags=nethttpomithttp2"} // like Ansible's, the modules speak HTTP/1.1
	for pattern := range strings.FieldsSeq(coldPackages) {
		flags = append(flags, "-gcflags="+pattern+"=-l")
	}
	return flags
}
