package roletest

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/content/role"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/run/event"
)

// placeholder is the value of whatever a first test has to make up.
const placeholder = "example"

// FirstTest is what Init has written.
type FirstTest struct {
	Written []string
	Advice  []string // what the test's author should look at
}

// draft is a first test in the making. It is run, and is given what the run lacked, until it passes.
type draft struct {
	path    string
	options *Options
	system  system
	vars    *value.Dict
	state   *value.Dict // the groups, and the lists of a starting state
	mocks   []any
	test    *value.Dict
	guesses map[string]int // how many values each variable has been tried with
	guessed string         // the latest variable
	advice  []string
}

// Init writes a first test for a role, which is a folder or the name of one in roles/. The test passes, and replaces no file.
func Init(ctx context.Context, o Options, name string) (*FirstTest, error) {
	folders := []string{loader.Resolve("", name), loader.Resolve("roles", name)}
	i := slices.IndexFunc(folders, func(folder string) bool { return sys.IsDir(filepath.Join(folder, "tasks")) })
	if name == "" || i < 0 {
		return nil, diag.Errorf(diag.Pos{}, "there is no role '%s' with a tasks folder, here or in roles/", name).WithHint(loader.SuggestFile(folders[1]))
	}
	path := filepath.Join(folders[i], "tests", filepath.Base(folders[i])+"_test.yml")
	if _, err := os.Lstat(path); err == nil {
		return nil, diag.Errorf(diag.Pos{}, "%s exists already", path)
	} else if _, err := os.Readlink(filepath.Dir(path)); err == nil { // which could lead anywhere
		return nil, diag.Errorf(diag.Pos{}, "%s is a link, so no test is written there", filepath.Dir(path))
	} else if !sys.IsDir(filepath.Dir(path)) {
		if err := os.Mkdir(filepath.Dir(path), 0o777); err != nil {
			return nil, err
		}
		defer os.Remove(filepath.Dir(path)) // which it can only if nothing was written
	}
	d, err := firstThatPasses(ctx, path, &o)
	if err != nil {
		return nil, err
	}
	if !d.test.Has("expect") {
		d.tryIdempotence(ctx)
	}
	d.test.Set("snapshot", true)
	written := &goldens{update: true, settled: map[string]string{}}
	if t, err := d.run(ctx, written); err != nil {
		return nil, err
	} else if t.result.Problems != nil {
		return nil, t.result.Problems[0].asError()
	}
	if err := sys.Fill(path, os.O_EXCL, 0o666, strings.NewReader(d.text())); err != nil {
		return nil, err
	}
	if d.vars.Len()+len(d.mocks) > 0 {
		d.advice = append(d.advice, "Its variables and mocks are made up: give them real values, and run with --update.")
	}
	return &FirstTest{append([]string{path}, written.updated...), d.advice}, nil
}

func (p Problem) asError() error {
	message := p.Message
	for _, note := range p.Notes {
		message += ": " + note.Text
	}
	return diag.Errorf(p.At, "no test of this role can pass: %s", message).WithHint(p.Hint)
}

// firstThatPasses tries several systems. If the role runs on none, the test expects its failure on the first.
func firstThatPasses(ctx context.Context, path string, o *Options) (first *draft, err error) {
	var t *trial // of the first
	for _, s := range []system{defaultSystem, "debian-12", "rocky-9"} {
		d := &draft{
			path: path, options: o, system: s, vars: value.NewDict(0), state: value.NewDict(0),
			test: value.DictOf("name", "sets up a fresh host"), guesses: map[string]int{},
		}
		last, err := d.settle(ctx)
		if err != nil || last.result.Problems == nil {
			return d, err
		} else if first == nil {
			first, t = d, last
		}
	}
	var expect []any
	for _, loss := range t.report.Losses {
		cause, _, _ := strings.Cut(loss.Failures[0].Cause, "\n")
		cause, _, _ = strings.Cut(cause, t.root)
		expect = append(expect, value.DictOf("failed", cause))
		first.advice = append(first.advice, "'"+loss.Failures[0].Task+"' fails, so the test expects that. Give the role what it needs, and take 'failed' out.")
	}
	if t.fatal != nil {
		cause, _, _ := strings.Cut(diag.Of(t.fatal).Msg, t.root)
		expect = append(expect, value.DictOf("failed", cause))
		first.advice = append(first.advice, "The run ends with an error, so the test expects that. 'roles_before' may supply what the role lacks.")
	}
	allowed := map[diag.Pos]bool{}
	for _, s := range t.steps {
		if flaw := flawOf(s); flaw != nil && slices.ContainsFunc(t.result.Problems, func(p Problem) bool { return p.At == flaw.At }) && !allowed[flaw.At] {
			gist, _, _ := strings.Cut(flaw.Msg, " (") // a place follows
			allowed[flaw.At], expect = true, append(expect, value.DictOf("warning", gist))
			first.advice = append(first.advice, "The test allows a fault at "+flaw.At.String()+". Mend it, and take 'warning' out.")
		}
	}
	if expect == nil {
		return nil, t.result.Problems[0].asError()
	}
	first.test.Set("expect", value.NewList(expect...))
	return first, nil
}

// settle mends the draft until it passes, or nothing more helps.
func (d *draft) settle(ctx context.Context) (t *trial, err error) {
	const mostRounds = 200
	for range mostRounds {
		if t, err = d.run(ctx, &goldens{}); err != nil {
			return nil, err
		} else if t.plan == nil {
			return nil, t.result.Problems[0].asError()
		} else if t.result.Problems == nil || !d.mend(t) {
			return t, nil
		}
	}
	return d.run(ctx, &goldens{})
}

func (d *draft) text() string {
	file := value.DictOf("version", formatVersion, "system", string(d.system))
	if d.vars.Len() > 0 {
		file.Set("vars", d.vars)
	}
	if file.Update(d.state); d.mocks != nil {
		file.Set("mocks", value.NewList(d.mocks...))
	}
	file.Set("tests", value.NewList(d.test))
	return "# Run this with 'gplay test'. 'gplay test --mutate' lists the faults that it would miss.\n" + yaml.Dump(file, yaml.Style{Width: -1})
}

func (d *draft) run(ctx context.Context, g *goldens) (*trial, error) {
	file, err := parseTests([]byte(d.text()), d.path)
	if err != nil {
		return nil, err
	}
	t := newTrial(file.scenarios()[0], d.options, g)
	t.run(ctx)
	return t, nil
}

// wantMock notes a mock without which the content cannot run.
func (t *trial) wantMock(m *value.Dict) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.wanted = append(t.wanted, m)
}

func (d *draft) addMock(m *value.Dict) (isNew bool) {
	if isNew = !slices.ContainsFunc(d.mocks, func(known any) bool { return value.Equal(known, m) }); isNew {
		d.mocks = append(d.mocks, m)
	}
	return isNew
}

// mend gives the draft one thing that its run lacked, and reports whether it found any.
func (d *draft) mend(t *trial) bool {
	if slices.ContainsFunc(t.wanted, d.addMock) || d.addRequiredArguments(t) {
		return true
	}
	last := len(t.steps) - 1
	for len(t.report.Losses) > 0 && last >= 0 && t.steps[last].Status != event.Failed {
		last--
	}
	if len(t.report.Losses) == 0 {
		last = slices.IndexFunc(t.steps, func(s step) bool { return flawOf(s) != nil })
	}
	if last < 0 {
		return false
	}
	failed := t.steps[last]
	missing, isUndefined := errors.AsType[*templating.UndefinedError](failed.Err)
	if isUndefined && missing.Owner == nil && !d.vars.Has(missing.Name) {
		return d.guess(missing.Name)
	} else if isUndefined && missing.Owner != nil && strings.HasPrefix(missing.Path, "groups") && !d.state.Dict("groups").Has(missing.Name) {
		d.state.Set("groups", d.state.Dict("groups").With(value.DictOf(missing.Name, []string{defaultHost})))
		return true
	} else if l := failed.sent.lack; l != nil {
		name, names := l.name+map[lackKind]string{lacksFolder: "/"}[l.kind], value.Strings(d.state.Get(l.key()))
		d.state.Set(l.key(), value.From(append(names, name)))
		return !slices.Contains(names, name)
	} else if d.guessed != "" && failed.Err != nil && strings.Contains(value.Repr(inert(failed.Task.Task.Keywords)), d.guessed) && d.guess(d.guessed) {
		return true
	}
	for _, s := range slices.Backward(t.steps[:last+1]) { // an output is most often read for a version
		if s.sent.blank && s.Task.Task.ResultName() != "" {
			return d.addMock(value.DictOf("task", s.Task.Name, "result", value.DictOf("stdout", "1.0.0")))
		}
	}
	return failed.runs > 0 && diag.CodeOf(failed.Err) == diag.MissingFile && d.addMock(value.DictOf("task", failed.Task.Name))
}

// guess gives a variable the next kind of value. After the last it gives the first again, and reports false.
func (d *draft) guess(name string) bool {
	values := []any{placeholder, value.NewList(), value.NewDict(0), 1}
	if slices.ContainsFunc([]string{"dir", "path", "home", "dest", "file"}, func(end string) bool { return strings.HasSuffix(name, end) }) {
		values[0] = "/opt/" + name
	}
	tried := d.guesses[name]
	d.guessed, d.guesses[name] = name, min(tried+1, len(values))
	d.vars.Set(name, values[tried%len(values)])
	return tried < len(values)
}

// addRequiredArguments gives a value to each option that the role's argument_specs require.
func (d *draft) addRequiredArguments(t *trial) (added bool) {
	loaded, err := role.Load(t.project.Files, role.Location{Path: filepath.Dir(filepath.Dir(d.path))})
	if err != nil {
		return false
	}
	options := loaded.ArgumentSpecs.Dict("main").Dict("options")
	byType := map[string]any{"int": 1, "float": 1, "bool": true, "list": value.NewList(), "dict": value.NewDict(0), "path": "/opt/" + placeholder}
	for name := range options.All() {
		if option := options.Dict(name); option.Flag("required") && !d.vars.Has(name) {
			d.vars.Set(name, cmp.Or(byType[option.Text("type")], placeholder))
			if choices, _ := value.Items(option.Get("choices")); len(choices) > 0 && option.Text("type") != "list" {
				d.vars.Set(name, choices[0])
			}
			added = true
		}
	}
	return added
}

// tryIdempotence asks for a second run, if that can pass.
func (d *draft) tryIdempotence(ctx context.Context) {
	d.test.Set("idempotent", true)
	t, err := d.run(ctx, &goldens{})
	if err == nil && t.unsettled != nil {
		d.test.Set("may_change", value.From(slices.Compact(slices.Sorted(slices.Values(t.unsettled)))))
		t, err = d.run(ctx, &goldens{})
	}
	if err != nil || t.result.Problems != nil {
		d.test.Delete("may_change")
		d.test.Delete("idempotent")
		d.advice = append(d.advice, "A second run fails. Add 'idempotent: true' to see why.")
	} else if d.test.Has("may_change") {
		d.advice = append(d.advice, "The tasks in 'may_change' change something in every run.")
	}
}
