package web

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNetrcLogin(t *testing.T) {
	const text = "# comment\nmachine a login ann password 'two words'\nmachine b\n  login machine\n  password pw\ndefault login guest password none\n"
	for host, want := range map[string][2]string{"a": {"ann", "two words"}, "b": {"machine", "pw"}, "c": {"guest", "none"}} {
		user, password := NetrcLogin(text, host)
		assert.Equal(t, want, [2]string{user, password})
	}
}
