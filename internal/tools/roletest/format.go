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

	Vars           *value.Dict `key:"vars" doc:"Inventory variables of every host."`
	ExtraVars      *value.Dict `key:"extra_vars" doc:"Variables that override all others, as for -e."`
	ExtraVarsFiles []string    `key:"extra_vars_files" doc:"Files of such variables, relative to the project, as for -e @FILE."`
	System         system      `key:"system" doc:"The preset of facts for every host."`
	Facts          *value.Dict `key:"facts,literal" doc:"Facts of every host, laid over the preset."`

	Tags      []string `key:"tags" doc:"As for --tags."`
	SkipTags  []string `key:"skip_tags" doc:"As for --skip-tags."`
	CheckMode *bool    `key:"check_mode" doc:"As for --check."`
	Settings  Settings `key:"settings" doc:"Settings of gplay that hold whatever the command line says."`

	state
	Assume *bool      `key:"assume" doc:"Whether a missing folder, file or account is taken to come from an earlier package or command. By default it is."`
	Before []*earlier `key:"before" doc:"Runs that bring the hosts into their starting state. Text stands for a playbook."`

	Mocks   []*mock  `key:"mocks" doc:"Answers for modules and lookups. The first that matches is used."`
	Include []string `key:"include" doc:"Files of shared mocks and other setup, relative to this file."`

	Idempotent *bool    `key:"idempotent" doc:"Run again on the state that the run left, and fail for each task that changes something."`
	MayChange  []string `key:"may_change" doc:"Tasks that may change something in that second run."`
	Snapshot   *bool    `key:"snapshot" doc:"Compare every call to a host with a file in snapshots/, which --update writes."`
}

// sharedFile is a file that include names.
type sharedFile struct {
	placed
	Version int `key:"version,required" doc:"The version of this format, which is 1."`
	setup
}

// earlier is a run before the one that is tested. What it does not give, it takes from the test.
type earlier struct {
	placed
	Playbook  string      `key:"playbook,shorthand" doc:"The playbook to run, relative to the project."`
	Role      string      `key:"role" doc:"The role to run."`
	TasksFrom string      `key:"tasks_from" doc:"The role's entry point."`
	Vars      *value.Dict `key:"vars" doc:"Variables that are laid over the test's."`
	ExtraVars *value.Dict `key:"extra_vars" doc:"Extra variables that are laid over the test's."`
	Limit     string      `key:"limit" doc:"As for --limit. The test's does not apply."`
	Tags      []string    `key:"tags" doc:"As for --tags. The test's do not apply."`
}

// state is what a host has, apart from what its system comes with.
type state struct {
	Files      []*fileState    `key:"files,named,listed" doc:"Files by path. Text stands for the content, and a path that ends in a slash is a folder."`
	Users      []*userState    `key:"users,named,listed" doc:"Users, by name."`
	UserGroups []string        `key:"user_groups" doc:"Groups of users."`
	Packages   []string        `key:"packages" doc:"Installed packages."`
	Services   []*serviceState `key:"services,named,listed" doc:"Services by name, which are started and enabled unless they say otherwise."`
}

type fileState struct {
	placed
	Content literal `key:"content,shorthand" doc:"The file's text."`
	Src     string  `key:"src" doc:"A file that holds the text, in or below this file's folder."`
	Target  string  `key:"target" doc:"Makes it a symbolic link to this."`
	State   string  `key:"state,choices=file|directory|link|absent" doc:"What is there."`
	Mode    literal `key:"mode" doc:"Its mode, as for the file module."`
	Owner   string  `key:"owner" doc:"Its user."`
	Group   string  `key:"group" doc:"Its group."`
}

type userState struct {
	placed
	UID      *int     `key:"uid" doc:"The user's number."`
	Home     string   `key:"home" doc:"The user's home."`
	Shell    string   `key:"shell" doc:"The user's shell."`
	MemberOf []string `key:"member_of" doc:"The user's further groups, which are made if need be."`
}

type serviceState struct {
	placed
	State   string `key:"state,shorthand,choices=started|stopped" doc:"Whether it runs."`
	Enabled *bool  `key:"enabled" doc:"Whether it starts at boot. By default one that runs does."`
}

type host struct {
	placed
	Vars   *value.Dict `key:"vars" doc:"The host's variables."`
	System system      `key:"system" doc:"The host's preset of facts."`
	Facts  *value.Dict `key:"facts,literal" doc:"The host's facts."`
	state
}

type group struct {
	placed
	Hosts    []string    `key:"hosts,shorthand" doc:"Its hosts, which need not be listed elsewhere."`
	Children []string    `key:"children" doc:"The groups within it."`
	Vars     *value.Dict `key:"vars" doc:"Its variables."`
	state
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
	During phase  `key:"during,choices=before|run|again" doc:"The run that it answers in. By default, all."`
	selection
	reply
	Sequence []*placedReply `key:"sequence" doc:"A reply for each call in turn, counted for each host. The last one repeats."`

	Lookup string  `key:"lookup" doc:"The lookup's name."`
	Term   *term   `key:"term" doc:"What its first term must be."`
	Value  literal `key:"value" doc:"What the lookup returns. A list gives several results."`

	shared bool // it comes from an included file, and need not match
}

type reply struct {
	Result      *value.Dict `key:"result,literal" doc:"Keys of the result, laid over the module's default."`
	Fail        string      `key:"fail" doc:"Fail with this message."`
	Unreachable string      `key:"unreachable" doc:"Lose the host with this message."`
	state                   // what the call leaves on the host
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
	File     string   `key:"file" doc:"A path on a host, as it is when the run ends."`
	Package  string   `key:"package" doc:"A package on a host."`
	Service  string   `key:"service" doc:"A service on a host."`
	User     string   `key:"user" doc:"A user on a host."`
	Group    string   `key:"group" doc:"A group of users on a host. Beside 'file', the file's group."`
	Failed   string   `key:"failed" doc:"The run failed, with this text in the message."`
	Warning  string   `key:"warning" doc:"The run gave a warning with this text in it."`

	selection
	Times   *int  `key:"times" doc:"How often it ran for each host. Every item of a loop and every retry counts."`
	Changed *bool `key:"changed" doc:"Whether it reported a change."`
	check
	Golden  string `key:"golden" doc:"A file with the expected content, in or below this file's folder. --update writes it."`
	Task    string `key:"task" doc:"The task that failed."`
	Because string `key:"because" doc:"Text in the failure report's account of why the task ran."`

	State    string   `key:"state,choices=file|directory|link|present|absent|started|stopped" doc:"The state that the file, package, service, user or group is in."`
	Mode     literal  `key:"mode" doc:"The file's mode, such as \"0644\"."`
	Owner    string   `key:"owner" doc:"The file's user."`
	Target   string   `key:"target" doc:"What the link leads to."`
	Query    string   `key:"query" doc:"A path into the parsed file, in JMESPath. The check is of what it finds."`
	Format   string   `key:"format,choices=yaml|json|toml|ini" doc:"How to parse the file. By default its extension tells."`
	Enabled  *bool    `key:"enabled" doc:"Whether the service starts at boot."`
	MemberOf []string `key:"member_of" doc:"Groups that the user is in."`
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
		{"file", checks + " golden state mode owner group target query format"},
		{"package", "hosts state"},
		{"service", "hosts state enabled"},
		{"user", "hosts state member_of"},
		{"group", "hosts state"},
		{"failed", "hosts task because"},
		{"warning", ""},
	}
}

func (*mock) variants() []variant {
	return []variant{
		{"lookup", "term value fail during"},
		{"", "module task hosts runs_on args result fail unreachable sequence during files users user_groups packages services"},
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

func (f *sharedFile) validate() error {
	if f.Include != nil {
		return diag.Syntaxf(f.pos("include"), "an included file cannot include another")
	}
	return f.conflict(&f.placed)
}

func (e *earlier) validate() error {
	return (&setup{Playbook: e.Playbook, Role: e.Role, TasksFrom: e.TasksFrom}).conflict(&e.placed)
}

func (f *fileState) validate() error {
	hasText := f.Content.given || f.Src != ""
	switch {
	case f.Content.given && f.Src != "":
		return diag.Syntaxf(f.at, "'content' does not go with 'src'")
	case value.Is[*value.Dict](f.Content.value) || value.Is[*value.List](f.Content.value) || value.Is[bool](f.Content.value):
		return diag.Syntaxf(f.at, "a file's content must be text, not %s", describeType(f.Content.value)).WithHint("Put it in quotes, or in a | block.")
	case hasText && (f.Target != "" || f.State != "" && f.State != "file"):
		return diag.Syntaxf(f.at, "only a plain file has content")
	case f.State != "" && (f.State == "link") != (f.Target != ""):
		return diag.Syntaxf(f.at, "a link needs 'target', and nothing else has one")
	}
	return nil
}

func (s *state) isEmpty() bool {
	return len(s.Files)+len(s.Users)+len(s.UserGroups)+len(s.Packages)+len(s.Services) == 0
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
	if r.Unreachable != "" && (r.Fail != "" || r.Result != nil || !r.isEmpty()) {
		return diag.Syntaxf(at, "'unreachable' does not go with 'fail', 'result' or a state")
	}
	return nil
}

func (m *mock) validate() error {
	switch {
	case m.Lookup != "" && m.Value.given == (m.Fail != ""):
		return diag.Syntaxf(m.at, "the mock of a lookup needs either 'value' or 'fail'")
	case m.Sequence != nil && (m.Result != nil || m.Fail+m.Unreachable != "" || !m.isEmpty()):
		return diag.Syntaxf(m.pos("sequence"), "'sequence' does not go with 'result', 'fail', 'unreachable' or a state").WithHint("Put them in its items.")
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
	case e.State != "" && !slices.Contains(e.states(), e.State):
		return diag.Syntaxf(e.pos("state"), "'state' must be one of %s here", strings.Join(e.states(), ", "))
	case e.Query != "" && (e.isEmpty() || e.Golden != ""):
		return diag.Syntaxf(e.pos("query"), "'query' needs equals, contains, lacks or matches, and does not go with 'golden'")
	case e.Query != "" && e.format() == "":
		return diag.Syntaxf(e.pos("query"), "the name of %s does not tell its format", e.File).WithHint("Add 'format', with yaml, json, toml or ini.")
	case e.State == "absent" && (e.readsContent() || e.Mode.given || e.Owner+e.Target != "" || e.File != "" && e.Group != "" || e.MemberOf != nil):
		return diag.Syntaxf(e.pos("state"), "nothing more can be expected of what is absent")
	}
	if _, valid := permissionsOf(e.Mode.value); e.Mode.given && !valid {
		return diag.Syntaxf(e.pos("mode"), "'mode' must be octal digits in quotes, such as \"0644\"")
	}
	return nil
}

func (e *expectation) states() []string {
	switch {
	case e.File != "":
		return []string{"file", "directory", "link", "absent"}
	case e.Service != "":
		return []string{"started", "stopped"}
	}
	return []string{"present", "absent"}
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
	s.Vars, s.ExtraVars, s.Facts = outer.Vars.With(s.Vars), outer.ExtraVars.With(s.ExtraVars), outer.Facts.With(s.Facts)
	s.Settings = s.Settings.within(outer.Settings)
	s.Mocks, s.ExtraVarsFiles = slices.Concat(s.Mocks, outer.Mocks), slices.Concat(outer.ExtraVarsFiles, s.ExtraVarsFiles)
	s.state, s.Assume, s.Before = s.over(outer.state), cmp.Or(s.Assume, outer.Assume), listOr(s.Before, outer.Before)
	s.Idempotent, s.Snapshot = cmp.Or(s.Idempotent, outer.Idempotent), cmp.Or(s.Snapshot, outer.Snapshot)
	s.MayChange = slices.Concat(outer.MayChange, s.MayChange)
	return s
}

// over returns a state in which s comes after outer, and so wins.
func (s *state) over(outer state) state {
	return state{
		Files: slices.Concat(outer.Files, s.Files), Users: slices.Concat(outer.Users, s.Users), UserGroups: slices.Concat(outer.UserGroups, s.UserGroups),
		Packages: slices.Concat(outer.Packages, s.Packages), Services: slices.Concat(outer.Services, s.Services),
	}
}

func isOn(flag *bool) bool { return flag != nil && *flag }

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
