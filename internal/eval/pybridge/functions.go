package pybridge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

var pluginKinds = [...]routing.PluginKind{jinja.Filter: routing.FilterPlugin, jinja.Test: routing.TestPlugin}

// Extend lets a library of gplay's own filters and tests reach those in Python.
func (b *Bridge) Extend(library *jinja.Library) {
	b.native = sync.OnceValue(func() *jinja.Library {
		own := b.config.Engine().Library().Clone() // the engine adds a few
		own.Override, own.Fallback = nil, nil
		return own
	})
	library.Override, library.Fallback, library.Advice = b.override, b.function, b.advice
}

// functionIndex is what is known of filters and tests while the plugin folders stay the same.
type functionIndex struct {
	generation int64
	local      [2][]pluginFile
	// mentioned holds the words that local files use as keys, and so may name their functions.
	mentioned [2]map[string]bool
	found     [2]lazy.Memo[string, jinja.FilterFunc]
	lacks     [2]lazy.Memo[string, *routing.Lack]
}

// pluginFile is a Python file of filters or tests.
type pluginFile struct {
	path, text string
	module     string // its name in Python; empty outside a collection
}

var keyPattern = lazy.Regexp(`["'](\w+)["']\s*:|[(,]\s*(\w+)=`)

func (b *Bridge) index() *functionIndex {
	plugins := b.Router.Plugins
	generation := plugins.Generation()
	if index := b.functions.Load(); index != nil && index.generation == generation {
		return index
	}
	index := &functionIndex{generation: generation}
	for kind, pluginKind := range pluginKinds {
		index.mentioned[kind] = map[string]bool{}
		for _, folder := range plugins.Folders(pluginKind) {
			for _, file := range readPluginFiles(folder, "") {
				index.local[kind] = append(index.local[kind], file)
				for _, match := range keyPattern().FindAllStringSubmatch(file.text, -1) {
					index.mentioned[kind][match[1]+match[2]] = true
				}
			}
		}
	}
	b.functions.Store(index)
	return index
}

func readPluginFiles(folder, inPackage string) (files []pluginFile) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		stem, isPython := strings.CutSuffix(entry.Name(), ".py")
		if !isPython || stem == "__init__" {
			continue
		}
		file := pluginFile{path: filepath.Join(folder, entry.Name())}
		text, _ := os.ReadFile(file.path) // Python reports a file that cannot be read
		if file.text = string(text); inPackage != "" {
			file.module = inPackage + "." + stem
		}
		files = append(files, file)
	}
	return files
}

// override lets a project's own filter replace Ansible's, and starts Python only if one might.
func (b *Bridge) override(kind jinja.PluginKind, name string) jinja.FilterFunc {
	if b.config.Sealed || !b.index().mentioned[kind][name] {
		return nil
	}
	return b.function(kind, name)
}

func (b *Bridge) function(kind jinja.PluginKind, name string) jinja.FilterFunc {
	index := b.index()
	return index.found[kind].Get(name, func() jinja.FilterFunc { return b.findFunction(index, kind, name) })
}

func (b *Bridge) findFunction(index *functionIndex, kind jinja.PluginKind, name string) jinja.FilterFunc {
	short, isLocal := strings.CutPrefix(name, "ansible.legacy.")
	// One whose collection is missing is unknown, so that "is filter" can ask about it.
	if lack := b.LackOf(kind, name); lack != nil && *lack == *b.lackOfAnsible(lack.Subject) && b.native().Func(kind, short) == nil {
		return failing(ansibleNeeded{lack})
	}
	if collection, _ := routing.SplitName(name); isLocal || collection == "" {
		isNative := b.native().Func(kind, short) != nil
		if f := b.findAmong(index.local[kind], kind, short, isNative); f != nil || isNative {
			return f
		}
	}
	route, err := b.routeOf(kind, name)
	if err != nil {
		return failing(fmt.Errorf("the %s %s is unavailable: %w", kind, name, b.LackOf(kind, name)))
	}
	b.Router.WarnOf(route, diag.Pos{})
	if f := b.native().Func(kind, route.Name); f != nil {
		return f
	}
	return b.findAmong(b.filesOf(kind, route.Name), kind, spec.ShortName(route.Name), false)
}

// routeOf follows a name that is not the project's own, as far as a function of gplay's.
func (b *Bridge) routeOf(kind jinja.PluginKind, name string) (routing.Route, error) {
	name = strings.TrimPrefix(name, "ansible.legacy.")
	if collection, _ := routing.SplitName(name); collection == "" {
		name = "ansible.builtin." + name
	}
	return b.Router.Route(pluginKinds[kind], name, func(name string) bool { return b.native().Func(kind, name) != nil })
}

// filesOf reads the files of a collection that may define a function, by its full name.
func (b *Bridge) filesOf(kind jinja.PluginKind, full string) []pluginFile {
	collection, rest := routing.SplitName(full)
	folder := b.Router.Plugins.FolderIn(pluginKinds[kind], collection)
	if folder == "" {
		return nil
	}
	below, root := parentOf(rest), "ansible_collections."+collection
	if collection == "ansible.builtin" {
		// Each of these has a page of documentation, so a typo need not start Python.
		if !sys.Exists(filepath.Join(folder, spec.ShortName(rest)+".yml")) {
			return nil
		}
		root = "ansible"
	}
	inPackage := strings.TrimSuffix(root+".plugins."+kind.String()+"."+below, ".")
	return readPluginFiles(filepath.Join(folder, strings.ReplaceAll(below, ".", "/")), inPackage)
}

// LackOf says why a filter or test cannot run here. It is nil for one that can, and for a short name that nothing has.
// It starts no Python.
func (b *Bridge) LackOf(kind jinja.PluginKind, name string) *routing.Lack {
	if b.native().Func(kind, name) != nil {
		return nil
	}
	index := b.index()
	return index.lacks[kind].Get(name, func() *routing.Lack { return b.findLack(index, kind, name) })
}

func (b *Bridge) findLack(index *functionIndex, kind jinja.PluginKind, name string) *routing.Lack {
	subject, files, short := fmt.Sprintf("the %s %s", kind, name), index.local[kind], strings.TrimPrefix(name, "ansible.legacy.")
	if !index.mentioned[kind][short] {
		route, err := b.routeOf(kind, name)
		collection, _ := routing.SplitName(route.Name)
		switch {
		case err != nil:
			return &routing.Lack{Subject: subject, Reason: err.Error()}
		case b.native().Func(kind, route.Name) != nil:
			return nil
		case collection != "ansible.builtin" && b.Router.Plugins.CollectionDir(collection) == "":
			return &routing.Lack{Subject: subject, Reason: b.Router.WhyMissing(pluginKinds[kind], route.Name)}
		}
		files, short = b.filesOf(kind, route.Name), spec.ShortName(route.Name)
	}
	files = slices.DeleteFunc(slices.Clone(files), func(file pluginFile) bool { return !file.mentions(short) })
	if len(files) > 0 && !slices.ContainsFunc(files, b.canLoad) {
		return b.lackOfAnsible(subject)
	}
	return nil
}

func (file pluginFile) mentions(name string) bool {
	return strings.Contains(file.text, `"`+name+`"`) || strings.Contains(file.text, `'`+name+`'`)
}

// The helper stands in for this much of Ansible. See offer_errors there.
var offeredImport = lazy.Regexp(`^ansible(\.errors(\.Ansible(Filter|FilterType)?Error|\.AnsibleUndefinedVariable)?)?$|^ansible_collections\.`)

// canLoad is false if the controller lacks the Python, or the Ansible, that a file is sure to need.
func (b *Bridge) canLoad(file pluginFile) bool {
	ansible := b.Router.Plugins.Ansible
	return ansible.RunsPlugins() || ansible.PluginPython() != "" &&
		!slices.ContainsFunc(importsOf(unguarded(codeOf(file.text), false), parentOf(file.module)), func(want imported) bool {
			return !offeredImport().MatchString(want.name)
		})
}

// InPython reports whether a filter or test exists only in Python.
func (b *Bridge) InPython(kind jinja.PluginKind, name string) bool {
	if b.native().Func(kind, name) != nil || b.function(kind, name) == nil {
		return false
	}
	route, _ := b.routeOf(kind, name)
	return b.native().Func(kind, route.Name) == nil
}

// findAmong asks Python which file defines a name, preferring those that mention it. Like Ansible,
// it warns of the files beside it that cannot be loaded.
func (b *Bridge) findAmong(files []pluginFile, kind jinja.PluginKind, name string, optional bool) jinja.FilterFunc {
	mentions := func(file pluginFile) bool { return file.mentions(name) }
	likely := slices.DeleteFunc(slices.Clone(files), func(file pluginFile) bool { return !mentions(file) })
	if b.config.Sealed {
		// A file that lists no names gets them from elsewhere, and may have this one.
		if !optional && (len(likely) > 0 || slices.ContainsFunc(files, func(file pluginFile) bool { return !keyPattern().MatchString(file.text) })) {
			return failing(fmt.Errorf("cannot run the %s %s: %w", name, kind, ErrSealed))
		}
		return nil
	}
	var found jinja.FilterFunc
	var cause error
	hasAnsible := b.Router.Plugins.Ansible.RunsPlugins()
	for _, file := range append(likely, slices.DeleteFunc(slices.Clone(files), mentions)...) {
		importsAnsible := file.module != "" || len(importsOf(file.text, "")) > 0
		if found != nil && (importsAnsible && !hasAnsible || strings.HasPrefix(file.module, "ansible.")) {
			continue // a failure would be no fault of the file's
		}
		f := &function{Bridge: b, kind: kind, name: name, file: file, needsAnsible: hasAnsible && importsAnsible}
		s := f.session()
		defined, err := s.request(context.Background(), "functions.defines", f.arguments())
		switch {
		case found == nil && defined == true:
			found = f.run
		case found == nil && err != nil && mentions(file) && !optional:
			cause = fmt.Errorf("%s cannot be loaded from %s: %w", s.subject, file.path, err)
		case err != nil && (hasAnsible || file.module == ""):
			b.warnOfSkipped(kind, file.path, err)
		}
	}
	if found == nil && cause != nil {
		return failing(cause)
	}
	return found
}

func (b *Bridge) warnOfSkipped(kind jinja.PluginKind, path string, err error) {
	reason := err.Error()
	if raised, isRaised := errors.AsType[*pluginError](err); isRaised && strings.HasPrefix(raised.place, path+":") {
		path, reason = raised.place, raised.message // the file need not be named twice
	}
	b.config.Warn(diag.Errorf(diag.Pos{}, "Skipping %s plugin (%s), which cannot be loaded: %s", kind, path, reason))
}

func failing(err error) jinja.FilterFunc {
	return func(*jinja.Call, any) (any, error) { return nil, err }
}

// advice says what to install for a filter or test of a collection.
func (b *Bridge) advice(kind jinja.PluginKind, name string) string {
	full := name
	if collection, _ := routing.SplitName(name); collection == "" {
		full = "ansible.builtin." + name
	}
	route, _ := b.Router.Route(pluginKinds[kind], full, nil)
	if collection, _ := routing.SplitName(route.Name); collection == "ansible.builtin" || collection == "ansible.legacy" {
		return ""
	}
	return "gplay has no native version of it, and " + b.Router.WhyMissing(pluginKinds[kind], route.Name) + "."
}

// function is a filter or test in Python.
type function struct {
	*Bridge
	kind         jinja.PluginKind
	name         string
	file         pluginFile
	needsAnsible bool
}

func (f *function) session() *session {
	return &session{Bridge: f.Bridge, subject: fmt.Sprintf("the %s %s", f.name, f.kind), needsAnsible: f.needsAnsible}
}

func (f *function) arguments(more ...any) *value.Dict {
	return value.DictOf(append([]any{"kind", f.kind.String(), "name", f.name, "path", f.file.path, "module", f.file.module}, more...)...)
}

func (f *function) run(c *jinja.Call, in any) (any, error) {
	if templating.SpoilTrial(c.Env()) {
		return nil, errors.New("a plugin runs only at its task's turn")
	}
	s := f.session()
	var scope any
	if env, hasVariables := c.Env().(templating.Env); hasVariables {
		env.MarkImpure()
		s.env, scope = env, variables{env}
	}
	args := value.NewList(argument{0, in})
	for i, given := range c.Args {
		args.Items = append(args.Items, argument{i + 1, given})
	}
	result, err := s.request(c.Context(), "functions.call", f.arguments("args", args, "kwargs", c.Kwargs.Clone(), "variables", scope))
	if f.kind == jinja.Test && err == nil {
		return value.Truthy(result), nil
	}
	return result, s.blame(err)
}
