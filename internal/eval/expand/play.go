package expand

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/content/role"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// How deep includes, imports and role dependencies may nest.
const maxDepth = 500

// Planner builds plans. Its methods, and those of what it builds, are for one goroutine at a time.
type Planner struct {
	Files    *loader.Loader
	Vars     *vars.Manager
	Router   *routing.Router
	Settings *config.Settings
	Level    compat.Level
	// Report, if set, receives each error, and planning goes on without the task, role or play
	// that has it. Such a plan is for reading, not for running.
	Report func(error)

	roles     map[role.Location]*role.Role
	taskFiles map[taskFileKey][]*playbook.Task
}

// errTooDeep always ends planning: going on would try every path through the cycle behind it.
var errTooDeep = fmt.Errorf("more than %d deep", maxDepth)

// tolerate returns err, unless Report takes it.
func (p *Planner) tolerate(err error) error {
	if err == nil || p.Report == nil || errors.Is(err, errTooDeep) {
		return err
	}
	p.Report(err)
	return nil
}

// Playbook is a playbook file with its imports expanded.
type Playbook struct {
	Path  string // as it was given
	Plays []*Play
}

// PlaysOf lists the plays of playbooks in turn.
func PlaysOf(playbooks []*Playbook) []*Play {
	return slices.Concat(value.Map(playbooks, func(book *Playbook) []*Play { return book.Plays })...)
}

// Play is a play, ready to run.
type Play struct {
	*playbook.Play
	Context // what all of its tasks inherit

	Gather *Task // the task that gathers facts, if the play does
	// Sections holds pre_tasks, roles with tasks, and post_tasks. Handlers are flushed after each.
	Sections [3][]*Task
	// Roster is what the play has before any dynamic include.
	Roster *Roster

	planner    *Planner
	collection string // the one that the playbook is in, if any
}

// Playbook plans the playbook at path, which may also be the name of one in a collection.
func (p *Planner) Playbook(path string) (*Playbook, error) {
	file, collection := p.findPlaybook("", path)
	if !loader.IsLoadable(file) {
		return nil, diag.Errorf(diag.Pos{}, "the playbook: %s could not be found", path).WithCode(diag.MissingFile).WithHint(loader.SuggestFile(file))
	}
	plays, err := p.playsOf(file, collection, nil)
	return &Playbook{Path: path, Plays: plays}, err
}

func (p *Planner) findPlaybook(folder, name string) (file, collection string) {
	file = loader.Resolve(folder, name)
	parts := strings.SplitN(name, ".", 3)
	if loader.IsLoadable(file) || len(parts) < 3 || strings.Contains(name, "/") {
		return file, p.Router.Plugins.CollectionOf(file)
	}
	collection = parts[0] + "." + parts[1]
	if root := p.Router.Plugins.CollectionDir(collection); root != "" {
		for _, extension := range loader.Extensions {
			stem := strings.ReplaceAll(strings.TrimSuffix(parts[2], extension), ".", "/")
			if path := filepath.Join(root, "playbooks", stem+extension); loader.IsLoadable(path) {
				return path, collection
			}
		}
	}
	return file, ""
}

// playsOf plans a file that the entries in importers, outermost first, have led to.
func (p *Planner) playsOf(file, collection string, importers []*playbook.Play) ([]*Play, error) {
	document, err := p.Files.Load(file)
	if err != nil {
		return nil, err
	}
	return p.Plays(document, file, collection, importers)
}

// Plays plans a playbook's document as if it were in file.
func (p *Planner) Plays(document any, file, collection string, importers []*playbook.Play) ([]*Play, error) {
	entries, err := playbook.ParsePlays(document, file, p.Level.BareInclude)
	if err != nil {
		return nil, err
	}
	folder := filepath.Dir(file)
	if err := p.tolerate(p.Router.Plugins.Admit(folder)); err != nil {
		return nil, err
	}
	var plays []*Play
	for _, entry := range entries {
		more, err := p.playsOfEntry(entry, folder, collection, importers)
		if err == nil {
			plays = append(plays, more...)
		} else if err = p.tolerate(err); err != nil {
			return nil, err
		}
	}
	return plays, nil
}

func (p *Planner) playsOfEntry(entry *playbook.Play, folder, collection string, importers []*playbook.Play) ([]*Play, error) {
	if entry.Err != nil {
		return nil, entry.Err
	}
	play := p.newPlay(entry, folder, importers)
	if entry.Import == nil {
		return []*Play{play}, play.expand(collection, importers)
	}
	name, err := play.static(entry.Import.Value, entry.Import.At)
	if err != nil {
		return nil, err
	}
	if len(importers) >= maxDepth {
		return nil, diag.Errorf(entry.Import.At, "playbooks import each other %w", errTooDeep)
	}
	target, inCollection := p.findPlaybook(folder, strings.TrimSpace(value.Str(name)))
	imported, err := p.playsOf(target, inCollection, append(slices.Clip(importers), entry))
	return imported, diag.Locate(err, entry.Import.At)
}

func (p *Planner) newPlay(entry *playbook.Play, folder string, importers []*playbook.Play) *Play {
	variables := entry.Vars
	for _, importer := range slices.Backward(importers) {
		variables = p.Files.Combine(variables, importer.Vars)
	}
	shared := vars.NewPlay(folder, variables)
	play := &Play{Play: entry, planner: p, Roster: &Roster{planner: p, vars: shared}}
	play.Context = Context{Play: play, roster: play.Roster, Vars: vars.Place{Play: shared, SearchPath: []string{folder}}}
	shared.Files = playbook.ItemsOf(entry.Keywords, "vars_files")
	return play
}

// Place returns where the play's own keywords are evaluated.
func (p *Play) Place() *vars.Place { return &p.Context.Vars }

// Name returns the play's name as written, which defaults to its hosts.
func (p *Play) Name() any {
	if name := p.Keywords.Get("name"); value.Truthy(name) {
		return name
	}
	if hosts, isList := p.Keywords.Get("hosts").(*value.List); isList {
		return value.Trusted(strings.Join(value.Strings(hosts), ","), p.At)
	}
	return p.Keywords.Get("hosts")
}

func (p *Play) expand(collection string, importers []*playbook.Play) (err error) {
	if collection != "" {
		p.Collections, p.collection = []string{collection}, collection
	}
	if p.Context, err = p.inherit(p.Keywords, nil); err != nil {
		return err
	}
	if user := p.Keywords.Entry("user"); user != nil && p.keywords[RemoteUser] == nil {
		p.keywords[RemoteUser] = user
	}
	var conditions []playbook.Item
	for _, importer := range importers {
		tags, err := p.tagsOf(importer.Keywords)
		if err != nil {
			return err
		}
		p.Tags = append(p.Tags, tags...)
		conditions = append(conditions, playbook.ItemsOf(importer.Keywords, "when")...)
	}
	tasks, handlers := p.Context, p.Context
	tasks.When, handlers.Handler = conditions, true
	if p.Gather, err = tasks.gatherTask(); err != nil {
		return err
	}
	roles, err := tasks.playRoles(p.Roles)
	if err != nil {
		return err
	}
	own, err := handlers.expandAll(p.Play.Handlers)
	if err != nil {
		return err
	}
	p.Roster.addOwnHandlers(own)
	// Ansible loads post_tasks before tasks, which decides whose variables and handlers win among imported roles.
	sections := [][]*playbook.Task{p.PreTasks, p.Tasks, p.PostTasks}
	for _, i := range []int{0, 2, 1} {
		if p.Sections[i], err = tasks.expandAll(sections[i]); err != nil {
			return err
		}
	}
	p.Sections[1] = append(roles, p.Sections[1]...)
	validation, err := tasks.playValidation()
	if err != nil {
		return err
	}
	p.Sections[0] = append(validation, p.Sections[0]...)
	p.Roster.publishRoleNames()
	return nil
}

func (c Context) gatherTask() (*Task, error) {
	play, settings := c.Play, c.Play.planner.Settings
	args := value.NewDict(3)
	if len(settings.GatherSubset) > 0 {
		args.Set("gather_subset", value.From(settings.GatherSubset))
	}
	if settings.GatherTimeout > 0 {
		args.Set("gather_timeout", settings.GatherTimeout)
	}
	if settings.FactPath != "" {
		args.Set("fact_path", settings.FactPath)
	}
	for _, key := range []string{"gather_subset", "gather_timeout", "fact_path"} {
		if e := play.Keywords.Entry(key); e != nil {
			args.Put(*e)
		}
	}
	if len(c.Tags) == 0 {
		c.Tags = []string{"always"}
	}
	c.keywords[RunOnce] = nil // every host needs facts of its own
	return c.implicitTask("Gathering Facts", "gather_facts", args, play.At)
}

func (c Context) implicitTask(name, action string, args *value.Dict, at diag.Pos) (*Task, error) {
	task, err := c.expand(&playbook.Task{At: at, ActionAt: at, Action: action, Args: args, Keywords: value.DictOf("name", name)})
	if err == nil {
		task.Implicit = true
	}
	return task, err
}

// Walk calls visit for each of the play's tasks, in order. It leaves handlers out.
func (p *Play) Walk(visit func(*Task)) {
	for _, section := range p.Sections {
		Walk(section, visit)
	}
}

// AllTasks returns the tasks of every section, and then the handlers.
func (p *Play) AllTasks() []*Task {
	return append(slices.Concat(p.Sections[:]...), p.Roster.AllHandlers()...)
}

// Level returns the level that the play was planned for.
func (p *Play) Level() *compat.Level { return &p.planner.Level }
