package secret_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gplay-project/gplay/internal/base/secret"
)

func TestRedactedRuns(t *testing.T) {
	var r secret.Redactor
	for _, text := range []string{" left\n", "right", "htm", "77", `q"é`, "  ", "RED"} {
		r.Register(text)
	}
	for text, want := range map[string]string{
		"a left b":       "a $REDACTED$ b",
		"-leftright-":    "-$REDACTED$-",
		"-rightm-":       "-$REDACTED$-",
		"left right":     "$REDACTED$ $REDACTED$",
		"17771":          "1$REDACTED$1",
		`"q\"\u00e9"`:    `"$REDACTED$"`,
		"$REDACTED$ RED": "$REDACTED$ $REDACTED$",
	} {
		assert.Equal(t, want, r.Text(text))
	}
}
