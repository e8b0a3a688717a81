package config

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
)

// Load reads the first ansible.cfg in Ansible's search order and lays the environment over it.
func Load(env sys.Environ, warn func(*diag.Error)) (*Settings, error) {
	return LoadFile(findFile(env, warn), env, warn)
}

// LoadFile is Load for one ansible.cfg, or for none if path is empty.
func LoadFile(path string, env sys.Environ, warn func(*diag.Error)) (*Settings, error) {
	if path == "" {
		return load(nil, path, env, warn)
	}
	data, err := sys.ReadInput(context.Background(), path)
	if err != nil {
		return nil, &diag.Error{Kind: diag.Options, Msg: "cannot read the configuration: " + err.Error(), Err: err}
	}
	return load(data, path, env, warn)
}

func load(data []byte, path string, env sys.Environ, warn func(*diag.Error)) (*Settings, error) {
	s := &Settings{File: path}
	file, err := parseINI(data, path, warn)
	if err != nil {
		return nil, err
	}
	if err := s.fill(file, env, warn); err != nil {
		return nil, err
	}
	s.ini, s.env = file, env
	s.fillPlugins(file, env)
	s.NoColor = s.NoColor || env.Get("NO_COLOR") != ""
	s.Unimplemented = findUnimplemented(file, env, warn)
	return s, refuseUnknownKeys(file)
}

// Defaults returns the settings of a machine with no ansible.cfg and no variables set.
func Defaults() *Settings {
	s := &Settings{}
	if err := s.fill(nil, nil, nil); err != nil {
		panic(err)
	}
	return s
}

func findFile(env sys.Environ, warn func(*diag.Error)) string {
	candidates := []string{"ansible.cfg", env.ExpandUser(usersFile), systemsFile}
	if named := env.ExpandPath(env.Get("ANSIBLE_CONFIG")); named != "" {
		candidates = append([]string{absolute(named), absolute(filepath.Join(named, "ansible.cfg"))}, candidates...)
	}
	for _, path := range candidates {
		if !loader.IsLoadable(path) {
			continue
		}
		if info, err := os.Stat("."); path == "ansible.cfg" && err == nil && info.Mode()&0o002 != 0 {
			warn(&diag.Error{
				Msg:  "Ignoring the ansible.cfg in " + absolute(".") + ", because anyone can write to that folder",
				Hint: "Set ANSIBLE_CONFIG to use it anyway.",
			})
			continue
		}
		return absolute(path)
	}
	return ""
}

func absolute(path string) string {
	if abs, err := sys.Abs(path); err == nil {
		return abs
	}
	return path
}

func (s *Settings) fill(file iniFile, env sys.Environ, warn func(*diag.Error)) error {
	target := reflect.ValueOf(s).Elem()
	for i := range target.NumField() {
		tag := target.Type().Field(i).Tag
		given := sourceOf(tag, target.Field(i), file, env)
		if !given.set {
			continue
		}
		text, name, at := given.text, given.name, given.at
		if err := assign(target.Field(i), tag, text, given.resolver(env)); err != nil {
			return &diag.Error{Kind: diag.Options, At: at, Msg: fmt.Sprintf("%s %v", name, err)}
		}
		if meant, _ := value.Bool(unquote(strings.TrimSpace(text))); meant && target.Field(i).Kind() == reflect.Bool && !target.Field(i).Bool() {
			warn(diag.Errorf(at, "%s is false, because its value is in quotes", name).WithHint("Remove the quotes."))
		}
	}
	return nil
}

// A source is the text of a setting, and where that was found.
type source struct {
	text string
	set  bool
	name string // of the key or the variable; empty for a default
	at   diag.Pos
}

// sourceOf finds the text for a field that tag describes.
func sourceOf(tag reflect.StructTag, field reflect.Value, file iniFile, env sys.Environ) (found source) {
	found.text, found.set = tag.Lookup("default")
	if home := cmp.Or(env.Get("ANSIBLE_HOME"), file["defaults.home"].text); home != "" && tag.Get("kind") == "paths" {
		found.text = strings.Replace(found.text, "~/.ansible", home, 1)
	}
	for key := range strings.SplitSeq(tag.Get("ini"), ",") {
		if entry, ok := file[key]; ok {
			found = source{entry.text, true, key, entry.at}
		}
	}
	for variable := range strings.SplitSeq(tag.Get("env"), ",") {
		// As in Ansible, a number that is set to nothing is not set.
		if v, ok := env.Lookup(variable); ok && variable != "" && (v != "" || !field.CanInt() && !field.CanFloat()) {
			found = source{text: v, set: true, name: variable}
		}
	}
	return found
}

// resolver returns what makes a path absolute. One in ansible.cfg starts from that file's folder.
func (s source) resolver(env sys.Environ) func(string) string {
	return func(path string) string {
		if path = env.ExpandPath(strings.ReplaceAll(path, "{{CWD}}", absolute("."))); !filepath.IsAbs(path) {
			path = absolute(filepath.Join(filepath.Dir(s.at.File), path))
		}
		return path
	}
}

func assign(field reflect.Value, tag reflect.StructTag, text string, resolve func(string) string) error {
	// To Ansible, a boolean in quotes is false and a number in quotes is none.
	isOurs := strings.HasPrefix(tag.Get("ini"), "gplay.")
	if text = strings.TrimSpace(text); isOurs || field.Kind() != reflect.Bool && field.Kind() != reflect.Int {
		text = unquote(text)
	}
	switch kind := tag.Get("kind"); field.Kind() {
	case reflect.Bool:
		b, ok := value.Bool(text)
		if !ok && isOurs && text != "" {
			return fmt.Errorf("must be true or false, not %q", text)
		}
		field.SetBool(b)
	case reflect.Int:
		n, err := strconv.Atoi(strings.ReplaceAll(text, "_", ""))
		if err != nil {
			return fmt.Errorf("must be a whole number, not %q", text)
		}
		field.SetInt(int64(n))
	case reflect.Float64:
		const largestFactor = 1000
		factor, err := strconv.ParseFloat(text, 64)
		if inRange := factor >= 0 && factor <= largestFactor; err != nil || !inRange {
			return fmt.Errorf("must be a number from 0 to %d, not %q", largestFactor, text)
		}
		field.SetFloat(factor)
	case reflect.Slice:
		separator := ","
		if kind == "paths" {
			separator = ":"
		}
		var items []string
		for item := range strings.SplitSeq(text, separator) {
			if item = unquote(strings.TrimSpace(item)); item != "" && kind != "" && kind != "list" {
				items = append(items, resolve(item))
			} else if item != "" {
				items = append(items, item)
			}
		}
		field.Set(reflect.ValueOf(items))
	default:
		if choices := tag.Get("choices"); choices != "" && !slices.Contains(strings.Split(choices, ","), text) {
			return fmt.Errorf("must be one of %s, not %q", strings.ReplaceAll(choices, ",", ", "), text)
		}
		if kind == "path" && text != "" {
			text = resolve(text)
		}
		field.SetString(text)
	}
	return nil
}

func unquote(text string) string {
	if n := len(text); n >= 2 && (text[0] == '"' || text[0] == '\'') && strings.IndexByte(text[1:], text[0]) == n-2 {
		return text[1 : n-1]
	}
	return text
}

// refuseUnknownKeys catches typos in [gplay]. Other sections may belong to plugins.
func refuseUnknownKeys(file iniFile) error {
	var known []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Settings]()) {
		if key, ours := strings.CutPrefix(field.Tag.Get("ini"), "gplay."); ours {
			known = append(known, key)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(file)) {
		if key, ours := strings.CutPrefix(name, "gplay."); ours && !slices.Contains(known, key) {
			return &diag.Error{
				Kind: diag.Options, At: file[name].at,
				Msg: fmt.Sprintf("[gplay] has no setting '%s'", key), Hint: diag.DidYouMean(key, known),
			}
		}
	}
	return nil
}
