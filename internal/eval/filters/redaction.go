package filters

import (
	"errors"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// secretsOf returns the secrets of the run. Outside a run there are none to keep.
func secretsOf(c *jinja.Call) *secret.Registry {
	if owner, inRun := c.Env().(interface{ Secrets() *secret.Registry }); inRun {
		return owner.Secrets()
	}
	return &secret.Registry{}
}

func registerSecret(c *jinja.Call, in any) (any, error) {
	action := "error"
	if err := c.Bind("validation_action?", &action); err != nil {
		return nil, err
	}
	if err := checkChoice(c, "validation_action", action, "error", "warn", "ignore"); err != nil {
		return nil, err
	}
	if text, _ := in.(string); strings.TrimSpace(text) != "" {
		secretsOf(c).Add(text)
		secretsOf(c).Redactor.Register(text)
		return in, nil
	}
	const problem = "register_secret needs a string that is not blank, so this value is not masked"
	if action == "error" {
		return nil, errors.New(problem)
	}
	if env, canWarn := c.Env().(templating.Env); canWarn && action == "warn" {
		env.Warn(&diag.Error{Msg: problem})
	}
	return in, nil
}

func maskSecrets(c *jinja.Call, in any) (any, error) {
	markImpure(c) // later tasks may register more
	placeholder := secret.Redacted
	text, err := stringOf(c, in, "mask_placeholder?", &placeholder)
	if err != nil {
		return nil, err
	}
	return secretsOf(c).Redactor.Replace(text, placeholder), nil
}
