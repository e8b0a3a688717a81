package vars_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
)

func TestARenderingIsKeptUntilItsTurnIsOver(t *testing.T) {
	f := newFixture(t, "a,b", "")
	path := f.BaseDir + "/motd.j2"
	render := func(host, source string) string {
		require.NoError(t, os.WriteFile(path, []byte(source), 0o600))
		text, err := f.scope(host).RenderFile(path, value.NewDict(0), "task")
		require.NoError(t, err)
		return text
	}
	assert.Equal(t, "first", render("a", "first"))
	assert.Equal(t, "first", render("b", "the second"))
	f.Vars.ForgetRenderings("task")
	assert.Equal(t, "the second", render("b", "the second"))
}
