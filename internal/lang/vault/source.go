package vault

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
)

// A Prompt asks the user for a password, showing the given question.
type Prompt func(question string) ([]byte, error)

// AddSource adds the password that a --vault-id argument names: "source" or "id@source". The source
// is a file, a program, "prompt", or "prompt_ask_vault_pass" for --ask-vault-pass. prompt may be nil.
func (k *Keyring) AddSource(argument string, prompt Prompt) error {
	id, source := splitSource(argument)
	question := "Vault password: "
	switch source {
	case "prompt":
		question = "Vault password (" + id + "): "
	case "prompt_ask_vault_pass":
	default:
		return k.AddFile(id, source)
	}
	if prompt == nil {
		return fmt.Errorf("cannot ask for the vault password of %q here", id)
	}
	password, err := prompt(question)
	if err != nil {
		return fmt.Errorf("read the vault password: %w", err)
	}
	return k.addChecked(id, bytes.TrimSpace(password), "the prompt")
}

func splitSource(argument string) (id, source string) {
	id, source, labelled := strings.Cut(argument, "@")
	if !labelled {
		id, source = "", argument
	}
	return cmp.Or(id, DefaultID), source
}

func resolve(path string, env sys.Environ) (string, error) {
	return sys.Abs(env.OrProcess().ExpandUser(path))
}

func isExecutable(info os.FileInfo) bool { return info.Mode().IsRegular() && info.Mode()&0o111 != 0 }

// IsLocked reports whether an error is for want of the right password.
func IsLocked(err error) bool {
	return errors.Is(err, ErrNoSecrets) || errors.Is(err, ErrWrongPassword)
}

// IsProgram reports whether AddSource would run a program for an argument.
func IsProgram(argument string, env sys.Environ) bool {
	_, source := splitSource(argument)
	path, _ := resolve(source, env)
	info, err := os.Stat(path)
	return err == nil && isExecutable(info)
}

// AddFile adds the password in a file, or that an executable file prints. A program whose name
// ends in -client is told the id. The file may itself be encrypted with a password added earlier.
func (k *Keyring) AddFile(id, path string) error {
	path, err := resolve(path, k.Environ)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("The vault password file %s was not found", path)
	}
	var password []byte
	if err == nil && isExecutable(info) {
		password, err = k.runScript(cmp.Or(id, DefaultID), path)
	} else {
		password, err = k.readFile(path)
	}
	if err != nil {
		return err
	}
	return k.addChecked(id, bytes.Trim(password, "\r\n"), path)
}

func (k *Keyring) addChecked(id string, password []byte, from string) error {
	if len(password) == 0 {
		return fmt.Errorf("Invalid vault password was provided from %s: it is empty", from)
	}
	k.Add(id, password)
	return nil
}

func (k *Keyring) readFile(path string) ([]byte, error) {
	data, err := sys.ReadInput(context.Background(), path)
	data = bytes.Trim(data, " \t\r\n\v\f")
	if err == nil && IsEncrypted(data) {
		data, err = k.Decrypt(data)
	}
	if err != nil {
		return nil, fmt.Errorf("Could not read vault password file %s: %w", path, err)
	}
	return data, nil
}

func (k *Keyring) runScript(id, path string) ([]byte, error) {
	const unknownIDStatus = 2
	script := exec.Command(path)
	script.Env = k.Environ
	isClient := strings.HasSuffix(strings.TrimSuffix(path, filepath.Ext(path)), "-client")
	if isClient {
		script.Args = append(script.Args, "--vault-id", id)
	}
	script.Stdin, script.Stderr = os.Stdin, os.Stderr // It may ask the user something.
	password, err := script.Output()
	var exit *exec.ExitError
	switch {
	case err == nil:
		return password, nil
	case !errors.As(err, &exit):
		return nil, fmt.Errorf("Problem running vault password script %s (%w). If this is not a script, remove the executable bit from the file", path, err)
	case isClient && exit.ExitCode() == unknownIDStatus:
		return nil, fmt.Errorf("Vault password client script %s did not find a secret for vault-id=%s", path, id)
	}
	return nil, fmt.Errorf("Vault password script %s returned non-zero (%d)", path, exit.ExitCode())
}
