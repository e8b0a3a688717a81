package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
)

func TestLookupNamesTheOrigin(t *testing.T) {
	const file = "[defaults]\nforks = 7\nremote_port = 2200\n[colors]\nok = blue\n"
	s, err := load([]byte(file), "/p/ansible.cfg", sys.Environ{"ANSIBLE_COLOR_OK=red", "ANSIBLE_SSH_TIMEOUT=3"}, func(*diag.Error) {})
	require.NoError(t, err)
	variable := func(name string) (any, bool, error) {
		v, found := map[string]any{"ansible_user": "ann", "ansible_ssh_user": "bob", "ansible_ssh_retries": "4"}[name]
		return v, found, nil
	}
	ssh := func(name string) Query {
		return Query{Name: name, PluginType: "connection", PluginName: "ansible.builtin.ssh", Variable: variable}
	}
	for _, c := range []struct {
		query  Query
		want   any
		origin string
	}{
		{Query{Name: "DEFAULT_FORKS"}, 7, "/p/ansible.cfg"},
		{Query{Name: "COLOR_OK"}, "red", "env: ANSIBLE_COLOR_OK"},
		{Query{Name: "GALAXY_SERVER_TIMEOUT"}, 60, "default"},
		{ssh("port"), 2200, "/p/ansible.cfg"},
		{ssh("timeout"), 3, "env: ANSIBLE_SSH_TIMEOUT"},
		{ssh("remote_user"), "bob", "var: ansible_ssh_user"},
		{ssh("reconnection_retries"), 4, "var: ansible_ssh_retries"},
	} {
		v, origin, err := s.Lookup(c.query)
		require.NoError(t, err, c.query.Name)
		assert.Equal(t, []any{c.want, c.origin}, []any{v, origin}, c.query.Name)
	}
	_, _, err = s.Lookup(ssh("nope"))
	require.ErrorIs(t, err, ErrNoSetting)
	_, _, err = s.Lookup(Query{Name: "port", PluginType: "connection", PluginName: "winrm"})
	require.ErrorContains(t, err, "does not know the options")
}
