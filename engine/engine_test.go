package engine_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/engine"
	"github.com/gplay-project/gplay/internal/lang/vault"
)

func TestRunOpensVaultsWithTheConfiguredIdentities(t *testing.T) {
	folder, keyring := t.TempDir(), &vault.Keyring{}
	keyring.Add("", []byte("swordfish"))
	sealed, err := keyring.Encrypt([]byte("greeting: Psst"), "")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(folder+"/vars.yml", sealed, 0o600))
	require.NoError(t, os.WriteFile(folder+"/password", []byte("swordfish"), 0o600))
	t.Setenv("ANSIBLE_VAULT_IDENTITY_LIST", "site@"+folder+"/password")

	var shown string
	_, err = engine.Run(t.Context(), engine.Options{
		Playbooks: []string{"testdata/greet.yml"}, Inventory: []string{"web,"}, ExtraVars: []string{"@" + folder + "/vars.yml"},
		OnResult: func(r engine.Result) { shown = string(r.Data) },
	})
	require.NoError(t, err)
	assert.Contains(t, shown, "Psst, web")
}

func TestVaultPasswordOpensAVaultOfAnyIdentity(t *testing.T) {
	folder, keyring := t.TempDir(), &vault.Keyring{}
	keyring.Add("prod", []byte("swordfish"))
	sealed, err := keyring.Encrypt([]byte("greeting: Psst"), "prod")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(folder+"/vars.yml", sealed, 0o600))
	t.Setenv("ANSIBLE_VAULT_ID_MATCH", "true")

	_, err = engine.Run(t.Context(), engine.Options{
		Playbooks: []string{"testdata/greet.yml"}, Inventory: []string{"web,"}, ExtraVars: []string{"@" + folder + "/vars.yml"},
		VaultPassword: "swordfish",
	})
	assert.NoError(t, err)
}

func TestErrorsHoldNoSecret(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(folder+"/site.yml", []byte("- {hosts: all, roles: ['{{ db_password }}']}"), 0o600))
	_, err := engine.Run(t.Context(), engine.Options{
		Playbooks: []string{folder + "/site.yml"}, Inventory: []string{"web,"}, ExtraVars: []string{"db_password=swordfish"},
	})
	require.ErrorContains(t, err, "********")
	assert.NotContains(t, err.Error(), "swordfish")
}

func TestTheEndOfTheContextStopsAPlaysOwnTemplates(t *testing.T) {
	path := t.TempDir() + "/site.yml"
	require.NoError(t, os.WriteFile(path, []byte(`- {hosts: all, serial: "{{ ('a' * 60 ~ '!') is match('(?=a)(a+)+$') }}"}`), 0o600))
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	summary, err := engine.Run(ctx, engine.Options{Playbooks: []string{path}, Inventory: []string{"web,"}})
	require.NoError(t, err)
	assert.Equal(t, 99, summary.ExitStatus)
}
