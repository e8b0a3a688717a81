package inventory

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/textfile"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/py/re"
)

var (
	errNoSource    = errors.New("no such file or folder")
	errEmptyFolder = errors.New("it is a folder with no source in it")
	ownPlugins     = strings.Fields("host_list advanced_host_list script auto yaml ini toml constructed")
	alwaysIgnored  = []string{"group_vars", "host_vars", "vars_plugins"}
)

// Options says how sources are read.
type Options struct {
	Files    *loader.Loader
	Settings *config.Settings
	Warn     func(*diag.Error)
	Plugins  Plugins
	// VarsPlugins, if set, gives the plugins to start with, as UseVarsPlugins takes them.
	VarsPlugins func() ([]VarsPlugin, error)
	// IsLocalPlugin reports whether the project has an inventory plugin of a name.
	IsLocalPlugin func(name string) bool
	AdmitScript   func(path string) error // if set, may refuse a source that is a program
	More          func(*Builder) error    // if set, is called after the sources have been read
}

// Load reads files, folders, scripts and comma-separated lists of hosts. As in Ansible, a source
// that cannot be read is a warning unless a setting says otherwise. One that Ansible might have read
// is an error.
func Load(sources []string, o Options) (*Inventory, error) {
	inv := &Inventory{options: o, sourceFolders: map[string]string{}, varsPlugins: []VarsPlugin{nil}}
	if o.VarsPlugins != nil {
		var err error
		if inv.varsPlugins, err = o.VarsPlugins(); err != nil {
			return nil, err
		}
	}
	for _, source := range sources {
		if !isHostList(source) {
			source = loader.Resolve("", source)
			inv.sourceFolders[source] = value.Str(sourceFolder(source))
		}
		inv.Sources = append(inv.Sources, source)
	}
	return inv, inv.Reload()
}

func isHostList(source string) bool {
	_, err := os.Stat(source)
	return err != nil && strings.Contains(source, ",")
}

// sourceFolder is a source's inventory_dir. For a list of hosts, Ansible gives the text "None".
func sourceFolder(source string) any {
	switch {
	case source == "":
		return nil
	case isHostList(source):
		return "None"
	case sys.IsDir(source):
		return source
	}
	return filepath.Dir(source)
}

// Reload reads the sources again. Hosts that are still listed keep their identity.
func (inv *Inventory) Reload() error {
	return inv.Change(func(b *Builder) error {
		b.former = inv.hosts
		inv.hosts, inv.groups, inv.hostOrder, inv.order = map[string]*Host{}, map[string]*Group{}, nil, nil
		inv.varsDirs = map[string]map[string]func() (*value.Dict, error){}
		inv.pluginAnswers = &lazy.Memo[pluginAnswerKey, *value.Dict]{}
		_ = b.Nest(b.Group("all"), b.Group("ungrouped"), diag.Pos{})
		parsed := false
		for _, source := range inv.Sources {
			ok, err := b.readSource(source)
			if err != nil {
				return err
			}
			parsed = parsed || ok
		}
		if inv.options.More != nil {
			b.SetSource("")
			return inv.options.More(b)
		}
		if !parsed && inv.options.Settings.UnparsedFails {
			return &diag.Error{Msg: "No inventory was parsed, please check your configuration and options"}
		} else if !parsed && inv.options.Settings.UnparsedWarning {
			inv.options.Warn(&diag.Error{Msg: "No inventory was parsed, only implicit localhost is available"})
		}
		return nil
	})
}

func (b *Builder) readSource(source string) (parsed bool, err error) {
	if sys.IsDir(source) {
		return b.readFolder(source)
	}
	b.SetSource(source)
	if taken, offerErr := b.offer(source); taken {
		err = offerErr
	} else {
		err = b.readFile(source)
	}
	if errors.Is(err, ErrPassedOver) {
		return true, nil
	} else if err == nil || errors.Is(err, errNoSource) && source == "/etc/ansible/hosts" {
		return err == nil, nil
	}
	return false, b.inv.unparsed(source, err)
}

func (b *Builder) readFolder(folder string) (parsed bool, err error) {
	entries, err := os.ReadDir(folder)
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return b.inv.ignores(entry.Name()) })
	if len(entries) == 0 {
		return false, b.inv.unparsed(folder, &diag.Error{Msg: sys.ErrorText(cmp.Or(err, errEmptyFolder))})
	}
	for _, entry := range entries {
		ok, err := b.readSource(filepath.Join(folder, entry.Name()))
		if err != nil {
			return false, err
		}
		parsed = parsed || ok
	}
	return parsed, nil
}

// unparsed warns of a source that cannot be read, or returns an error if a setting asks for one.
func (inv *Inventory) unparsed(source string, cause error) error {
	problem, isLocated := errors.AsType[*diag.Error](cause)
	if !isLocated {
		problem = &diag.Error{Msg: cause.Error(), Hint: loader.SuggestFile(source)}
	}
	failure := &diag.Error{At: problem.At, Hint: problem.Hint, Msg: fmt.Sprintf("Unable to parse %s as an inventory source: %s", source, problem.Msg)}
	if inv.options.Settings.AnyUnparsedFails {
		return failure
	}
	if name := filepath.Base(source); mayBeReadable(cause) && !slices.Contains(inv.options.Settings.RunWithout, name) {
		return failure.WithHint(strings.TrimSpace(failure.Hint + " Its hosts would be missing. " + config.RunWithoutHint(name)))
	}
	inv.options.Warn(failure)
	return nil
}

// mayBeReadable reports whether a source may have failed for what gplay lacks, and not for its content.
func mayBeReadable(cause error) bool {
	_, inPlugin := errors.AsType[pluginFailure](cause)
	return inPlugin || errors.Is(cause, textfile.ErrEncoding) || errors.Is(cause, errRangeTooLarge) || errors.Is(cause, value.ErrTooLong)
}

// needs returns an error unless the enable_plugins setting has one of the named plugins.
func (inv *Inventory) needs(plugins ...string) error {
	for _, enabled := range inv.options.Settings.InventoryEnabled {
		if slices.ContainsFunc(plugins, func(name string) bool { return spec.ShortName(name) == spec.ShortName(enabled) }) {
			return nil
		}
	}
	return &diag.Error{Msg: "it needs the plugin " + plugins[0] + ", which enable_plugins leaves out"}
}

func (inv *Inventory) ignores(name string) bool {
	extensions := inv.options.Settings.IgnoredExtensions(inv.options.Files.YAML.Level)
	return strings.HasPrefix(name, ".") || slices.Contains(alwaysIgnored, name) ||
		slices.ContainsFunc(extensions, func(extension string) bool { return strings.HasSuffix(name, extension) }) ||
		slices.ContainsFunc(inv.options.Settings.IgnorePatterns, func(pattern string) bool {
			expr, err := re.Compile(pattern, 0)
			return err == nil && expr.Search(name) != nil
		})
}

func (b *Builder) readFile(path string) error {
	read, plugins, err := b.readerFor(path)
	if err == nil {
		err = b.inv.needs(plugins...)
	}
	if err != nil {
		return err
	}
	return read()
}

// readerFor works out the form of a source. plugins names those of Ansible's that would read it.
func (b *Builder) readerFor(path string) (read func() error, plugins []string, err error) {
	info, err := os.Stat(path)
	if err != nil && isHostList(path) {
		return func() error { return b.readHostList(path) }, []string{"host_list", "advanced_host_list"}, nil
	} else if err != nil {
		return nil, nil, errNoSource
	}
	data, err := b.inv.options.Files.Read(path)
	switch extension := filepath.Ext(path); {
	case err != nil:
		return nil, nil, err
	case isProgram(info, data):
		return func() error { return b.readScript(path) }, []string{"script"}, nil
	case extension == ".toml":
		return func() error { return b.readTOML(string(data), path) }, []string{"toml"}, nil
	case slices.Contains(loader.Extensions, extension):
		document, err := b.inv.options.Files.YAML.Load(data, path)
		if d, isMapping := document.(*value.Dict); isMapping && d.Flag("plugin") {
			return func() error { return b.readWithPlugin(path, d) }, []string{d.Text("plugin"), "auto"}, nil
		} else if isMapping {
			return func() error { return b.readYAML(d) }, []string{"yaml"}, nil
		}
		// INI under a YAML name is read too, but YAML that is merely broken must say so.
		if first := firstContentLine(data); err != nil && extension != "" && !strings.HasPrefix(first, "[") && !strings.Contains(first, "=") {
			return nil, nil, err
		}
	}
	data, err = textfile.Decode(iniComment().ReplaceAll(data, nil), path)
	return func() error { return b.readINI(string(data), path) }, []string{"ini"}, err
}

// isProgram reports whether a file is executable, and is a script or a binary.
func isProgram(info os.FileInfo, data []byte) bool {
	return info.Mode()&0o111 != 0 && (bytes.HasPrefix(data, []byte("#!")) || bytes.IndexByte(data[:min(len(data), 8)], 0) > 3)
}

func firstContentLine(data []byte) string {
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && line[0] != ';' {
			return line
		}
	}
	return ""
}

func (b *Builder) readHostList(list string) error {
	for entry := range strings.SplitSeq(list, ",") {
		if entry = strings.TrimSpace(entry); entry != "" {
			if err := b.addHosts(entry, b.Group("ungrouped"), nil, diag.Pos{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// addHosts adds the hosts that a name with ranges and a port stands for.
func (b *Builder) addHosts(entry string, group *Group, vars *value.Dict, at diag.Pos) error {
	pattern, port := SplitPort(entry)
	names, err := expandRanges(pattern)
	if err != nil {
		return diag.Locate(err, at)
	}
	for _, name := range names {
		isNew := !b.HasHost(name)
		host := b.Host(name)
		if isNew && port != 0 {
			host.vars.Put(value.Entry{Key: "ansible_port", Value: port, At: &at})
		}
		b.Join(group, host)
		b.SetHostVars(host, vars)
	}
	return nil
}
