package kit

import (
	"reflect"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Invocation returns arguments as a result's invocation.module_args shows them: each option by its
// main name, with its type or its default, and with no secret. The controller calls it.
func (m *Module) Invocation(args *value.Dict) *value.Dict {
	return maskSecrets(m.InvocationInClear(args))
}

// InvocationInClear is Invocation with the secrets left in, and listed.
func (m *Module) InvocationInClear(args *value.Dict) (shown *value.Dict, secrets []string) {
	isShown := func(name string) bool { return name == "_raw_params" || !strings.HasPrefix(name, "_") }
	shown = value.NewDict(len(m.Options()))
	for name, v := range args.All() {
		if isShown(name) {
			shown.Set(name, v)
		}
	}
	for _, option := range m.Options() {
		if isShown(option.Name) {
			shown.Set(option.Name, option.valueIn(args))
		}
	}
	for _, option := range m.Options() {
		if !option.NoLog && (m.Secret == nil || m.Secret(shown) != option.Name) {
			continue
		}
		for _, name := range append([]string{option.Name}, option.Aliases...) {
			if secret := shown.Text(name); secret != "" {
				secrets = append(secrets, secret)
				shown.Set(name, secret) // only text is masked
			}
		}
	}
	return shown, secrets
}

// valueIn returns the option's value in args, as it was given if it is not of the option's type.
func (o Option) valueIn(args *value.Dict) any {
	v := args.Get(o.Name)
	for _, alias := range o.Aliases {
		if args.Get(alias) != nil {
			v = args.Get(alias)
		}
	}
	if v == nil && o.hasDefault {
		v = o.Default
	} else if v == nil && o.Type.Kind() == reflect.Bool {
		return false
	}
	typed := reflect.New(o.Type).Elem()
	if v == nil || o.assign(typed, v) != nil {
		return v
	}
	return value.From(typed.Interface())
}

// SecretIf returns an Info.Secret for an option that is a secret when another has some value.
func SecretIf(secret, other string, is any) func(args *value.Dict) string {
	return func(args *value.Dict) string {
		if args.Get(other) == is {
			return secret
		}
		return ""
	}
}
