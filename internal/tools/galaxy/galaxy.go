// Package galaxy installs, lists, verifies and builds roles and collections, and leaves on disk what ansible-galaxy would.
package galaxy

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/parallel"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/base/web"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/tools/galaxy/api"
)

// Output is where a Tool reports. It is called from several goroutines.
type Output interface {
	Say(text string)
	Warn(*diag.Error)
	// Transfer shows a download under a name until done is called.
	Transfer(name string) (progress func(done, size int64), done func())
	// Terminal gives a program the user's terminal, for a password, until release is called. release is nil if there is none.
	Terminal() (release func())
}

// Options are the settings with the flags that every action has.
type Options struct {
	Settings *config.Settings
	Galaxy   *config.Galaxy
	Output   Output
	// Server is an address or a name in the list of servers. It replaces that list.
	Server, Token string
	// Timeout and APIVersion, unless they are zero, and IgnoreCerts if it is set, win over each server's own.
	Timeout, APIVersion int
	IgnoreCerts         bool
	UserAgent           string
	// Sites returns the folders from which the Python of the user's own Ansible imports. They may hold collections.
	Sites func() []string
}

// A Tool carries out one command. It must be closed.
type Tool struct {
	Options
	ctx     context.Context
	env     sys.Environ
	web     *web.Client
	servers []*api.Server // those to ask, in order
	listed  []*api.Server // those that a requirement can name

	roleServer func() *api.Server
	scratch    func() (string, error)
	cleanups   []func()
	mu         sync.Mutex
	strangers  lazy.Memo[string, *api.Server]
	warned     sync.Map
}

// New returns a tool that stops when ctx ends. It contacts nothing yet.
func New(ctx context.Context, o Options) (*Tool, error) {
	ctx, cancel := context.WithCancel(ctx)
	t := &Tool{Options: o, ctx: ctx, env: o.Settings.Environ.OrProcess(), cleanups: []func(){cancel}}
	t.web = web.NewClient(web.Options{
		Timeout: time.Duration(cmp.Or(o.Timeout, o.Galaxy.Timeout)) * time.Second, IgnoreCerts: o.IgnoreCerts || o.Galaxy.IgnoreCerts,
		UserAgent: o.UserAgent, Environ: t.env,
		Retrying: func(err error, pause time.Duration) { t.say("%v; trying again in %s", err, pause.Round(time.Second)) },
	})
	t.scratch = sync.OnceValues(func() (string, error) { return t.temporary("", "gplay-galaxy-") })
	t.roleServer = sync.OnceValue(func() *api.Server {
		return t.servers[max(slices.IndexFunc(t.servers, func(s *api.Server) bool { return s.HasRoles(ctx) }), 0)]
	})
	return t, t.chooseServers()
}

// Close stops what is still being looked up, and removes temporary files.
func (t *Tool) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, cleanup := range t.cleanups {
		cleanup()
	}
}

func (t *Tool) chooseServers() error {
	for _, c := range t.Galaxy.Servers {
		isChosen := c.Name == t.Server
		if isChosen && t.Token != "" {
			c.Token, c.Username = t.Token, ""
		}
		server, err := t.newServer(c)
		if err != nil {
			return err
		}
		if t.listed = append(t.listed, server); isChosen || t.Server == "" {
			t.servers = append(t.servers, server)
		}
	}
	if len(t.servers) > 0 && t.Server == "" && t.Token != "" {
		t.warn(&diag.Error{Msg: "--token is sent to none of the servers in server_list", Hint: "Name the one that it is for with --server."})
	}
	if len(t.servers) > 0 {
		return nil
	}
	server, err := t.newServer(t.unlisted(cmp.Or(t.Server, t.Galaxy.Server), cmp.Or(t.Token, t.savedToken())))
	t.servers = []*api.Server{server}
	return err
}

func (t *Tool) savedToken() string {
	text, _ := os.ReadFile(t.Galaxy.TokenPath) // It need not exist.
	saved, _ := yaml.LoadData(text, t.Galaxy.TokenPath)
	settings, _ := saved.(*value.Dict)
	return settings.Text("token")
}

func (t *Tool) unlisted(address, token string) config.GalaxyServer {
	return config.GalaxyServer{URL: address, Token: token, Timeout: t.Galaxy.Timeout, ValidateCerts: !t.Galaxy.IgnoreCerts}
}

func (t *Tool) newServer(c config.GalaxyServer) (*api.Server, error) {
	c.Timeout, c.APIVersion = cmp.Or(t.Timeout, c.Timeout), cmp.Or(t.APIVersion, c.APIVersion)
	c.ValidateCerts = c.ValidateCerts && !t.IgnoreCerts
	return api.NewServer(c, t.web.Options)
}

// serversFor returns the servers that a requirement's source stands for. One that the settings lack gets no token.
func (t *Tool) serversFor(source string) ([]*api.Server, error) {
	if source == "" {
		return t.servers, nil
	}
	for _, server := range slices.Concat(t.servers, t.listed) {
		if source == server.Name || filepath.Clean(source) == filepath.Clean(server.URL) {
			return []*api.Server{server}, nil
		}
	}
	server, err := t.strangers.Try(source, func() (*api.Server, error) { return t.newServer(t.unlisted(source, "")) })
	return []*api.Server{server}, err
}

func (t *Tool) say(format string, args ...any) { t.Output.Say(fmt.Sprintf(format, args...)) }

// warn passes each distinct warning on once.
func (t *Tool) warn(w *diag.Error) {
	if _, repeated := t.warned.LoadOrStore(w.Error(), true); !repeated && t.ctx.Err() == nil {
		t.Output.Warn(w)
	}
}

func (t *Tool) warnf(format string, args ...any) { t.warn(diag.Errorf(diag.Pos{}, format, args...)) }

// temporary makes a folder that lasts until Close, or until the process dies.
func (t *Tool) temporary(parent, prefix string) (string, error) {
	folder, err := os.MkdirTemp(parent, prefix)
	if err == nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.cleanups = append(t.cleanups, sys.Temporary(folder))
	}
	return folder, err
}

// scratchPath returns a path at which nothing is yet.
func (t *Tool) scratchPath() (string, error) {
	scratch, err := t.scratch()
	if err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp(scratch, "")
	return filepath.Join(folder, "content"), err
}

// download fetches an address to a temporary file, and returns its path and its SHA-256.
func (t *Tool) download(client *web.Client, name, address string) (path, sum string, err error) {
	if path, err = t.scratchPath(); err != nil {
		return "", "", err
	}
	t.say("Downloading %s", web.Shown(address))
	progress, done := t.Output.Transfer(name)
	defer done()
	sum, err = client.Download(t.ctx, address, path, progress)
	return path, sum, err
}

// each calls work for several items at a time, and returns their errors in the items' order.
func each[Item any](items []Item, work func(Item) error) []error {
	return parallel.Map(web.Connections, items, work)
}

// sideBySide returns the error of the first step that has one.
func sideBySide(steps ...func() error) error {
	return cmp.Or(each(steps, func(step func() error) error { return step() })...)
}

// about puts words before an error's own, and gives it a place unless it has one.
func about(words string, at diag.Pos, err error) error {
	if err == nil {
		return nil
	}
	problem := diag.Of(err)
	hint := problem.Hint
	if web.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden) {
		hint = "If the server wants a token, give it with --token, or under [galaxy_server.NAME] in ansible.cfg."
	} else if errors.As(err, new(x509.UnknownAuthorityError)) {
		hint = "Install the certificate of the server's authority on this machine."
	}
	return &diag.Error{At: cmp.Or(problem.At, at), Msg: words + ": " + problem.Msg, Hint: hint, Err: err}
}
