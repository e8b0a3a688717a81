package pybridge

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
)

// Become is a become plugin with its options settled. Equal options give the same pointer, so tasks share an agent.
type Become struct {
	User, Password string // as the plugin has worked them out; User may be empty
	terminal       bool

	bridge *Bridge
	name   string
	choice *value.Dict // the arguments of each request
}

// becomes is what is known of become plugins.
type becomes struct {
	names     lazy.Memo[ofMethod, string]
	variables lazy.Memo[string, any]
	settled   lazy.Memo[string, *Become]
}

type ofMethod struct {
	name       string
	generation int64
}

// Become settles a plugin's options from a task's keywords, by Ansible's names, and from the variables that the plugin declares.
// A sealed bridge only sees that the plugin is there.
func (b *Bridge) Become(method string, keywords *value.Dict, variable func(name string) any) (*Become, error) {
	name, err := b.becomes.names.Try(ofMethod{method, b.Router.Plugins.Generation()}, func() (string, error) {
		return b.Resolve(routing.BecomePlugin, method, nil)
	})
	if err != nil || b.config.Sealed {
		return &Become{}, err
	}
	plugin := &Become{bridge: b, name: name, choice: value.DictOf("name", name, "folders", b.folders())}
	declared, err := b.becomes.variables.Try(name, func() (any, error) { return plugin.ask(context.Background(), "become.variable_names") })
	if err != nil {
		return nil, err
	}
	variables := value.NewDict(0)
	for _, name := range value.Strings(declared) {
		if v := variable(name); v != nil {
			variables.Set(name, v)
		}
	}
	return b.becomes.settled.Try(value.Repr(value.Tuple{name, keywords, variables}), func() (*Become, error) {
		plugin.choice.Update(value.DictOf("keywords", keywords, "variables", variables, "key", rand.Text()))
		result, err := plugin.ask(context.Background(), "become.describe")
		about, _ := result.(*value.Dict)
		plugin.User, plugin.Password, plugin.terminal = about.Text("user"), about.Text("password"), about.Flag("terminal")
		return plugin, err
	})
}

func (p *Become) ask(ctx context.Context, function string, more ...any) (any, error) {
	s := &session{Bridge: p.bridge, subject: subjectOf(routing.BecomePlugin, p.name), needsAnsible: true}
	arguments := value.DictOf(more...)
	arguments.Update(p.choice)
	result, err := s.request(ctx, function, arguments)
	return result, s.blame(err)
}

// NeedsTerminal reports whether the program works only on one.
func (p *Become) NeedsTerminal() bool { return p.terminal }

// Wrap returns the command line that runs another as the user.
func (p *Become) Wrap(command string) (string, error) {
	if p.bridge == nil {
		return "", ErrSealed
	}
	result, err := p.ask(context.Background(), "become.wrap", "command", command)
	line, isText := result.(string)
	if err == nil && !isText {
		err = errors.New(subjectOf(routing.BecomePlugin, p.name) + " gave no command")
	}
	return line, err
}

// Read says whether what the program has printed asks for the password, or says that it is wrong or missing.
func (p *Become) Read(output string) (prompts, incorrect, missing bool) {
	result, _ := p.ask(context.Background(), "become.read", "output", value.Bytes(output)) // the program's own words then stand
	heard, _ := result.(*value.Dict)
	return heard.Flag("prompt"), heard.Flag("incorrect"), heard.Flag("missing")
}
