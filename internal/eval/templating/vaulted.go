package templating

import (
	"errors"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/lang/vault"
)

// A vaulted value is decrypted when its variable is read. The plain text keeps its ciphertext for as
// long as it is only passed on, so that to_yaml can write it encrypted, as Ansible does.

var errNoVaultSecret = errors.New("Attempting to decrypt but no vault secrets found")

func (e *Engine) decrypt(v *value.Vaulted) (any, error) {
	if e.config.Decrypt == nil {
		return nil, locate(errNoVaultSecret, v.At)
	}
	plain, err := e.config.Decrypt([]byte(v.Ciphertext))
	if err != nil {
		return nil, locate(err, v.At)
	}
	return e.decrypted.Add(string(plain), v.Ciphertext), nil
}

// resolveVaulted puts off a failure to decrypt, since some filters need only the ciphertext.
func (e *Engine) resolveVaulted(v *value.Vaulted) any {
	plain, err := e.decrypt(v)
	if err != nil {
		return &jinja.Undefined{Cause: err, Fatal: true, Vaulted: v}
	}
	return plain
}

// Sealed returns plain data with each value that came from a vault as a *value.Vaulted again.
// env is that of a filter's call.
func Sealed(data, env any) (any, error) {
	owner, known := env.(interface{ Engine() *Engine })
	if !known || owner.Engine().decrypted.Empty() {
		return data, nil
	}
	sealed, _, err := jinja.Rewrite(data, func(v any) (any, jinja.Edit, error) {
		if ciphertext, isVaulted := owner.Engine().decrypted.Of(v); isVaulted {
			return &value.Vaulted{Ciphertext: ciphertext}, jinja.Replace, nil
		}
		return nil, jinja.Keep, nil
	})
	return sealed, err
}

// Opened returns the plain text of a vaulted value. env is that of a filter's call.
func Opened(v *value.Vaulted, env any) (string, error) {
	owner, known := env.(interface{ Engine() *Engine })
	if !known {
		return "", vault.ErrNoSecrets
	}
	plain, err := owner.Engine().decrypt(v)
	return strings.Clone(value.Str(plain)), err
}

// IsOpaque reports whether v is a vaulted value at a level where that is no string to Python.
// env is that of a filter's call.
func IsOpaque(v, env any) bool {
	owner, known := env.(interface{ Engine() *Engine })
	return known && !owner.Engine().level.VaultSurvivesTemplates && owner.Engine().decrypted.Has(v)
}

// inClear returns v with ordinary text in place of each value that came from a vault.
func (e *Engine) inClear(v any) any {
	if e.decrypted.Empty() {
		return v
	}
	plain, _, err := jinja.Rewrite(v, func(v any) (any, jinja.Edit, error) {
		if e.decrypted.Has(v) {
			return strings.Clone(v.(string)), jinja.Replace, nil
		}
		return nil, jinja.Keep, nil
	})
	if err != nil {
		return v // its first use reports that
	}
	return plain
}

// rewording lists the filters that make text of their own from a list or a mapping. Any other picks
// among the values in one, as first does.
var rewording = strings.Fields("join path_join")

// keeping lists the filters that give back the very text that they were given.
var keeping = strings.Fields("default d mandatory ternary extract")

// derived makes ordinary text of what an operation has made from a vaulted value, even where it
// changed nothing: password | trim | to_yaml is how playbooks ask for the plain text.
func (e *Engine) derived(operation string, in, result any) any {
	if e.decrypted.Empty() {
		return result
	}
	operation = operation[strings.LastIndexByte(operation, '.')+1:]
	keeps := slices.Contains(keeping, operation) || e.level.VaultSurvivesTemplates && (operation == "string" || operation == "quote")
	if e.decrypted.Has(in) && !keeps || slices.Contains(rewording, operation) {
		return e.inClear(result)
	}
	return result
}

func (e *Engine) asNumeral(v any) any {
	if e.decrypted.Has(v) {
		return jinja.Numeral(v.(string))
	}
	return v
}

func (e *Engine) addVaultTests(library *jinja.Library) {
	library.AddTest("vault_encrypted", func(c *jinja.Call, in any) (bool, error) {
		return value.Is[*value.Vaulted](in) || e.decrypted.Has(in), c.Bind()
	}, jinja.TakesVaulted, jinja.Selective)
	if !e.level.VaultSurvivesTemplates {
		for name, wanted := range map[string]bool{"defined": false, "undefined": true} {
			library.AddTest(name, func(c *jinja.Call, in any) (bool, error) {
				return jinja.IsUndefined(in) == wanted, c.Bind()
			}, jinja.AcceptsUndefined, jinja.TakesVaulted)
		}
		toInt := library.Func(jinja.Filter, "int")
		library.AddFilter("int", func(c *jinja.Call, in any) (any, error) {
			if e.decrypted.Has(in) { // only a string has a base
				in = value.Bytes(in.(string))
			}
			return toInt(c, in)
		}, jinja.Selective, jinja.LazyArguments)
		format := library.Func(jinja.Filter, "format")
		library.AddFilter("format", func(c *jinja.Call, in any) (any, error) {
			if slices.ContainsFunc(c.Args, e.decrypted.Has) {
				c.Args = value.Map(c.Args, e.asNumeral)
			}
			return format(c, in)
		}, jinja.Selective, jinja.LazyArguments)
		isString := library.Func(jinja.Test, "string")
		library.AddTest("string", func(c *jinja.Call, in any) (bool, error) {
			holds, err := isString(c, in)
			return holds == true && !e.decrypted.Has(in), err
		}, jinja.InspectsType)
	}
}
