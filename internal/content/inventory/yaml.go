package inventory

import (
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

func (b *Builder) readYAML(document *value.Dict) error {
	for name, body := range document.All() {
		if err := b.readGroup(name, body, document.Pos(name)); err != nil {
			return err
		}
	}
	return nil
}

func (b *Builder) readGroup(name string, body any, at diag.Pos) error {
	sections, isMapping := body.(*value.Dict)
	if !isMapping && body != nil {
		b.inv.options.Warn(diag.Errorf(at, "Skipping '%s' as this is not a valid group definition", name))
		return nil
	}
	group := b.Group(name)
	for key, raw := range sections.All() {
		known := []string{"vars", "hosts", "children"}
		section, isMapping := raw.(*value.Dict)
		if single, isText := raw.(string); isText {
			section, isMapping = value.DictOf(single, nil), true
		}
		var err error
		switch {
		case key != "vars" && key != "hosts" && key != "children":
			b.inv.options.Warn(diag.Errorf(sections.Pos(key), "Skipping unexpected key (%s) in group (%s), only \"vars\", \"children\" and \"hosts\" are valid", key, name).
				WithHint(diag.DidYouMean(key, known)))
		case !isMapping && raw != nil:
			err = diag.Errorf(sections.Pos(key), "Invalid \"%s\" entry for \"%s\" group, requires a dictionary, found a %s", key, name, value.TypeName(raw))
		case key == "vars":
			err = b.SetGroupVars(group, section)
		case key == "hosts":
			err = b.readHosts(group, section)
		default:
			err = b.readChildren(group, section)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *Builder) readHosts(group *Group, hosts *value.Dict) error {
	for name, raw := range hosts.All() {
		vars, isMapping := raw.(*value.Dict)
		if !isMapping && value.Truthy(raw) {
			return diag.Errorf(hosts.Pos(name), "the variables of host '%s' must be a mapping, not a %s", name, value.TypeName(raw))
		}
		if err := b.addHosts(name, group, vars, hosts.Pos(name)); err != nil {
			return err
		}
	}
	return nil
}

func (b *Builder) readChildren(group *Group, children *value.Dict) error {
	for name, body := range children.All() {
		if err := b.readGroup(name, body, children.Pos(name)); err != nil {
			return err
		}
		if err := b.Nest(group, b.Group(name), children.Pos(name)); err != nil {
			return err
		}
	}
	return nil
}
