package vault

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
)

// The reasons for which well-formed data cannot be decrypted.
var (
	ErrNoSecrets     = errors.New("Attempting to decrypt but no vault secrets found")
	ErrWrongPassword = errors.New("Decryption failed (no vault secrets were found that could decrypt)")
)

// A Keyring holds a run's vault passwords. The zero value is empty, and a nil one decrypts nothing.
// Once the passwords are added it is safe for concurrent use.
type Keyring struct {
	// MatchID tries only the passwords whose id is the data's, as vault_id_match does.
	MatchID bool
	// Environ is the environment of the programs that print passwords. Nil means the process's.
	Environ sys.Environ

	secrets []secret
	derived lazy.Memo[[2]string, keys] // by password and salt: deriving takes milliseconds, and every host reads the same values
}

type secret struct{ id, password string }

// Add adds a password. An empty id means DefaultID.
func (k *Keyring) Add(id string, password []byte) {
	k.secrets = append(k.secrets, secret{cmp.Or(id, DefaultID), string(password)})
}

// IDs returns the id of each password, in the order they were added.
func (k *Keyring) IDs() []string {
	return value.Map(k.all(), func(s secret) string { return s.id })
}

// Passwords lists the passwords, for output to be kept free of them.
func (k *Keyring) Passwords() []string {
	return value.Map(k.all(), func(s secret) string { return s.password })
}

func (k *Keyring) all() []secret {
	if k == nil {
		return nil
	}
	return k.secrets
}

// Decrypt returns the plaintext of encrypted data.
func (k *Keyring) Decrypt(data []byte) ([]byte, error) {
	plain, _, err := k.Open(data)
	return plain, err
}

// Open is Decrypt that also returns the id of the password that worked.
func (k *Keyring) Open(data []byte) (plain []byte, id string, err error) {
	e, err := parseEnvelope(data)
	if err != nil {
		return nil, "", err
	}
	if len(k.all()) == 0 {
		return nil, "", ErrNoSecrets
	}
	for _, sameID := range []bool{true, false} {
		for _, s := range k.secrets {
			if (s.id == e.id) != sameID || k.MatchID && !sameID {
				continue
			}
			if plain, ok := e.open(k.keysFor(s.password, string(e.salt))); ok {
				return plain, s.id, nil
			}
		}
	}
	return nil, "", ErrWrongPassword
}

func (k *Keyring) keysFor(password, salt string) keys {
	return k.derived.Get([2]string{password, salt}, func() keys { return deriveKeys(password, salt) })
}

// Encrypt encrypts plain with the password of an id, or with the first password if id is empty.
func (k *Keyring) Encrypt(plain []byte, id string) ([]byte, error) { return k.EncryptAs(plain, id, "") }

// EncryptAs is Encrypt with label in the header, where that is not empty, in place of the password's id.
func (k *Keyring) EncryptAs(plain []byte, id, label string) ([]byte, error) {
	if len(k.all()) == 0 {
		return nil, errors.New("A vault password is required to encrypt data")
	}
	i := slices.IndexFunc(k.secrets, func(s secret) bool { return id == "" || s.id == id })
	if i < 0 {
		return nil, fmt.Errorf("the vault id %q is not among those given: %s", id, strings.Join(k.IDs(), ", "))
	}
	salt := make([]byte, saltSize)
	rand.Read(salt)
	return Seal(plain, []byte(k.secrets[i].password), cmp.Or(label, k.secrets[i].id), salt)
}
