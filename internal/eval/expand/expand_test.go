package expand_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/run/session"
)

// open returns a session on the files of an archive, and the plan of its site.yml.
func open(t *testing.T, archive string) (*session.Session, *expand.Playbook) {
	dir := t.TempDir()
	require.NoError(t, txtar.Write(txtar.Parse([]byte(archive)), dir))
	settings := config.Defaults()
	settings.Inventory, settings.Forks, settings.Pacing = []string{"a,b,"}, 1, 0
	s, err := session.Open(session.Options{Settings: settings, BaseDir: dir})
	require.NoError(t, err)
	t.Cleanup(s.Close)
	playbook, err := s.Planner.Playbook(dir + "/site.yml")
	require.NoError(t, err)
	return s, playbook
}

const project = `
-- site.yml --
- hosts: all
  become: true
  tags: site
  roles: [{role: web, when: wanted, become: false}]
  tasks:
    - {name: include, include_role: {name: extra, public: true}, tags: own}
-- roles/web/meta/main.yml --
dependencies: [base]
-- roles/web/tasks/main.yml --
- {import_tasks: more.yml, when: ready}
-- roles/web/tasks/more.yml --
- {name: imported, ping: , when: last}
-- roles/base/tasks/main.yml --
- {name: first, ping: }
-- roles/extra/tasks/main.yml --
- {name: included, ping: }
-- roles/extra/handlers/main.yml --
- {name: restart, ping: , listen: changes}
-- roles/extra/defaults/main.yml --
port: 80
`

func named(tasks []*expand.Task) map[string]*expand.Task {
	byName := map[string]*expand.Task{}
	expand.Walk(tasks, func(t *expand.Task) { byName[t.Keywords.Text("name")] = t })
	return byName
}

func TestATaskCarriesWhatItInherits(t *testing.T) {
	_, playbook := open(t, project)
	tasks := named(playbook.Plays[0].Sections[1])
	var conditions []any
	for _, condition := range tasks["imported"].When {
		conditions = append(conditions, condition.Value)
	}
	assert.Equal(t, []any{"wanted", "ready", "last"}, conditions)
	assert.Equal(t, false, tasks["first"].Keyword(expand.Become).Value, "a dependency has its role's keywords")
	assert.Equal(t, "web", tasks["first"].Role.Parent.Name)
	assert.Equal(t, []string{"site", "own"}, tasks["include"].Tags)
}

func TestAnIncludeLeavesThePlanAsItWas(t *testing.T) {
	s, playbook := open(t, project)
	play := playbook.Plays[0]
	seesPort := func() bool {
		scope, err := s.Vars.Scope(nil, play.Place())
		require.NoError(t, err)
		_, found := scope.Binding("port")
		return found
	}
	live := s.Vars.Enter(play.Place().Play)
	roster, include := play.Roster.Begin(live), named(play.Sections[1])["include"]
	tasks, err := include.Include(expand.Inclusion{Target: "extra", Args: include.Args}, roster)
	require.NoError(t, err)
	assert.Equal(t, []string{"site"}, named(tasks)["included"].Tags, "an include keeps its own keywords")
	require.Len(t, roster.AllHandlers(), 1)
	_, byTopic := roster.AllHandlers()[0].Notifiers("restart")
	assert.Contains(t, byTopic, "extra : changes")
	assert.True(t, seesPort())

	assert.Empty(t, play.Roster.Begin(live).AllHandlers(), "the next batch")
	assert.False(t, seesPort())
}

func TestFaultsOfLoadingHaveCodes(t *testing.T) {
	s, playbook := open(t, project)
	for task, code := range map[string]diag.Code{
		"{import_role: {name: absent}}":          diag.MissingRole,
		"{import_tasks: vault.yml}":              diag.MissingFile,
		"{import_tasks: {file: a, when: b}}":     diag.UnknownOption,
		"{no_such_module: }":                     diag.UnknownModule,
		"{include_tasks: a.yml, become: true}":   diag.UnknownKeyword,
		"{import_tasks: a.yml, with_items: [1]}": 0,
	} {
		document, err := s.Files.YAML.Load([]byte("[{hosts: all, tasks: ["+task+"]}]"), "inline")
		require.NoError(t, err)
		_, err = s.Planner.Plays(document, playbook.Path, "", nil)
		require.Error(t, err, task)
		assert.Equal(t, code, diag.CodeOf(err), task)
	}
}
