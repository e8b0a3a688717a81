package check

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/pybridge"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/lang/vault"
	"github.com/gplay-project/gplay/internal/tools/preview"
)

// Severity says how much a finding matters. Only an Error fails the check.
type Severity uint8

// The severities.
const (
	Note    Severity = iota // no fault
	Warning                 // may fail a run, or fails one with another inventory
	Error
)

func (s Severity) String() string { return [...]string{"note", "warning", "error"}[s] }

// Code is a kind of finding. Users write codes in comments and scripts, so none is ever renamed.
type Code string

// The codes.
const (
	Syntax            Code = "syntax"
	TemplateSyntax    Code = "template-syntax"
	UnknownKeyword    Code = "unknown-keyword"
	UnknownModule     Code = "unknown-module"
	UnknownOption     Code = "unknown-option"
	InvalidArguments  Code = "invalid-arguments"
	UnknownFilter     Code = "unknown-filter"
	UnknownLookup     Code = "unknown-lookup"
	UnknownHandler    Code = "unknown-handler"
	MissingRole       Code = "missing-role"
	MissingFile       Code = "missing-file"
	UndefinedVariable Code = "undefined-variable"
	UnreadVariable    Code = "unread-variable"
	UnknownField      Code = "unknown-field"
	MissingKey        Code = "missing-key"
	Evaluation        Code = "evaluation"
	FailedGuard       Code = "failed-guard"
	BrokenOutput      Code = "broken-output"
	DuplicateKey      Code = "duplicate-key"
	Misindented       Code = "misindented"
	TeardownInstalls  Code = "teardown-installs"
	Unavailable       Code = "unavailable"
	NeedsPython       Code = "needs-python"
	Unchecked         Code = "unchecked"
)

// Rule describes a code.
type Rule struct {
	Code          Code
	Summary, Hint string // Hint serves a finding that has no better one
}

// Rules lists every code.
func Rules() []Rule {
	return []Rule{
		{Syntax, "YAML that cannot be read, or is no valid play, role or task.", "A run stops when it loads this."},
		{TemplateSyntax, "A template or conditional that cannot be parsed.", "Put text that is no Jinja between {% raw %} and {% endraw %}, or tag it !unsafe."},
		{UnknownKeyword, "A keyword that a play, block, task or role does not have.", "If it is an option of the module, indent it further."},
		{UnknownModule, "A module that does not exist.", "'gplay doc' lists the native modules."},
		{UnknownOption, "An option that the module does not have.", "'gplay doc MODULE' lists a module's options."},
		{InvalidArguments, "A value that an option does not take, or options that are missing or in conflict.", "'gplay doc MODULE' lists a module's options."},
		{UnknownFilter, "A filter or test that does not exist.", "Install the collection that has it, or correct its name."},
		{UnknownLookup, "A lookup that does not exist.", "Install the collection that has it, or correct its name."},
		{UnknownHandler, "A notification that no handler of the play answers.", "Add a handler of that name, or one that listens to it."},
		{MissingRole, "A role that is not found.", "Install the role, or add its folder to roles_path."},
		{MissingFile, "A file of tasks or variables, a template or another source that is not found.", "Add the file, or correct its name."},
		{UndefinedVariable, "A variable that is read and that nothing defines.", "Define it in the inventory or in the role's defaults, or give it a default()."},
		{UnknownField, "A field of a registered result that its module never returns.", "'gplay doc MODULE' lists the fields."},
		{UnreadVariable, "A variable of the inventory that nothing reads, and that is nearly one that is read.", ""},
		{MissingKey, "A key, an item or a group that is read and does not exist.", "Add it, or give it a default()."},
		{Evaluation, "A template, conditional, loop or keyword that fails on the values that it gets.", ""},
		{FailedGuard, "An assert or a fail that stops a host in every run.", ""},
		{BrokenOutput, "Rendered text that is meant to be YAML, JSON or TOML and cannot be parsed.", "Check the indentation, quotes and commas here. A tag that ends a line takes the line break with it."},
		{DuplicateKey, "Rendered YAML or JSON with a key twice in one mapping.", "A reader refuses the file, or keeps only one of the values."},
		{Misindented, "A value of several lines in a YAML template, of which only the first is indented.", "Add '| indent(N)', where N is the tag's indentation."},
		{TeardownInstalls, "A teardown entry point whose role's dependencies install something.", ""},
		{Unavailable, "A module, plugin, connection or become method that gplay cannot run on this controller.", "A task that reaches it fails."},
		{NeedsPython, "A module or plugin that runs through the Python bridge.", ""},
		{Unchecked, "Content that could not be checked.", "Its name depends on what only a run can tell."},
	}
}

// Finding is one thing that the check found.
type Finding struct {
	Code          Code
	Severity      Severity
	At            diag.Pos
	Message, Hint string
}

// Report is the result of a check.
type Report struct {
	Findings []Finding // by file and line
	Tasks    int       // how many were read
	Silenced int
	// Lacks holds what a run may reach and cannot run here, once each.
	Lacks []*routing.Lack
}

// Count returns how many findings have a severity.
func (r *Report) Count(severity Severity) int {
	return len(value.Filter(r.Findings, func(f Finding) bool { return f.Severity == severity }))
}

type findingKey struct {
	code    Code
	file    string
	line    int
	message string
}

// add records a finding. One that is met again keeps its highest severity.
func (c *checker) add(code Code, severity Severity, problem *diag.Error) {
	key := findingKey{code, problem.At.File, problem.At.Line, problem.Msg}
	if known, met := c.findings[key]; !met || known.Severity < severity {
		c.findings[key] = Finding{code, severity, problem.At, problem.Msg, problem.Hint}
	}
}

var loadCodes = map[diag.Code]Code{
	diag.UnknownModule: UnknownModule, diag.UnknownKeyword: UnknownKeyword, diag.UnknownOption: UnknownOption,
	diag.MissingRole: MissingRole, diag.MissingFile: MissingFile,
}

func (c *checker) loadProblem(err error) {
	c.incomplete = true
	problem := diag.Of(err)
	code := cmp.Or(loadCodes[diag.CodeOf(err)], Syntax)
	switch {
	case errors.Is(err, routing.ErrUnrunnable):
		code = Unavailable
	case vault.IsLocked(err), errors.Is(err, pybridge.ErrVarsPlugin):
		code = Unchecked
	case vars.IsUndefined(err):
		code = UndefinedVariable
	case code == UnknownKeyword && problem.Hint == "" && problem.At.File == c.playbook && filepath.Base(filepath.Dir(c.playbook)) == "tasks":
		problem = &diag.Error{At: problem.At, Msg: problem.Msg, Hint: wantsPlaybook}
	}
	switch v := c.visiting; {
	case v == nil || !v.Task.Is(spec.Includes):
		c.add(code, c.ceiling, problem)
	case problem.Kind == diag.Syntax && v.Reach != preview.Never: // it ends the run, whatever is around the include
		c.add(code, Error, problem)
	case code == MissingRole && v.Reach != preview.Sure, code == MissingFile && v.Reach == preview.Never: // it may be there where it is needed
		c.add(code, Warning, problem)
	default:
		c.add(code, c.ceiling, problem)
	}
}

func (c *checker) report() *Report {
	report, files := &Report{Tasks: len(c.read), Lacks: c.lacksOf(Warning)}, map[string][]string{}
	rules, hide := Rules(), c.Files.Secrets.Hide
	for _, f := range c.findings {
		if _, read := files[f.At.File]; !read {
			data, _ := sys.ReadInput(context.Background(), f.At.File)
			files[f.At.File] = strings.Split(string(data), "\n")
		}
		if isSilenced(f, files[f.At.File]) {
			report.Silenced++
			continue
		}
		rule := rules[slices.IndexFunc(rules, func(r Rule) bool { return r.Code == f.Code })]
		f.Message, f.Hint = hide(f.Message), hide(cmp.Or(f.Hint, rule.Hint))
		report.Findings = append(report.Findings, f)
	}
	slices.SortFunc(report.Findings, func(a, b Finding) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Message, b.Message))
	})
	return report
}

var silencer = lazy.Regexp(`#-?\s*gplay:\s*ignore\b([\w, -]*)`)

// isSilenced looks for "# gplay: ignore CODE, ..." on the finding's line, or alone on the line before.
func isSilenced(f Finding, lines []string) bool {
	for n := f.At.Line; n >= max(f.At.Line-1, 1) && n <= len(lines); n-- {
		line := strings.TrimSpace(lines[n-1])
		match := silencer().FindStringSubmatch(line)
		if match == nil || n < f.At.Line && !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "{#") {
			continue
		}
		codes := strings.Fields(strings.ReplaceAll(strings.TrimRight(match[1], " -"), ",", " "))
		if len(codes) == 0 || slices.Contains(codes, string(f.Code)) {
			return true
		}
	}
	return false
}
