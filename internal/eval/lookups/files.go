package lookups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/lang/vault"
	"github.com/gplay-project/gplay/internal/py/re"
)

const templateOptions = "convert_data jinja2_native template_vars trim_blocks lstrip_blocks " +
	"variable_start_string variable_end_string comment_start_string comment_end_string block_start_string block_end_string"

// read finds a file and returns its content, decrypted if it is vaulted.
func (c *call) read(name string) (string, error) {
	path, err := c.find("files", name)
	if err != nil {
		return "", err
	}
	data, err := sys.ReadInput(c.context(), path)
	if err != nil || !vault.IsEncrypted(data) {
		return string(data), err
	}
	if tracker, tracksSecrets := c.env.(interface{ MarkSecret() }); tracksSecrets {
		tracker.MarkSecret()
	}
	if err = vault.ErrNoSecrets; c.config.Decrypt != nil {
		data, err = c.config.Decrypt(data)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return string(data), nil
}

// readText is read for a file in a named encoding. If strict, what that cannot have made is an error.
func (c *call) readText(name, encoding string, strict bool) (string, error) {
	charset, err := sys.Charset(encoding)
	if err != nil {
		return "", err
	}
	text, err := c.read(name)
	if err == nil && strict {
		text, err = jinja.Decode(charset, text)
	} else if err == nil {
		text, err = charset.NewDecoder().String(text)
	}
	return strings.TrimPrefix(text, "\ufeff"), err
}

func file(c *call) ([]any, error) {
	left, right := false, true
	if err := readOptions(c.options, "lstrip", &left, "rstrip", &right); err != nil {
		return nil, err
	}
	return c.each(func(name string) ([]any, error) {
		text, err := c.read(name)
		if left {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
		if right {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		return []any{text}, err
	})
}

func unvault(c *call) ([]any, error) {
	return c.each(func(name string) ([]any, error) {
		text, err := c.read(name)
		return []any{text}, err
	})
}

func template(c *call) ([]any, error) {
	if c.config.Engine == nil {
		return nil, errors.New("templates cannot be rendered here")
	}
	convert, native := true, false
	if err := readOptions(c.options, "convert_data", &convert, "jinja2_native", &native); err != nil {
		return nil, err
	}
	if c.config.Engine().IsNative() {
		convert = native
	}
	shared := c.options.Clone()
	if !c.config.Level.TemplateLookupTrims && shared.Delete("trim_blocks") {
		c.env.Warn(diag.Errorf(diag.Pos{}, "the template lookup has no option 'trim_blocks' before ansible-core 2.19"))
	}
	env := c.env
	if extra := c.options.Get("template_vars"); extra != nil {
		variables, err := jinja.AsDict(extra)
		if err != nil {
			return nil, fmt.Errorf("template_vars: %w", err)
		}
		env = env.With(variables)
	}
	return c.each(func(name string) ([]any, error) {
		path, err := c.find("templates", name)
		if err != nil {
			return nil, err
		}
		options := shared.Clone()
		options.Set("src", name)
		v, err := c.render(path, options, convert, env)
		if u, undefined := errors.AsType[*jinja.Undefined](err); undefined && !u.Fatal && !u.Blank() && c.config.Level.DeferredUndefined {
			return []any{&jinja.Undefined{Cause: &Error{"template", err}}}, nil
		}
		return []any{v}, err
	})
}

// render leaves the work to a scope that can share it between hosts.
func (c *call) render(path string, options *value.Dict, convert bool, env templating.Env) (any, error) {
	if scope, ok := env.(interface {
		LookUpFile(path string, options *value.Dict, convert bool) (any, error)
	}); ok {
		return scope.LookUpFile(path, options, convert)
	}
	return c.config.Engine().FileValue(path, options, convert, env)
}

// filetree describes everything below each folder. Where two have the same entry, the first wins.
func filetree(c *call) ([]any, error) {
	exclude, err := re.Compile(cmp.Or(c.options.Text("exclude"), "(?!)"), 0)
	if err != nil {
		return nil, fmt.Errorf("exclude: %w", err)
	}
	seen := map[string]bool{}
	var walk func(root, folder string) []any
	walk = func(root, folder string) (entries []any) {
		listed, _ := os.ReadDir(sys.Join(root, folder)) // What cannot be listed is empty, as to os.walk.
		var files, below []any
		for _, entry := range listed {
			info, err := entry.Info()
			if err != nil || exclude.Match(entry.Name()) != nil {
				continue
			}
			path := sys.Join(folder, entry.Name())
			if described := describeFile(root, path, info); described != nil && !seen[path] && entry.IsDir() {
				entries = append(entries, described)
			} else if described != nil && !seen[path] {
				files = append(files, described)
			}
			if seen[path] = true; entry.IsDir() {
				below = append(below, walk(root, path)...)
			}
		}
		return slices.Concat(entries, files, below)
	}
	return c.each(func(name string) ([]any, error) {
		if root, _ := FindFile(c.env.SearchPath(), "files", name); root != "" {
			return walk(root, ""), nil
		}
		return nil, nil
	})
}

// describeFile returns nil for a device, pipe or socket.
func describeFile(root, path string, info fs.FileInfo) *value.Dict {
	full := sys.Join(root, path)
	d := value.DictOf("root", root, "path", path)
	switch {
	case info.IsDir():
		d.Set("state", "directory")
	case info.Mode().IsRegular():
		d.Update(value.DictOf("state", "file", "src", full))
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(full)
		d.Update(value.DictOf("state", "link", "src", target))
	default:
		return nil
	}
	uid, gid := sys.Owner(info)
	var stat unix.Stat_t
	_ = unix.Lstat(full, &stat) // For the change time, which fs.FileInfo lacks.
	d.Update(value.DictOf("uid", uid, "gid", gid, "owner", uid, "group", gid,
		"mode", fmt.Sprintf("0%03o", sys.Permissions(info)), "size", info.Size(),
		"mtime", float64(info.ModTime().UnixNano())/1e9, "ctime", float64(stat.Ctim.Nano())/1e9))
	if user, found := sys.LookupUID(context.Background(), uid); found {
		d.Set("owner", user.Name)
	}
	if group, found := sys.LookupGID(context.Background(), gid); found {
		d.Set("group", group.Name)
	}
	return d
}
