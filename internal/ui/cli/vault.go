package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/lang/vault"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/ui/console"
)

const vaultUsage = `Usage: gplay vault ACTION [flags] [FILE...]

Works on Ansible's vaults. It takes the flags of ansible-vault. The actions are:
  create, edit      write a file in $EDITOR, and keep it encrypted
  view              show a file's plain text
  encrypt, decrypt  convert files in place, or standard input to standard output
  encrypt_string    print a value as YAML's !vault
  rekey             change the password of files`

// vaultTool is one use of gplay vault.
type vaultTool struct {
	*invocation
	vaultFlags
	args []string

	output, encryptID      string
	newID, newPasswordFile string
	names                  []string
	stdinName              string
	prompts, showsInput    bool
	skipsTerminalCheck     bool
}

// vaultAction is an action with the flags that it takes beyond the passwords' own.
type vaultAction struct {
	run   func(*vaultTool) error
	flags string
}

var vaultActions = map[string]vaultAction{
	"create":         {(*vaultTool).create, "encrypt-vault-id skip-tty-check"},
	"edit":           {(*vaultTool).edit, "encrypt-vault-id"},
	"view":           {(*vaultTool).view, ""},
	"encrypt":        {(*vaultTool).encrypt, "encrypt-vault-id output"},
	"decrypt":        {(*vaultTool).decrypt, "output"},
	"encrypt_string": {(*vaultTool).encryptString, "encrypt-vault-id output name stdin-name prompt show-input"},
	"rekey":          {(*vaultTool).rekey, "encrypt-vault-id new-vault-id new-vault-password-file"},
}

func vaultCommand(in *invocation, args []string) (int, error) {
	f, t := newFlagSet(vaultUsage), &vaultTool{invocation: in}
	showVersion := f.Bool("version", false, "show the version and the compatibility level")
	f.CountP("verbose", "v", "has no effect here")
	t.add(f, in.settings)
	f.StringVar(&t.encryptID, "encrypt-vault-id", in.settings.EncryptIdentity, "encrypt with the password of `ID`")
	f.StringVar(&t.output, "output", "", "write to `FILE`, or to standard output for -")
	f.StringVar(&t.newID, "new-vault-id", "", "rekey: get the new password from `[ID@]SOURCE`")
	f.StringVar(&t.newPasswordFile, "new-vault-password-file", "", "rekey: get the new password from `FILE`")
	f.StringArrayVarP(&t.names, "name", "n", nil, "encrypt_string: the variable's `NAME`")
	f.StringVar(&t.stdinName, "stdin-name", "", "encrypt_string: the `NAME` for standard input")
	f.BoolVarP(&t.prompts, "prompt", "p", false, "encrypt_string: ask for the string")
	f.BoolVar(&t.showsInput, "show-input", false, "encrypt_string: do not hide what is typed")
	f.BoolVar(&t.skipsTerminalCheck, "skip-tty-check", false, "create: start the editor even with no terminal")
	if _, err := f.parse(in.console, args); err != nil {
		return 0, err
	} else if *showVersion {
		return 0, printVersion(in, ".")
	}
	action, known := vaultActions[f.Arg(0)]
	if !known {
		return 0, usageError("choose an action from " + strings.Join(slices.Sorted(maps.Keys(vaultActions)), ", "))
	}
	for _, other := range vaultActions {
		for flag := range strings.FieldsSeq(other.flags) {
			if f.Changed(flag) && !slices.Contains(strings.Fields(action.flags), flag) {
				return 0, usageError(f.Arg(0) + " does not take --" + flag)
			}
		}
	}
	if t.args = f.Args()[1:]; t.output != "" && len(t.args) > 1 && f.Arg(0) != "encrypt_string" {
		return 0, optionsError("At most one input file may be used with the --output option")
	}
	return 0, action.run(t)
}

func optionsError(message string) error { return &diag.Error{Kind: diag.Options, Msg: message} }

// opener returns the passwords for decrypting. With none given, it asks for one.
func (t *vaultTool) opener() (*vault.Keyring, error) {
	return t.openKeyring(t.sources(), session.VaultPrompt(context.Background(), t))
}

func (t *vaultTool) sources() []string { return session.VaultSources(t.settings, t.ids()) }

func (t *vaultTool) openKeyring(sources []string, prompt vault.Prompt) (*vault.Keyring, error) {
	if len(sources) == 0 {
		sources = []string{session.AskedVaultPassword}
	}
	return session.OpenKeyring(t.settings, sources, prompt, t.console.Warning)
}

// sealer returns a function that encrypts with the one password that is meant. A typed one must be typed twice.
func (t *vaultTool) sealer(sources []string) (func(plain []byte) ([]byte, error), error) {
	ask := session.VaultPrompt(context.Background(), t)
	keyring, err := t.openKeyring(sources, func(question string) ([]byte, error) {
		question = strings.Replace(question, "Vault password (", "vault password (", 1)
		password, err := ask("New " + question)
		if err != nil {
			return nil, err
		}
		again, err := ask("Confirm New " + question)
		if err == nil && !bytes.Equal(password, again) {
			err = errors.New("the passwords do not match")
		}
		return password, err
	})
	if err != nil {
		return nil, err
	} else if ids := keyring.IDs(); len(ids) > 1 && t.encryptID == "" {
		return nil, optionsError("The vault-ids " + strings.Join(ids, ",") + " are available to encrypt. Specify the vault-id to encrypt with --encrypt-vault-id")
	}
	return func(plain []byte) ([]byte, error) { return keyring.Encrypt(plain, t.encryptID) }, nil
}

func (t *vaultTool) succeeded(what string) {
	if isTerminal(os.Stdout) {
		t.console.Errorln(console.Plain, what+" successful")
	}
}

func (t *vaultTool) encrypt() error {
	seal, err := t.sealer(t.sources())
	if err != nil {
		return err
	}
	return t.convert("Encryption", func(data []byte) ([]byte, error) {
		if vault.IsEncrypted(data) {
			return nil, errors.New("input is already encrypted")
		}
		return seal(data)
	})
}

func (t *vaultTool) decrypt() error {
	keyring, err := t.opener()
	if err != nil {
		return err
	}
	return t.convert("Decryption", keyring.Decrypt)
}

func (t *vaultTool) view() error {
	if t.output = "-"; len(t.args) == 0 {
		return usageError("view needs a file")
	}
	keyring, err := t.opener()
	if err != nil {
		return err
	}
	return t.convert("", func(data []byte) ([]byte, error) {
		plain, err := keyring.Decrypt(data)
		if !bytes.HasSuffix(plain, []byte("\n")) {
			plain = append(plain, '\n')
		}
		return plain, err
	})
}

func (t *vaultTool) rekey() error {
	var sources []string
	if t.encryptID != "" && t.newID == "" && t.newPasswordFile == "" {
		sources = t.settings.VaultIdentities
	}
	switch {
	case len(t.args) == 0:
		return usageError("rekey needs a file")
	case t.newID != "" && t.newPasswordFile != "":
		return usageError("--new-vault-id is not allowed with --new-vault-password-file")
	case t.newID != "":
		sources = []string{t.newID}
	case t.newPasswordFile != "":
		sources = []string{cmp.Or(t.encryptID, vault.DefaultID) + "@" + t.newPasswordFile}
	}
	keyring, err := t.opener()
	if err != nil {
		return err
	}
	seal, err := t.sealer(sources)
	if err != nil {
		return err
	}
	err = t.convert("", func(data []byte) ([]byte, error) {
		plain, err := keyring.Decrypt(data)
		if err != nil {
			return nil, err
		}
		return seal(plain)
	})
	if err == nil {
		t.console.Errorln(console.Plain, "Rekey successful")
	}
	return err
}
