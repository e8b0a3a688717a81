package lookups

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/filters"
	"github.com/gplay-project/gplay/internal/eval/filters/filtertest"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/lang/vault"
)

func setUp(config Config, folder string) (*Set, *filtertest.Env) {
	env := &filtertest.Env{Vars: value.DictOf("playbook_dir", folder), Folders: []string{folder}}
	config.Engine = func() *templating.Engine { return env.Engine }
	set := New(config)
	env.Engine = templating.New(templating.Config{Level: config.Level, Library: filters.Library(config.Level), Lookup: set.Run})
	return set, env
}

func playFolder(t *testing.T) string {
	folder, err := filepath.Abs("testdata/play")
	require.NoError(t, err)
	return folder
}

func TestRecordedAnswers(t *testing.T) {
	filtertest.Check(t, "testdata/lookups.jsonl", func(level compat.Level) *filtertest.Env {
		_, env := setUp(Config{Level: level}, playFolder(t))
		return env
	})
}

func TestFindFileOrder(t *testing.T) {
	path, tried := FindFile([]string{"/r", "/r/tasks/sub", "/p"}, "files", "x")
	assert.Empty(t, path)
	assert.Equal(t, []string{"/r/files/x", "/r/x", "/r/files/x", "/r/tasks/x", "/r/tasks/sub/files/x", "/r/tasks/sub/x", "/p/files/x", "/p/x"}, tried)
}

func TestFirstFoundForATask(t *testing.T) {
	set, env := setUp(Config{Level: compat.Default()}, playFolder(t))
	missing := &jinja.Undefined{Key: "nope"}
	terms := []any{missing, value.DictOf("files", value.NewList(missing, "v.yml"))}
	got, err := set.Run(env, "first_found", terms, value.DictOf(SubfolderOption, "vars"))
	require.NoError(t, err)
	assert.Equal(t, []any{playFolder(t) + "/vars/v.yml"}, got)
	assert.Empty(t, env.Warnings)
}

func TestWhatTheRunProvides(t *testing.T) {
	var ring vault.Keyring
	ring.Add("", []byte("pw"))
	sealed, err := ring.Encrypt([]byte("secret\n"), "")
	require.NoError(t, err)
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(folder+"/sealed", sealed, 0o600))
	_, env := setUp(Config{
		Level: compat.Default(), Decrypt: ring.Decrypt,
		MatchHosts: func(pattern string) (*value.List, error) { return value.NewList("in " + pattern), nil },
		Guard: func(name string, _ []any, _ *value.Dict) ([]any, bool, error) {
			if name == "pipe" {
				return []any{"mocked"}, true, nil
			} else if name != "lines" {
				return nil, false, nil
			}
			return nil, false, errors.New("refused")
		},
	}, folder)
	for call, want := range map[string]any{
		"'file', 'sealed'": "secret", "'unvault', 'sealed'": "secret\n", "'inventory_hostnames', 'a', 'b'": "in a,b",
		"'config', 'DEFAULT_FORKS', 'NOPE', on_missing='skip'": 5, "'ansible.builtin.pipe', 'touch ran'": "mocked",
	} {
		got, err := env.Value("{{ lookup(" + call + ") }}")
		require.NoError(t, err, call)
		assert.Equal(t, want, got)
	}
	_, err = env.Value("{{ lookup('lines', 'touch ran') }}")
	assert.ErrorContains(t, err, "refused")
	assert.NoFileExists(t, folder+"/ran")
}

func TestOnlyLookupsOfStateAreImpure(t *testing.T) {
	for name, impure := range map[string]bool{"items": false, "vars": false, "env": true, "fileglob": true} {
		set, env := setUp(Config{Level: compat.Default()}, t.TempDir())
		_, err := set.Run(env, name, []any{"playbook_dir"}, value.DictOf("typo", 1))
		require.NoError(t, err)
		assert.Equal(t, []bool{impure, impure}, []bool{env.Impure, env.Untrusted}, name)
		assert.Equal(t, []string{"the " + name + " lookup has no option 'typo'"}, env.Warnings)
	}
}

func TestHostsShareANewPassword(t *testing.T) {
	folder := t.TempDir()
	set, base := setUp(Config{Level: compat.Default()}, folder)
	got := make([][]any, 8)
	var hosts sync.WaitGroup
	for i := range got {
		hosts.Go(func() {
			got[i], _ = set.Run(base.With(nil), "password", []any{"new/my pw length=12 chars=digits"}, nil)
		})
	}
	hosts.Wait()
	saved, err := os.ReadFile(folder + "/new/my pw")
	require.NoError(t, err)
	require.Regexp(t, `^\d{12}\n$`, string(saved))
	for _, results := range got {
		assert.Equal(t, []any{string(saved[:12])}, results)
	}
	info, err := os.Stat(folder + "/new/my pw")
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	first, err := set.Run(base, "password", []any{"new/my pw encrypt=md5_crypt"}, nil)
	require.NoError(t, err)
	second, err := set.Run(base, "password", []any{"new/my pw encrypt=md5_crypt"}, nil)
	require.NoError(t, err)
	assert.Equal(t, first, second, "the salt is saved")
}

func TestURLKeepsCredentialsFromOthers(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("Authorization"), r.Header.Get("X-Api-Key"), r.Header.Get("Referer"), r.Header.Get("Accept"))
	}))
	defer echo.Close()
	secure := httptest.NewTLSServer(http.RedirectHandler(echo.URL, http.StatusFound))
	defer secure.Close()
	plain := httptest.NewServer(http.RedirectHandler(strings.Replace(echo.URL, "127.0.0.1", "localhost", 1), http.StatusFound))
	defer plain.Close()
	set, env := setUp(Config{Level: compat.Default()}, t.TempDir())
	for _, site := range []string{secure.URL, plain.URL} {
		headers := value.DictOf("X-API-Key", "secret", "Accept", "text")
		got, err := set.Run(env, "url", []any{site}, value.DictOf("username", "al", "force_basic_auth", true, "validate_certs", false, "use_proxy", false, "headers", headers))
		require.NoError(t, err)
		assert.Equal(t, []any{"text"}, got)
	}
}

func TestURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch user, _, _ := r.BasicAuth(); {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/", http.StatusFound)
		case r.URL.Path == "/private" && user == "":
			w.Header().Set("WWW-Authenticate", `Basic realm="private"`)
			fallthrough
		case r.URL.Path == "/unasking" && user == "":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fmt.Fprintf(w, "user=%s\nkey=%s\n", user, r.Header.Get("Key"))
		}
	}))
	defer server.Close()
	set, env := setUp(Config{Level: compat.Default()}, t.TempDir())
	for _, c := range []struct {
		path    string
		options *value.Dict
		want    []any // nil for an error
	}{
		{"/moved", value.DictOf("username", "al", "headers", value.DictOf("Key", 1)), []any{"user=", "key=1"}},
		{"/moved", value.DictOf("headers", value.DictOf("Key", 1), "unredirected_headers", []string{"key"}), []any{"user=", "key="}},
		{"/private", value.DictOf("username", "al"), nil},
		{"/private", value.DictOf("username", "al", "password", "", "split_lines", false), []any{"user=al\nkey=\n"}},
		{"/private", nil, nil},
		{"/unasking", value.DictOf("username", "al", "password", "secret"), nil},
		{"/moved", value.DictOf("follow_redirects", "none"), nil},
		{"/", value.DictOf("use_gssapi", true), nil},
	} {
		got, err := set.Run(env, "url", []any{server.URL + c.path}, c.options)
		assert.Equal(t, c.want, got, c.path)
		assert.Equal(t, c.want == nil, err != nil, err)
	}

	for _, scheme := range []string{"http", "ftp", "htps"} {
		_, err := set.Run(env, "url", []any{scheme + "://al:hunter22@" + server.Listener.Addr().String() + "/unasking"}, nil)
		require.Error(t, err)
		assert.NotContains(t, err.Error(), "hunter22")
	}

	netrc := filepath.Join(t.TempDir(), "netrc")
	require.NoError(t, os.WriteFile(netrc, []byte("machine 127.0.0.1 login bo password pw\n"), 0o600))
	t.Setenv("NETRC", netrc)
	for use, want := range map[bool]string{true: "user=bo", false: "user="} {
		got, err := set.Run(env, "url", []any{server.URL}, value.DictOf("use_netrc", use))
		require.NoError(t, err)
		assert.Equal(t, []any{want, "key="}, got)
	}

	t.Setenv("ANSIBLE_LOOKUP_URL_FOLLOW_REDIRECTS", "none")
	t.Setenv("ANSIBLE_LOOKUP_URL_USE_NETRC", "false")
	_, err := set.Run(env, "url", []any{server.URL + "/moved"}, nil)
	require.ErrorContains(t, err, "302", "the environment sets an option")
	_, err = set.Run(env.With(value.DictOf("ansible_lookup_url_follow_redirects", "all")), "url", []any{server.URL + "/moved"}, nil)
	assert.NoError(t, err, "a variable wins over it")
}
