package pybridge

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// session is one request to a worker. Its callbacks run on the caller's goroutine, which owns env.
type session struct {
	*Bridge
	subject      string // what is being run, such as "the roster lookup"
	needsAnsible bool
	env          templating.Env // nil where there are no variables
	tainted      bool           // the plugin's arguments may hold data from a host
	host         Host           // nil except for an action
	variablesAt  Variables      // nil except for callbacks
	ofInventory  bool           // the plugin is part of reading the inventory

	mappings map[int]value.Mapping
	kept     map[int]keptArgument // the worker's
	failures []error              // of callbacks, by the number that Python knows them by
}

// pluginError is an exception that a plugin raised.
type pluginError struct {
	message string
	place   string // file:line, if it is a crash
	crash   any    // the exception's own text, unless it is one by which Ansible's plugins report failure
}

func (e *pluginError) Error() string {
	if e.place == "" {
		return e.message
	}
	return e.message + " (" + e.place + ")"
}

// request has a worker run a function of gplay_helper, and serves its callbacks until it returns.
func (s *session) request(ctx context.Context, function string, arguments *value.Dict) (any, error) {
	s.mappings = map[int]value.Mapping{}
	h, w, err := s.takeWorker()
	if err != nil {
		return nil, err
	}
	result, sound, err := s.converse(ctx, w, function, arguments)
	h.release(w, sound)
	return result, err
}

func (s *session) takeWorker() (h *helper, w *worker, err error) {
	if s.config.Sealed && !(s.ofInventory && s.readsInventory) {
		err = ErrSealed
	} else if h, err = s.currentHelper(); err == nil {
		w, err = h.take(s.needsAnsible)
	}
	if err != nil {
		err = fmt.Errorf("cannot run %s: %w", s.subject, err)
	}
	return h, w, err
}

// ErrLost is in the chain of the error for a worker that has died.
var ErrLost = errors.New("Python ended")

// converse makes one request of a worker. sound says that the worker can take another.
func (s *session) converse(ctx context.Context, w *worker, function string, arguments *value.Dict) (result any, sound bool, err error) {
	s.kept = w.kept
	encoded, err := s.encode(arguments, 0)
	if err != nil {
		clear(w.kept) // it may list what is now never sent
		return nil, true, err
	}
	spare := context.AfterFunc(ctx, w.kill)
	defer func() { sound = spare() && sound }()
	message := value.DictOf("function", function, "arguments", encoded)
	for {
		_, _ = io.WriteString(w.socket, value.JSON(message, value.JSONStyle{})+"\n") // a failure shows as the end of the replies
		line, _ := w.replies.ReadString('\n')
		parsed, _ := value.ParseJSON(line)
		reply, isReply := s.decode(parsed).(*value.Dict)
		switch {
		case ctx.Err() != nil:
			return nil, false, context.Cause(ctx)
		case !isReply:
			return nil, false, fmt.Errorf("%w while it ran %s", ErrLost, s.subject)
		case !reply.Has("callback"):
			return reply.Get("result"), true, s.errorIn(reply)
		}
		message = s.answer(s.serve(ctx, reply.Text("callback"), reply.Dict("arguments")))
	}
}

// errorIn gives back a callback's own error if the plugin let it through, so that a lost host
// or an undefined variable is still known as one.
func (s *session) errorIn(reply *value.Dict) error {
	if i, passedOn := reply.Get("failure").(int); passedOn && i < len(s.failures) {
		return s.failures[i]
	} else if reply.Flag("undefined") {
		return &jinja.Undefined{Reason: reply.Text("error")}
	} else if reply.Has("error") {
		return &pluginError{reply.Text("error"), reply.Text("place"), reply.Get("crash")}
	}
	return nil
}

// blame names the plugin in an exception of its own.
func (s *session) blame(err error) error {
	if _, raised := errors.AsType[*pluginError](err); raised {
		return fmt.Errorf("%s failed: %w", s.subject, err)
	}
	return err
}

func (s *session) answer(result any, err error) *value.Dict {
	if err == nil {
		result, err = s.encode(result, 0)
	}
	if err == nil {
		return value.DictOf("result", result)
	}
	s.failures = append(s.failures, err)
	_, undefined := errors.AsType[*jinja.Undefined](err)
	return value.DictOf("error", diag.Message(err), "undefined", undefined, "failure", len(s.failures)-1)
}

func (s *session) serve(ctx context.Context, callback string, a *value.Dict) (any, error) {
	switch callback {
	case "warn":
		s.config.Warn(&diag.Error{Msg: a.Text("message")})
		return nil, nil
	case "decrypt":
		plain, err := s.Router.Files.Decrypt([]byte(a.Text("vault")))
		return value.Bytes(plain), err
	case "keys", "item":
		return s.serveMapping(callback, a)
	case "variables":
		if place, _ := a.Get("place").(int); s.variablesAt != nil {
			host, _ := a.Get("host").(string)
			return s.variablesAt(place, host)
		}
	case "template", "render", "expression", "apply":
		if s.env != nil {
			return s.serveTemplate(callback, a)
		}
	}
	if s.host == nil {
		return nil, fmt.Errorf("%s cannot use '%s'", s.subject, callback)
	}
	return s.serveHost(ctx, callback, a)
}

// serveMapping answers an item with a list of its value, which is empty if there is none.
func (s *session) serveMapping(callback string, a *value.Dict) (any, error) {
	mapping, isLive := a.Get("mapping").(value.Mapping)
	if !isLive {
		return nil, fmt.Errorf("%s kept variables from an earlier call, which can no longer be read", s.subject)
	}
	if callback == "keys" {
		return value.From(mapping.Keys()), nil
	}
	v, found, err := mapping.Lookup(a.Text("key"))
	if err != nil || !found {
		return value.NewList(), err
	}
	return value.NewList(v), nil
}

func (s *session) serveTemplate(callback string, a *value.Dict) (any, error) {
	engine, env, at, text := s.config.Engine(), s.env, diag.Pos{File: s.subject}, a.Text("text")
	if more := a.Dict("variables"); more.Len() > 0 {
		env = env.With(more)
	}
	switch callback {
	case "template":
		return engine.Value(value.Trusted(text, at), env)
	case "render":
		return engine.RenderText(text, at, value.Strings(a.Get("search_path")), a.Dict("options"), env)
	case "expression":
		if s.tainted {
			return nil, fmt.Errorf("%s may not evaluate an expression, because its arguments were built from a host's data", s.subject)
		}
	}
	return engine.Expression(text, at, env)
}

// variables offers a task's variables to a plugin, each evaluated when it is read.
type variables struct{ env templating.Env }

func (v variables) TypeName() string { return "dict" }
func (v variables) Repr() string     { return "<variables>" }
func (v variables) Keys() []string   { return v.env.Names() }

// Lookup gives a variable that cannot be evaluated as it was written. Ansible gives plugins every
// variable so, and merely reading one does not fail there.
func (v variables) Lookup(name string) (any, bool, error) {
	result, found, err := v.env.Get(name)
	if written, ok := v.env.(templating.RawEnv); ok && (err != nil || jinja.FindUndefined(result) != nil) {
		if raw, found := written.Raw(name); found {
			return WithCiphertexts(raw), true, nil
		}
	}
	return result, found, err
}

// WithCiphertexts lets a value as it was written cross to Python, with its vaults still shut.
func WithCiphertexts(raw any) any {
	return value.MapLeavesOf(raw, func(vaulted *value.Vaulted) any { return vaulted.Ciphertext })
}

// folders tells Ansible's loaders where the project's plugins are.
func (b *Bridge) folders() *value.Dict {
	folders := value.NewDict(0)
	for _, kind := range []routing.PluginKind{
		routing.ModulePlugin, routing.ActionPlugin, routing.LookupPlugin, routing.InventoryPlugin, routing.FilterPlugin, routing.TestPlugin,
		routing.VarsPlugin, routing.CallbackPlugin, routing.CachePlugin, routing.BecomePlugin,
	} {
		folders.Set(string(kind), value.From(b.Router.Plugins.Folders(kind)))
	}
	return folders
}
