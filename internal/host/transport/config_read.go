package transport

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gplay-project/gplay/internal/base/sshpattern"
	"github.com/gplay-project/gplay/internal/base/sys"
)

const (
	maxIncludeDepth = 16
	blanks          = " \t\r\n\f"
)

// systemFolder is a variable for the tests.
var systemFolder = "/etc/ssh"

// cutOption splits "Name value" or "Name=value", and gives the name in lower case.
func cutOption(line string) (name, text string) {
	line = strings.Trim(line, blanks)
	end := strings.IndexAny(line, blanks+"=")
	if end < 0 {
		end = len(line)
	}
	text = strings.TrimPrefix(strings.TrimLeft(line[end:], blanks), "=")
	return strings.ToLower(line[:end]), strings.TrimLeft(text, blanks)
}

// splitWords reads an option's arguments. Unlike a shell, OpenSSH keeps a backslash unless a quote,
// a backslash or an unquoted space follows it, and takes # for a comment only at the start of a word.
func splitWords(text string) (words []string, ok bool) {
	for {
		if text = strings.TrimLeft(text, " \t"); text == "" || text[0] == '#' {
			return words, true
		}
		var word []byte
		var quote byte
		for ; text != "" && (quote != 0 || text[0] != ' ' && text[0] != '\t'); text = text[1:] {
			switch c := text[0]; {
			case c == '\\' && len(text) > 1 && (strings.IndexByte(`'"\`, text[1]) >= 0 || quote == 0 && text[1] == ' '):
				text = text[1:]
				word = append(word, text[0])
			case quote == 0 && (c == '"' || c == '\''):
				quote = c
			case quote != 0 && c == quote:
				quote = 0
			default:
				word = append(word, c)
			}
		}
		if quote != 0 {
			return nil, false
		}
		words = append(words, string(word))
	}
}

// applyArgs takes in ssh's command-line options.
func (c *config) applyArgs(args []string) {
	for i := 0; i < len(args); i++ {
		letters, isOption := strings.CutPrefix(args[i], "-")
		if !isOption {
			c.needsSystem(args[i])
			return
		}
		for letters != "" && c.applySwitch(letters[0]) {
			letters = letters[1:]
		}
		if letters == "" {
			continue
		}
		argument := letters[1:]
		if argument == "" && i+1 < len(args) {
			i++
			argument = args[i]
		}
		c.applyArg(letters[0], argument)
	}
}

// applySwitch reports whether the letter is an option with no argument. These win over what came before.
func (c *config) applySwitch(letter byte) bool {
	switch letter {
	case '4':
		c.options["addressfamily"] = []string{"inet"}
	case '6':
		c.options["addressfamily"] = []string{"inet6"}
	case 'A':
		c.options["forwardagent"] = []string{"yes"}
	case 'a':
		c.options["forwardagent"] = []string{"no"}
	default:
		return strings.IndexByte("CqvxTt", letter) >= 0
	}
	return true
}

func (c *config) applyArg(letter byte, argument string) {
	named := map[byte]string{'i': "identityfile", 'p': "port", 'l': "user", 'J': "proxyjump", 'c': "ciphers", 'm': "macs"}
	switch letter {
	case 'o':
		name, text := cutOption(argument)
		c.applyOption(name, text, true)
	case 'F':
		c.file = argument
	case 'c', 'm':
		c.options[named[letter]] = []string{argument}
	case 'i', 'p', 'l', 'J':
		c.set(named[letter], argument)
	default:
		c.needsSystem("-" + string(letter))
	}
}

// applyOption takes in a line other than Host, Match and Include. One that is for other hosts
// still has to be right, as a misspelt Host line would give its block to the one before.
func (c *config) applyOption(name, text string, applies bool) {
	name = cmp.Or(otherNames[name], name)
	option, known := options()[name]
	words, ok := splitWords(text)
	switch {
	case !known && sshpattern.MatchesHost(c.text("ignoreunknown"), name):
	case !known || !ok || len(words) == 0 || option.checked && name != "proxycommand" && !option.usable(words):
		c.needsSystem(name)
	case !applies:
	case name == "proxycommand":
		c.set(name, text)
	default:
		c.set(name, words...)
	}
}

// applyFiles takes in the file of -F, or else the user's and the machine's. A "Match final" in
// them asks for a second reading, in which the host goes by its HostName.
func (c *config) applyFiles() error {
	if strings.EqualFold(c.file, "none") {
		return nil
	}
	named := c.env.ExpandPath(c.file)
	if _, err := os.Stat(named); err != nil && c.file != "" {
		return fmt.Errorf("cannot read the SSH configuration: %w", err)
	}
	read := func() {
		if c.file != "" {
			c.applyFile(source{path: named, users: true, applies: true})
			return
		}
		c.applyFile(source{path: c.expandHome("~/.ssh/config"), users: true, applies: true, guarded: true})
		c.applyFile(source{path: filepath.Join(systemFolder, "ssh_config"), applies: true})
	}
	if read(); c.wantsFinal {
		c.finalName = c.hostName()
		read()
	}
	return nil
}

// source is a configuration file, and how it was reached.
type source struct {
	path    string
	users   bool // it is the user's, or was included from that
	applies bool // no block around its Include is for other hosts
	guarded bool // ssh refuses it if others can write to it
	depth   int
}

func (c *config) applyFile(file source) {
	text, err := os.ReadFile(file.path)
	if errors.Is(err, fs.ErrPermission) && file.depth > 0 || file.depth > maxIncludeDepth {
		c.needsSystem("Include " + file.path)
		return
	} else if err != nil {
		return
	}
	if file.guarded && othersMayWrite(file.path) {
		c.needsSystem(file.path + ", which others can write to,")
		return
	}
	defer func(outer string) { c.place = outer }(c.place)
	applies, number := file.applies, 0
	for line := range strings.Lines(string(text)) {
		number++
		name, rest := cutOption(line)
		if name == "" || name[0] == '#' {
			continue
		}
		c.place = fmt.Sprintf(" at %s:%d", file.path, number)
		if name != "host" && name != "match" && name != "include" {
			c.applyOption(name, rest, applies)
			continue
		}
		switch words, _ := splitWords(rest); {
		case len(words) == 0 || slices.Contains(words, ""):
			c.needsSystem(name)
		case name == "host":
			applies = file.applies && sshpattern.MatchesAny(words, cmp.Or(c.finalName, c.alias))
		case name == "match":
			applies = c.matches(rest, words, file.applies)
		default:
			for _, path := range c.included(words, file.users) {
				c.applyFile(source{path: path, users: file.users, applies: applies, guarded: true, depth: file.depth + 1})
			}
		}
	}
}

// othersMayWrite lets a group write if it is the user's own and has no other members, as Debian's ssh does.
func othersMayWrite(path string) bool {
	var info syscall.Stat_t
	if syscall.Stat(path, &info) != nil {
		return false
	}
	if info.Uid != 0 && int(info.Uid) != os.Getuid() || info.Mode&0o002 != 0 {
		return true
	}
	return info.Mode&0o020 != 0 && !isPrivateGroup(int(info.Gid))
}

// included returns the files of an Include line. Here alone ~ follows $HOME, as ssh leaves it to glob(3).
func (c *config) included(patterns []string, users bool) (paths []string) {
	for _, pattern := range patterns {
		switch {
		case strings.Contains(pattern, "%") || strings.Contains(pattern, "${") || pattern[0] == '~' && !users:
			c.needsSystem("Include " + pattern) // its meaning depends on OpenSSH's version
		case filepath.IsAbs(pattern) || pattern[0] == '~':
		case users:
			pattern = "~/.ssh/" + pattern
		default:
			pattern = filepath.Join(systemFolder, pattern)
		}
		pattern = sys.Environ{"HOME=" + cmp.Or(c.env.Get("HOME"), localAccount().Home)}.ExpandUser(pattern)
		found, _ := filepath.Glob(strings.ReplaceAll(pattern, "[!", "[^"))
		slices.Sort(found)
		// Unlike glob(3), Go lets a wildcard match the dot of a hidden name, such as an editor's copy.
		dots := strings.Count(filepath.Clean(pattern), "/.")
		paths = append(paths, slices.DeleteFunc(found, func(path string) bool { return strings.Count(filepath.Clean(path), "/.") > dots })...)
	}
	return paths
}

// matches evaluates a Match line, which cannot hold if the file's own block does not.
func (c *config) matches(text string, words []string, holds bool) bool {
	if strings.Contains(text, `\\`) || strings.Contains(text, "'") && !strings.Contains(strings.ToLower(text), "exec") {
		c.needsSystem("the quoting of Match") // its meaning depends on OpenSSH's version
	}
	for len(words) > 0 {
		word, argument, joined := strings.Cut(words[0], "=")
		criterion, negated := strings.CutPrefix(strings.ToLower(word), "!")
		words = words[1:]
		if !joined && !slices.Contains([]string{"all", "final", "canonical"}, criterion) {
			if len(words) == 0 {
				c.needsSystem("Match " + criterion)
				return false
			}
			argument, words = words[0], words[1:]
		}
		met, known := c.meets(criterion, argument)
		askedLater := slices.Contains([]string{"exec", "localnetwork", "tagged", "command", "sessiontype", "version"}, criterion)
		if !known && (holds || !askedLater) || criterion == "final" && negated || criterion == "all" && len(words) > 0 {
			c.needsSystem("Match " + word)
		}
		holds = holds && known && met != negated
	}
	return holds
}

func (c *config) meets(criterion, list string) (met, known bool) {
	switch criterion {
	case "all":
		return true, true
	case "final":
		c.wantsFinal = true
		return c.finalName != "", true
	case "canonical":
		return c.finalName != "", true
	case "host":
		return sshpattern.MatchesHost(list, c.hostName()), true
	case "originalhost":
		return sshpattern.MatchesHost(list, c.alias), true
	case "user":
		return sshpattern.MatchesAny(strings.Split(list, ","), c.user()), true
	case "localuser":
		return sshpattern.MatchesAny(strings.Split(list, ","), LocalUser()), true
	}
	return false, false
}
