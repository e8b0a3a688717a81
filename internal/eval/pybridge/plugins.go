package pybridge

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// ErrUnknown says that a short name is no plugin of the project's, of Ansible's or of a collection's.
var ErrUnknown = errors.New("not found")

// Resolve returns the name by which Ansible loads a lookup or inventory plugin, or the first name
// on its way that isNative, which may be nil, accepts.
func (b *Bridge) Resolve(kind routing.PluginKind, name string, isNative func(string) bool) (string, error) {
	plugins := b.Router.Plugins
	full := strings.TrimPrefix(name, "ansible.legacy.")
	if collection, short := routing.SplitName(full); collection == "" {
		if plugins.Find(kind, short) != "" {
			return short, b.needAnsible(kind, name)
		}
		full = "ansible.builtin." + short
	}
	route, err := b.Router.Route(kind, full, isNative)
	b.Router.WarnOf(route, diag.Pos{})
	switch {
	case err != nil:
		return "", fmt.Errorf("%s is unavailable: %w", subjectOf(kind, name), &routing.Lack{Subject: subjectOf(kind, name), Reason: err.Error()})
	case isNative != nil && isNative(route.Name):
		return route.Name, nil
	case b.Router.Has(kind, route.Name):
		return route.Name, b.needAnsible(kind, name)
	case route.Name == "ansible.builtin."+name:
		return "", fmt.Errorf("%s plugin (%s) %w", kind, name, ErrUnknown)
	}
	return "", fmt.Errorf("%s plugin (%s) not found: %w", kind, name, &routing.Lack{Subject: subjectOf(kind, name), Reason: b.Router.WhyMissing(kind, route.Name)})
}

func subjectOf(kind routing.PluginKind, name string) string {
	return fmt.Sprintf("the %s plugin %s", kind, name)
}

func (b *Bridge) needAnsible(kind routing.PluginKind, name string) error {
	if b.Router.Plugins.Ansible.RunsPlugins() {
		return nil
	}
	return ansibleNeeded{b.lackOfAnsible(subjectOf(kind, name))}
}

func (b *Bridge) lackOfAnsible(subject string) *routing.Lack {
	return &routing.Lack{Subject: subject, Reason: "it needs Ansible: " + b.Router.Plugins.Ansible.PluginAdvice()}
}

// ansibleNeeded words the lack of lackOfAnsible as a sentence about its subject.
type ansibleNeeded struct{ lack *routing.Lack }

func (n ansibleNeeded) Error() string { return n.lack.Subject + n.lack.Reason[len("it"):] }
func (n ansibleNeeded) Unwrap() error { return n.lack }

// Lookup runs a lookup plugin by the name that Resolve gave.
func (b *Bridge) Lookup(env templating.Env, name string, terms []any, options *value.Dict) ([]any, error) {
	s := &session{Bridge: b, subject: "the " + name + " lookup", needsAnsible: true, env: env, tainted: env.UntrustedReads() > 0}
	env.MarkImpure()
	env.MarkUntrusted()
	result, err := s.request(jinja.ContextOf(env), "lookups.run", value.DictOf(
		"name", name, "terms", value.NewList(terms...), "options", options.Clone(),
		"variables", variables{env}, "base_dir", b.baseDir(env), "folders", b.folders(),
	))
	if items, isList := value.Items(result); isList || result == nil {
		return items, s.blame(err)
	}
	if mapping, isMapping := result.(*value.Dict); isMapping {
		return nil, &templating.MappingResult{Lookup: name, Mapping: mapping}
	}
	return []any{result}, nil
}

func (b *Bridge) baseDir(env templating.Env) any {
	if folder, found, err := env.Get("playbook_dir"); found && err == nil {
		return folder
	}
	return b.config.BaseDir
}

// Inventory runs the plugin which options names on a source. extra is the extra vars.
func (b *Bridge) Inventory(builder *inventory.Builder, path string, options, extra *value.Dict) error {
	name, err := b.Resolve(routing.InventoryPlugin, options.Text("plugin"), nil)
	if errors.Is(err, ErrUnknown) && !b.Router.Plugins.Ansible.RunsPlugins() {
		err = b.needAnsible(routing.InventoryPlugin, options.Text("plugin"))
	}
	if err != nil {
		return diag.Locate(err, options.Pos("plugin"))
	}
	s := &session{Bridge: b, subject: "the " + name + " inventory plugin", needsAnsible: true}
	result, err := s.request(context.Background(), "inventory.parse", value.DictOf(
		"name", options.Text("plugin"), "path", path, "earlier", WithCiphertexts(builder.Listing()),
		"extra", WithCiphertexts(extra.Clone()), "base_dir", b.config.BaseDir, "folders", b.folders(),
	))
	listing, isListing := result.(*value.Dict)
	if !isListing && err == nil {
		return diag.Errorf(diag.Pos{File: path}, "%s failed: %w", s.subject, inventory.ErrDeclined)
	} else if !isListing {
		return diag.Locate(s.blame(err), diag.Pos{File: path})
	}
	return builder.AddListing(listing, diag.Pos{File: path}, nil)
}
