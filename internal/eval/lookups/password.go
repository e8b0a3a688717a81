package lookups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/passhash"
	"github.com/gplay-project/gplay/internal/py/random"
)

const (
	passwordOptions = "chars encrypt ident length seed"
	longestPassword = 1 << 20
)

// A savedPassword is the content of a password file: "password[ salt=...[ ident=...]]".
type savedPassword struct{ plain, salt, ident string }

func parseSaved(content string) (p savedPassword) {
	p.plain = strings.TrimRight(content, " \t\r\n")
	if i := strings.LastIndex(p.plain, " salt="); i >= 0 {
		p.salt, p.ident, _ = strings.Cut(p.plain[i+len(" salt="):], " ident=")
		p.plain = p.plain[:i]
	}
	return p
}

func (p savedPassword) String() string {
	text := p.plain
	if p.salt != "" {
		text += " salt=" + p.salt
	}
	if p.ident != "" {
		text += " ident=" + p.ident
	}
	return text + "\n"
}

func password(c *call) ([]any, error) {
	c.passwords.Lock()
	defer c.passwords.Unlock()
	if sets, isText := c.options.Get("chars").(string); isText { // Only inside a term does ",," stand for a comma.
		c.options = c.options.Clone()
		c.options.Set("chars", value.From(strings.Split(sets, ",")))
	}
	return c.each(func(term string) ([]any, error) {
		first, rest, _ := strings.Cut(term, " ") // The path may hold an equals sign.
		more, options, err := c.inlineOptions(rest, passwordOptions)
		if err != nil {
			return nil, err
		}
		path := c.environ().ExpandPath(strings.TrimSpace(first + " " + more))
		text, err := passwordAt(filepath.Clean(sys.Join(c.playbookDir(), path)), options, c.foresees())
		return []any{text}, err
	})
}

// passwordAt returns the password saved at path, which it makes if there is none. A plan saves nothing.
func passwordAt(path string, options *value.Dict, inPlan bool) (string, error) {
	content, err := sys.ReadInput(context.Background(), path)
	saved := parseSaved(string(content))
	p, isNew := saved, errors.Is(err, fs.ErrNotExist) || path == os.DevNull
	if isNew {
		p.plain, err = generatePassword(options)
	}
	hashing := passhash.Options{Scheme: options.Text("encrypt")}
	if err == nil && hashing.Scheme != "" && p.salt == "" {
		p.salt, err = hashing.NewSalt()
	}
	if err != nil {
		return "", err
	}
	if asked := options.Text("ident"); hashing.Scheme == "bcrypt" {
		if p.ident = cmp.Or(p.ident, asked, "2b"); asked != "" && asked != p.ident {
			return "", fmt.Errorf("the ident %s does not match the saved one, %s", asked, p.ident)
		}
	}
	if inPlan && (isNew && options.Text("seed") == "" || p.salt != saved.salt) {
		return "", jinja.Unforeseen("the password that the run makes for " + path)
	}
	if (isNew || p != saved) && path != os.DevNull && !inPlan {
		if err := savePassword(path, p); err != nil {
			return "", err
		}
	}
	if hashing.Scheme == "" {
		return p.plain, nil
	}
	hashing.Salt, hashing.Ident = p.salt, p.ident
	return passhash.Hash(p.plain, hashing)
}

func savePassword(path string, p savedPassword) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(p.String()), 0o600)
}

func generatePassword(options *value.Dict) (string, error) {
	length := 20
	if err := readOptions(options, "length", &length); err != nil {
		return "", err
	}
	var seed any
	if text := options.Text("seed"); text != "" {
		seed = text
	}
	source, err := random.New(seed)
	if err != nil {
		return "", err
	}
	alphabet := alphabetOf(options.Get("chars"))
	if alphabet == "" || length < 0 || length > longestPassword {
		return "", fmt.Errorf("it needs some chars, and a length from 0 to %d", longestPassword)
	}
	return source.Text(alphabet, length), nil
}

// alphabetOf reads names from Python's string module, and literal characters. In text, ",," is a comma.
// Quotes are never used.
func alphabetOf(chars any) (alphabet string) {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	const punctuation, whitespace = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", " \t\n\r\v\f"
	named := map[string]string{
		"ascii_letters": lower + upper, "ascii_lowercase": lower, "ascii_uppercase": upper, "digits": digits,
		"hexdigits": digits + "abcdefABCDEF", "octdigits": digits[:8], "punctuation": punctuation,
		"whitespace": whitespace, "printable": digits + lower + upper + punctuation + whitespace,
	}
	sets := value.Strings(chars)
	if text, ok := chars.(string); ok {
		if sets = strings.Split(text, ","); strings.Contains(text, ",,") {
			alphabet = ","
		}
	} else if len(sets) == 0 {
		sets = []string{"ascii_letters", "digits", ".,:-_"}
	}
	for _, set := range sets {
		alphabet += cmp.Or(named[set], set)
	}
	return strings.NewReplacer(`"`, "", "'", "").Replace(alphabet)
}
