package secret

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

func TestNames(t *testing.T) {
	for name := range strings.FieldsSeq("password db_pass dbpassword tls_key ca_key_pem sshKey client-key-data API_TOKEN secret_key_base " +
		"db_password_2 password_prod password_hash aws_credentials secrets wifi_psk clientSecret tls.key root_pw Proxy-Authorization") {
		assert.True(t, IsName(name), name)
	}
	for name := range strings.FieldsSeq("key keys user monkey bypass passenger password_file token_ttl secret_name tls_key_path " +
		"ssh_public_key authorized_keys sort_key kube_token_auth access_key_id authorization_modes data _") {
		assert.False(t, IsName(name), name)
	}
}

func TestHeaders(t *testing.T) {
	for name := range strings.FieldsSeq("Authorization X-Auth-User Cookie X-Session-Id Private-Token X-Token-Id X-API-Key Api_Key " +
		"X-Access-Key-Id X-Cache-Key X-JFrog-Art-Api X-Passwd X-Pass") {
		assert.True(t, IsHeader(name), name)
	}
	for name := range strings.FieldsSeq("Accept Content-Type User-Agent Keep-Alive If-None-Match X-Bypass") {
		assert.False(t, IsHeader(name), name)
	}
}

func TestEncodedSecretsAreHidden(t *testing.T) {
	var known Registry
	known.Add(`it's "grün"/1`)
	for _, form := range []string{
		`it's \"gr\u00fcn\"/1`, `it\'s "grün"/1`, `it'"'"'s "grün"/1`, `it%27s%20%22gr%C3%BCn%22/1`, "aXQncyAiZ3LDvG4iLzE=",
	} {
		assert.Equal(t, "<"+Mask+">", known.Hide("<"+form+">"), form)
	}
	for _, user := range []string{"a:", "ab:", "abc:"} {
		assert.Regexp(t, `^.{3,6}\*{8}.{0,4}$`, known.Hide(base64.StdEncoding.EncodeToString([]byte(user+`it's "grün"/1`))))
	}
}

func TestAHiddenErrorKeepsItsKindAndNoCauseShowsTheSecret(t *testing.T) {
	var known Registry
	known.Add("hunter2")
	err := known.HideError(diag.Syntaxf(diag.Pos{}, "no role: %w", fmt.Errorf("hunter2: %w", fs.ErrNotExist)))
	assert.ErrorIs(t, err, fs.ErrNotExist)
	problem, _ := errors.AsType[*diag.Error](err)
	assert.Equal(t, diag.Syntax, problem.Kind)
	for ; err != nil; err = errors.Unwrap(err) {
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestSecretsAreHiddenLongestFirst(t *testing.T) {
	var secrets Registry
	secrets.Add("sword\n  swordfish\nno")
	secrets.AddDerived(value.NewList("started", "a long token"))
	assert.Equal(t, "********, ********, no, started, ********", secrets.Hide("swordfish, sword, no, started, a long token"))
}
