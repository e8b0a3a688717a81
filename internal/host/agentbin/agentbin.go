// Package agentbin supplies the agent's program for a host's platform. It never downloads one.
package agentbin

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/lazy"
)

// DirVariable names a directory of agents, each called FileName(platform), that overrides all others.
const DirVariable = "GPLAY_AGENT_DIR"

// Native is this machine's platform. A platform is written GOOS-GOARCH.
const Native = runtime.GOOS + "-" + runtime.GOARCH

// Machines lists what "uname -sm" prints on each platform that an agent can be built for.
var Machines = []struct{ Uname, Platform string }{
	{"Linux x86_64", "linux-amd64"},
	{"Linux aarch64", "linux-arm64"},
	{"Linux arm64", "linux-arm64"},
	{"Linux ppc64le", "linux-ppc64le"},
	{"Linux s390x", "linux-s390x"},
	{"Linux riscv64", "linux-riscv64"},
	{"Darwin x86_64", "darwin-amd64"},
	{"Darwin arm64", "darwin-arm64"},
}

// FileName is the name of a platform's agent.
func FileName(platform string) string { return "gplay-agent-" + platform }

// Agent is a compressed program.
type Agent struct {
	Hash string // the start of the program's SHA-256
	Gzip string // has the hash in its header
	Zstd string // unpacks three times as fast; empty unless the agent is embedded

	unpack sync.Once
	plain  string
}

// Plain returns the program, for a host that can unpack neither form.
func (a *Agent) Plain() string {
	a.unpack.Do(func() {
		var program strings.Builder
		if r, err := gzip.NewReader(strings.NewReader(a.Gzip)); err == nil {
			_, _ = io.Copy(&program, r) // damage shows on the host, as a wrong size or checksum
		}
		a.plain = program.String()
	})
	return a.plain
}

// CRC is the program's CRC-32 in hex.
func (a *Agent) CRC() string { return fmt.Sprintf("%08x", a.trailer(0)) }

// Size is the program's size in bytes.
func (a *Agent) Size() int { return int(a.trailer(4)) }

func (a *Agent) trailer(offset int) uint32 {
	return binary.LittleEndian.Uint32([]byte(a.Gzip[len(a.Gzip)-8+offset:]))
}

func hashOf(program []byte) string {
	sum := sha256.Sum256(program)
	return hex.EncodeToString(sum[:12])
}

func compress(program []byte, level int) *Agent {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, level)
	w.Comment = hashOf(program)
	_, _ = w.Write(program) // a buffer takes everything
	w.Close()
	return &Agent{Hash: w.Comment, Gzip: packed.String()}
}

// parse returns nil if compressed is not a packed agent.
func parse(compressed string) *Agent {
	r, err := gzip.NewReader(strings.NewReader(compressed))
	if err != nil || r.Comment == "" {
		return nil
	}
	return &Agent{Hash: r.Comment, Gzip: compressed}
}

func load(path string) (*Agent, error) {
	program, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the agent: %w", err)
	}
	if packed := parse(string(program)); packed != nil {
		return packed, nil
	}
	return compress(program, gzip.BestSpeed), nil
}

var (
	loaded   lazy.Memo[[2]string, *Agent] // by directory and platform
	embedded = sync.OnceValue(func() map[string]*Agent {
		agents := map[string]*Agent{}
		for platform, files := range embeddedFiles() {
			if agent := parse(files.Gzip); agent != nil {
				agent.Zstd = files.Zstd
				agents[platform] = agent
			}
		}
		return agents
	})
)

// Embedded returns a platform's agent if it costs nothing to have, and otherwise nil.
func Embedded(platform string) *Agent {
	if os.Getenv(DirVariable) != "" {
		return nil
	}
	return embedded()[platform]
}

// For returns a platform's agent from the first of: DirVariable, those embedded by "make build",
// this very program if it can run there, and gplay's own source.
func For(platform string) (*Agent, error) {
	if agent := Embedded(platform); agent != nil {
		return agent, nil
	}
	dir := os.Getenv(DirVariable)
	return loaded.Try([2]string{dir, platform}, func() (*Agent, error) {
		if dir != "" {
			return load(filepath.Join(dir, FileName(platform)))
		}
		if self, err := os.Executable(); err == nil && platform == Native && isPortable(self) {
			return load(self)
		}
		return fromSource(platform)
	})
}

// Self returns this very program, for another account on this machine.
var Self = sync.OnceValues(func() (*Agent, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return load(self)
})

// isPortable reports whether a program needs no library that another host might lack.
func isPortable(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return runtime.GOOS == "darwin"
	}
	defer file.Close()
	return !slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
}
