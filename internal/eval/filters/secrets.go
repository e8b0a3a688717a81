package filters

import (
	"fmt"
	"strconv"

	"github.com/gplay-project/gplay/internal/base/abandon"
	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/lang/vault"
	"github.com/gplay-project/gplay/internal/py/passhash"
)

const filterVaultID = "filter_default"

func (l library) addSecrets() {
	l.AddFilter("password_hash", passwordHash)
	l.AddFilter("vault", encrypt, jinja.Rewraps)
	l.AddFilter("unvault", decrypt, jinja.TakesVaulted, jinja.LazyArguments, jinja.Rewraps)
	if l.level.SecretFilters {
		l.AddFilter("register_secret", registerSecret)
		l.AddFilter("mask_secrets", maskSecrets)
	}
	if l.level.VaultedFileTest {
		l.AddTest("vaulted_file", isVaultedFile)
	}
}

func isVaultedFile(c *jinja.Call, in any) (bool, error) {
	markImpure(c)
	path, err := stringOf(c, in)
	if err != nil {
		return false, err
	}
	data, err := sys.ReadInput(c.Context(), path)
	return vault.IsEncrypted(data), err
}

func passwordHash(c *jinja.Call, in any) (any, error) {
	o, saltSize, rounds := passhash.Options{Scheme: "sha512"}, "0", "0" // These numbers may come as text.
	password, err := stringOf(c, in, "hashtype?", &o.Scheme, "salt?", &o.Salt, "salt_size?", &saltSize, "rounds?", &rounds, "ident?", &o.Ident)
	if err != nil {
		return nil, err
	}
	if o.SaltSize, err = strconv.Atoi(saltSize); err == nil {
		o.Rounds, err = strconv.Atoi(rounds)
	}
	if err != nil || o.SaltSize < 0 {
		return nil, fmt.Errorf("%s: salt_size and rounds must be whole numbers", c.Name)
	}
	hash := func() (any, error) {
		return abandon.Run(c.Context(), func() (string, error) { return passhash.Hash(password, o) })
	}
	if o.Salt != "" {
		return hash()
	} else if err := c.Unforeseen("a random salt"); err != nil {
		return nil, err
	}
	markImpure(c)
	return input.Read(c.Env(), input.Source{Name: fmt.Sprint(c.Name, o, password), Read: hash})
}

func encrypt(c *jinja.Call, in any) (any, error) {
	var secret jinja.String
	var salt string
	var wrap bool
	var id any = filterVaultID
	plain, err := stringOf(c, in, "secret", &secret, "salt?", &salt, "vault_id?", &id, "wrap_object?", &wrap, "vaultid?", &id)
	if err != nil {
		return nil, err
	}
	if salt == "" {
		if err := c.Unforeseen("a random salt"); err != nil {
			return nil, err
		}
		markImpure(c)
		salt = input.Seed(c.Env())
	}
	secretsOf(c).Redactor.Note(value.NewList(plain, secret))
	if !value.Truthy(id) {
		id = ""
	}
	sealed, err := vault.Seal([]byte(plain), []byte(secret), value.Str(id), []byte(salt))
	if wrap {
		return &value.Vaulted{Ciphertext: string(sealed)}, err
	}
	return string(sealed), err
}

func decrypt(c *jinja.Call, in any) (any, error) {
	in, err := templating.Sealed(in, c.Env())
	if err != nil {
		return nil, err
	}
	if vaulted, ok := in.(*value.Vaulted); ok {
		in = vaulted.Ciphertext
	}
	var secret jinja.String
	id := filterVaultID
	text, err := stringOf(c, in, "secret", &secret, "vault_id??", &id, "vaultid??", &id)
	isSealed := vault.IsEncrypted([]byte(text))
	c.Unused("vault_id", !isSealed)
	c.Unused("vaultid", !isSealed)
	if err != nil || !isSealed {
		return text, err
	}
	secretsOf(c).Redactor.Note(secret)
	var ring vault.Keyring
	ring.Add(id, []byte(secret))
	plain, err := ring.Decrypt([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("Unable to decrypt: %w", err)
	}
	if scope, tracksSecrets := c.Env().(interface{ AddSecret(string) }); tracksSecrets {
		scope.AddSecret(string(plain))
	}
	return string(plain), nil
}
