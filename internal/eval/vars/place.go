package vars

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/content/playbook"
)

// Place holds the variables that come from where a task stands. It is the same for every host,
// and never changes. In each list, later layers win.
type Place struct {
	Play          *Play
	RoleDefaults  []*value.Dict
	RoleVars      []*value.Dict
	TaskVars      []*value.Dict // of the enclosing blocks and imports, and of the task
	RoleParams    []*value.Dict
	IncludeParams []Layer
	RoleMagic     *value.Dict // role_name, role_path and the like
	SearchPath    []string
}

// Play holds the variables that all of a play's tasks see.
type Play struct {
	BaseDir string          // playbook_dir
	Files   []playbook.Item // vars_files
	// Unsure is set while a preview loads an include that a run may not. What Expose adds meanwhile is not known.
	Unsure bool

	outside     *Place // the place of hostvars' entries
	planned     *Play  // the one that this is the live copy of
	mu          sync.Mutex
	layers      atomic.Pointer[playLayers]
	staticFiles atomic.Pointer[[]*value.Dict]
}

// playLayers is replaced as a whole, so that a scope sees one state of it.
type playLayers struct {
	vars, magic *value.Dict
	// The public roles' variables, each merged into one dictionary so that a name costs one look-up.
	roleDefaults, roleVars     *value.Dict
	unsureDefaults, unsureVars []Layer
}

// NewPlay returns the variables of a play with these vars.
func NewPlay(baseDir string, vars *value.Dict) *Play {
	p := &Play{BaseDir: baseDir, outside: &Place{Play: &Play{BaseDir: baseDir}}}
	p.outside.Play.outside = p.outside
	p.outside.Play.layers.Store(&playLayers{})
	p.layers.Store(&playLayers{vars: vars})
	return p
}

func (p *Play) change(edit func(l *playLayers)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	layers := *p.layers.Load()
	edit(&layers)
	p.layers.Store(&layers)
}

// Expose makes a role's defaults and vars visible throughout the play.
func (p *Play) Expose(files *loader.Loader, defaults, vars []*value.Dict) {
	lay := func(base *value.Dict, layers []*value.Dict) *value.Dict {
		if len(layers) == 0 {
			return base
		}
		base = base.Clone()
		for _, layer := range layers {
			if files.Merge {
				base = value.Merge(base, layer)
			} else {
				base.Update(layer)
			}
		}
		return base
	}
	p.change(func(l *playLayers) {
		l.roleDefaults, l.roleVars = lay(l.roleDefaults, defaults), lay(l.roleVars, vars)
		if p.Unsure {
			l.unsureDefaults = append(slices.Clip(l.unsureDefaults), Layer{lay(nil, defaults), Untrusted})
			l.unsureVars = append(slices.Clip(l.unsureVars), Layer{lay(nil, vars), Untrusted})
		}
	})
}

// Enter returns a copy of a play's variables that a run may change, and that scopes read in their place from now on.
func (m *Manager) Enter(planned *Play) *Play {
	live := planned.Copy()
	live.planned = planned
	m.live.Store(live)
	return live
}

// current returns the variables of a play as they are now.
func (m *Manager) current(p *Play) *playLayers {
	if live := m.live.Load(); live != nil && live.planned == p {
		p = live
	}
	return p.layers.Load()
}

// HideIncludedRoles undoes every Expose since Enter.
func (p *Play) HideIncludedRoles() {
	planned := p.planned.layers.Load()
	p.change(func(l *playLayers) { l.roleDefaults, l.roleVars = planned.roleDefaults, planned.roleVars })
}

// AddVars lays vars over the play's own, for the answers to vars_prompt.
func (p *Play) AddVars(vars *value.Dict) {
	p.change(func(l *playLayers) {
		l.vars = l.vars.Clone()
		l.vars.Update(vars)
	})
}

// Later stands for the value of a magic variable that costs much and is seldom read. It always gives the same.
type Later func() any

// SetMagic sets magic variables of the play, such as ansible_play_hosts. A value may be a Later.
func (p *Play) SetMagic(magic *value.Dict) {
	p.change(func(l *playLayers) {
		l.magic = l.magic.Clone()
		l.magic.Update(magic)
	})
}

// loadVarsFiles reads the play's vars_files. A name may use facts and the files before it, so one
// that cannot be worked out yet is passed over.
func (s *Scope) loadVarsFiles() error {
	play := s.place.Play
	static := play.staticFiles.Load()
	if static != nil && !slices.Contains(*static, nil) {
		s.varsFiles = *static
		return nil
	}
	isStatic, naming := true, *s
	naming.place, naming.factsOnly = &Place{Play: play, RoleDefaults: s.place.RoleDefaults}, true
	if static != nil { // one was missing, which was no error, and an earlier task may have made it by now
		naming.host = nil
	}
	for _, entry := range play.Files {
		candidates, isList := value.Items(entry.Value)
		if !isList {
			candidates = []any{entry.Value}
		}
		isStatic = isStatic && !slices.ContainsFunc(candidates, func(raw any) bool { _, plain := raw.(string); return !plain })
		vars, err := naming.firstVarsFile(candidates, entry.At)
		if err != nil {
			return err
		}
		s.varsFiles = append(s.varsFiles, vars)
		naming.varsFiles, naming.memo = s.varsFiles, nil
	}
	if isStatic {
		files := s.varsFiles
		play.staticFiles.Store(&files)
	}
	return nil
}

func (s *Scope) firstVarsFile(candidates []any, at diag.Pos) (*value.Dict, error) {
	var path string
	for _, raw := range candidates {
		mark := s.Mark()
		name, err := s.Value(raw)
		if IsUndefined(err) || s.manager.Preview && s.TaintSince(mark)&Untrusted != 0 { // a preview doubts what each candidate defines
			return nil, nil
		} else if err != nil {
			return nil, diag.Locate(err, at)
		}
		for _, folder := range []string{s.place.Play.BaseDir + "/vars", s.place.Play.BaseDir} {
			if path = loader.Resolve(folder, value.Str(name)); loader.IsLoadable(path) {
				return s.manager.Files.LoadVars(path)
			}
			s.awaitVarsFile(path)
		}
	}
	if s.host == nil {
		return nil, nil
	}
	missing := diag.Errorf(at, "vars file %s was not found", path).WithCode(diag.MissingFile).WithHint(loader.SuggestFile(path))
	missing.Subject = path
	return nil, missing
}

// Copy returns the play's variables as they are, to be changed without effect on p.
func (p *Play) Copy() *Play {
	copied := &Play{BaseDir: p.BaseDir, Files: p.Files, outside: p.outside}
	copied.layers.Store(p.layers.Load())
	return copied
}
