package transport

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/shlex"
	"github.com/gplay-project/gplay/internal/sys"
)

const maxIncludeDepth = 16

// ownOptions are the OpenSSH options that gplay's client implements.
const ownOptions = ` addressfamily batchmode certificatefile challengeresponseauthentication ciphers
	connectionattempts connecttimeout forwardagent globalknownhostsfile gssapiauthentication hashknownhosts
	hostkeyalgorithms hostkeyalias hostname identitiesonly identityagent identityfile
	kbdinteractiveauthentication kexalgorithms macs passwordauthentication port preferredauthentications
	proxycommand proxyjump pubkeyauthentication sendenv serveralivecountmax serveraliveinterval setenv
	stricthostkeychecking user userknownhostsfile `

// harmlessOptions concern multiplexing, comfort or tuning, and change no outcome.
const harmlessOptions = ` addkeystoagent checkhostip compression controlmaster controlpath controlpersist
	escapechar forwardx11 forwardx11trusted gssapidelegatecredentials ignoreunknown ipqos loglevel
	numberofpasswordprompts protocol requesttty tcpkeepalive updatehostkeys useroaming visualhostkey `

// config holds the effective OpenSSH options for one host, by lower-case name.
type config struct {
	alias   string // the name that the user gave
	file    string // the argument of -F
	options map[string][]string
	// unsupported names the first thing that only the system's ssh can do.
	unsupported string
}

// set follows OpenSSH's rule: the first value wins, but a few options accumulate.
func (c *config) set(name, text string) {
	name = strings.ToLower(name)
	switch {
	case slices.Contains([]string{"identityfile", "certificatefile", "sendenv"}, name):
		c.options[name] = append(c.options[name], text)
	case c.options[name] != nil:
	case name == "proxyjump" && c.options["proxycommand"] != nil, name == "proxycommand" && c.options["proxyjump"] != nil:
	default:
		c.options[name] = []string{text}
		if !slices.Contains(knownOptions(), name) {
			c.needsSystem(name)
		}
	}
}

var knownOptions = sync.OnceValue(func() []string { return strings.Fields(ownOptions + harmlessOptions) })

func (c *config) needsSystem(reason string) { c.unsupported = cmp.Or(c.unsupported, reason) }

// raw returns an option as written, with "none" as empty.
func (c *config) raw(name string) string {
	if values := c.options[name]; len(values) > 0 && !strings.EqualFold(values[0], "none") {
		return values[0]
	}
	return ""
}

// words returns all the unquoted words of an option.
func (c *config) words(name string) (all []string) {
	for _, text := range c.options[name] {
		words, _ := shlex.SplitComments(text)
		all = append(all, words...)
	}
	return all
}

func (c *config) text(name string) string {
	if words := c.words(name); len(words) > 0 {
		return words[0]
	}
	return ""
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
	if d, err := time.ParseDuration(c.text(name)); err == nil && d > 0 {
		return d
	}
	return cmp.Or(time.Duration(c.number(name, 0))*time.Second, otherwise)
}

// LocalUser returns the name of the account that gplay runs as.
var LocalUser = sync.OnceValue(func() string {
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return os.Getenv("USER")
})

func (c *config) user() string { return cmp.Or(c.text("user"), LocalUser()) }
func (c *config) port() string { return cmp.Or(c.text("port"), "22") }

func (c *config) hostName() string {
	return strings.NewReplacer("%%", "%", "%h", c.alias).Replace(cmp.Or(c.text("hostname"), c.alias))
}

// expand replaces OpenSSH's % tokens, passing each value through quote.
func (c *config) expand(text string, quote func(string) string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	machine, _ := os.Hostname()
	short, _, _ := strings.Cut(machine, ".")
	return strings.NewReplacer("%%", "%",
		"%h", quote(c.hostName()), "%n", quote(c.alias), "%p", quote(c.port()), "%r", quote(c.user()),
		"%k", quote(cmp.Or(c.text("hostkeyalias"), c.alias)), "%d", quote(os.Getenv("HOME")), "%u", quote(LocalUser()),
		"%i", strconv.Itoa(os.Getuid()), "%l", quote(machine), "%L", quote(short),
	).Replace(text)
}

// paths returns the files that an option names, or else the defaults.
func (c *config) paths(name string, defaults ...string) (paths []string) {
	words := c.words(name)
	if len(words) == 0 {
		words = defaults
	}
	for _, word := range words {
		if word != "none" {
			paths = append(paths, expandPath(c.expand(word, func(s string) string { return s })))
		}
	}
	return paths
}

func expandPath(path string) string { return sys.Environ(os.Environ()).ExpandPath(path) }

// cutOption splits "Name value" or "Name=value".
func cutOption(line string) (name, text string) {
	line = strings.TrimSpace(line)
	end := strings.IndexAny(line, " \t=")
	if end < 0 {
		return line, ""
	}
	return line[:end], strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line[end:]), "="))
}

// applyArgs takes in ssh's command-line options.
func (c *config) applyArgs(args []string) {
	named := map[byte]string{'i': "identityfile", 'p': "port", 'l': "user", 'J': "proxyjump", 'c': "ciphers", 'm': "macs"}
	switches := map[byte]string{'4': "addressfamily inet", '6': "addressfamily inet6", 'A': "forwardagent yes", 'a': "forwardagent no"}
	for i := 0; i < len(args); i++ {
		letters, isOption := strings.CutPrefix(args[i], "-")
		if !isOption {
			c.needsSystem(args[i])
			return
		}
		for letters != "" {
			letter := letters[0]
			letters = letters[1:]
			if option, ok := switches[letter]; ok {
				c.set(cutOption(option))
				continue
			}
			if strings.IndexByte("CqvxTt", letter) >= 0 {
				continue
			}
			argument := letters
			if letters = ""; argument == "" && i+1 < len(args) {
				i++
				argument = args[i]
			}
			switch {
			case letter == 'o':
				c.set(cutOption(argument))
			case letter == 'F':
				c.file = argument
			case named[letter] != "":
				c.set(named[letter], shlex.Quote(argument))
			default:
				c.needsSystem("-" + string(letter))
			}
		}
	}
}

// applyFiles takes in the file of -F, or else the user's and the machine's.
func (c *config) applyFiles() error {
	home := expandPath("~/.ssh")
	switch c.file {
	case "none":
		return nil
	case "":
		c.applyFile(filepath.Join(home, "config"), home, 0)
		c.applyFile("/etc/ssh/ssh_config", "/etc/ssh", 0)
		return nil
	}
	path := expandPath(c.file)
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("cannot read the SSH configuration: %w", err)
	}
	c.applyFile(path, home, 0)
	return nil
}

func (c *config) applyFile(path, includeDir string, depth int) {
	text, err := os.ReadFile(path)
	if err != nil || depth > maxIncludeDepth {
		return
	}
	applies := true
	for line := range strings.Lines(string(text)) {
		name, rest := cutOption(line)
		if name == "" || name[0] == '#' {
			continue
		}
		words, _ := shlex.SplitComments(rest)
		switch name = strings.ToLower(name); {
		case name == "host":
			applies = matchesAny(words, c.alias)
		case name == "match":
			applies = c.matches(words)
		case applies && name == "include":
			for _, pattern := range words {
				if pattern = expandPath(pattern); !filepath.IsAbs(pattern) {
					pattern = filepath.Join(includeDir, pattern)
				}
				files, _ := filepath.Glob(pattern)
				for _, file := range files {
					c.applyFile(file, includeDir, depth+1)
				}
			}
		case applies:
			c.set(name, rest)
		}
	}
}

// matches evaluates the criteria of a Match line.
func (c *config) matches(words []string) bool {
	subjects := map[string]string{"host": c.hostName(), "originalhost": c.alias, "user": c.user(), "localuser": LocalUser()}
	for len(words) > 0 {
		criterion, negated := strings.CutPrefix(strings.ToLower(words[0]), "!")
		subject, known := subjects[criterion]
		switch {
		case criterion == "all":
			return !negated
		case !known || len(words) < 2:
			c.needsSystem("Match " + criterion)
			return false
		case matchesAny(strings.Split(words[1], ","), subject) == negated:
			return false
		}
		words = words[2:]
	}
	return true
}

// matchesAny applies a list of patterns with * and ?, in which a leading ! vetoes.
func matchesAny(patterns []string, subject string) (found bool) {
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		matched := strings.EqualFold(pattern, subject)
		if strings.ContainsAny(pattern, "*?") {
			matched, _ = filepath.Match(strings.ReplaceAll(strings.ToLower(pattern), "[", `\[`), strings.ToLower(subject))
		}
		if matched && negated {
			return false
		}
		found = found || matched
	}
	return found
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
			if matchesAny([]string{pattern}, algorithm) {
				named = append(named, algorithm)
			}
		}
	}
	switch list[0] {
	case '+':
		return slices.Concat(defaults, named)
	case '^':
		return slices.Concat(named, defaults)
	case '-':
		named = slices.DeleteFunc(slices.Clone(defaults), func(a string) bool { return slices.Contains(named, a) })
	}
	if len(named) == 0 {
		c.needsSystem(name)
	}
	return named
}
