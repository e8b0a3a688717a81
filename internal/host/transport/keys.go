package transport

import (
	"crypto/rsa"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

// userKey is a key to log in with. It reports when package ssh comes to it.
type userKey struct {
	ssh.Signer
	origin     string // its file, or ssh-agent
	algorithms []string
	trace      func(format string, args ...any)
	offered    bool
}

func describeKey(key ssh.PublicKey) string { return key.Type() + " " + ssh.FingerprintSHA256(key) }

// plainKey returns the key itself of a certificate or of an entry in ssh-agent.
func plainKey(key ssh.PublicKey) ssh.PublicKey {
	if parsed, err := ssh.ParsePublicKey(key.Marshal()); err == nil {
		key = parsed
	}
	if cert, ok := key.(*ssh.Certificate); ok {
		return cert.Key
	}
	return key
}

// checkSize applies RequiredRSASize.
func (c *config) checkSize(key ssh.PublicKey) error {
	const smallest = 1024
	if inner, ok := plainKey(key).(ssh.CryptoPublicKey); ok {
		required := c.number("requiredrsasize", smallest)
		if key, isRSA := inner.CryptoPublicKey().(*rsa.PublicKey); isRSA && key.N.BitLen() < required {
			return fmt.Errorf("it has %d bits, and RequiredRSASize is %d", key.N.BitLen(), required)
		}
	}
	return nil
}

// restrict leaves a key the algorithms that the options allow, and fails if there are none.
func (c *config) restrict(k *userKey) error {
	k.algorithms = []string{plainKey(k.PublicKey()).Type()}
	if k.algorithms[0] == ssh.KeyAlgoRSA {
		k.algorithms = []string{ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSA}
	}
	const certified = "-cert-v01@openssh.com"
	k.algorithms = slices.DeleteFunc(k.algorithms, func(algorithm string) bool {
		if strings.HasSuffix(k.PublicKey().Type(), certified) {
			algorithm = strings.TrimSuffix(algorithm, "@openssh.com") + certified
		}
		return !c.allows("pubkeyacceptedalgorithms", algorithm)
	})
	if len(k.algorithms) == 0 {
		return fmt.Errorf("PubkeyAcceptedAlgorithms does not allow %s", k.PublicKey().Type())
	}
	return c.checkSize(k.PublicKey())
}

// Algorithms is asked as the key is about to be offered.
func (k *userKey) Algorithms() []string {
	if !k.offered {
		k.offered = true
		k.trace("Offering the key %s (%s)", k.origin, describeKey(k.PublicKey()))
	}
	return k.algorithms
}

func (k *userKey) SignWithAlgorithm(rand io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	k.trace("The host accepts the key %s", k.origin)
	if flexible, ok := k.Signer.(ssh.AlgorithmSigner); ok {
		return flexible.SignWithAlgorithm(rand, data, algorithm)
	}
	return k.Sign(rand, data)
}
