package agentbin

import "strings"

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
