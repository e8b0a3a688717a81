package transport

import (
	"bytes"
	"cmp"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/sshpattern"
	"github.com/gplay-project/gplay/internal/base/value"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// knownKey is a line of a known_hosts file.
type knownKey struct {
	marker string // empty, "cert-authority" or "revoked"
	hosts  string
	key    ssh.PublicKey
	place  string // file:line
}

// knownHostsFile is parsed once for all hosts, and again as far as it changes. Like OpenSSH,
// and unlike package knownhosts, it passes over lines that it cannot read.
type knownHostsFile struct {
	text []byte
	keys []*knownKey
}

func (f *knownHostsFile) refresh(path string) {
	text, _ := os.ReadFile(path)
	if !bytes.HasPrefix(text, f.text) {
		*f = knownHostsFile{}
	}
	number := bytes.Count(f.text, []byte("\n"))
	for line := range bytes.Lines(text[len(f.text):]) {
		number++
		if fields := bytes.Fields(line); len(fields) > 4 {
			line = bytes.Join(fields[:4], []byte(" ")) // the parser refuses a long comment
		}
		if marker, hosts, key, _, _, err := ssh.ParseKnownHosts(line); err == nil {
			f.keys = append(f.keys, &knownKey{marker, strings.Join(hosts, ","), key, fmt.Sprintf("%s:%d", path, number)})
		}
	}
	f.text = text
}

// knownHosts holds the files by path.
type knownHosts struct {
	mu    sync.Mutex
	files map[string]*knownHostsFile
}

func (h *knownHosts) keysFor(name string, paths []string) (found []*knownKey) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.files == nil {
		h.files = map[string]*knownHostsFile{}
	}
	for _, path := range paths {
		if h.files[path] == nil {
			h.files[path] = &knownHostsFile{}
		}
		h.files[path].refresh(path)
		found = append(found, value.Filter(h.files[path].keys, func(key *knownKey) bool { return sshpattern.Names(key.hosts, name) })...)
	}
	return found
}

func (h *knownHosts) add(path, name string, key ssh.PublicKey) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	line := name + " " + string(ssh.MarshalAuthorizedKey(key))
	if text, _ := os.ReadFile(path); len(text) > 0 && text[len(text)-1] != '\n' {
		line = "\n" + line
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(line)
	return err
}

// hostCheck verifies one host's key by OpenSSH's rules.
type hostCheck struct {
	dialer    *Dialer
	config    *config
	name      string // as known_hosts spells it
	userFiles []string
	known     []*knownKey

	accepted ssh.PublicKey
	// changed is set when a changed key was let through. No password may then be sent.
	changed bool
}

func (d *Dialer) newHostCheck(c *config) *hostCheck {
	h := &hostCheck{dialer: d, config: c}
	h.name = strings.ToLower(cmp.Or(c.text("hostkeyalias"), knownhosts.Normalize(net.JoinHostPort(c.hostName(), c.port()))))
	h.userFiles = c.paths("userknownhostsfile", "~/.ssh/known_hosts", "~/.ssh/known_hosts2")
	globalFiles := c.paths("globalknownhostsfile", "/etc/ssh/ssh_known_hosts", "/etc/ssh/ssh_known_hosts2")
	files := slices.Concat(h.userFiles, globalFiles)
	h.known = d.knownHosts.keysFor(h.name, files)
	if bare := strings.ToLower(c.hostName()); len(h.known) == 0 && c.text("hostkeyalias") == "" && bare != h.name {
		// OpenSSH also accepts a key that is on record for the host without its port.
		for _, key := range d.knownHosts.keysFor(bare, files) {
			portless := *key
			portless.marker = cmp.Or(key.marker, "portless")
			h.known = append(h.known, &portless)
		}
	}
	return h
}

// preferKnown moves the algorithms of the keys on record to the front, or the host might offer
// another of its keys and seem to have changed.
func (h *hostCheck) preferKnown(algorithms []string) []string {
	rank := func(algorithm string) int {
		keyType := algorithm
		if strings.HasPrefix(algorithm, "rsa-sha2-") && !strings.Contains(algorithm, "-cert-") {
			keyType = ssh.KeyAlgoRSA
		}
		for _, known := range h.known {
			if known.marker == "cert-authority" && strings.Contains(algorithm, "-cert-") {
				return 0
			}
		}
		switch {
		case slices.ContainsFunc(h.known, func(k *knownKey) bool { return k.marker != "revoked" && k.key.Type() == keyType }):
			return 1
		case algorithm == ssh.KeyAlgoED25519:
			return 2
		}
		return 3
	}
	return slices.SortedStableFunc(slices.Values(algorithms), func(a, b string) int { return rank(a) - rank(b) })
}

func (h *hostCheck) find(marker string, key ssh.PublicKey) *knownKey {
	for _, known := range h.known {
		if known.marker == marker && (key == nil || sameKey(known.key, key)) {
			return known
		}
	}
	return nil
}

// verify is called again at each change of session keys.
func (h *hostCheck) verify(offered ssh.PublicKey) error {
	if sameKey(h.accepted, offered) {
		return nil
	}
	if err := h.judge(offered); err != nil {
		return &refusal{"Host key verification failed: " + err.Error()}
	}
	h.accepted = offered
	return nil
}

func (h *hostCheck) judge(key ssh.PublicKey) error {
	certified := false
	if cert, ok := key.(*ssh.Certificate); ok {
		if revoked := cmp.Or(h.find("revoked", cert), h.find("revoked", cert.SignatureKey)); revoked != nil {
			return fmt.Errorf("the certificate of %s is revoked at %s", h.name, revoked.place)
		}
		principal := cmp.Or(h.config.text("hostkeyalias"), h.config.hostName())
		certified = cert.CertType == ssh.HostCert && h.find("cert-authority", cert.SignatureKey) != nil &&
			h.config.allows("casignaturealgorithms", cert.Signature.Format) && new(ssh.CertChecker).CheckCert(principal, cert) == nil
		key = cert.Key
	}
	if revoked := h.find("revoked", key); revoked != nil {
		return fmt.Errorf("the key of %s is revoked at %s", h.name, revoked.place)
	}
	if err := h.config.checkSize(key); err != nil {
		return fmt.Errorf("the key of %s is too short: %w", h.name, err)
	}
	if certified || h.find("", key) != nil || h.find("portless", key) != nil {
		return nil
	}
	strict, fingerprint := strings.ToLower(h.config.text("stricthostkeychecking")), describeKey(key)
	unchecked := h.config.acceptsAnyHostKey()
	if old := h.find("", nil); old != nil {
		problem := fmt.Errorf("the key of %s has changed to %s. If that is expected, remove the old one at %s", h.name, fingerprint, old.place)
		if !unchecked {
			return problem
		}
		h.changed = true
		h.dialer.warn(problem.Error() + ". No password will be sent to log in there")
		return nil
	}
	mayAsk := (strict == "" || strict == "ask") && !h.config.flag("batchmode", false)
	question := fmt.Sprintf("The host %s is not known. Its key is %s. Connect and remember it?", h.name, fingerprint)
	if !unchecked && strict != "accept-new" && !(mayAsk && h.dialer.confirm(question)) {
		return fmt.Errorf("%s is not in known_hosts. Its key is %s: check and add it, or set host_key_checking to false", h.name, fingerprint)
	}
	h.remember(key)
	return nil
}

func (c *config) acceptsAnyHostKey() bool {
	return slices.Contains([]string{"no", "off", "false"}, strings.ToLower(c.text("stricthostkeychecking")))
}

// KnownKeys returns what is on record for a host, as a known_hosts file that holds under any name.
// It is empty if no key of the host is known, or if any would be accepted.
func (l Login) KnownKeys() string {
	_, c, err := Endpoint{Login: l}.resolve()
	if err != nil || c.acceptsAnyHostKey() {
		return ""
	}
	var lines strings.Builder
	trustsOne := false
	for _, known := range new(Dialer).newHostCheck(c).known {
		if known.marker == "revoked" || known.marker == "cert-authority" {
			lines.WriteString("@" + known.marker + " ")
		}
		lines.WriteString("* " + string(ssh.MarshalAuthorizedKey(known.key)))
		trustsOne = trustsOne || known.marker != "revoked"
	}
	if !trustsOne {
		return ""
	}
	return lines.String()
}

func (h *hostCheck) remember(key ssh.PublicKey) {
	if len(h.userFiles) == 0 {
		return
	}
	name := h.name
	if h.config.flag("hashknownhosts", false) {
		name = knownhosts.HashHostname(name)
	}
	if err := h.dialer.knownHosts.add(h.userFiles[0], name, key); err != nil {
		h.dialer.warn("cannot record a host's key: " + err.Error())
	}
}
