package spec

import (
	"reflect"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Invocation returns arguments as a result's invocation.module_args shows them: each option by its
// main name, with its type or its default, and with no secret. The controller calls it.
func (s *Spec) Invocation(args *value.Dict) *value.Dict {
	return MaskSecrets(s.InvocationInClear(args))
}

// InvocationInClear is Invocation with the secrets left in, and listed.
func (s *Spec) InvocationInClear(args *value.Dict) (shown *value.Dict, secrets []string) {
	isShown := func(name string) bool { return name == RawParams || !strings.HasPrefix(name, "_") }
	shown = value.NewDict(len(s.Options()))
	for name, v := range args.All() {
		if isShown(name) {
			shown.Set(name, v)
		}
	}
	for _, option := range s.Options() {
		if isShown(option.Name) {
			shown.Set(option.Name, option.valueIn(args))
		}
	}
	for _, option := range s.Options() {
		if !option.NoLog && (s.Secret == nil || s.Secret(shown) != option.Name) {
			continue
		}
		for _, name := range option.Names() {
			if secret := shown.Text(name); secret != "" {
				secrets = append(secrets, secret)
				shown.Set(name, secret) // only text is masked
			}
		}
	}
	return shown, secrets
}

// valueIn returns the option's value in args, as it was given if it is not of the option's type.
func (o *Option) valueIn(args *value.Dict) any {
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

// MaskSecrets hides the values of nolog options wherever they appear in a result.
func MaskSecrets(result *value.Dict, secrets []string) *value.Dict {
	if len(secrets) == 0 {
		return result
	}
	return value.MapTexts(result, func(text string) string { return Mask(text, secrets) })
}

// Mask does so in one text.
func Mask(text string, secrets []string) string {
	for _, secret := range secrets {
		if text == secret {
			return "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"
		}
		text = strings.ReplaceAll(text, secret, "********")
	}
	return text
}
