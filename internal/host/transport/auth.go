package transport

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/value"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// identity is a private key file. It is unlocked only when a host has accepted its public key.
type identity struct {
	public ssh.PublicKey // nil if it cannot be known without the passphrase
	locked bool
	signer func() (ssh.Signer, error)
	err    error // why the file is of no use
}

func (i *identity) PublicKey() ssh.PublicKey { return i.public }

func (i *identity) Sign(rand io.Reader, data []byte) (*ssh.Signature, error) {
	return i.SignWithAlgorithm(rand, data, "")
}

func (i *identity) SignWithAlgorithm(rand io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	signer, err := i.signer()
	if err != nil {
		return nil, err
	}
	if flexible, ok := signer.(ssh.AlgorithmSigner); ok {
		return flexible.SignWithAlgorithm(rand, data, algorithm)
	}
	return signer.Sign(rand, data)
}

func readPublicKey(path string) ssh.PublicKey {
	text, _ := os.ReadFile(path)
	key, _, _, _, _ := ssh.ParseAuthorizedKey(text)
	return key
}

// identity parses each key once, so that its passphrase is asked for once.
func (d *Dialer) identity(path string) *identity {
	pem, err := os.ReadFile(path)
	if err != nil {
		return &identity{public: readPublicKey(path + ".pub"), err: err}
	}
	return d.identities.Get(string(pem), func() *identity { return d.parseIdentity(path, pem) })
}

func (d *Dialer) parseIdentity(path string, pem []byte) *identity {
	signer, err := ssh.ParsePrivateKey(pem)
	if err == nil {
		return &identity{public: signer.PublicKey(), signer: func() (ssh.Signer, error) { return signer, nil }}
	}
	// A public key alone selects its private half in ssh-agent.
	id := &identity{public: readPublicKey(path + ".pub")}
	if id.public == nil {
		id.public = readPublicKey(path)
	}
	var locked *ssh.PassphraseMissingError
	if !errors.As(err, &locked) {
		id.err = fmt.Errorf("%s: %w", path, err)
		return id
	}
	if id.locked = true; locked.PublicKey != nil {
		id.public = locked.PublicKey
	}
	if d.Passphrase == nil {
		id.err = fmt.Errorf("%s needs a passphrase: add it to ssh-agent", path)
	}
	id.signer = sync.OnceValues(func() (ssh.Signer, error) { return d.unlock(path, pem) })
	return id
}

func (d *Dialer) unlock(path string, pem []byte) (ssh.Signer, error) {
	d.prompting.Lock()
	defer d.prompting.Unlock()
	const attempts = 3
	for range attempts {
		passphrase, err := d.Passphrase(path)
		if err != nil {
			return nil, fmt.Errorf("%s needs a passphrase: %w", path, err)
		}
		if signer, err := ssh.ParsePrivateKeyWithPassphrase(pem, []byte(passphrase)); err == nil {
			return signer, nil
		}
	}
	return nil, fmt.Errorf("wrong passphrase for %s", path)
}

func (c *config) identityFiles() []string {
	return c.paths("identityfile", "~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ecdsa_sk", "~/.ssh/id_ed25519", "~/.ssh/id_ed25519_sk")
}

func (c *config) agentSocket() string {
	given := c.text("identityagent")
	if given == "" || given == "SSH_AUTH_SOCK" {
		return c.env.Get("SSH_AUTH_SOCK")
	}
	if name, isVariable := strings.CutPrefix(given, "$"); isVariable && !strings.HasPrefix(name, "{") {
		return c.env.Get(name)
	}
	return append(c.paths("identityagent"), "")[0]
}

// login is one attempt at authenticating.
type login struct {
	dialer *Dialer
	config *config
	check  *hostCheck
	to     Endpoint

	agent        net.Conn
	sentPassword bool
	notes        []string // what may explain a refusal
}

func (l *login) close() {
	if l.agent != nil {
		l.agent.Close()
	}
}

func (l *login) methods() (methods []ssh.AuthMethod) {
	c := l.config
	mayType := l.to.Password != "" && !c.flag("batchmode", false)
	order := cmp.Or(c.text("preferredauthentications"), "publickey,keyboard-interactive,password")
	for name := range strings.SplitSeq(order, ",") {
		switch {
		case name == "publickey" && c.flag("pubkeyauthentication", true):
			methods = append(methods, ssh.PublicKeysCallback(l.signers))
		case name == "password" && mayType && c.flag("passwordauthentication", true):
			methods = append(methods, ssh.PasswordCallback(l.givePassword))
		case name == "keyboard-interactive" && mayType && c.flag("kbdinteractiveauthentication", true):
			methods = append(methods, ssh.KeyboardInteractive(l.answer))
		}
	}
	return methods
}

func (l *login) givePassword() (string, error) {
	if l.check.changed {
		return "", errors.New("the password was withheld, because the host's key has changed")
	}
	l.sentPassword = true
	l.to.trace("Sending the password")
	return l.to.Password, nil
}

func (l *login) answer(_, _ string, questions []string, echoed []bool) ([]string, error) {
	if len(questions) == 0 {
		return nil, nil
	}
	if len(questions) > 1 || echoed[0] {
		return nil, fmt.Errorf("the host asks for more than a password: %q", questions)
	}
	password, err := l.givePassword()
	return []string{password}, err
}

// signers returns the keys that the options allow.
func (l *login) signers() (signers []ssh.Signer, err error) {
	for _, key := range l.keys() {
		if err := l.config.restrict(key); err != nil {
			l.note(fmt.Errorf("%s: %w", key.origin, err))
			continue
		}
		key.trace = l.to.trace
		signers = append(signers, key)
	}
	if len(signers) == 0 {
		l.to.trace("There is no key to offer")
	}
	return signers, nil
}

func (l *login) note(unusable error) {
	l.notes = append(l.notes, unusable.Error())
	l.to.trace("Passing over a key: %v", unusable)
}

// keys orders the keys as OpenSSH does, except that those which need a passphrase come last.
func (l *login) keys() []*userKey {
	var named, locked []*userKey
	held, files := l.agentKeys(), l.config.identityFiles()
	if l.to.Key != "" {
		named = l.givenKey()
		if l.config.options["identityfile"] == nil {
			files = nil
		}
	}
	certificates := l.config.paths("certificatefile")
	for _, path := range files {
		id := l.dialer.identity(path)
		certificates = append(certificates, path+"-cert.pub")
		inAgent := slices.IndexFunc(held, func(k *userKey) bool { return sameKey(k.PublicKey(), id.public) })
		switch {
		case inAgent >= 0:
			named = append(named, &userKey{Signer: held[inAgent].Signer, origin: path + " in ssh-agent"})
			held = slices.Delete(held, inAgent, inAgent+1)
		case id.err != nil:
			if l.config.options["identityfile"] != nil || !errors.Is(id.err, os.ErrNotExist) {
				l.note(id.err)
			}
		case id.public == nil:
			if signer, err := id.signer(); err == nil {
				locked = append(locked, &userKey{Signer: signer, origin: path})
			}
		case id.locked:
			locked = append(locked, &userKey{Signer: id, origin: path})
		default:
			named = append(named, &userKey{Signer: id, origin: path})
		}
	}
	if l.config.flag("identitiesonly", false) {
		held = nil
	}
	return withCertificates(slices.Concat(named, held, locked), certificates)
}

func (l *login) agentKeys() (keys []*userKey) {
	conn, err := net.Dial("unix", l.config.agentSocket())
	if err != nil {
		return nil
	}
	l.agent = conn
	signers, _ := agent.NewClient(conn).Signers()
	return value.Map(signers, func(signer ssh.Signer) *userKey { return &userKey{Signer: signer, origin: "in ssh-agent"} })
}

// givenKey returns the key whose text is in ansible_private_key, or nothing if that is of no use.
func (l *login) givenKey() []*userKey {
	const origin = "ansible_private_key"
	// Unlocking is slow on purpose, so hosts share the outcome.
	signer, err := l.dialer.givenKeys.Try([2]string{l.to.Key, l.to.Passphrase}, func() (ssh.Signer, error) {
		if l.to.Passphrase == "" {
			return ssh.ParsePrivateKey([]byte(l.to.Key))
		}
		return ssh.ParsePrivateKeyWithPassphrase([]byte(l.to.Key), []byte(l.to.Passphrase))
	})
	if err != nil {
		l.note(fmt.Errorf("%s: %w", origin, err))
		return nil
	}
	return []*userKey{{Signer: signer, origin: origin}}
}

func sameKey(a, b ssh.PublicKey) bool {
	return a != nil && b != nil && bytes.Equal(a.Marshal(), b.Marshal())
}

// withCertificates puts each certificate ahead of the key that it certifies.
func withCertificates(keys []*userKey, paths []string) []*userKey {
	for _, path := range paths {
		cert, ok := readPublicKey(path).(*ssh.Certificate)
		if !ok {
			continue
		}
		if i := slices.IndexFunc(keys, func(k *userKey) bool { return sameKey(k.PublicKey(), cert.Key) }); i >= 0 {
			if certified, err := ssh.NewCertSigner(cert, keys[i].Signer); err == nil {
				keys = slices.Insert(keys, i, &userKey{Signer: certified, origin: path})
			}
		}
	}
	return keys
}

// denied words a failed login.
func (l *login) denied(cause error) error {
	if text := strings.TrimPrefix(cause.Error(), "ssh: handshake failed: "); !strings.Contains(text, "unable to authenticate") {
		l.notes = append(l.notes, text)
	}
	if l.sentPassword {
		l.notes = append(l.notes, "the password was not accepted")
	} else if len(l.notes) == 0 {
		l.notes = append(l.notes, "no key was accepted")
	}
	return &denial{refusal{fmt.Sprintf("%s@%s: Permission denied (%s)", l.config.user(), l.config.hostName(), strings.Join(l.notes, "; "))}}
}
