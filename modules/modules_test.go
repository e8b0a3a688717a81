package modules

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gplay-project/gplay/internal/base/value"
)

func TestInvocationMasksAnOptionThatAnotherMakesSecret(t *testing.T) {
	shown := func(module string, args ...any) string {
		return value.Repr(Find(module).Invocation(value.DictOf(args...)))
	}
	assert.NotContains(t, shown("ansible.posix.mount", "opts", "password=hunter2", "opts_no_log", "yes"), "hunter2")
	assert.Contains(t, shown("ansible.posix.mount", "opts", "noatime"), "noatime")
	assert.NotContains(t, shown("ansible.builtin.debconf", "vtype", "password", "answer", "hunter2"), "hunter2")
	assert.Contains(t, shown("ansible.builtin.debconf", "vtype", "string", "value", "plain"), "plain")
}
