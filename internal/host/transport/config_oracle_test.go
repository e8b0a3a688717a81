package transport

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// generator makes configurations from a few names, so that blocks often apply and options often meet.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) some(most int, separator string, one func() string) string {
	parts := make([]string, 1+g.IntN(most))
	for i := range parts {
		parts[i] = one()
	}
	return strings.Join(parts, separator)
}

func (g generator) pattern() string {
	return g.pick("", "", "", "!") + g.pick("prod", "PROD", "Prod", "web1", "web?", "WEB*", "*", "*", "*.example.org", "*.EXAMPLE.org",
		"web[12]", "10.0.0.*", "p*d", "*o*", "db", `w\eb1`)
}

func (g generator) criterion() string {
	users := func() string { return g.pick("alice", "Alice", "a*", "!alice", "*", `CORP\alice`, LocalUser()) }
	switch name := g.pick("host", "Host", "originalhost", "user", "localuser", "final", "canonical"); name {
	case "final", "canonical":
		return name
	case "user", "localuser":
		return g.pick("", "", "!") + name + " " + g.some(2, ",", users)
	default:
		return g.pick("", "", "!") + name + fmt.Sprintf(g.pick(" %s", ` "%s"`, "=%s"), g.some(3, ",", g.pattern))
	}
}

var generatedOptions = [][]string{
	{"User", "alice", "Alice", `CORP\alice`, `CORP\\alice`, `"de ploy"`, `de\ ploy`, `'o d'`, "a#b", `"CORP\bob"`, "a@b.c"},
	{"HostName", "%h.example.org", "Prod", "DB", "10.0.0.7", "web1", `"Web2.Example.ORG"`},
	{"Port", "22", "2200", `"2201"`},
	{"IdentityFile", "~/key", "/keys/%h", `"/my keys/a"`, `/keys/a\b`, `'/o"dd'`, `/a\"b"c d"`},
	{"CertificateFile", "/certs/a", "~/b"},
	{"UserKnownHostsFile", "~/known", "%d/%h_%n_%p_%r %u_%k", "/a/${GPLAY_TEST}/%%", "/a/$GPLAY_TEST", `"/a b" /c`, "/%i/%l/%L", "none"},
	{"IdentityAgent", "~/agent", "/run/%r.sock", "${GPLAY_TEST}/s"},
	{"HostKeyAlias", "Alias", "other"},
	{"ProxyJump", "gate", "me@gate:2200", "a,b", "none"},
	{"ProxyCommand", "nc %h %p", `sh -c "nc  '%h' 22" # kept`, "none"},
	{"StrictHostKeyChecking", "yes", "NO", "off", "accept-new", "ask"},
	{"PasswordAuthentication", "yes", "No", "true"},
	{"KbdInteractiveAuthentication", "yes", "no"},
	{"ChallengeResponseAuthentication", "yes", "no"},
	{"PubkeyAuthentication", "yes", "no"},
	{"IdentitiesOnly", "yes", "false"},
	{"ForwardAgent", "yes", "no"},
	{"AddressFamily", "inet", "INET6", "any"},
	{"ConnectTimeout", "5", "1m30", "2M"},
	{"SendEnv", "LANG LC_*", "-LC_*", "lang", "-*"},
	{"SetEnv", "A=1", `B="x y" C=2`},
	{"Ciphers", "aes128-ctr,aes256-ctr", "aes256-gcm@openssh.com"},
	{"Compression", "yes"},
}

func (g generator) option() string {
	choices := generatedOptions[g.IntN(len(generatedOptions))]
	if g.IntN(3) == 0 {
		choices = generatedOptions[g.IntN(2)] // the two that Match reads
	}
	name := g.pick(choices[0], strings.ToLower(choices[0]), strings.ToUpper(choices[0]))
	line := name + g.pick(" ", " ", "=", " = ", "\t", "= ") + g.pick(choices[1:]...)
	if g.IntN(300) == 0 {
		return g.pick("Hots prod", `User "open`, "Port abc", "User a b", "User", "BatchMode perhaps", "Match colour red")
	}
	if choices[0] != "ProxyJump" && g.IntN(8) == 0 {
		line += " # a comment"
	}
	return line
}

func (g generator) file(includes ...string) string {
	return g.some(14, "", func() string {
		line := g.option()
		switch n := g.IntN(20); {
		case n < 3:
			line = g.pick("Host ", "host=", "HOST\t") + g.some(3, " ", g.pattern)
		case n < 5:
			line = "Match " + g.some(2, " ", g.criterion)
		case n < 6:
			line = g.pick("Match all", "Match final all", "# Host prod", "")
		case n < 8 && includes != nil:
			line = "Include " + g.some(2, " ", func() string { return g.pick(includes...) })
		}
		return g.pick("", "  ", "\t") + line + g.pick("\n", "\n", " \n", "\r\n")
	})
}

func (g generator) args() (args []string) {
	for range g.IntN(4) {
		args = append(args, [][]string{
			{"-o", g.option()}, {"-o" + g.option()}, {"-l", `CORP\\carol`}, {"-p2222"}, {"-4"}, {"-CA"}, {"-a"}, {"-c", "aes192-ctr"},
		}[g.IntN(8)]...)
	}
	return args
}

// reading words the options as `ssh -G` does. It leaves out those whose defaults are not OpenSSH's.
func (c *config) reading() map[string]string {
	r := map[string]string{
		"user": c.user(), "hostname": c.hostName(), "port": c.port(),
		"hostkeyalias":       strings.ToLower(c.text("hostkeyalias")),
		"proxycommand":       c.unlessNone("proxycommand"),
		"proxyjump":          c.unlessNone("proxyjump"),
		"addressfamily":      cmp.Or(strings.ToLower(c.text("addressfamily")), "any"),
		"identityagent":      strings.Join(c.paths("identityagent"), " "),
		"userknownhostsfile": cmp.Or(strings.Join(new(Dialer).newHostCheck(c).userFiles, " "), "none"),
		"connecttimeout":     "none",
	}
	for _, name := range []string{"certificatefile", "sendenv", "setenv"} {
		r[name] = strings.Join(c.options[name], " ")
	}
	for name, otherwise := range map[string]bool{
		"passwordauthentication": true, "kbdinteractiveauthentication": true, "identitiesonly": false, "forwardagent": false,
	} {
		r[name] = map[bool]string{true: "yes", false: "no"}[c.flag(name, otherwise)]
	}
	r["pubkeyauthentication"] = strconv.FormatBool(c.flag("pubkeyauthentication", true))
	r["stricthostkeychecking"] = strings.Replace(cmp.Or(c.text("stricthostkeychecking"), "ask"), "yes", "true", 1)
	if c.acceptsAnyHostKey() {
		r["stricthostkeychecking"] = "false"
	}
	if timeout := c.duration("connecttimeout", 0); timeout > 0 {
		r["connecttimeout"] = fmt.Sprint(timeout.Seconds())
	}
	if c.options["identityfile"] != nil {
		r["identityfile"] = strings.Join(c.options["identityfile"], " ")
	}
	if c.options["ciphers"] != nil {
		r["ciphers"] = strings.Join(c.clientConfig().Ciphers, ",")
	}
	return r
}

func parseDump(printed string) map[string]string {
	dump := map[string]string{}
	for line := range strings.Lines(printed) {
		name, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		dump[name] = strings.TrimPrefix(dump[name]+" "+text, " ")
	}
	return dump
}

// GPLAY_SSH_CASES asks for more configurations than the usual run has time for.
func TestConfigAgreesWithSSH(t *testing.T) {
	if testing.Short() {
		t.Skip("runs ssh many times")
	}
	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip("needs the system's ssh")
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("GPLAY_TEST", "/from/env")
	require.NoError(t, os.MkdirAll(filepath.Join(home, ".ssh/d"), 0o700))
	cases, _ := strconv.Atoi(cmp.Or(os.Getenv("GPLAY_SSH_CASES"), "400"))
	compared := 0
	for seed := range uint64(cases) {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		var shown strings.Builder
		for _, name := range []string{"config", "d/a", "d/b", "d/.hidden", "inner"} {
			includes := map[string][]string{
				"config": {"d/*", "~/.ssh/d/b", home + "/.ssh/d/[!b]", `"d/a"`, "absent"},
				"d/a":    {"inner"},
			}[name]
			text := g.file(includes...)
			write(t, filepath.Join(home, ".ssh", name), text)
			fmt.Fprintf(&shown, "--- %s\n%s", name, text)
		}
		args := slices.Concat(g.args(), []string{"-F", filepath.Join(home, ".ssh/config")})
		address := g.pick("prod", "PROD", "web1", "Web2", "db", "alice@prod", "a.example.org", "10.0.0.7")
		printed, refused := exec.Command("ssh", slices.Concat(args, []string{"-TG", address})...).CombinedOutput()
		about := fmt.Sprintf("seed %d: ssh %q %s\n%s", seed, args, address, &shown)

		c, err := resolve(address, args, nil)
		require.NoError(t, err, about)
		if refused != nil {
			require.NotEmpty(t, c.unsupported, "ssh says %s\n%s", printed, about)
			continue
		}
		require.Empty(t, c.unsupported, about)
		compared++
		want := parseDump(string(printed))
		for name, got := range c.reading() {
			require.Equal(t, want[name], got, "%s, %s", name, about)
		}
	}
	assert.Greater(t, compared, cases*3/4)
}
