package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/ui/console"
)

type parsed struct {
	*playbookFlags
	set  *flagSet
	in   *invocation
	args []string
}

func parse(line string) (p parsed, err error) {
	p = parsed{playbookFlags: &playbookFlags{}, set: newFlagSet("")}
	p.in = &invocation{argv: []string{"gplay"}, settings: config.Defaults()}
	p.in.console = console.New(io.Discard, io.Discard, p.in.settings)
	p.add(p.set, p.in.settings)
	if p.args, err = p.set.parse(nil, strings.Fields(line)); err != nil {
		return p, err
	}
	return p, p.settle(p.in, p.set)
}

func TestShortFormsAndPrefixes(t *testing.T) {
	p, err := parse("-Kk a.yml -bvvv -e@file -Cf3 --extra-var x=1 --inventory-f=hosts b.yml -t a,b --tag c --sta --odd --pr key")
	require.NoError(t, err)
	s := p.in.settings
	assert.Equal(t, []bool{true, true, true, true}, []bool{s.AskPass, s.AskBecomePass, s.Become, p.check})
	assert.Equal(t, []int{3, 3}, []int{p.verbosity, s.Forks})
	assert.Equal(t, []string{"@file", "x=1"}, p.extraVars)
	assert.Equal(t, []string{"hosts"}, p.inventory)
	assert.Equal(t, []string{"a", "b", "c"}, s.Tags)
	assert.Equal(t, []string{"a.yml", "b.yml"}, p.set.Args())
	assert.Equal(t, "--odd", p.run.StartAtTask)
	assert.Equal(t, "key", s.PrivateKeyFile, "--profile takes no prefix from --private-key")
}

func TestUsageErrors(t *testing.T) {
	for line, message := range map[string]string{
		"":                             "required: playbook",
		"a.yml --list":                 "could match --list-hosts, --list-tags, --list-tasks",
		"a.yml --chekc":                "unrecognized argument: --chekc",
		"a.yml --limit":                "needs an argument",
		"a.yml -f0":                    "must be >= 1",
		"a.yml --undefined=maybe":      "choose from safe, strict, lenient",
		"a.yml -J --vault-pass-file p": "not allowed with",
	} {
		_, err := parse(line)
		assert.ErrorContains(t, err, message, line)
	}
}

func TestRerun(t *testing.T) {
	for line, want := range map[string]string{
		"a.yml -l web":                "gplay a.yml --limit h1,h2",
		"-blweb a.yml":                "gplay -b a.yml --limit h1,h2",
		"--lim=web a.yml --dif":       "gplay a.yml --diff --limit h1,h2",
		"a.yml --ssh-extra-args -lme": "gplay a.yml --ssh-extra-args -lme --limit h1,h2",
		"-bl web -- -l.yml":           "gplay -b --limit h1,h2 -- -l.yml",
		"a.yml -e db_password=hunter": "gplay a.yml -e 'db_password=********' --limit h1,h2",
	} {
		p, err := parse(line)
		require.NoError(t, err)
		assert.Equal(t, want, commandLine{p.in, p.set, p.args}.Limited([]string{"h1", "h2"}))
	}
}

func TestProgramNameChoosesTheCommand(t *testing.T) {
	for line, usage := range map[string]string{
		"gplay": playbookUsage(), "gplay vault": vaultUsage, "/bin/ansible-playbook vault": playbookUsage(),
		"ansible": adHocUsage, "ansible-inventory": inventoryUsage, "./ansible-vault": vaultUsage,
	} {
		var help strings.Builder
		in := &invocation{settings: config.Defaults()}
		in.console = console.New(&help, &help, in.settings)
		run, args := choose(strings.Fields(line + " --help"))
		_, err := run(in, args)
		require.ErrorAs(t, err, new(helpShown))
		in.console.Flush()
		assert.Contains(t, help.String(), usage, line)
	}
}

func TestHelpIsATableThatWraps(t *testing.T) {
	f := newFlagSet("Usage: x")
	f.String("a-flag-with-a-very-long-name", "", "read `FILE` and nothing else at all")
	assert.Equal(t, `Usage: x

Flags:
  -h, --help                       show this help
      --a-flag-with-a-very-long-name FILE
                                   read FILE and nothing
                                   else at all`, f.help(58))
}
