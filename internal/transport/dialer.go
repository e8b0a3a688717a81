package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/gplay-project/gplay/internal/shlex"
)

const (
	// sshd starts to drop connections when ten have yet to log in.
	handshakesPerServer = 8
	defaultTimeout      = 10 * time.Second
	// loginGrace limits a login, in which the user may be typing a passphrase.
	loginGrace = 2 * time.Minute
	retryPause = time.Second
	maxJumps   = 8
)

// Endpoint says how to log in to a host, in Ansible's terms.
type Endpoint struct {
	Address         string
	Port            int
	User, Password  string
	KeyFile         string
	Args            string // as on ssh's command line
	Executable      string // an ssh program that must be used
	HostKeyChecking bool
	Timeout         time.Duration
	Retries         int
}

// arguments returns the options that ssh would be given. An earlier one wins over a later one.
func (e Endpoint) arguments() ([]string, error) {
	extra, err := shlex.Split(e.Args)
	if err != nil {
		return nil, fmt.Errorf("cannot read the SSH arguments: %w", err)
	}
	var args []string
	if e.Port != 0 {
		args = append(args, "-o", "Port="+strconv.Itoa(e.Port))
	}
	if e.User != "" {
		args = append(args, "-l", e.User)
	}
	if e.KeyFile != "" {
		args = append(args, "-i", e.KeyFile)
	}
	args = append(args, extra...)
	if !e.HostKeyChecking {
		args = append(args, "-o", "StrictHostKeyChecking=no")
	}
	seconds := (cmp.Or(e.Timeout, defaultTimeout) + time.Second - 1) / time.Second
	return append(args, "-o", fmt.Sprintf("ConnectTimeout=%d", seconds)), nil
}

// refusal is a failure that trying again cannot mend.
type refusal struct{ message string }

func (r *refusal) Error() string { return r.message }

// Dialer opens SSH connections, and shares keys, known hosts and bastions between them.
// The zero value is ready, and any of its functions may be nil.
type Dialer struct {
	Warn       func(message string)
	Passphrase func(keyFile string) (string, error)
	Confirm    func(question string) bool

	knownHosts knownHosts
	prompting  sync.Mutex
	identities sync.Map // a key file's text → func() *identity
	handshakes sync.Map // a server or proxy → chan struct{}
	bastions   sync.Map // a ProxyJump route → *bastion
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
	args, err := to.arguments()
	if err != nil {
		return nil, err
	}
	c, err := resolve(to.Address, args)
	if err != nil {
		return nil, err
	}
	c.checkBastions()
	if to.Executable != "" && to.Executable != "ssh" || c.unsupported != "" {
		return newSystemSSH(to, args, c)
	}
	for left := c.number("connectionattempts", 1) + to.Retries; ; left-- {
		conn, err := d.connect(ctx, c, to.Password, 0)
		if err == nil {
			return conn, nil
		}
		if final := new(refusal); left <= 1 || errors.As(err, &final) {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(retryPause):
		}
	}
}

func resolve(address string, args []string) (*config, error) {
	c := &config{alias: address, options: map[string][]string{}}
	c.applyArgs(args)
	if at := strings.LastIndexByte(address, '@'); at >= 0 {
		c.alias = address[at+1:]
		c.set("user", shlex.Quote(address[:at]))
	}
	if c.alias == "" || c.alias[0] == '-' {
		return nil, fmt.Errorf("%q is not a host's name or address", address)
	}
	if err := c.applyFiles(); err != nil {
		return nil, err
	}
	if c.flag("gssapiauthentication", false) && hasKerberos() {
		c.needsSystem("GSSAPIAuthentication")
	}
	for _, path := range c.identityFiles() {
		if key := readPublicKey(path + ".pub"); key != nil && strings.HasPrefix(key.Type(), "sk-") {
			c.needsSystem("the security key " + path)
		}
	}
	if forward := c.text("forwardagent"); forward != "" && c.flag("forwardagent", true) != c.flag("forwardagent", false) {
		c.needsSystem("ForwardAgent " + forward)
	}
	c.clientConfig() // finds the algorithms that only the system's ssh has
	return c, nil
}

// hasKerberos tells real use of GSSAPI from the distributions' habit of turning it on for everyone.
func hasKerberos() bool {
	_, noTicket := os.Stat("/tmp/krb5cc_" + strconv.Itoa(os.Getuid()))
	_, noRealm := os.Stat("/etc/krb5.keytab")
	return os.Getenv("KRB5CCNAME") != "" || noTicket == nil || noRealm == nil
}

func (c *config) clientConfig() *ssh.ClientConfig {
	secure, insecure := ssh.SupportedAlgorithms(), ssh.InsecureAlgorithms()
	return &ssh.ClientConfig{
		User: c.user(),
		Config: ssh.Config{
			Ciphers:      c.algorithms("ciphers", secure.Ciphers, insecure.Ciphers),
			MACs:         c.algorithms("macs", secure.MACs, insecure.MACs),
			KeyExchanges: c.algorithms("kexalgorithms", secure.KeyExchanges, insecure.KeyExchanges),
		},
		HostKeyAlgorithms: c.algorithms("hostkeyalgorithms", secure.HostKeys, insecure.HostKeys),
	}
}

func (d *Dialer) connect(ctx context.Context, c *config, password string, jumps int) (*sshConn, error) {
	via, err := d.bastionFor(ctx, c, jumps)
	if err != nil {
		return nil, err
	}
	address := net.JoinHostPort(c.hostName(), c.port())
	entry, _ := d.handshakes.LoadOrStore(cmp.Or(c.raw("proxycommand"), address), make(chan struct{}, handshakesPerServer))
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
	conn, err := d.handshake(ctx, c, via, password, func() { deadline.Reset(loginGrace) })
	if final := new(refusal); err == nil {
		return conn, nil
	} else if errors.As(err, &final) && ctx.Err() == nil {
		return nil, final
	}
	return nil, fmt.Errorf("connect to host %s port %s: %s", c.hostName(), c.port(), plainly(cmp.Or(context.Cause(ctx), err)))
}

// handshake calls greeted once the host has shown its key.
func (d *Dialer) handshake(ctx context.Context, c *config, via *sshConn, password string, greeted func()) (*sshConn, error) {
	link, err := openLink(ctx, c, via)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { link.Close() })()
	check := d.newHostCheck(c)
	attempt := &login{dialer: d, config: c, check: check, password: password}
	defer attempt.close()
	settings := c.clientConfig()
	if c.text("hostkeyalgorithms") == "" || strings.ContainsAny(c.text("hostkeyalgorithms")[:1], "+-") {
		settings.HostKeyAlgorithms = check.preferKnown(settings.HostKeyAlgorithms)
	}
	settings.Auth = attempt.methods()
	var trusted atomic.Bool
	settings.HostKeyCallback = func(_ string, _ net.Addr, key ssh.PublicKey) error {
		if !trusted.Load() {
			greeted()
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
	var lookup *net.DNSError
	var call *os.SyscallError
	switch {
	case errors.As(err, &lookup):
		return "Could not resolve hostname " + lookup.Name + ": " + lookup.Err
	case errors.As(err, &call):
		text := call.Err.Error()
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.NewReplacer("ssh: handshake failed: ", "", "EOF", "Connection closed by the host").Replace(err.Error())
}

// bastionFor returns the shared connection to the last hop of ProxyJump, or nil if there is none.
func (d *Dialer) bastionFor(ctx context.Context, c *config, jumps int) (*sshConn, error) {
	if c.raw("proxyjump") == "" {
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
		if b.conn, err = d.connect(ctx, hop, "", jumps+1); err != nil {
			return nil, fmt.Errorf("the bastion %s: %w", hop.alias, err)
		}
	}
	return b.conn, nil
}

func (c *config) jumpRoute() string {
	return c.expand(c.text("proxyjump"), func(s string) string { return s })
}

// lastHop returns the options for the bastion that is next to the host.
func (c *config) lastHop(route string) (*config, error) {
	hops := strings.Split(route, ",")
	hop, err := url.Parse("ssh://" + strings.TrimPrefix(hops[len(hops)-1], "ssh://"))
	if err != nil {
		return nil, &refusal{fmt.Sprintf("cannot read ProxyJump %q", route)}
	}
	// As in OpenSSH, a bastion takes its options from the files, not from the command line.
	var args []string
	for pair := range slices.Chunk([]string{"-F", c.file, "-l", hop.User.Username(), "-p", hop.Port(), "-J", strings.Join(hops[:len(hops)-1], ",")}, 2) {
		if pair[1] != "" {
			args = append(args, pair...)
		}
	}
	return resolve(hop.Hostname(), args)
}

// checkBastions leaves the whole route to the system's ssh if one of its hops needs that.
func (c *config) checkBastions() {
	hop := c
	for range maxJumps {
		if hop.raw("proxyjump") == "" {
			return
		}
		var err error
		if hop, err = hop.lastHop(hop.jumpRoute()); err != nil {
			return // connecting reports it
		}
		c.needsSystem(hop.unsupported)
	}
}
