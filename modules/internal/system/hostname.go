package system

import (
	"context"
	"os"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/modules/internal/facts"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type hostnameArgs struct {
	Name string `arg:"name,required" doc:"The host's name."`
	Use  string `arg:"use,choices=alpine|debian|freebsd|generic|macos|macosx|darwin|openbsd|openrc|redhat|sles|solaris|systemd" doc:"How the name is stored; found from the host by default. Only the Linux ways are implemented."`
}

func hostnameModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.hostname", Summary: "Sets the host's name, for now and for the next boot.",
		Returns:   kit.WithToolKeys("name", "ansible_facts"),
		Traits:    spec.Remembers,
		Imitation: spec.AsHostname,
	}, hostname)
}

// hostnameStore is the file that names the host at boot.
type hostnameStore struct {
	path    string
	setting string // empty if the file holds the name alone
	systemd bool
}

func hostnameStoreFor(t *kit.Task, use string) (hostnameStore, error) {
	if use == "" {
		switch family := facts.DistributionOf(t).Family; {
		case sys.Exists("/run/systemd/system") && t.Which("hostnamectl") != "":
			use = "systemd"
		case family == "Gentoo":
			use = "openrc"
		case family == "Darwin":
			use = "darwin"
		}
	}
	switch use {
	case "systemd", "debian":
		return hostnameStore{path: "/etc/hostname", systemd: true}, nil
	case "", "alpine":
		return hostnameStore{path: "/etc/hostname"}, nil
	case "sles":
		return hostnameStore{path: "/etc/HOSTNAME"}, nil
	case "redhat":
		return hostnameStore{path: "/etc/sysconfig/network", setting: "HOSTNAME"}, nil
	case "openrc":
		return hostnameStore{path: "/etc/conf.d/hostname", setting: "hostname"}, nil
	}
	return hostnameStore{}, kit.Unimplementedf("gplay does not implement use=%s", use)
}

func hostname(ctx context.Context, t *kit.Task, args *hostnameArgs) (kit.Result, error) {
	store, err := hostnameStoreFor(t, args.Use)
	if err != nil {
		return nil, err
	}
	text, err := t.ReadToEdit(ctx, store.path)
	if err != nil {
		return nil, err
	}
	before, _ := os.Hostname()
	if before == args.Name {
		if before = strings.TrimSpace(text); store.setting != "" {
			before = setting(text, store.setting)
		}
	}
	before = t.Over.Recall(overlay.Settings, facts.HostnameSetting, before)
	result := kit.Result{"name": args.Name, "changed": before != args.Name}
	if before != args.Name {
		t.Over.Remember(overlay.Settings, facts.HostnameSetting, args.Name)
		t.Over.Note(overlay.Effect{Kind: overlay.Settings, Name: facts.HostnameSetting, Action: "set", Detail: args.Name})
		t.KeepDiff()
		result["diff"] = map[string]any{"before": "hostname = " + before + "\n", "after": "hostname = " + args.Name + "\n"}
		if !t.Check {
			if err := store.write(ctx, t, text, args.Name); err != nil {
				return nil, err
			}
		}
	}
	node, _ := os.Hostname()
	qualified := facts.NameFacts(ctx, t, node)
	if t.Over != nil && node != args.Name {
		qualified["fqdn"], qualified["domain"] = overlay.Unforeseen, overlay.Unforeseen
		t.Over.Guess(t.Over.Outcome())
	}
	short, _, _ := strings.Cut(args.Name, ".")
	result["ansible_facts"] = map[string]any{
		"ansible_hostname": short, "ansible_nodename": args.Name,
		"ansible_fqdn": qualified["fqdn"], "ansible_domain": qualified["domain"],
	}
	return result, nil
}

func (s hostnameStore) write(ctx context.Context, t *kit.Task, old, name string) error {
	if len(name) > 64 {
		return kit.Failf("name cannot be longer than 64 characters on systemd servers, try a shorter name")
	}
	if s.systemd {
		_, err := t.MustTool(ctx, "hostnamectl", "--pretty", "--static", "--transient", "set-hostname", "--", name)
		return err
	}
	text := name + "\n"
	switch s.setting {
	case "HOSTNAME":
		text = withSetting(old, s.setting, name)
	case "hostname":
		text = withSetting(old, s.setting, strconv.Quote(name))
	}
	if err := t.WriteConfig(ctx, s.path, text); err != nil {
		return err
	}
	_, err := t.MustTool(ctx, "hostname", name)
	return err
}
