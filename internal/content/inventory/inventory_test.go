package inventory

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/loader"
)

const sample = `lone
[web]
w[1:3] port=80
[db]
d1:2222 name="a b" # first
w3
[site:children]
web
db
[site:vars]
port=1
zone=北京
`

func load(t testing.TB, sources ...string) (*Inventory, error) {
	t.Helper()
	settings := config.Defaults()
	settings.AnyUnparsedFails = true
	return Load(sources, Options{Files: &loader.Loader{}, Settings: settings, Warn: func(*diag.Error) {}})
}

func save(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func variablesOf(t *testing.T, inv *Inventory, host string) string {
	t.Helper()
	view, err := inv.View(inv.Host(host), "")
	require.NoError(t, err)
	all := value.NewDict(0)
	for _, layer := range view.Layers {
		all.Update(layer.Vars)
	}
	all.Delete("inventory_file")
	all.Delete("inventory_dir")
	return value.JSON(all, value.JSONStyle{SortKeys: true})
}

func TestEveryFormGivesTheSameInventory(t *testing.T) {
	utf16 := "\xff\xfe"
	for _, r := range sample {
		utf16 += string([]byte{byte(r), byte(r >> 8)})
	}
	for name, text := range map[string]string{
		"clean.ini":  sample,
		"crlf.ini":   "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"blanks.ini": strings.TrimSpace(strings.ReplaceAll(sample, "\n", " \t\n\t")),
		"utf16":      utf16,
		"flow.yml": `{all: {hosts: {lone: }}, site: {vars: {port: 1, zone: 北京}, children: {
			web: {hosts: {"w[1:3]": {port: 80}}}, db: {hosts: {"d1:2222": {name: a b}, w3: }}}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			inv, err := load(t, save(t, name, text))
			require.NoError(t, err)
			assert.Equal(t, []string{"lone", "w1", "w2", "w3", "d1"}, Names(inv.Hosts()))
			assert.Equal(t, []string{"lone"}, value.Strings(inv.Groups().Get("ungrouped")))
			assert.JSONEq(t, `{"ansible_port": 2222, "name": "a b", "port": 1, "zone": "北京"}`, variablesOf(t, inv, "d1"))
			assert.JSONEq(t, `{"port": 80, "zone": "北京"}`, variablesOf(t, inv, "w3"))
		})
	}
}

func TestBadSources(t *testing.T) {
	for text, message := range map[string]string{
		"[a:vars]\nx=1":                    "not valid for undefined group",
		"[a:children]\nb":                  "includes undefined group: b",
		"[a:children]\nb\n[b:children]\na": "recursive dependency loop",
		"[a:var]":                          "unknown type: var",
		"h x":                              "Expected key=value",
		"h x='":                            "a quote is not closed",
		"h[01:100]":                        "equal-length",
		"h[0:9999][0:9999]":                "more than 1000000 hosts",
	} {
		_, err := load(t, save(t, "hosts.ini", text))
		assert.ErrorContains(t, err, message)
	}
	_, err := load(t, save(t, "hosts.toml", "[web.hosts]\none = \n"))
	assert.ErrorContains(t, err, "hosts.toml:2: Unable to parse")
}

func TestHostList(t *testing.T) {
	inv, err := load(t, "a:22,[::1]:23,fe80::1,")
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "::1", "fe80::1"}, Names(inv.Hosts()))
	assert.JSONEq(t, `{"ansible_port": 23}`, variablesOf(t, inv, "::1"))
}

var patterns = map[string]string{
	"all": "lone w1 w2 w3 d1", "db,web": "d1 w3 w1 w2", "web:&db": "w3", "!site": "lone", "!w2:web": "w1 w3", "d*": "d1 w3",
	`~w[12]`: "w1 w2", "web[0]": "w1", "web[-1]": "w3", "web[1:]": "w2 w3", "web[0:1]": "w1 w2", "localhost": "localhost", "nobody": "",
}

func TestPatterns(t *testing.T) {
	inv, err := load(t, save(t, "hosts", sample))
	require.NoError(t, err)
	for pattern, want := range patterns {
		hosts, err := inv.Select(SplitPattern(pattern))
		require.NoError(t, err, pattern)
		assert.Equal(t, want, strings.Join(Names(hosts), " "), pattern)
	}
	_, err = inv.Select([]string{"web[3]"})
	assert.ErrorContains(t, err, "No hosts matched the subscripted pattern 'web[3]'")
}

func TestLimitFile(t *testing.T) {
	terms, err := LimitTerms("a,@" + save(t, "retry", "\ufeffb\r\nc"))
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "b", "c"}, terms)
}

func FuzzINI(f *testing.F) {
	for _, seed := range []string{sample, "[a:children]\na", "[all:children]\nungrouped", "h[a:c]:1 x=[1, y={{z}}", "[\n]\n#", "[x:children]\nall"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		inv, err := load(t)
		require.NoError(t, err)
		if inv.Change(func(b *Builder) error { return b.readINI(text, "hosts") }) != nil {
			return
		}
		all, err := inv.Select([]string{"all"})
		if inv.Host("all") == nil {
			require.NoError(t, err)
			assert.Len(t, all, len(inv.Hosts()), "every host is in all")
		}
	})
}

func FuzzPattern(f *testing.F) {
	for seed := range patterns {
		f.Add(seed)
	}
	inv, err := load(f, save(f, "hosts", sample))
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, pattern string) {
		hosts, _ := inv.Select(SplitPattern(pattern))
		names := slices.Sorted(slices.Values(Names(hosts)))
		assert.Len(t, slices.Compact(names), len(hosts), "no host is chosen twice")
	})
}

func TestSelectLaterGivesTheHostsOfItsOwnTime(t *testing.T) {
	inv, err := load(t, save(t, "hosts", "a\nb\nc\nd\n[web]\ne\n"))
	require.NoError(t, err)
	assert.Nil(t, inv.SelectLater([]string{"all", "!web"}))
	assert.Nil(t, inv.SelectLater([]string{"a"}))
	var later []func() []*Host
	for _, name := range []string{"a", "c", "new"} {
		later = append(later, inv.SelectLater([]string{"ungrouped", "web"}))
		require.NoError(t, inv.Change(func(b *Builder) error {
			b.Join(b.Group("web"), b.Host(name))
			return nil
		}))
	}
	later = append(later, inv.SelectLater([]string{"all"}))
	for i, want := range []string{"a b c d e", "b c d e a", "b d e a c", "b d e a c new"} {
		assert.Equal(t, want, strings.Join(Names(later[i]()), " "))
	}
}
