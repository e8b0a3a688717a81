package transport

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

// Login says how to log in to a host, in Ansible's terms.
type Login struct {
	Local           bool   // the local connection; the other fields but Timeout are then unused
	Address         string // ansible_host; may be an alias in ~/.ssh/config
	Port            int    // zero leaves it to the SSH configuration
	User, Password  string
	PasswordPrompt  string // what the system's ssh prints to ask for the password, if not the usual
	PKCS11Provider  string // a token's library; Password is then its PIN
	KeyFile         string
	Key, Passphrase string // a private key's text, which takes KeyFile's place
	FirstSSHArgs    string // ssh_args, which win over Port and User
	SSHArgs         string // ssh_common_args and ssh_extra_args, which do not
	SSHExecutable   string // empty means gplay's own client where it can serve, and otherwise "ssh"
	HostKeyChecking bool
	Timeout         time.Duration // for connecting
	Retries         int           // further attempts at connecting
	RemoteTmp       string        // ansible_remote_tmp; empty means the default
	SystemTmp       string        // ansible_system_tmpdirs, one on each line; empty means the default
	Traced          bool          // the user wants to see how logging in goes
	Container       Container     // if it has a Kind, the fields for SSH are unused
}

// Endpoint is a Login with what the client needs to make it.
type Endpoint struct {
	Login
	Environ sys.Environ // the client's; nil means the process's
	// Trace, if set, is told how the login goes.
	Trace func(message string)
}

func (e Endpoint) trace(format string, args ...any) {
	if e.Trace != nil {
		e.Trace(fmt.Sprintf(format, args...))
	}
}

// arguments returns the options that Ansible would give ssh, in its order: an earlier one wins.
func (e Endpoint) arguments() ([]string, error) {
	first, firstErr := shlex.Split(e.FirstSSHArgs)
	last, lastErr := shlex.Split(e.SSHArgs)
	if err := cmp.Or(firstErr, lastErr); err != nil {
		return nil, fmt.Errorf("cannot read the SSH arguments: %w", err)
	}
	var args []string
	add := func(wanted bool, options ...string) {
		for _, option := range options {
			if wanted {
				args = append(args, "-o", option)
			}
		}
	}
	quoted := func(text string) string { return `"` + strings.ReplaceAll(text, `"`, `\"`) + `"` }
	const noPasswords, noQuestions = "PasswordAuthentication=no", "KbdInteractiveAuthentication=no"

	add(e.usesToken(), noPasswords, noQuestions, "PreferredAuthentications=publickey", "PKCS11Provider="+quoted(e.PKCS11Provider))
	args = append(args, first...)
	add(!e.HostKeyChecking, "StrictHostKeyChecking=no")
	add(e.Port != 0, "Port="+strconv.Itoa(e.Port))
	add(e.Key != "", "IdentitiesOnly=yes")
	add(e.Key == "" && e.KeyFile != "", "IdentityFile="+quoted(e.Environ.OrProcess().ExpandPath(e.KeyFile)))
	add(e.Password == "", noPasswords, noQuestions, "PreferredAuthentications=gssapi-with-mic,gssapi-keyex,hostbased,publickey")
	add(e.User != "", "User="+quoted(e.User))
	// The timeout comes last, as Ansible's default would otherwise hide a ConnectTimeout that the user wrote.
	seconds := (cmp.Or(e.Timeout, defaultTimeout) + time.Second - 1) / time.Second
	return slices.Concat(args, last, []string{"-o", fmt.Sprintf("ConnectTimeout=%d", seconds)}), nil
}

func (e Endpoint) usesToken() bool { return e.PKCS11Provider != "" && e.Password != "" }

// resolve returns ssh's arguments, and the options that follow from them.
func (e Endpoint) resolve() (args []string, c *config, err error) {
	if args, err = e.arguments(); err != nil {
		return nil, nil, err
	}
	if c, err = resolve(e.Address, args, e.Environ); err != nil {
		return nil, nil, err
	}
	c.checkBastions()
	if e.SSHExecutable != "" && e.SSHExecutable != "ssh" {
		c.unsupported = "ssh_executable"
	}
	return args, c, nil
}
