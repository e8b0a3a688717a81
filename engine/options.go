package engine

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/run/session"
)

// Options says what to run. Each field means what the flag of that name means, and one that is left
// empty leaves the matter to the configuration. Relative paths start at the process's current folder.
type Options struct {
	Playbooks      []string
	Inventory      []string // nil leaves it to the configuration
	ExtraVars      []string
	Limit          string
	Tags, SkipTags []string
	StartAtTask    string
	Check, Diff    bool
	Forks          int

	// Env takes the place of the process's environment, as NAME=value pairs, unless it is nil. Settings are read
	// from it, and it is what lookups, scripts, Python plugins, the SSH client and local tasks see.
	Env []string
	// ConfigFile is the ansible.cfg to read. If it is empty, one is searched for as Ansible does.
	ConfigFile string

	Connection     string // such as "ssh", "local" or "podman"
	User           string
	PrivateKeyFile string
	// Password logs in. It wins over PasswordFile, which may also be a program that prints it.
	Password, PasswordFile string

	Become                   bool
	BecomeUser, BecomeMethod string
	// BecomePassword wins over BecomePasswordFile in the same way.
	BecomePassword, BecomePasswordFile string

	// VaultPassword opens a vault of any ID, and takes the place of the configured password file.
	VaultPassword string
	// VaultPasswords holds passwords by their vault ID.
	VaultPasswords map[string]string
	// VaultIDs name files or programs that give vault passwords, as "source" or "id@source".
	VaultIDs []string

	// Ask, if set, answers what the command would ask at a terminal: vars_prompt, pause, a password, a passphrase, and
	// whether to trust a host's key ("yes"). echo is false for a secret. It must return when ctx ends.
	Ask func(ctx context.Context, prompt string, echo bool) (string, error)

	// OnEvent, OnResult and OnWarning may be nil. They are called one at a time, and the run waits for them.
	OnEvent   func(Event)
	OnResult  func(Result)
	OnWarning func(message string)
	// Unmasked leaves secrets in what OnEvent and List give. no_log still hides a result, and warnings and the
	// report are always masked.
	Unmasked bool
}

func (o Options) open(ctx context.Context, connects bool, warn func(*diag.Error)) (*session.Session, error) {
	if len(o.Playbooks) == 0 {
		return nil, &diag.Error{Kind: diag.Usage, Msg: "no playbook was given"}
	} else if o.Forks < 0 {
		return nil, &diag.Error{Kind: diag.Usage, Msg: "Forks must not be negative"}
	}
	settings, err := o.loadSettings(warn)
	if err != nil {
		return nil, err
	}
	o.layOver(settings)
	o.layPasswordsOver(settings)
	opening := session.Options{
		Settings: settings, BaseDir: filepath.Dir(o.Playbooks[0]), ExtraVars: o.ExtraVars, Limit: o.Limit, Check: o.Check,
		Connects: connects, VaultIDs: o.VaultIDs, VaultPasswords: map[string]string{}, Warn: warn,
	}
	maps.Copy(opening.VaultPasswords, o.VaultPasswords)
	if o.VaultPassword != "" {
		opening.VaultPasswords[""] = o.VaultPassword
	}
	if o.Ask != nil {
		opening.User = &asker{ask: o.Ask}
	}
	return session.OpenContext(ctx, opening)
}

func (o Options) loadSettings(warn func(*diag.Error)) (*config.Settings, error) {
	env := sys.Environ(o.Env).OrProcess()
	if o.ConfigFile == "" {
		return config.Load(env, warn)
	}
	return config.LoadFile(loader.Resolve("", o.ConfigFile), env, warn)
}

// layOver does for the options what the command line does for its flags.
func (o Options) layOver(s *config.Settings) {
	s.Environ = slices.Clone(o.Env)
	if (o.OnEvent != nil || o.OnResult != nil) && s.SendAhead != config.SendAheadAlways { // no task may start while they hold the run
		s.SendAhead = config.SendAheadNever
	}
	if o.Inventory != nil {
		s.Inventory = o.Inventory
	}
	s.Tags, s.SkipTags = append(s.Tags, o.Tags...), append(s.SkipTags, o.SkipTags...)
	s.Diff = s.Diff || o.Diff
	s.Forks = cmp.Or(o.Forks, s.Forks)
	s.Connection = cmp.Or(o.Connection, s.Connection)
	s.RemoteUser = cmp.Or(o.User, s.RemoteUser)
	s.PrivateKeyFile = cmp.Or(o.PrivateKeyFile, s.PrivateKeyFile)
	s.Become = s.Become || o.Become
	s.BecomeUser = cmp.Or(o.BecomeUser, s.BecomeUser)
	s.BecomeMethod = cmp.Or(o.BecomeMethod, s.BecomeMethod)
	given := map[string]string{"user": o.User, "private-key": o.PrivateKeyFile, "become-user": o.BecomeUser}
	s.YieldToFlags(func(flag string) bool { return given[flag] != "" })
}

// layPasswordsOver leaves a configured prompt or file in force only where the options give nothing in its place.
func (o Options) layPasswordsOver(s *config.Settings) {
	choose := func(asks *bool, file *string, password, passwordFile string) {
		if password != "" {
			*asks, *file = false, ""
		} else if passwordFile != "" {
			*asks, *file = false, passwordFile
		}
		*asks = *asks && o.Ask != nil
	}
	choose(&s.AskPass, &s.PasswordFile, o.Password, o.PasswordFile)
	choose(&s.AskBecomePass, &s.BecomePasswordFile, o.BecomePassword, o.BecomePasswordFile)
	choose(&s.AskVaultPass, &s.VaultPasswordFile, o.VaultPassword, "")
	s.GivePasswords(o.Password, o.BecomePassword)
	s.VaultIDMatch = s.VaultIDMatch && o.VaultPassword == "" // that one has no ID
}

// asker puts a session's questions to Options.Ask, one at a time.
type asker struct {
	mu  sync.Mutex
	ask func(ctx context.Context, prompt string, echo bool) (string, error)
}

func (a *asker) Ask(ctx context.Context, prompt string, echo bool) (answer string, answered bool, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	answer, err = a.ask(ctx, prompt, echo)
	return answer, err == nil, err
}

func (a *asker) AskPassword(ctx context.Context, prompt string) (string, error) {
	password, _, err := a.Ask(ctx, prompt, false)
	return password, err
}
