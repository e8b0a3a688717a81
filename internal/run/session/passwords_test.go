package session

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/content/config"
)

// typist answers each question with the next of its answers.
type typist struct {
	User
	answers, prompts []string
}

func (u *typist) AskPassword(_ context.Context, prompt string) (string, error) {
	u.prompts = append(u.prompts, prompt)
	return u.answers[len(u.prompts)-1], nil
}

func TestPasswordsAreAskedInAnsiblesOrderAndMasked(t *testing.T) {
	given := config.Defaults()
	given.Inventory, given.AskPass, given.AskBecomePass, given.AskVaultPass = nil, true, true, true
	before, user := *given, &typist{answers: []string{"for-login", "", "for-vault"}}
	s, err := Open(Options{Settings: given, BaseDir: t.TempDir(), Connects: true, User: user})
	require.NoError(t, err)
	defer s.Close()

	assert.Equal(t, []string{"SSH password: ", "BECOME password[defaults to SSH password]: ", "Vault password: "}, user.prompts)
	assert.Equal(t, []string{"for-login", "for-login"}, []string{s.Settings.Password, s.Settings.BecomePassword})
	assert.Equal(t, []string{"for-vault"}, s.Keyring.Passwords())
	assert.Equal(t, "********", s.Files.Secrets.Hide("for-login"))
	assert.Equal(t, before, *given, "the session completes a copy")
}
