package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/lang/vault"
)

// User answers the questions of a session and its runs.
type User interface {
	// Ask puts a play's or a connection's question. answered is false if the user is not there to hear it.
	Ask(ctx context.Context, prompt string, echo bool) (answer string, answered bool, err error)
	AskPassword(ctx context.Context, prompt string) (string, error)
}

// AskedVaultPassword is the source that --ask-vault-password stands for.
const AskedVaultPassword = vault.DefaultID + "@prompt_ask_vault_pass"

// VaultSources lists the settings' sources of vault passwords and those given, in the form that --vault-id takes.
func VaultSources(s *config.Settings, given []string) []string {
	sources := slices.Concat(s.VaultIdentities, given)
	if s.VaultPasswordFile != "" {
		sources = append(sources, vault.DefaultID+"@"+s.VaultPasswordFile)
	}
	if s.AskVaultPass {
		sources = append(sources, AskedVaultPassword)
	}
	return sources
}

// VaultPrompt asks a user for vault passwords. It is nil if the user is.
func VaultPrompt(ctx context.Context, user User) vault.Prompt {
	if user == nil {
		return nil
	}
	return func(question string) ([]byte, error) {
		password, err := user.AskPassword(ctx, question)
		return []byte(password), err
	}
}

// OpenKeyring gets the passwords of sources. A source that fails is only a warning if another gives one.
// So is a configured identity where there is no prompt: it may be meant for people, and the content may not need it.
func OpenKeyring(s *config.Settings, sources []string, prompt vault.Prompt, warn func(*diag.Error)) (*vault.Keyring, error) {
	keyring := &vault.Keyring{MatchID: s.VaultIDMatch, Environ: s.Environ}
	var problems []error
	for _, source := range sources {
		err := keyring.AddSource(source, prompt)
		if err != nil && prompt == nil && slices.Contains(s.VaultIdentities, source) {
			warn(&diag.Error{Msg: err.Error()})
		} else {
			problems = append(problems, err)
		}
	}
	if err := errors.Join(problems...); err != nil && len(keyring.IDs()) == 0 {
		return nil, err
	} else if err != nil {
		warn(&diag.Error{Msg: err.Error()})
	}
	return keyring, nil
}

// getPasswords completes the settings with the login and become passwords that they say to ask for, or
// to read from a file.
func getPasswords(ctx context.Context, s *config.Settings, user User) error {
	get := func(asks bool, prompt, file string) (string, error) {
		if asks {
			return user.AskPassword(ctx, prompt)
		}
		return readPassword(ctx, file, s.Environ)
	}
	login, err := get(s.AskPass, "SSH password: ", s.PasswordFile)
	if err != nil {
		return err
	}
	prompt := "BECOME password: "
	if s.AskPass {
		prompt = "BECOME password[defaults to SSH password]: "
	}
	become, err := get(s.AskBecomePass, prompt, s.BecomePasswordFile)
	if s.AskBecomePass && s.AskPass {
		become = cmp.Or(become, login)
	}
	s.GivePasswords(login, become)
	return err
}

// readPassword gets a password from a file, a program or standard input ("-"), if one is named.
func readPassword(ctx context.Context, file string, env sys.Environ) (string, error) {
	if file == "" {
		return "", nil
	}
	var data []byte
	path := loader.Resolve("", file)
	info, err := os.Stat(path)
	switch {
	case file == "-":
		data, err = sys.ReadAllInput(os.Stdin)
	case err != nil:
	case info.Mode().IsRegular() && info.Mode()&0o111 != 0:
		var outcome sys.Outcome
		if outcome, err = sys.Run(ctx, sys.Command{Argv: []string{path}, Env: env}); err == nil && outcome.Status != 0 {
			err = fmt.Errorf("it ended with status %d", outcome.Status)
		}
		data = []byte(outcome.Stdout)
	default:
		data, err = sys.ReadInput(ctx, path)
	}
	if err == nil && strings.Trim(string(data), "\r\n") == "" {
		err = errors.New("it is empty")
	}
	if err != nil {
		return "", diag.Errorf(diag.Pos{File: file}, "cannot get a password: %w", err)
	}
	return strings.Trim(string(data), "\r\n"), nil
}
