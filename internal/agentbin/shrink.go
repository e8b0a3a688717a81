package agentbin

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os/exec"
	"strings"
)

// SizeLimit is what a packed agent must stay under, in bytes. Every new host is sent one.
const SizeLimit = 4_000_000

// CheckSize returns an error if the agent has outgrown SizeLimit.
func (a *Agent) CheckSize() error {
	if size := len(a.Gzip); size >= SizeLimit {
		return fmt.Errorf("the agent packs to %d bytes, and must stay under %d: see what it links with "+
			`"go build ./cmd/gplay-agent" and "go tool nm -size -sort size"`, size, SizeLimit)
	}
	return nil
}

// coldPackages spend their time waiting for a tool or the network, or run once for each pattern or
// handshake. Inlining gains them nothing and makes the agent 6% larger.
const coldPackages = `
	archive/... crypto/ecdsa crypto/elliptic crypto/hpke crypto/rsa crypto/tls crypto/x509/... encoding/asn1
	mime/... net/... regexp/syntax github.com/dlclark/regexp2/v2/syntax
	vendor/golang.org/x/crypto/cryptobyte vendor/golang.org/x/net/... vendor/golang.org/x/text/...
	./modules/internal/accounts ./modules/internal/facts ./modules/internal/httpclient ./modules/internal/network
	./modules/internal/packages ./modules/internal/services ./modules/internal/system`

// shrinkFlags returns the flags of "go build" that keep the agent small.
func shrinkFlags() []string {
	flags := []string{"-ldflags=-s -w", "-tags=nethttpomithttp2"} // like Ansible's, the modules speak HTTP/1.1
	for pattern := range strings.FieldsSeq(coldPackages) {
		flags = append(flags, "-gcflags="+pattern+"=-l")
	}
	return flags
}

// compressTightly prefers the gzip program. It finds matches of three bytes, which machine code is
// full of and Go's compressor overlooks.
func compressTightly(program []byte) *Agent {
	const headerSize, flagsAt, hasComment = 10, 3, 0x10
	command := exec.Command("gzip", "-9", "-n")
	command.Stdin = bytes.NewReader(program)
	packed, err := command.Output()
	if err != nil || len(packed) < headerSize || packed[flagsAt] != 0 {
		return compress(program, gzip.BestCompression)
	}
	packed[flagsAt] = hasComment
	hash := hashOf(program)
	return &Agent{Hash: hash, Gzip: string(packed[:headerSize]) + hash + "\x00" + string(packed[headerSize:])}
}
