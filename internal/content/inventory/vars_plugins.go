package inventory

import (
	"path/filepath"

	"github.com/gplay-project/gplay/internal/base/value"
)

// VarsPlugin gives hosts and groups variables. Its methods are called with the inventory's lock held.
type VarsPlugin interface {
	Name() string
	// JoinsSources reports whether its variables count as the inventory's own, below every group_vars and host_vars.
	// It is then not asked about a playbook's folder.
	JoinsSources() (bool, error)
	// Vars returns the variables of a host or a group, for the folder of a source or of a playbook.
	Vars(folder string, owner Owner) (*value.Dict, error)
}

// Owner is a host or a group.
type Owner struct {
	Name    string
	IsHost  bool
	Vars    *value.Dict // from the sources
	Related []string    // a host's groups, or a group's hosts
}

type pluginAnswerKey struct {
	plugin, folder, owner string
	isHost                bool
}

// UseVarsPlugins says where variables come from beyond the sources, the weakest first. nil stands for
// the group_vars and host_vars folders, which is all that there is until then.
func (inv *Inventory) UseVarsPlugins(plugins []VarsPlugin) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	inv.varsPlugins = plugins
	inv.reconcile(nil)
}

func (h *Host) layer() Layer  { return Layer{Vars: h.vars, Owner: h.Name, OfHost: true} }
func (g *Group) layer() Layer { return Layer{Vars: g.vars, Owner: g.Name} }

// ownLayers returns what the sources set on hosts or groups, each with what plugins add to the sources.
func (inv *Inventory) ownLayers(owners ...Layer) (layers []Layer, err error) {
	for _, owner := range owners {
		more, err := inv.layersFrom(inv.varsFolders(""), true, owner)
		if err != nil {
			return nil, err
		}
		layers = append(append(layers, owner), more...)
	}
	return layers, nil
}

// layersFrom asks the plugins that join the sources, or else the others, about each folder.
func (inv *Inventory) layersFrom(folders []string, joiningSources bool, owners ...Layer) (layers []Layer, err error) {
	for _, folder := range folders {
		for _, plugin := range inv.varsPlugins {
			joins := false
			if plugin != nil {
				joins, err = plugin.JoinsSources()
			}
			for i := 0; i < len(owners) && joins == joiningSources && err == nil; i++ {
				var layer Layer
				if layer, err = inv.layerFrom(plugin, folder, owners[i]); layer.Vars.Len() > 0 {
					layers = append(layers, layer)
				}
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return layers, nil
}

func (inv *Inventory) layerFrom(plugin VarsPlugin, folder string, owner Layer) (layer Layer, err error) {
	layer = Layer{Owner: owner.Owner, OfHost: owner.OfHost, InFolder: true}
	if plugin == nil {
		layer.Vars, err = inv.varsIn(filepath.Join(folder, layer.kind()+"_vars"), layer.Owner)
		return layer, err
	}
	layer.Plugin = plugin.Name()
	key := pluginAnswerKey{layer.Plugin, folder, layer.Owner, layer.OfHost}
	layer.Vars, err = inv.pluginAnswers.Try(key, func() (*value.Dict, error) {
		return plugin.Vars(folder, Owner{owner.Owner, owner.OfHost, owner.Vars, inv.relatedTo(owner)})
	})
	return layer, err
}

func (inv *Inventory) relatedTo(owner Layer) (names []string) {
	if !owner.OfHost {
		return Names(inv.groups[owner.Owner].hosts)
	}
	if host := inv.hosts[owner.Owner]; host != nil {
		for _, group := range host.ancestry() {
			names = append(names, group.Name)
		}
	}
	return append(names, "all")
}
