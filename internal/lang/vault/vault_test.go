package vault

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const recordedPlain, recordedPassword = "token: 节点\n", "sesame"

func recorded(t *testing.T, format string) []byte {
	data, err := os.ReadFile("testdata/" + format + ".vault")
	require.NoError(t, err)
	return data
}

func TestReadsAndWritesWhatAnsibleVaultWrote(t *testing.T) {
	var ring Keyring
	ring.Add("other", []byte("wrong"))
	ring.Add("", []byte(recordedPassword))
	for format, id := range map[string]string{"1.1": DefaultID, "1.2": "prod"} {
		data := recorded(t, format)
		plain, err := ring.Decrypt(bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")))
		require.NoError(t, err)
		assert.Equal(t, recordedPlain, string(plain))

		e, err := parseEnvelope(data)
		require.NoError(t, err)
		sealed, err := Seal(plain, []byte(recordedPassword), id, e.salt)
		require.NoError(t, err)
		assert.Equal(t, string(data), string(sealed))
	}
}

func TestRefusals(t *testing.T) {
	data := recorded(t, "1.2")
	_, err := (*Keyring)(nil).Decrypt(data)
	assert.ErrorIs(t, err, ErrNoSecrets)

	ring := Keyring{MatchID: true}
	ring.Add("prod", []byte("wrong"))
	ring.Add("dev", []byte(recordedPassword))
	_, err = ring.Decrypt(data)
	assert.ErrorIs(t, err, ErrWrongPassword)
	_, err = ring.Decrypt(data[:100])
	assert.ErrorContains(t, err, "damaged")
	_, err = ring.Encrypt(nil, "test")
	assert.ErrorContains(t, err, "prod, dev")
}

func TestPasswordSources(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("file", []byte(" from-file \r\n"), 0o600))
	require.NoError(t, os.WriteFile("empty", nil, 0o600))
	for _, name := range []string{"script", "keys-client.sh"} {
		require.NoError(t, os.WriteFile(name, []byte("#!/bin/sh\n[ \"$2\" = none ] && exit 2\necho \"args:$*\"\n"), 0o700))
	}
	echo := func(question string) ([]byte, error) { return []byte(question), nil }
	for argument, want := range map[string]secret{
		"file":             {DefaultID, "from-file"},
		"a@script":         {"a", "args:"},
		"b@keys-client.sh": {"b", "args:--vault-id b"},
		"c@prompt":         {"c", "Vault password (c):"},
	} {
		var ring Keyring
		require.NoError(t, ring.AddSource(argument, echo))
		assert.Equal(t, []secret{want}, ring.secrets)

		sealed, err := ring.Encrypt(nil, "")
		require.NoError(t, err)
		plain, id, err := ring.Open(sealed)
		require.NoError(t, err)
		assert.Empty(t, plain)
		assert.Equal(t, want.id, id)
	}
	for argument, want := range map[string]string{"absent": "not found", "empty": "empty", "none@keys-client.sh": "did not find", "prompt": "cannot ask"} {
		assert.ErrorContains(t, new(Keyring).AddSource(argument, nil), want)
	}
}

// FuzzEnvelope reads any text as a vault. The keys are derived once, as that takes milliseconds.
func FuzzEnvelope(f *testing.F) {
	const salt = "salt"
	known := deriveKeys(recordedPassword, salt)
	for _, id := range []string{"", "prod"} {
		sealed, err := Seal([]byte(recordedPlain), []byte(recordedPassword), id, []byte(salt))
		require.NoError(f, err)
		f.Add(sealed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		e, err := parseEnvelope(data)
		if err != nil {
			return
		}
		again, err := parseEnvelope(e.format())
		require.NoError(t, err)
		require.Equal(t, e.format(), again.format())
		if plain, opened := e.open(known); opened {
			require.Equal(t, recordedPlain, string(plain), "a changed text was accepted")
		}
		// With a true signature, any text reaches the padding.
		e.mac = known.sign(e.ciphertext)
		if plain, opened := e.open(known); opened {
			require.Less(t, len(plain), len(e.ciphertext))
		}
	})
}

func TestTheBodyMayBeFoldedAnywhere(t *testing.T) {
	var ring Keyring
	ring.Add("", []byte("sesame"))
	sealed, err := ring.Encrypt([]byte("plain"), "")
	require.NoError(t, err)
	cut := len(sealed) - 4 // within a byte's two digits
	for _, space := range []string{"\n", " ", "\r\n  "} {
		plain, err := ring.Decrypt([]byte(string(sealed[:cut]) + space + string(sealed[cut:])))
		require.NoError(t, err)
		assert.Equal(t, "plain", string(plain))
	}
}
