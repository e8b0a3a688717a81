package reference

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/filters"
	"github.com/gplay-project/gplay/internal/eval/lookups"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/lang/yaml"
)

// BuiltIn stands for the file or the summary of a native plugin.
const BuiltIn = "(built into gplay)"

const noPluginPage = "It takes the options of Ansible's. Once 'gplay galaxy install' has fetched ansible-core or the plugin's collection, they are shown here."

//go:embed examples.yml
var examplesText string

// examples has the tasks that follow each "## name" in that file.
var examples = sync.OnceValue(func() map[string]string {
	byName := map[string]string{}
	for _, section := range strings.Split(examplesText, "\n## ")[1:] {
		name, tasks, _ := strings.Cut(section, "\n")
		byName[name] = strings.TrimSpace(tasks)
	}
	return byName
})

// nativePlugins lists those that gplay has no table of.
var nativePlugins = map[string]string{
	"become": "su sudo community.general.doas",
	"cache":  "jsonfile memory",
	"callback": "default junit minimal oneline tree ansible.posix.debug ansible.posix.json ansible.posix.profile_roles " +
		"ansible.posix.profile_tasks ansible.posix.timer community.general.yaml",
	"connection": "local paramiko_ssh ssh community.docker.docker community.general.chroot community.general.incus community.general.lxd " +
		"containers.podman.buildah containers.podman.podman kubernetes.core.kubectl",
	"inventory": "auto constructed host_list ini script toml yaml",
	"shell":     "sh",
	"strategy":  "free host_pinned linear",
	"vars":      "host_group_vars",
}

func (l *Library) native(kind string) (plugins []Plugin) {
	names := strings.Fields(nativePlugins[kind])
	switch kind {
	case "module":
		for _, family := range Families() {
			for _, m := range family.Modules {
				plugins = append(plugins, Plugin{Name: m.FullName, Summary: m.Summary})
			}
		}
	case "lookup":
		names = lookups.New(lookups.Config{}).Names()
	case "filter":
		names = filters.Library(l.Router.Level).Names(jinja.Filter)
	case "test":
		names = filters.Library(l.Router.Level).Names(jinja.Test)
	}
	for _, name := range names {
		if collection, _ := routing.SplitName(name); collection == "" {
			name = builtin + "." + name
		}
		plugins = append(plugins, Plugin{Name: name, Summary: BuiltIn})
	}
	return plugins
}

// data is a native module in the form of ansible-doc's JSON.
func (m Module) data() *value.Dict {
	options := value.NewDict(len(m.Options))
	for _, option := range m.Options {
		if option.Name == anyOther {
			continue
		}
		described := value.DictOf("description", value.NewList(option.Doc), "type", option.TypeName)
		for _, pair := range []value.Entry{
			{Key: "required", Value: option.Required}, {Key: "aliases", Value: value.From(option.Aliases)},
			{Key: "choices", Value: value.From(option.Choices)}, {Key: "default", Value: option.Default},
		} {
			if value.Truthy(pair.Value) {
				described.Put(pair)
			}
		}
		if typed, err := yaml.LoadData([]byte(option.Default), ""); option.Default != "" && err == nil && option.isScalarOtherThanText() {
			described.Set("default", typed)
		}
		options.Set(strings.Replace(option.Name, freeForm, "free_form", 1), described)
	}
	results := value.NewDict(len(m.Returns))
	for _, name := range m.Returns {
		results.Set(name, value.DictOf("description", value.NewList()))
	}
	collection, _ := routing.SplitName(m.FullName)
	doc := value.DictOf("module", spec.ShortName(m.FullName), "plugin_name", m.FullName, "collection", collection, "filename", BuiltIn,
		"short_description", m.Summary, "description", value.From(append([]string{m.Summary}, m.Notes...)), "options", options, "notes", value.From(m.Rules))
	return value.DictOf("doc", doc, "examples", m.Examples, "metadata", nil, "return", results)
}

func (o Option) isScalarOtherThanText() bool {
	return o.TypeName == "bool" || o.TypeName == "int" || o.TypeName == "float"
}
