package transport

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/sshpattern"
	"github.com/gplay-project/gplay/internal/base/sys"
)

// config holds the effective OpenSSH options for one host. Tests hold its reading to that of `ssh -G`.
type config struct {
	alias   string              // the name that the user gave
	file    string              // the argument of -F
	options map[string][]string // the words of each, by lower-case name
	env     sys.Environ         // the client's
	// unsupported names the first thing that only the system's ssh can do, or judge.
	unsupported string

	place      string // where the line that is being read is, for a message
	wantsFinal bool   // there was a "Match final"
	finalName  string // the host's name from the second reading on
}

// resolve reads the options for a host as ssh would, given these arguments.
func resolve(address string, args []string, env sys.Environ) (*config, error) {
	c := &config{alias: address, env: env.OrProcess(), options: map[string][]string{}}
	c.applyArgs(args)
	if at := strings.LastIndexByte(address, '@'); at >= 0 {
		c.alias = address[at+1:]
		c.set("user", address[:at])
	}
	if c.alias == "" || c.alias[0] == '-' {
		return nil, fmt.Errorf("%q is not a host's name or address", address)
	}
	if strings.HasPrefix(address, "ssh://") {
		c.needsSystem("an ssh:// address")
	}
	if err := c.applyFiles(); err != nil {
		return nil, err
	}
	c.findSystemNeeds()
	return c, nil
}

// findSystemNeeds looks for what shows only when all options are known.
func (c *config) findSystemNeeds() {
	if c.flag("gssapiauthentication", false) && hasKerberos(c.env) {
		c.needsSystem("GSSAPIAuthentication")
	}
	for _, path := range c.identityFiles() {
		if key := readPublicKey(path + ".pub"); key != nil && strings.HasPrefix(key.Type(), "sk-") {
			c.needsSystem("the security key " + path)
		}
	}
	if strings.Contains(c.user(), "%") || strings.Contains(c.user(), "${") {
		c.needsSystem("User " + c.user()) // OpenSSH expands these from release 10 on
	}
	// These note the tokens, variables and algorithms that gplay lacks.
	for _, name := range []string{"certificatefile", "identityagent", "userknownhostsfile"} {
		c.paths(name)
	}
	c.expand(c.text("proxycommand"), verbatim)
	c.clientConfig()
}

// hasKerberos tells real use of GSSAPI from the distributions' habit of turning it on for everyone.
func hasKerberos(env sys.Environ) bool {
	return env.Get("KRB5CCNAME") != "" || sys.Exists("/tmp/krb5cc_"+strconv.Itoa(os.Getuid())) || sys.Exists("/etc/krb5.keytab")
}

// set follows OpenSSH's rule: the first value wins, but a few options accumulate.
func (c *config) set(name string, words ...string) {
	have := c.options[name]
	switch {
	case name == "identityfile" || name == "certificatefile":
		if !slices.Contains(have, words[0]) {
			c.options[name] = append(have, words[0])
		}
	case name == "sendenv":
		for _, word := range words {
			if pattern, removes := strings.CutPrefix(word, "-"); removes {
				have = slices.DeleteFunc(have, func(old string) bool { return sshpattern.Matches(pattern, old) })
			} else {
				have = append(have, word)
			}
		}
		c.options[name] = have
	case have != nil:
	case name == "proxyjump" && c.options["proxycommand"] != nil:
	case name == "proxycommand" && c.options["proxyjump"] != nil:
	default:
		c.options[name] = words
		if !options()[name].usable(words) || name == "sessiontype" && words[0] != "default" {
			c.needsSystem(name)
		}
	}
}

func (c *config) needsSystem(reason string) {
	if c.unsupported == "" && reason != "" {
		c.unsupported = reason + c.place
	}
}

func (c *config) text(name string) string {
	if words := c.options[name]; len(words) > 0 {
		return words[0]
	}
	return ""
}

// unlessNone is text for an option that "none" turns off.
func (c *config) unlessNone(name string) string {
	if strings.EqualFold(c.text(name), "none") {
		return ""
	}
	return c.text(name)
}

func (c *config) flag(name string, otherwise bool) bool {
	switch strings.ToLower(c.text(name)) {
	case "yes", "true":
		return true
	case "no", "false":
		return false
	}
	return otherwise
}

func (c *config) number(name string, otherwise int) int {
	if n, err := strconv.Atoi(c.text(name)); err == nil && n > 0 {
		return n
	}
	return otherwise
}

func (c *config) duration(name string, otherwise time.Duration) time.Duration {
	if d, err := parseTime(c.text(name)); err == nil && d > 0 {
		return d
	}
	return otherwise
}

// localAccount is the entry in passwd, from which ssh takes the home whatever $HOME says.
var localAccount = sync.OnceValue(func() sys.User {
	if account, found := sys.LookupUID(context.Background(), os.Getuid()); found {
		return account
	}
	return sys.User{Name: os.Getenv("USER"), Home: os.Getenv("HOME"), GID: os.Getgid()}
})

// LocalUser returns the name of the account that gplay runs as.
func LocalUser() string { return localAccount().Name }

func isPrivateGroup(gid int) bool {
	group, _ := sys.LookupGID(context.Background(), gid)
	hasOthers := slices.ContainsFunc(group.Members, func(name string) bool { return name != LocalUser() })
	return gid == localAccount().GID && group.Name == LocalUser() && !hasOthers
}

func (c *config) user() string { return cmp.Or(c.text("user"), LocalUser()) }
func (c *config) port() string { return cmp.Or(c.text("port"), "22") }

func (c *config) hostName() string {
	if c.finalName != "" {
		return c.finalName
	}
	name := c.alias
	if given := c.text("hostname"); given != "" {
		name = strings.NewReplacer("%%", "%", "%h", c.alias).Replace(given)
	}
	if _, err := netip.ParseAddr(name); err == nil {
		return name // an interface's name may follow
	}
	return strings.ToLower(name)
}

var (
	tokenPattern           = lazy.Regexp(`%.?`)
	tokenOrVariablePattern = lazy.Regexp(`%.?|\$\{[^}]*\}`)
)

func verbatim(text string) string { return text }

// expand replaces OpenSSH's % tokens, passing each value through quote.
func (c *config) expand(text string, quote func(string) string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	return tokenPattern().ReplaceAllStringFunc(text, func(token string) string { return quote(c.token(token)) })
}

// token returns the value of %x or ${NAME}.
func (c *config) token(token string) string {
	if name, isVariable := strings.CutPrefix(token, "${"); isVariable {
		if text, set := c.env.Lookup(strings.TrimSuffix(name, "}")); set {
			return text
		}
	}
	machine, _ := os.Hostname()
	short, _, _ := strings.Cut(machine, ".")
	text, known := map[string]string{
		"%%": "%", "%h": c.hostName(), "%n": c.alias, "%p": c.port(), "%r": c.user(),
		"%k": cmp.Or(strings.ToLower(c.text("hostkeyalias")), c.alias),
		"%d": localAccount().Home, "%u": LocalUser(), "%i": strconv.Itoa(os.Getuid()), "%l": machine, "%L": short,
	}[token]
	if !known {
		c.needsSystem(token)
	}
	return text
}

func (c *config) expandHome(path string) string {
	return sys.Environ{"HOME=" + localAccount().Home}.ExpandUser(path)
}

// paths returns the files that an option names, or else the defaults.
func (c *config) paths(name string, defaults ...string) (paths []string) {
	words := c.options[name]
	if len(words) == 0 {
		words = defaults
	}
	for _, word := range words {
		if strings.EqualFold(word, "none") {
			continue
		}
		if word = c.expandHome(word); name != "globalknownhostsfile" && strings.ContainsAny(word, "%$") {
			word = tokenOrVariablePattern().ReplaceAllStringFunc(word, c.token)
		}
		paths = append(paths, word)
	}
	return paths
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

// algorithms applies an option such as Ciphers, with its +, - and ^ forms, to the defaults.
func (c *config) algorithms(name string, defaults, insecure []string) []string {
	list := c.text(name)
	if list == "" {
		return defaults
	}
	var named []string
	for pattern := range strings.SplitSeq(strings.TrimLeft(list, "+-^"), ",") {
		for _, algorithm := range slices.Concat(defaults, insecure) {
			if sshpattern.Matches(pattern, algorithm) && !slices.Contains(named, algorithm) {
				named = append(named, algorithm)
			}
		}
	}
	unnamed := slices.DeleteFunc(slices.Clone(defaults), func(a string) bool { return slices.Contains(named, a) })
	switch list[0] {
	case '+':
		return slices.Concat(defaults, named)
	case '^':
		return slices.Concat(named, unnamed)
	case '-':
		named = unnamed
	}
	if len(named) == 0 {
		c.needsSystem(name)
	}
	return named
}

// allows applies an option that lists signature algorithms, such as PubkeyAcceptedAlgorithms.
func (c *config) allows(name, algorithm string) bool {
	list := c.text(name)
	if list == "" || list[0] == '+' || list[0] == '^' {
		return true
	}
	list, removes := strings.CutPrefix(list, "-")
	return sshpattern.MatchesAny(strings.Split(list, ","), algorithm) != removes
}
