package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/tools/galaxy"
	"github.com/gplay-project/gplay/internal/ui/console"
)

const galaxyUsage = `Usage: gplay galaxy [role|collection] ACTION [flags] [NAME...]

Installs and manages roles and collections. It takes the flags of ansible-galaxy. Each action has its own --help:
  install -r FILE   install the roles and collections in a requirements file, and lock their versions
  bundle -r FILE    write one file that installs the same with no network
  role              install, list, remove, init
  collection        install, list, verify, download, build, init

The flags below are those of install.`

const (
	roleKind       = "role"
	collectionKind = "collection"

	statusInterrupted = 99
)

// galaxyCall is one use of gplay galaxy.
type galaxyCall struct {
	*invocation
	*flagSet
	// kind is what the action is about. It is empty if the command line does not say.
	kind    string
	options galaxy.Options
	tool    *galaxy.Tool
}

// A galaxyAction adds its flags, and returns what to do once they are read.
type galaxyAction struct {
	synopsis, summary string
	prepare           func(*galaxyCall) (run func() (int, error))
}

var galaxyActions = map[string]galaxyAction{
	"bundle":              {"-r FILE", "Writes one file from which 'gplay galaxy install --bundle' installs the same with no network.", (*galaxyCall).bundle},
	"install":             {"[-r FILE | ROLE...]", "Installs the roles and collections in a requirements file, or roles by name.", (*galaxyCall).install},
	"role install":        {"[-r FILE] [SOURCE[,VERSION[,NAME]]...]", "Installs roles from a server, a repository, an address or a file.", (*galaxyCall).install},
	"role list":           {"[ROLE]", "Lists the installed roles.", (*galaxyCall).listRoles},
	"role remove":         {"ROLE...", "Deletes installed roles.", (*galaxyCall).removeRoles},
	"role init":           {"ROLE", "Makes the folder of a new role.", (*galaxyCall).scaffold},
	"collection install":  {"[-r FILE | NAME[:RANGE]...]", "Installs collections from a server, a repository, an address, a file or a folder.", (*galaxyCall).install},
	"collection list":     {"[NAME]", "Lists the installed collections.", (*galaxyCall).listCollections},
	"collection verify":   {"[-r FILE | NAME[:VERSION]...]", "Compares installed collections with what the server has.", (*galaxyCall).verify},
	"collection download": {"[-r FILE | NAME[:RANGE]...]", "Saves the archives of collections and their dependencies.", (*galaxyCall).download},
	"collection build":    {"[FOLDER...]", "Makes the archive of a collection from its galaxy.yml.", (*galaxyCall).build},
	"collection init":     {"NAMESPACE.NAME", "Makes the folder of a new collection.", (*galaxyCall).scaffold},
}

// serverActions are those of ansible-galaxy that search or change a server.
var serverActions = []string{"role delete", "role import", "role info", "role login", "role search", "role setup", "collection publish"}

// cutWord takes out the first word that is no flag. Only switches can come before an action.
func cutWord(args []string) (word string, rest []string) {
	at := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if at < 0 {
		return "", args
	}
	return args[at], slices.Delete(slices.Clone(args), at, at+1)
}

// findGalaxyAction takes the kind and the action off the arguments. As in Ansible, an action alone is a role's.
func findGalaxyAction(args []string) (kind, name string, rest []string, err error) {
	word, rest := cutWord(args)
	if word == roleKind || word == collectionKind {
		kind = word
		word, rest = cutWord(rest)
	}
	if _, standsAlone := galaxyActions[word]; kind == "" && word != "" && !standsAlone {
		kind = roleKind
	}
	name = strings.TrimSpace(kind + " " + word)
	if _, isKnown := galaxyActions[name]; isKnown || word == "" {
		return kind, name, rest, nil
	} else if slices.Contains(serverActions, name) {
		return "", "", nil, usageError("gplay galaxy does not have '" + name + "'").WithHint("Use ansible-galaxy, or the server's own pages, for that.")
	}
	known := slices.Sorted(maps.Keys(galaxyActions))
	hint := cmp.Or(diag.DidYouMean(name, known), diag.DidYouMean(word, append(known, roleKind, collectionKind)), "See --help.")
	if _, isCollections := galaxyActions[collectionKind+" "+word]; isCollections {
		hint = "Did you mean '" + collectionKind + " " + word + "'?"
	}
	return "", "", nil, usageError("gplay galaxy has no action '" + word + "'").WithHint(hint)
}

func galaxyCommand(in *invocation, args []string) (int, error) {
	kind, name, args, err := findGalaxyAction(args)
	if err != nil {
		return 0, err
	}
	settings, err := in.settings.Galaxy()
	if err != nil {
		return 0, err
	}
	action, hasAction := galaxyActions[name]
	usage := fmt.Sprintf("Usage: gplay galaxy %s [flags] %s\n\n%s", name, action.synopsis, action.summary)
	if !hasAction {
		action, usage = galaxyActions["install"], galaxyUsage
	}
	g := &galaxyCall{invocation: in, flagSet: newFlagSet(usage), kind: kind, options: galaxy.Options{Settings: in.settings, Galaxy: settings}}
	run := action.prepare(g)
	showVersion := g.addCommonFlags()
	switch _, err := g.parse(in.console, joinStatusCodes(args)); {
	case err != nil:
		return 0, err
	case *showVersion:
		return 0, printVersion(in, ".")
	case !hasAction:
		return 0, usageError("gplay galaxy needs an action, such as install")
	case g.options.Timeout < 0:
		return 0, usageError("--timeout cannot be negative")
	}
	verbosity, _ := g.GetCount("verbose")
	in.settings.Verbosity = cmp.Or(verbosity, in.settings.Verbosity)
	return g.carryOut(run)
}

func (g *galaxyCall) addCommonFlags() (showVersion *bool) {
	o := &g.options
	g.StringVarP(&o.Server, "server", "s", "", "ask only the `SERVER` at this address, or of this name in ansible.cfg")
	g.StringVar(&o.Token, "token", "", "log in to the server with `TOKEN`")
	g.alias("api-key", "token")
	g.BoolVarP(&o.IgnoreCerts, "ignore-certs", "c", false, "do not check TLS certificates")
	g.IntVar(&o.Timeout, "timeout", 0, "give a silent server `SECONDS`; 60 by default")
	g.Func("api-version", "use `VERSION` 2 or 3 of the API for collections", func(version string) error {
		if o.APIVersion = slices.Index([]string{"2", "3"}, version) + 2; o.APIVersion < 2 {
			return errors.New("choose from 2, 3")
		}
		return nil
	})
	g.CountP("verbose", "v", "have verify show the checksums that differ")
	return g.Bool("version", false, "show the version and the compatibility level")
}

func (g *galaxyCall) carryOut(run func() (int, error)) (status int, err error) {
	// Asking for SIGPIPE makes a closed pipe an error from Write, so that an install is not cut short by it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	transfers := g.console.Transfers(g.options.Galaxy.Progress)
	defer transfers.Close()
	g.options.Output, g.options.UserAgent = galaxyOutput{g.console, transfers}, "gplay/"+Version+" (ansible-galaxy)"
	g.options.Sites = routing.NewInstall(g.settings.AnsiblePython, g.settings.Environ).Sites
	g.tool, err = galaxy.New(ctx, g.options)
	defer g.tool.Close()
	if err == nil {
		status, err = run()
	}
	if err != nil && ctx.Err() != nil {
		g.console.Errorln(console.Red, "ERROR! Interrupted")
		return statusInterrupted, nil
	}
	return status, err
}

// galaxyOutput is the console as gplay galaxy uses it.
type galaxyOutput struct {
	console   *console.Console
	transfers *console.Transfers
}

func (o galaxyOutput) Say(text string)    { o.console.Println(console.Plain, o.console.Hide(text)) }
func (o galaxyOutput) Warn(w *diag.Error) { o.console.Warning(w) }

func (o galaxyOutput) Transfer(name string) (progress func(done, size int64), done func()) {
	return o.transfers.Start(name)
}

func (o galaxyOutput) Terminal() (release func()) {
	if !isTerminal(os.Stdin) {
		return nil
	}
	asking.Lock()
	resume := o.console.Suspend()
	return func() {
		resume()
		asking.Unlock()
	}
}

// absolute resolves a path on the command line as Ansible does.
func (g *galaxyCall) absolute(path string) string {
	return loader.Resolve("", g.settings.Environ.OrProcess().ExpandPath(path))
}

// addPaths adds -p, which may be repeated and may list several folders. The last comes first.
func (g *galaxyCall) addPaths(name, usage string) (given func() []string) {
	lists := g.StringArrayP(name, "p", nil, usage)
	return func() (paths []string) {
		for _, list := range slices.Backward(*lists) {
			paths = append(paths, value.Map(filepath.SplitList(list), g.absolute)...)
		}
		return paths
	}
}

// addRolesPath returns the folders of roles: those given, and then the configured ones.
func (g *galaxyCall) addRolesPath() func() []string {
	given := g.addPaths("roles-path", "use the roles in `FOLDER`, before those in roles_path")
	return func() []string { return slices.Concat(given(), g.settings.RolesPath) }
}

var errNoPath = &diag.Error{Kind: diag.Options, Msg: "None of the provided paths were usable", Hint: "Name a folder with -p."}
