package roletest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

// The structs in this file are the format of a test file. The parser and the JSON Schema are both
// derived from their tags: see decode.go. A key's meaning must never change within a version.

// formatVersion is the only version that there is.
const formatVersion = 1

type testFile struct {
	placed
	Version int    `key:"version,required" doc:"The version of this format, which is 1."`
	Project string `key:"project" doc:"The folder that holds ansible.cfg and roles/, relative to this file."`
	setup
	Tests []*test `key:"tests,required" doc:"The tests."`
}

type test struct {
	testCase
	Cases []*testCase `key:"cases" doc:"Variations of the test, which runs once for each."`
}

type testCase struct {
	placed
	Name string `key:"name,required" doc:"What the test shows. --run selects by it."`
	setup
	Expect []*expectation `key:"expect" doc:"What must be true of the run. It must also succeed, unless one of these is 'failed'."`
}

// setup can stand in a file, a test and a case.
type setup struct {
	Role        string   `key:"role" doc:"The role to run. By default, the one whose tests/ folder holds this file."`
	TasksFrom   string   `key:"tasks_from" doc:"The role's entry point, if it is not main."`
	RolesBefore []string `key:"roles_before" doc:"Roles that run first in the same play, such as one that holds shared defaults."`
	Playbook    string   `key:"playbook" doc:"A playbook to run in place of a role, relative to the project."`

	Inventory []string `key:"inventory" doc:"Inventory files or folders, relative to the project."`
	Hosts     []*host  `key:"hosts,named" doc:"Hosts, by name."`
	Groups    []*group `key:"groups,named" doc:"Groups, by name. A list stands for the group's hosts."`
	Limit     string   `key:"limit" doc:"A pattern of the hosts to run on, as for --limit."`

	Vars      *value.Dict `key:"vars" doc:"Inventory variables of every host."`
	ExtraVars *value.Dict `key:"extra_vars" doc:"Variables that override all others, as for -e."`
	System    system      `key:"system" doc:"The preset of facts for every host."`
	Facts     *value.Dict `key:"facts,literal" doc:"Facts of every host, laid over the preset."`

	Tags      []string `key:"tags" doc:"As for --tags."`
	SkipTags  []string `key:"skip_tags" doc:"As for --skip-tags."`
	CheckMode *bool    `key:"check_mode" doc:"As for --check."`
	Settings  Settings `key:"settings" doc:"Settings of gplay that hold whatever the command line says."`

	Mocks []*mock `key:"mocks" doc:"Answers for modules and lookups. The first that matches is used."`
}

type host struct {
	placed
	Vars   *value.Dict `key:"vars" doc:"The host's variables."`
	System system      `key:"system" doc:"The host's preset of facts."`
	Facts  *value.Dict `key:"facts,literal" doc:"The host's facts."`
}

type group struct {
	placed
	Hosts    []string    `key:"hosts,shorthand" doc:"Its hosts, which need not be listed elsewhere."`
	Children []string    `key:"children" doc:"The groups within it."`
	Vars     *value.Dict `key:"vars" doc:"Its variables."`
}

// Settings are those of gplay's own that a test or the command line can choose. A zero field chooses nothing.
type Settings struct {
	Compat    string `key:"compat" doc:"The level of ansible-core, such as \"2.17\", in quotes."`
	Strict    *bool  `key:"strict" doc:"As for --strict."`
	Undefined string `key:"undefined,choices=safe|strict|lenient" doc:"As for --undefined."`
	RoleDeps  string `key:"role_deps,choices=scoped|always" doc:"As for --role-deps."`
	EmptyArgs string `key:"empty_args,choices=warn|fail|allow" doc:"As for --empty-args."`
	HaltWhen  string `key:"halt_when" doc:"As for --halt-when."`
	FailFast  *bool  `key:"fail_fast" doc:"As for --fail-fast."`
}

// selection narrows down the calls that a mock or an expectation is about.
type selection struct {
	Hosts  []string    `key:"hosts" doc:"Hosts or groups that the task runs for."`
	RunsOn string      `key:"runs_on" doc:"The host that does the work: the delegate, or else the task's own."`
	Args   []*argument `key:"args,named" doc:"Arguments that the module has. Others do not matter."`
}

type argument struct {
	placed
	check
}

// check tests a value. All of its parts that are given must hold.
type check struct {
	Equals   literal `key:"equals,shorthand" doc:"The whole value."`
	Contains literal `key:"contains" doc:"A part of a text, an item of a list or a key of a mapping. A list means each of these."`
	Lacks    literal `key:"lacks" doc:"The opposite of contains."`
	Matches  pattern `key:"matches" doc:"A Python regular expression that is found in the value. ^ and $ match at each line."`
}

type mock struct {
	placed
	Module string `key:"module" doc:"The module's short or full name."`
	Task   string `key:"task" doc:"The task's name."`
	selection
	reply
	Sequence []*placedReply `key:"sequence" doc:"A reply for each call in turn, counted for each host. The last one repeats."`

	Lookup string  `key:"lookup" doc:"The lookup's name."`
	Term   *term   `key:"term" doc:"What its first term must be."`
	Value  literal `key:"value" doc:"What the lookup returns. A list gives several results."`
}

type reply struct {
	Result      *value.Dict `key:"result,literal" doc:"Keys of the result, laid over the module's default."`
	Fail        string      `key:"fail" doc:"Fail with this message."`
	Unreachable string      `key:"unreachable" doc:"Lose the host with this message."`
}

type placedReply struct {
	placed
	reply
}

type term = argument

type expectation struct {
	placed
	Ran      *subject `key:"ran" doc:"This task ran."`
	Skipped  *subject `key:"skipped" doc:"This task was reached, and skipped."`
	NeverRan *subject `key:"never_ran" doc:"This task was skipped or never reached."`
	Handler  string   `key:"handler" doc:"This handler ran."`
	Order    []string `key:"order" doc:"These tasks first ran in this order."`
	Var      string   `key:"var" doc:"A variable or expression, as it stands when the run ends."`
	File     string   `key:"file" doc:"A file that template or copy wrote on a host."`
	Failed   string   `key:"failed" doc:"The run failed, with this text in the message."`
	Warning  string   `key:"warning" doc:"The run gave a warning with this text in it."`

	selection
	Times   *int  `key:"times" doc:"How often it ran for each host. Every item of a loop and every retry counts."`
	Changed *bool `key:"changed" doc:"Whether it reported a change."`
	check
	Golden  string `key:"golden" doc:"A file with the expected content, in or below this file's folder. --update writes it."`
	Task    string `key:"task" doc:"The task that failed."`
	Because string `key:"because" doc:"Text in the failure report's account of why the task ran."`
}

// subject names the tasks that an expectation is about.
type subject struct {
	placed
	Task   string `key:"task,shorthand" doc:"The task's name."`
	Module string `key:"module" doc:"The module's short or full name."`
}

func (*expectation) variants() []variant {
	const checks = "hosts equals contains lacks matches"
	return []variant{
		{"ran", "hosts runs_on args times changed"},
		{"skipped", "hosts"},
		{"never_ran", "hosts runs_on args changed"},
		{"handler", "hosts runs_on args times changed"},
		{"order", "hosts"},
		{"var", checks},
		{"file", checks + " golden"},
		{"failed", "hosts task because"},
		{"warning", ""},
	}
}

func (*mock) variants() []variant {
	return []variant{
		{"lookup", "term value fail"},
		{"", "module task hosts runs_on args result fail unreachable sequence"},
	}
}

func (f *testFile) validate() error {
	return cmp.Or(f.setup.conflict(&f.placed), distinct(f.Tests, func(t *test) *testCase { return &t.testCase }))
}

func (t *test) validate() error {
	return cmp.Or(t.testCase.validate(), distinct(t.Cases, func(c *testCase) *testCase { return c }))
}

func (c *testCase) validate() error { return c.setup.conflict(&c.placed) }

func distinct[T any](list []T, caseOf func(T) *testCase) error {
	seen := map[string]bool{}
	for _, item := range list {
		c := caseOf(item)
		if seen[c.Name] {
			return diag.Syntaxf(c.at, "the name '%s' is used twice", c.Name)
		}
		seen[c.Name] = true
	}
	return nil
}

func (s *setup) conflict(in *placed) error {
	if s.Playbook != "" && (s.Role != "" || s.TasksFrom != "" || s.RolesBefore != nil) {
		return diag.Syntaxf(in.pos("playbook"), "'playbook' does not go with 'role', 'tasks_from' or 'roles_before'")
	}
	return nil
}

func (a *argument) validate() error {
	if a.isEmpty() {
		return diag.Syntaxf(a.at, "this checks nothing").WithHint("Give a value, or equals, contains, lacks or matches.")
	}
	return nil
}

func (s *subject) validate() error {
	if s.Task == "" && s.Module == "" {
		return diag.Syntaxf(s.at, "this names neither a task nor a module")
	}
	return nil
}

func (r *placedReply) validate() error { return r.reply.conflict(r.at) }

func (r *reply) conflict(at diag.Pos) error {
	if r.Unreachable != "" && (r.Fail != "" || r.Result != nil) {
		return diag.Syntaxf(at, "'unreachable' does not go with 'fail' or 'result'")
	}
	return nil
}

func (m *mock) validate() error {
	switch {
	case m.Lookup != "" && m.Value.given == (m.Fail != ""):
		return diag.Syntaxf(m.at, "the mock of a lookup needs either 'value' or 'fail'")
	case m.Sequence != nil && m.reply != reply{}:
		return diag.Syntaxf(m.pos("sequence"), "'sequence' does not go with 'result', 'fail' or 'unreachable'").WithHint("Put them in its items.")
	}
	return m.reply.conflict(m.at)
}

func (e *expectation) validate() error {
	switch {
	case e.Times != nil && *e.Times < 1:
		return diag.Syntaxf(e.pos("times"), "'times' must be 1 or more").WithHint("Use never_ran for a task that must not run.")
	case e.Var != "" && e.isEmpty():
		return diag.Syntaxf(e.at, "'var' needs equals, contains, lacks or matches")
	case e.Order != nil && len(slices.Compact(slices.Sorted(slices.Values(e.Order)))) < max(len(e.Order), 2):
		return diag.Syntaxf(e.at, "'order' needs two or more tasks, each named once")
	case strings.TrimSpace(e.Failed+e.Warning) == "" && e.Failed+e.Warning != "":
		return diag.Syntaxf(e.at, "a blank text is found in every message")
	}
	return nil
}

// within returns the setup that results when s stands inside outer.
func (s setup) within(outer setup) setup {
	if s.Playbook == "" && s.Role == "" && s.TasksFrom == "" && s.RolesBefore == nil {
		s.Playbook = outer.Playbook
	}
	if s.Playbook == "" {
		s.Role, s.TasksFrom = cmp.Or(s.Role, outer.Role), cmp.Or(s.TasksFrom, outer.TasksFrom)
		s.RolesBefore = listOr(s.RolesBefore, outer.RolesBefore)
	}
	s.Inventory, s.Hosts, s.Groups = listOr(s.Inventory, outer.Inventory), listOr(s.Hosts, outer.Hosts), listOr(s.Groups, outer.Groups)
	s.Tags, s.SkipTags = listOr(s.Tags, outer.Tags), listOr(s.SkipTags, outer.SkipTags)
	s.Limit, s.System, s.CheckMode = cmp.Or(s.Limit, outer.Limit), cmp.Or(s.System, outer.System), cmp.Or(s.CheckMode, outer.CheckMode)
	s.Vars, s.ExtraVars, s.Facts = overlay(outer.Vars, s.Vars), overlay(outer.ExtraVars, s.ExtraVars), overlay(outer.Facts, s.Facts)
	s.Settings = s.Settings.within(outer.Settings)
	s.Mocks = slices.Concat(s.Mocks, outer.Mocks)
	return s
}

func (s Settings) within(outer Settings) Settings {
	return Settings{
		Compat: cmp.Or(s.Compat, outer.Compat), Strict: cmp.Or(s.Strict, outer.Strict),
		Undefined: cmp.Or(s.Undefined, outer.Undefined), RoleDeps: cmp.Or(s.RoleDeps, outer.RoleDeps),
		EmptyArgs: cmp.Or(s.EmptyArgs, outer.EmptyArgs),
		HaltWhen:  cmp.Or(s.HaltWhen, outer.HaltWhen), FailFast: cmp.Or(s.FailFast, outer.FailFast),
	}
}

func listOr[T any](list, otherwise []T) []T {
	if list == nil {
		return otherwise
	}
	return list
}

func overlay(base, over *value.Dict) *value.Dict {
	all := base.Clone()
	all.Update(over)
	return all
}
