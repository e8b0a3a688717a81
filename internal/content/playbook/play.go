package playbook

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Play is one entry of a playbook: a play, or the import of another playbook.
type Play struct {
	At       diag.Pos
	Keywords *value.Dict
	Vars     *value.Dict

	Import *Item // the playbook to import; the fields below are then empty

	Roles                                []*RoleEntry
	PreTasks, Tasks, PostTasks, Handlers []*Task

	Err error // why the entry could not be read, if it could not
}

// RoleEntry is an item of a play's roles or of a role's dependencies.
type RoleEntry struct {
	At       diag.Pos
	Name     any // text or a template
	Keywords *value.Dict
	Vars     *value.Dict
	Params   *value.Dict // the keys that are no keywords
}

// ParsePlays reads a playbook's document. bareInclude allows `include` for `import_playbook`.
func ParsePlays(document any, file string, bareInclude bool) ([]*Play, error) {
	list, ok := document.(*value.List)
	switch at := (diag.Pos{File: file, Line: 1}); {
	case ok && len(list.Items) == 0:
		return nil, diag.Syntaxf(diag.Pos{File: file}, "A playbook must contain at least one play")
	case document == nil:
		return nil, diag.Syntaxf(diag.Pos{File: file}, "Empty playbook, nothing to do")
	case !ok:
		return nil, diag.Syntaxf(at, "A playbook must be a list of plays, but this is a %s", value.TypeName(document)).
			WithHint("Start each play with '- '.")
	}
	plays := make([]*Play, len(list.Items))
	for i, item := range list.Items {
		d, ok := item.(*value.Dict)
		if !ok {
			return nil, diag.Syntaxf(list.Pos(i), "playbook entries must be either valid plays or 'import_playbook' statements")
		}
		vars, err := varsOf(d)
		if plays[i] = (&Play{At: list.Pos(i), Keywords: d, Vars: vars, Err: err}); err == nil {
			plays[i].Err = plays[i].parse(bareInclude)
		}
	}
	return plays, nil
}

func (p *Play) parse(bareInclude bool) (err error) {
	for key, v := range p.Keywords.All() {
		if traits := spec.FlowTraits(ShortName(key)); traits.Has(spec.OfPlays) || traits.Has(spec.PassesAll) && bareInclude {
			if _, isText := value.Text(v); !isText {
				return diag.Syntaxf(p.Keywords.Pos(key), "import_playbook needs the name of a playbook file")
			}
			p.Import = &Item{v, p.Keywords.Pos(key)}
			return refuseUnknown(p.Keywords, append([]string{key}, importPlaybookKeywords...), "PlaybookInclude")
		}
	}
	if err := refuseUnknown(p.Keywords, playKeywords, "Play"); err != nil {
		return err
	}
	if err := p.checkHosts(); err != nil {
		return err
	}
	if p.Keywords.Has("user") && p.Keywords.Has("remote_user") {
		return diag.Syntaxf(p.Keywords.Pos("user"), "both 'user' and 'remote_user' are set for this play.").WithHint("Remove 'user'.")
	}
	for i, section := range []*[]*Task{&p.PreTasks, &p.Tasks, &p.PostTasks, &p.Handlers} {
		key := []string{"pre_tasks", "tasks", "post_tasks", "handlers"}[i]
		if _, isList := p.Keywords.Get(key).(*value.List); !isList && p.Keywords.Get(key) != nil {
			return malformedSection(p.Keywords, key)
		}
		if *section, err = ParseTasks(p.Keywords.Get(key), p.Keywords.Pos(key), key == "handlers"); err != nil {
			return err
		}
	}
	p.Roles, err = ParseRoleEntries(p.Keywords, "roles")
	return err
}

func malformedSection(play *value.Dict, key string) error {
	found := "a mapping"
	if play.Dict(key) == nil {
		found = play.Text(key)
	}
	return diag.Syntaxf(play.Pos(key), "A malformed block was encountered while loading %s: %s should be a list or None", key, found).
		WithHint("Start each task with '- '.")
}

func (p *Play) checkHosts() error {
	if !p.Keywords.Has("hosts") {
		return diag.Syntaxf(p.At, "the field 'hosts' is required but was not set")
	}
	if !p.Keywords.Flag("hosts") {
		return diag.Syntaxf(p.Keywords.Pos("hosts"), "Hosts list cannot be empty. Please check your playbook")
	}
	for _, item := range ItemsOf(p.Keywords, "hosts") {
		if _, isText := value.Text(item.Value); !isText {
			return diag.Syntaxf(item.At, "Hosts list contains an invalid host value: '%s'", value.Str(item.Value))
		}
	}
	return nil
}

// ParseRoleEntries reads the list of roles under a key.
func ParseRoleEntries(owner *value.Dict, key string) ([]*RoleEntry, error) {
	if _, isList := owner.Get(key).(*value.List); !isList && owner.Get(key) != nil {
		return nil, diag.Syntaxf(owner.Pos(key), "A malformed role declaration was encountered.").WithHint("Make " + key + " a list of roles.")
	}
	var entries []*RoleEntry
	for _, item := range ItemsOf(owner, key) {
		entry := &RoleEntry{At: item.At, Name: item.Value}
		if d, ok := item.Value.(*value.Dict); ok {
			if err := entry.parse(d); err != nil {
				return nil, err
			}
		}
		if n, isNumber := entry.Name.(int); isNumber {
			entry.Name = value.Str(n)
		}
		if name, _ := value.Text(entry.Name); name == "" {
			return nil, diag.Syntaxf(item.At, "role definitions must contain a role name")
		} else if plain, isPlain := item.Value.(string); isPlain && strings.Contains(plain, ",") {
			return nil, diag.Syntaxf(item.At, "Invalid old style role requirement: %s", plain).WithHint("Give each role an item of its own.")
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func (r *RoleEntry) parse(d *value.Dict) (err error) {
	if r.Name = d.Get("role"); r.Name == nil {
		r.Name = d.Get("name")
	}
	if r.Name == nil { // a dependency in the form that Galaxy installs from
		r.Name = d.Get("src")
	}
	r.Keywords, r.Params = value.NewDict(d.Len()), value.NewDict(0)
	for _, e := range d.Entries() {
		if key := value.Str(e.Key); slices.Contains(roleKeywords, key) {
			r.Keywords.Put(e)
		} else if key != "role" {
			r.Params.Put(e)
		}
	}
	r.Vars, err = varsOf(d)
	return err
}
