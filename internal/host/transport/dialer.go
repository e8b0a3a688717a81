package transport

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/sys"
)

const (
	// sshd starts to drop connections when ten have yet to log in.
	handshakesPerServer = 8
	defaultTimeout      = 10 * time.Second
	// loginGrace limits a login, in which the user may be typing a passphrase.
	loginGrace = 2 * time.Minute
	retryPause = time.Second
	// A host that was reached before is given this long to listen again. A task may have just
	// restarted its sshd, which Ansible is too slow to notice.
	restartWait = 2 * time.Second
	restartPoll = 50 * time.Millisecond
	maxJumps    = 8
)

// refusal is a failure that trying again cannot mend.
type refusal struct{ message string }

func (r *refusal) Error() string { return r.message }

// denial is a refusal of the user's keys and password.
type denial struct{ refusal }

func (d *denial) Unwrap() error { return &d.refusal }

// Dialer opens SSH connections, and shares keys, known hosts and bastions between them.
// The zero value is ready, and any of its functions may be nil.
type Dialer struct {
	Warn       func(message string)
	Passphrase func(keyFile string) (string, error)
	Confirm    func(question string) bool

	knownHosts knownHosts
	prompting  sync.Mutex
	identities lazy.Memo[string, *identity]     // by a key file's text
	givenKeys  lazy.Memo[[2]string, ssh.Signer] // by a key's text and passphrase
	handshakes sync.Map                         // a server or proxy → chan struct{}
	bastions   sync.Map                         // a ProxyJump route → *bastion
	reached    sync.Map                         // the addresses that have been logged in to
	borrowed   sync.Map                         // the addresses that are reached through the user's ControlMaster
	warned     sync.Map
}

type bastion struct {
	mu   sync.Mutex
	conn *sshConn
}

// Close ends the connections to bastions.
func (d *Dialer) Close() {
	for _, entry := range d.bastions.Range {
		b := entry.(*bastion)
		b.mu.Lock()
		if b.conn != nil {
			b.conn.Close()
		}
		b.mu.Unlock()
	}
}

func (d *Dialer) warn(message string) {
	if _, said := d.warned.LoadOrStore(message, true); !said && d.Warn != nil {
		d.Warn(message)
	}
}

func (d *Dialer) confirm(question string) bool {
	d.prompting.Lock()
	defer d.prompting.Unlock()
	return d.Confirm != nil && d.Confirm(question)
}

// Dial logs in with gplay's own client if that implements every option in force. Otherwise it
// returns a connection through the system's ssh, which logs in at each Start.
func (d *Dialer) Dial(ctx context.Context, to Endpoint) (Conn, error) {
	args, c, err := to.resolve()
	if err != nil {
		return nil, err
	}
	if c.unsupported != "" {
		if _, again := d.reached.LoadOrStore(to.Address, true); again {
			to.Retries = max(to.Retries, 1)
		}
		return newSystemSSH(to, args, c)
	}
	prepareSigning()
	dial := func(ctx context.Context) (*sshConn, error) { return d.connectPatiently(ctx, c, to) }
	first, err := dial(ctx)
	// The user may have opened a master with what gplay does not have, such as a one-time code.
	if denied := new(denial); errors.As(err, &denied) && c.unlessNone("controlpath") != "" && tellMaster(ctx, to, args, "check") {
		d.borrowed.Store(to.Address, true)
		c.unsupported = "sharing the open ControlMaster"
		return newSystemSSH(to, args, c)
	} else if err != nil {
		return nil, err
	}
	return &overflow{first: first, dial: dial}, nil
}

func (d *Dialer) connectPatiently(ctx context.Context, c *config, to Endpoint) (*sshConn, error) {
	_, again := d.reached.Load(to.Address)
	started := time.Now()
	for left := c.number("connectionattempts", 1) + to.Retries; ; {
		conn, err := d.connect(ctx, c, to, 0)
		if err == nil {
			d.reached.Store(to.Address, true)
			return conn, nil
		}
		pause := retryPause
		if final := new(refusal); errors.As(err, &final) {
			return nil, err
		} else if again && isClosedDoor(err) && time.Since(started) < restartWait {
			pause = restartPoll
		} else if left--; left == 0 {
			return nil, err
		}
		if err := sys.Sleep(ctx, pause); err != nil {
			return nil, err
		}
	}
}

// isClosedDoor recognises what a client meets while sshd restarts, directly or through a bastion.
func isClosedDoor(err error) bool {
	var forwarding *ssh.OpenChannelError
	return errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ECONNRESET) ||
		errors.As(err, &forwarding) && forwarding.Reason == ssh.ConnectionFailed
}

// connectError is a failure to connect, in ssh's words.
type connectError struct {
	host, port string
	cause      error
}

func (e *connectError) Unwrap() error { return e.cause }

func (e *connectError) Error() string {
	return fmt.Sprintf("connect to host %s port %s: %s", e.host, e.port, plainly(e.cause))
}

// connect takes only the secrets and the tracing from to, as the rest is in c.
func (d *Dialer) connect(ctx context.Context, c *config, to Endpoint, jumps int) (*sshConn, error) {
	via, err := d.bastionFor(ctx, c, to.Trace, jumps)
	if err != nil {
		return nil, err
	}
	address := net.JoinHostPort(c.hostName(), c.port())
	to.trace("Connecting to %s as %s", address, c.user())
	entry, _ := d.handshakes.LoadOrStore(cmp.Or(c.unlessNone("proxycommand"), address), make(chan struct{}, handshakesPerServer))
	slots := entry.(chan struct{})
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	deadline := time.AfterFunc(c.duration("connecttimeout", defaultTimeout), func() { cancel(errors.New("Connection timed out")) })
	defer deadline.Stop()
	conn, err := d.handshake(ctx, c, via, to, func() { deadline.Reset(loginGrace) })
	denied, final := new(denial), new(refusal)
	switch {
	case err == nil:
		return conn, nil
	case ctx.Err() != nil:
	case errors.As(err, &denied):
		return nil, denied
	case errors.As(err, &final):
		return nil, final
	}
	return nil, &connectError{c.hostName(), c.port(), cmp.Or(context.Cause(ctx), err)}
}

// handshake calls greeted once the host has shown its key.
func (d *Dialer) handshake(ctx context.Context, c *config, via *sshConn, to Endpoint, greeted func()) (*sshConn, error) {
	link, err := openLink(ctx, c, via)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { link.Close() })()
	check := d.newHostCheck(c)
	attempt := &login{dialer: d, config: c, check: check, to: to}
	defer attempt.close()
	settings := c.clientConfig()
	settings.HostKeyAlgorithms = check.preferKnown(settings.HostKeyAlgorithms)
	settings.Auth = attempt.methods()
	var trusted atomic.Bool
	settings.HostKeyCallback = func(_ string, _ net.Addr, key ssh.PublicKey) error {
		if !trusted.Load() {
			greeted()
			to.trace("The host's key is %s", describeKey(key))
		}
		err := check.verify(key)
		trusted.Store(err == nil)
		return err
	}
	conn, channels, requests, err := ssh.NewClientConn(link, c.hostName(), settings)
	if err == nil {
		return newSSHConn(ssh.NewClient(conn, channels, requests), link, c, !check.changed), nil
	}
	link.Close()
	if broken := new(net.OpError); trusted.Load() && !errors.Is(err, io.EOF) && !errors.As(err, &broken) {
		return nil, attempt.denied(err)
	}
	if said := link.proxyErrors.String(); said != "" {
		return nil, fmt.Errorf("%w (ProxyCommand: %s)", err, said)
	}
	return nil, err
}

// plainly words a network error as ssh does, without Go's chain of operations.
func plainly(err error) string {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return "Could not resolve hostname " + lookup.Name + ": " + lookup.Err
	}
	if call, ok := errors.AsType[*os.SyscallError](err); ok {
		return sys.Strerror(call.Err)
	}
	return strings.NewReplacer("ssh: handshake failed: ", "", "EOF", "Connection closed by the host").Replace(err.Error())
}

// bastionFor returns the shared connection to the last hop of ProxyJump, or nil if there is none.
func (d *Dialer) bastionFor(ctx context.Context, c *config, trace func(string), jumps int) (*sshConn, error) {
	if c.unlessNone("proxyjump") == "" {
		return nil, nil
	}
	route := c.jumpRoute()
	if jumps >= maxJumps {
		return nil, &refusal{"ProxyJump goes round in a loop at " + route}
	}
	hop, err := c.lastHop(route)
	if err != nil {
		return nil, err
	}
	entry, _ := d.bastions.LoadOrStore(fmt.Sprint(jumps, c.file, route), &bastion{})
	b := entry.(*bastion)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.conn == nil || !b.conn.Alive(ctx) {
		if b.conn, err = d.connect(ctx, hop, Endpoint{Trace: trace}, jumps+1); err != nil {
			return nil, fmt.Errorf("the bastion %s: %w", hop.alias, err)
		}
	}
	return b.conn, nil
}

func (c *config) jumpRoute() string {
	return c.expand(c.text("proxyjump"), verbatim)
}

// lastHop returns the options for the bastion that is next to the host.
func (c *config) lastHop(route string) (*config, error) {
	hops := strings.Split(route, ",")
	last, user := hops[len(hops)-1], ""
	last, isURL := strings.CutPrefix(last, "ssh://")
	if at := strings.LastIndexByte(last, '@'); at >= 0 && !isURL {
		user, last = last[:at], last[at+1:] // a URL could not hold a name such as CORP\alice
	}
	hop, err := url.Parse("ssh://" + last)
	if err != nil {
		return nil, &refusal{fmt.Sprintf("cannot read ProxyJump %q", route)}
	}
	// As in OpenSSH, a bastion takes its options from the files, not from the command line.
	var args []string
	for pair := range slices.Chunk([]string{"-F", c.file, "-l", cmp.Or(user, hop.User.Username()), "-p", hop.Port(), "-J", strings.Join(hops[:len(hops)-1], ",")}, 2) {
		if pair[1] != "" {
			args = append(args, pair...)
		}
	}
	return resolve(hop.Hostname(), args, c.env)
}

// checkBastions leaves the whole route to the system's ssh if one of its hops needs that.
func (c *config) checkBastions() {
	hop := c
	for range maxJumps {
		if hop.unlessNone("proxyjump") == "" {
			return
		}
		var err error
		if hop, err = hop.lastHop(hop.jumpRoute()); err != nil {
			return // connecting reports it
		}
		c.needsSystem(hop.unsupported)
	}
}

// prepareSigning has Ed25519's table built while the first server is still to answer, and not in the midst of the login.
var prepareSigning = sync.OnceFunc(func() { go ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)) })
