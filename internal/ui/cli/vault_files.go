package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/lang/vault"
	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// standardStream stands for standard input or output in place of a file's name.
const standardStream = "-"

func (t *vaultTool) read(path string) ([]byte, error) {
	if path != standardStream {
		return os.ReadFile(path)
	} else if isTerminal(os.Stdin) {
		t.console.Errorln(console.Plain, "Reading from standard input. End it with Ctrl-D.")
	}
	return io.ReadAll(os.Stdin)
}

// write replaces a file whole, through any link. A new one is for its owner alone.
func (t *vaultTool) write(path string, data []byte) error {
	if path == standardStream {
		_, err := t.console.Write(data)
		return err
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o600)
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	return sys.WriteFile(path, bytes.NewReader(data), false)
}

// convert writes nothing until every file has been converted, so that a wrong password leaves no mixture.
func (t *vaultTool) convert(what string, change func([]byte) ([]byte, error)) error {
	paths := t.args
	if len(paths) == 0 {
		paths = []string{standardStream}
	}
	converted, failures := make([][]byte, len(paths)), make([]error, len(paths))
	var converting errgroup.Group // each file's key takes milliseconds to derive
	converting.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		data, err := t.read(path)
		if failures[i] = err; err != nil {
			break
		}
		converting.Go(func() error {
			converted[i], err = change(data)
			failures[i] = diag.Locate(err, diag.Pos{File: path})
			return nil
		})
	}
	_ = converting.Wait()
	if err := cmp.Or(failures...); err != nil {
		return err
	}
	for i, path := range paths {
		if err := t.write(cmp.Or(t.output, path), converted[i]); err != nil {
			return err
		}
	}
	if what != "" {
		t.succeeded(what)
	}
	return nil
}

func (t *vaultTool) encryptString() error {
	seal, err := t.sealer(t.sources())
	if err != nil {
		return err
	}
	variables, err := t.stringsToEncrypt()
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, variable := range variables {
		if variable.text == "" {
			return optionsError("The plaintext provided was empty, not encrypting")
		}
		sealed, err := seal([]byte(variable.text))
		if err != nil {
			return err
		}
		if variable.name != "" {
			text.WriteString(variable.name + ": ")
		}
		text.WriteString("!vault |\n")
		for line := range strings.Lines(string(sealed)) {
			text.WriteString("          " + line)
		}
	}
	t.succeeded("Encryption")
	return t.write(cmp.Or(t.output, standardStream), []byte(text.String()))
}

type namedText struct{ name, text string }

func (t *vaultTool) stringsToEncrypt() (variables []namedText, err error) {
	names, texts := t.names, t.args
	if t.prompts {
		var typed namedText
		if len(names) > 0 {
			typed.name, names = names[0], names[1:]
		} else if typed.name, _, err = t.Ask(context.Background(), "Variable name (enter for no name): ", true); err != nil {
			return nil, err
		}
		if t.showsInput {
			typed.text, _, err = t.Ask(context.Background(), "String to encrypt: ", true)
		} else {
			typed.text, err = t.AskPassword(context.Background(), "String to encrypt (hidden): ")
		}
		variables = append(variables, typed)
	} else if len(texts) == 0 || t.stdinName != "" && texts[0] != standardStream {
		texts = append([]string{standardStream}, texts...)
	}
	for _, text := range texts {
		variable := namedText{text: text}
		if text == standardStream {
			var data []byte
			data, err = t.read(standardStream)
			variable = namedText{t.stdinName, string(data)}
		}
		if variable.name == "" && len(names) > 0 {
			variable.name, names = names[0], names[1:]
		}
		variables = append(variables, variable)
	}
	return variables, err
}

func (t *vaultTool) create() error {
	if len(t.args) != 1 {
		return optionsError("create takes one file")
	} else if _, err := os.Lstat(t.args[0]); !errors.Is(err, fs.ErrNotExist) {
		return errors.New(t.args[0] + " exists, please use 'edit' instead")
	} else if !isTerminal(os.Stdout) && !t.skipsTerminalCheck {
		return optionsError("not a tty, editor cannot be opened")
	}
	seal, err := t.sealer(t.sources())
	if err != nil {
		return err
	} else if err := os.MkdirAll(filepath.Dir(t.args[0]), 0o777); err != nil {
		return err
	}
	return t.convertInEditor(t.args[0], nil, seal)
}

func (t *vaultTool) edit() error {
	if len(t.args) == 0 {
		return usageError("edit needs a file")
	}
	keyring, err := t.opener()
	if err != nil {
		return err
	}
	for _, path := range t.args {
		if err := t.editFile(path, keyring); err != nil {
			return diag.Locate(err, diag.Pos{File: path})
		}
	}
	return nil
}

func (t *vaultTool) editFile(path string, keyring *vault.Keyring) error {
	before, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	plain, id, err := keyring.Open(before)
	if err != nil {
		return err
	}
	label, _ := vault.ID(before) // Open has read the header
	return t.convertInEditor(path, plain, func(edited []byte) ([]byte, error) {
		if t.encryptID != "" {
			return keyring.Encrypt(edited, t.encryptID)
		} else if bytes.Equal(edited, plain) {
			return before, nil
		}
		return keyring.EncryptAs(edited, id, label)
	})
}

// convertInEditor lets the user edit plain in a private folder, which also catches the editor's swap files.
func (t *vaultTool) convertInEditor(path string, plain []byte, seal func([]byte) ([]byte, error)) error {
	editor, err := shlex.Split(t.settings.Editor)
	if err != nil || len(editor) == 0 {
		return optionsError("EDITOR names no program")
	}
	// Signals must not end gplay while the plain text is on disk. Ctrl-C is the editor's.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt)
	defer signal.Stop(signals)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	folder, err := os.MkdirTemp("", "gplay-vault-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	draft := filepath.Join(folder, filepath.Base(path))
	if err := os.WriteFile(draft, plain, 0o600); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, editor[0], append(editor[1:], draft)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor %s failed, so nothing was saved: %w", editor[0], err)
	}
	edited, err := os.ReadFile(draft)
	if err != nil {
		return err
	}
	sealed, err := seal(edited)
	if err != nil {
		return err
	}
	return t.write(path, sealed)
}
