package templating

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/lang/vault"
)

// fileKey tells apart the ways in which one file is compiled.
type fileKey struct {
	path, syntax string
	included     bool
}

// A templateFile is a file that has been compiled.
type templateFile struct {
	*jinja.Template
	content          []byte       // as it is on disk
	syntax           jinja.Syntax // with the header applied
	trailingNewlines int
	loneVariable     string // as in compiled
	plain            string // from 2.19, a text with no delimiter keeps its line endings
}

func (f *templateFile) noteIfSecret(env Env) {
	if tracker, tracksSecrets := env.(interface{ MarkSecret() }); tracksSecrets && vault.IsEncrypted(f.content) {
		tracker.MarkSecret()
	}
}

// RenderFile renders the template at path, for the template module. The options are
// the module's arguments: it reads src, dest, trim_blocks, lstrip_blocks, newline_sequence and the
// six delimiters. They may be nil.
func (e *Engine) RenderFile(path string, options *value.Dict, env Env) (string, error) {
	out, err := e.renderFile(path, options, env)
	return out.text, err
}

// FileValue is RenderFile for the template lookup, which gives a value as a template in a playbook
// does. Up to 2.18, text that looks like data is read back only if convert is set.
func (e *Engine) FileValue(path string, options *value.Dict, convert bool, env Env) (any, error) {
	out, err := e.renderFile(path, options, env)
	text, isText := out.Value.(string)
	switch {
	case err != nil:
		return nil, err
	case e.level.NativeTemplates && !isText && out.Parts > 0:
		return out.Value, nil
	case out.isUntouched && !e.level.Unpinned && e.config.Latent != nil && value.HasTemplateSyntax(out.text):
		return e.config.Latent.Add(out.text, e.carriedTemplate(out.text)), nil
	case e.IsNative() && !convert:
		return e.verbatim.Add(out.text, true), nil
	case e.IsNative():
		if isText {
			out.Value = out.text
		}
		return e.outputValue(out.Output)
	case !e.level.NativeTemplates && out.loneVariable != "" && keepsType(out.loneVariable, out.Value, env):
		if !convert {
			return value.Str(out.Value), nil
		}
		return out.Value, nil
	case e.level.NativeTemplates || !looksLikeLiteral(out.text):
		return out.text, nil
	case !convert:
		return e.verbatim.Add(out.text, true), nil
	case givesVerbatim(out.Filter) || isText && e.verbatim.Has(text):
		return strings.Clone(out.text), nil // The lookup gives text, which the template that calls it may read back.
	}
	if data, ok := jinja.ParseLiteral(out.text, true); ok {
		return data, nil
	}
	return out.text, nil
}

// A rendering is the output of a file, and the text that it comes to.
type rendering struct {
	jinja.Output
	text         string
	loneVariable string
	isUntouched  bool // the file has none of its delimiters, so from 2.19 it is still the user's own text
}

func (e *Engine) renderFile(path string, options *value.Dict, env Env) (rendering, error) {
	syntax := e.fileSyntax()
	if err := applyOptions(&syntax, options); err != nil {
		return rendering{}, err
	}
	file, err := e.loadFile(path, syntax, false)
	if err != nil {
		return rendering{}, err
	}
	file.noteIfSecret(env)
	variables, err := e.fileVariables(path, options, e.runDate(file.content, env), env)
	if err != nil {
		return rendering{}, err
	}
	return e.renderCompiled(file, syntax, options, diag.Pos{File: path}, append(slices.Clip(env.SearchPath()), filepath.Dir(path)), env.With(variables))
}

// RenderText renders text as if it were a file, for a plugin that has read one itself. Includes are
// looked for in folders and then in the search path. The option escape_backslashes makes string
// literals read as in a playbook.
func (e *Engine) RenderText(text string, at diag.Pos, folders []string, options *value.Dict, env Env) (string, error) {
	syntax := e.fileSyntax()
	if err := applyOptions(&syntax, options); err != nil {
		return "", err
	}
	if syntax.File = at.File; options.Flag("escape_backslashes") {
		syntax.Escapes = e.syntax.Escapes
	}
	file, err := e.compileFile(text, syntax, false)
	if err != nil {
		return "", err
	}
	out, err := e.renderCompiled(file, syntax, options, at, slices.Concat(folders, env.SearchPath()), env)
	return out.text, err
}

func (e *Engine) renderCompiled(file *templateFile, syntax jinja.Syntax, options *value.Dict, at diag.Pos, folders []string, env Env) (rendering, error) {
	if file.plain != "" {
		return rendering{Output: jinja.Output{Value: file.plain}, text: file.plain, isUntouched: true}, nil
	}
	r := jinja.Runtime{Dialect: &e.file, Variables: env, Sketches: options.Flag(SketchOption)}
	if file.Loads() {
		r.Load = e.loader(folders, file.syntax, env)
	}
	newline := file.syntax.Newline
	out, err := file.Render(r)
	if err == nil && e.level.NativeTemplates {
		newline = syntax.Newline
		out.Value, err = e.storable(out.Value, at, env)
	}
	text, isText := out.Value.(string)
	if err == nil && !isText {
		text, err = e.print(out.Value)
	}
	if err != nil {
		return rendering{}, e.explain(err, at, env)
	}
	if !isText && e.level.NativeTemplates {
		return rendering{Output: out, text: text}, nil
	}
	return rendering{out, restoreNewlines(text, file.trailingNewlines, cmp.Or(newline, "\n")), file.loneVariable, false}, nil
}

func (e *Engine) fileSyntax() jinja.Syntax {
	syntax := e.syntax
	syntax.Escapes = jinja.PythonEscapes
	return syntax
}

func applyOptions(syntax *jinja.Syntax, options *value.Dict) error {
	for key, v := range options.All() {
		switch {
		case v == nil:
			continue
		case key == "trim_blocks" || key == "lstrip_blocks":
			var ok bool
			if v, ok = value.Bool(v); !ok {
				return fmt.Errorf("%s must be a boolean", key)
			}
		case key == "newline_sequence":
			v = strings.NewReplacer(`\r`, "\r", `\n`, "\n").Replace(value.Str(v))
			if v != "\n" && v != "\r" && v != "\r\n" {
				return fmt.Errorf(`%s needs to be one of: \n, \r or \r\n`, key)
			}
		case !strings.HasSuffix(key, "_start_string") && !strings.HasSuffix(key, "_end_string"):
			continue
		}
		if err := setOption(syntax, key, v); err != nil {
			return err
		}
	}
	return nil
}

// loadFile reads a file each time, as a task may have rewritten it, but compiles each content once.
func (e *Engine) loadFile(path string, syntax jinja.Syntax, included bool) (*templateFile, error) {
	content, err := sys.ReadInput(context.Background(), path)
	if err != nil {
		return nil, err
	}
	if e.config.Revise != nil {
		content = e.config.Revise(path, content)
	}
	syntax.File, syntax.LineOffset = path, 0
	key := fileKey{path, fmt.Sprint(syntax), included}
	if known, ok := e.files.Load(key); ok && bytes.Equal(known.(*templateFile).content, content) {
		return known.(*templateFile), nil
	}
	text := string(content)
	if strings.HasPrefix(text, "$ANSIBLE_VAULT;") {
		plain, err := e.decrypt(&value.Vaulted{Ciphertext: text, At: diag.Pos{File: path}})
		if err != nil {
			return nil, err
		}
		text = strings.Clone(plain.(string)) // what it renders is ordinary text
	}
	file, err := e.compileFile(text, syntax, included)
	if err != nil {
		return nil, err
	}
	file.content = content
	e.files.Store(key, file)
	return file, nil
}

func (e *Engine) compileFile(text string, syntax jinja.Syntax, included bool) (_ *templateFile, err error) {
	hasMark := func(mark string) bool { return strings.Contains(text, mark) }
	marks := []string{cmp.Or(syntax.VariableStart, "{{"), cmp.Or(syntax.BlockStart, "{%"), cmp.Or(syntax.CommentStart, "{#"), "#jinja2:"}
	isPlain := !slices.ContainsFunc(marks, hasMark)
	if !included {
		if text, err = applyHeader(text, &syntax, e.level.StrictTemplateHeader); err != nil {
			return nil, err
		}
	}
	file := &templateFile{syntax: syntax, trailingNewlines: trailingNewlines(text), loneVariable: loneVariable(text)}
	if isPlain && e.level.NativeTemplates {
		file.plain = text
	}
	file.Template, err = jinja.Compile(text, syntax)
	return file, err
}

// loader finds included templates in the folders, each of which is tried after its templates/.
func (e *Engine) loader(folders []string, syntax jinja.Syntax, env Env) func(string) (*jinja.Template, error) {
	return func(name string) (*jinja.Template, error) {
		for _, folder := range folders {
			for _, path := range []string{filepath.Join(folder, "templates", name), filepath.Join(folder, name)} {
				if err := awaitedSource(env, path); err != nil {
					return nil, err
				} else if info, err := os.Stat(path); err != nil || info.IsDir() {
					continue
				}
				file, err := e.loadFile(path, syntax, true)
				if err != nil {
					return nil, err
				}
				file.noteIfSecret(env)
				return file.Template, nil
			}
		}
		return nil, fmt.Errorf("%w: '%s' is in none of %s", jinja.ErrNotFound, name, strings.Join(folders, ", "))
	}
}

var (
	hostname  = sync.OnceValue(func() string { name, _ := os.Hostname(); return name })
	userNames lazy.Memo[int, any] // by id
)

func ownerOf(info os.FileInfo) any {
	id := int(info.Sys().(*syscall.Stat_t).Uid)
	return userNames.Get(id, func() any {
		if account, found := sys.LookupUID(context.Background(), id); found {
			return account.Name
		}
		return id
	})
}

// runDate counts as a reading of the clock only for the few files that can show it.
func (e *Engine) runDate(content []byte, env Env) time.Time {
	const name = "template_run_date"
	if !bytes.Contains(content, []byte(name)) && !strings.Contains(e.config.AnsibleManaged, name) {
		return input.Now(nil)
	}
	env.MarkImpure()
	return input.Now(env)
}

// fileVariables returns the variables that tell a template about itself.
func (e *Engine) fileVariables(path string, options *value.Dict, runDate time.Time, env Env) (*value.Dict, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	full, err := sys.Abs(path)
	if err != nil {
		return nil, err
	}
	given, owner := cmp.Or(options.Text("src"), path), ownerOf(info)
	modified := value.Time{Time: info.ModTime().Truncate(time.Microsecond)}
	variables := value.DictOf(
		"template_host", hostname(), "template_uid", owner, "template_path", given, "template_fullpath", full,
		"template_destpath", options.Get("dest"), "template_mtime", modified,
		"template_run_date", value.Time{Time: runDate},
	)
	if e.level.ManagedIsVariable {
		if _, found, err := env.Get("ansible_managed"); found || err != nil {
			return variables, nil
		}
	}
	// The file's name may come from a host, so it enters as a variable and never as template text.
	managed := jinja.Strftime(modified, cmp.Or(e.config.AnsibleManaged, "Ansible managed"))
	if strings.ContainsAny(managed, "{}") {
		managed = strings.NewReplacer(
			"{{", "{", "}}", "}", "{host}", "{{ template_host }}", "{uid}", "{{ template_uid }}", "{file}", "{{ template_path }}",
		).Replace(managed)
	}
	variables.Set("ansible_managed", value.Trusted(managed, diag.Pos{File: "the setting ansible_managed"}))
	return variables, nil
}
