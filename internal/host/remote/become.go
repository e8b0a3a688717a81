package remote

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

// sudoPrompt replaces sudo's own, which depends on the language and on sudoers.
const sudoPrompt = "[gplay] become password:"

// IsBuiltInBecome reports whether a become method needs no plugin.
func IsBuiltInBecome(method string) bool {
	return method == "sudo" || method == "su" || method == "doas"
}

// needsTerminal reports whether the program is known to need one before it has said so.
func (b Become) needsTerminal() bool {
	return b.Method == "doas" && b.Password != "" || b.Plugin != nil && b.Plugin.NeedsTerminal()
}

// wrap returns the command line that runs a script as the become user.
func (b Become) wrap(script string) (string, error) {
	command := "/bin/sh -c " + shlex.Quote(script)
	if b.Method == "" {
		return "exec " + command, nil
	}
	if strings.HasPrefix(b.User, "-") {
		return "", fmt.Errorf("become_user %q is not a user's name", b.User)
	}
	program, user := cmp.Or(b.Executable, b.Method), shlex.Quote(b.User)
	var words []string
	switch b.Method {
	case "sudo":
		flags := cmp.Or(b.Flags, "-H -S -n")
		if b.Password != "" {
			flags = interactive(flags)
		}
		words = []string{program, flags, "-p", shlex.Quote(sudoPrompt), "-u", user, command}
	case "su":
		words = []string{program, b.Flags, user, "-c", shlex.Quote("exec " + command)}
	case "doas":
		if words = []string{program, b.Flags, "-u", user, command}; b.Password == "" {
			words = slices.Insert(words, 2, "-n")
		}
	default:
		if b.Plugin != nil {
			return b.Plugin.Wrap("exec " + command)
		}
		return "", &UnsupportedError{Message: cmp.Or(b.Lack, fmt.Sprintf("gplay does not support the become method %q: use sudo, su or doas", b.Method)), BecomeMethod: b.Method}
	}
	if b.Dir != "" {
		words = slices.Insert(words, 0, "cd", shlex.Quote(b.Dir), "&&")
	}
	return strings.Join(words, " "), nil
}

var nonInteractiveFlag = lazy.Regexp(`^(?:--non-interactive|(-[AbBEHikKPSs]*)n([A-Za-z]*))$`)

// interactive drops sudo's -n, which would forbid asking for the password, and leaves the rest as written.
func interactive(flags string) string {
	words := strings.Split(flags, " ")
	for i, word := range words {
		if rest := nonInteractiveFlag().ReplaceAllString(word, "$1$2"); rest != word {
			words[i] = strings.TrimSuffix(rest, "-")
		}
	}
	return strings.Join(words, " ")
}

var passwordPrompt = lazy.Regexp(`(?i)(passwor[dt]|mot de passe|contraseña|senha|wachtwoord|hasło|heslo|lösenord|salasana|` +
	`adgangskode|passord|parola|jelszó|lozinka|pasahitza|slaptažodis|sandi|wagwoord|contrasinal|contrasenya|mật khẩu|` +
	`κωδικός|ססמה|סיסמה|शब्दकूट|कूटशब्द|गुप्तशब्द|парол[ьа]|лозинка|密码|密碼|口令|パスワード|암호)[^\n]*[:：] ?$`)

// isPrompt reports whether unfinished output asks for the password.
func (b Become) isPrompt(output string) bool {
	if b.Plugin != nil && strings.TrimSpace(output) != "" {
		if prompts, _, _ := b.Plugin.Read(output); prompts {
			return true
		}
	}
	if b.Method == "sudo" {
		// sudo-rs shows "[sudo: PROMPT] Password: ", of which the last part is PAM's.
		_, rest, found := strings.Cut(output, sudoPrompt)
		return found && (strings.TrimSpace(rest) == "" || rest[0] == ']')
	}
	for prompt := range strings.SplitSeq(b.Prompts, "\n") {
		if prompt != "" && strings.HasSuffix(strings.TrimRight(output, ":： "), strings.TrimRight(prompt, ":： ")) {
			return true
		}
	}
	return b.Method != "" && passwordPrompt().MatchString(output)
}

// wantsTerminal recognises sudo's requiretty, and the su and doas that read only from a terminal.
func wantsTerminal(output string) bool {
	return strings.Contains(output, "tty") || strings.Contains(output, "terminal")
}

// failure words what a become program said before it gave up.
func (b Become) failure(status int, said string, sentPassword bool) error {
	mentions := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
	}
	var incorrect, missing bool
	if b.Plugin != nil {
		_, incorrect, missing = b.Plugin.Read(said)
	}
	switch {
	case incorrect || missing:
		return b.passwordError(sentPassword)
	case b.Password == "" && mentions("password is required", "Authorization required", "Authentication required", "authentication is required"):
		return b.passwordError(false)
	case sentPassword && mentions("Authentication fail", "incorrect password", "Sorry"):
		return b.passwordError(true)
	}
	return fmt.Errorf("Failed to become %s with %s (status %d): %s", b.User, b.Method, status, said)
}

func (b Become) passwordError(sent bool) error {
	if sent {
		return fmt.Errorf("Incorrect %s %w", b.Method, ErrBecomePassword)
	}
	return fmt.Errorf("Missing %s %w", b.Method, ErrBecomePassword)
}

// ErrBecomePassword is wrapped by the error for one that is missing or wrong.
var ErrBecomePassword = errors.New("password")

// UnsupportedError is the error for a connection or a become method that gplay lacks.
type UnsupportedError struct {
	Message      string
	BecomeMethod string // if that is what it lacks
}

func (e *UnsupportedError) Error() string { return e.Message }

// Check returns the error that starting an agent in this way would give before anything is run.
func (b Become) Check() error {
	if b.Plugin != nil {
		return nil
	}
	_, err := b.wrap("")
	return err
}
