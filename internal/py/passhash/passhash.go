// Package passhash hashes passwords in the formats of crypt(3), with passlib's names and defaults.
package passhash

import (
	"cmp"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"slices"
	"strings"

	"github.com/go-crypt/x/bcrypt"
	"github.com/go-crypt/x/crypt"

	"github.com/gplay-project/gplay/internal/py/random"
)

const saltAlphabet = "./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

// Options say how to hash. A zero field means the scheme's default, which for Salt is a random one.
type Options struct {
	Scheme           string // md5_crypt, sha256_crypt, sha512_crypt or bcrypt, or md5, sha256, sha512 or blowfish
	Salt             string
	SaltSize, Rounds int
	Ident            string // bcrypt's variant
}

type scheme struct {
	id                           string
	saltSize                     int
	rounds, minRounds, maxRounds int
}

func schemeNamed(name string) (scheme, error) {
	switch name {
	case "md5", "md5_crypt":
		return scheme{id: "1", saltSize: 8}, nil
	case "sha256", "sha256_crypt":
		return scheme{"5", 16, 535000, 1000, 999999999}, nil
	case "sha512", "sha512_crypt":
		return scheme{"6", 16, 656000, 1000, 999999999}, nil
	case "blowfish", "bcrypt":
		return scheme{"2b", 22, 12, 4, 31}, nil
	}
	switch name { // Ansible words it so for the schemes that need a user's name.
	case "cisco_asa", "cisco_pix", "htdigest", "msdcc", "msdcc2", "oracle10", "postgres_md5":
		return scheme{}, fmt.Errorf("%s is not in the list of supported passlib algorithms: md5, blowfish, sha256, sha512", name)
	}
	return scheme{}, fmt.Errorf("the password hash %q is not supported: use sha512_crypt, sha256_crypt, md5_crypt or bcrypt", name)
}

// NewSalt returns a random salt for the scheme.
func (o Options) NewSalt() (string, error) {
	s, err := schemeNamed(o.Scheme)
	if err != nil {
		return "", err
	}
	if o.SaltSize < 0 || o.SaltSize > s.saltSize {
		return "", fmt.Errorf("the salt of %s has at most %d characters", o.Scheme, s.saltSize)
	}
	return random.System().Text(saltAlphabet, cmp.Or(o.SaltSize, s.saltSize)), nil
}

// Hash returns the hash of password, as /etc/shadow holds it.
func Hash(password string, o Options) (string, error) {
	s, err := schemeNamed(o.Scheme)
	if err == nil && (o.Salt == "" || o.SaltSize != 0) {
		var fresh string
		fresh, err = o.NewSalt()
		o.Salt = cmp.Or(o.Salt, fresh)
	}
	rounds := cmp.Or(o.Rounds, s.rounds)
	switch {
	case err != nil:
		return "", err
	case len(o.Salt) > s.saltSize || strings.Trim(o.Salt, saltAlphabet) != "":
		return "", fmt.Errorf("the salt of %s has at most %d characters, all from [./0-9A-Za-z]", o.Scheme, s.saltSize)
	case rounds < s.minRounds || rounds > s.maxRounds:
		return "", fmt.Errorf("%s takes from %d to %d rounds", o.Scheme, s.minRounds, s.maxRounds)
	case s.id == "2b":
		return hashBcrypt(password, o.Salt, cmp.Or(o.Ident, s.id), rounds)
	case s.id == "1":
		return fmt.Sprintf("$1$%s$%s", o.Salt, crypt.KeyMD5Crypt([]byte(password), []byte(o.Salt))), nil
	}
	const impliedRounds = 5000
	prefix, digest := "$"+s.id+"$", sha512.New
	if s.id == "5" {
		digest = sha256.New
	}
	if rounds != impliedRounds {
		prefix += fmt.Sprintf("rounds=%d$", rounds)
	}
	return fmt.Sprintf("%s%s$%s", prefix, o.Salt, crypt.KeySHACrypt(digest, []byte(password), []byte(o.Salt), rounds)), nil
}

func hashBcrypt(password, salt, ident string, cost int) (string, error) {
	const saltBytes, longestPassword = 16, 72
	if !slices.Contains([]string{"2a", "2b", "2y"}, ident) {
		return "", fmt.Errorf("the bcrypt ident %q is not supported: use 2a, 2b or 2y", ident)
	}
	rawSalt, err := bcrypt.Base64Decode([]byte(salt))
	if err != nil || len(rawSalt) != saltBytes {
		return "", fmt.Errorf("the salt of bcrypt has exactly 22 characters")
	}
	key, err := bcrypt.Key([]byte(password[:min(len(password), longestPassword)]), rawSalt, cost)
	return fmt.Sprintf("$%s$%02d$%s%s", ident, cost, bcrypt.Base64Encode(rawSalt), key), err
}
