package expand

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
)

// validation returns the task that checks variables and params against an argument specification.
func (c Context) validation(name string, spec, params, about *value.Dict, at diag.Pos) ([]*Task, error) {
	if about.Text("type") != "play" || len(c.Tags) == 0 || !c.Play.Level().PlayValidationHasTags {
		c.Tags = append(slices.Clip(c.Tags), "always")
	}
	task, err := c.implicitTask(name, "ansible.builtin.validate_argument_spec", value.DictOf(
		"argument_spec", spec.Dict("options").Clone(), "provided_arguments", params.Clone(), "validate_args_context", about,
	), at)
	if err != nil {
		return nil, err
	}
	task.Implicit = false // it is listed and counted like the user's own tasks
	return []*Task{task}, nil
}

// playValidation expands validate_argspec, whose specifications are in PLAYBOOK.meta.yml.
func (c Context) playValidation() ([]*Task, error) {
	const keyword = "validate_argspec"
	play, at := c.Play, c.Play.Keywords.Pos(keyword)
	if play.Keywords.Has(keyword) && !play.Level().PlayArgumentSpecs {
		return nil, diag.Syntaxf(at, "'%s' is not a valid attribute for a Play", keyword).WithCode(diag.UnknownKeyword).WithHint("It needs level 2.20.")
	}
	chosen, err := c.static(play.Keywords.Get(keyword), at)
	if enabled, isSwitch := value.Bool(chosen); isSwitch && enabled {
		if chosen, err = c.static(play.Keywords.Get("name"), at); err == nil && !value.Truthy(chosen) {
			err = diag.Syntaxf(at, "A play name is required when validate_argspec is True").WithHint("Or give the name of a specification.")
		}
	} else if isSwitch || chosen == nil {
		return nil, err
	}
	if err != nil {
		return nil, err
	}
	name, stem := value.Str(chosen), strings.TrimSuffix(play.At.File, filepath.Ext(play.At.File))+".meta"
	found := slices.IndexFunc(loader.Extensions, func(extension string) bool { return loader.IsLoadable(stem + extension) })
	if found < 0 {
		return nil, diag.Syntaxf(at, "A playbook meta file is required: %s.yml", stem)
	}
	path := stem + loader.Extensions[found]
	meta, err := play.planner.Files.LoadVars(path)
	if err != nil {
		return nil, err
	}
	specs := meta.Dict("argument_specs")
	if specs.Dict(name).Dict("options") == nil {
		return nil, diag.Syntaxf(at, "No argument spec named '%s' in %s", name, path).WithHint("Put its options under argument_specs." + name + ".options.")
	}
	about := value.DictOf("type", "play", "name", name, "argument_spec_name", name, "path", path)
	return c.validation("Validating arguments against arg spec "+name, specs.Dict(name), nil, about, specs.Pos(name))
}
