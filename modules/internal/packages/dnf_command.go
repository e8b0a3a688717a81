package packages

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/gplay-project/gplay/internal/py/configparser"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

func setopt(name string, on bool) string { return "--setopt=" + name + "=" + kit.Pick(on, "1", "0") }

// command returns the program with the options that every subcommand takes.
func (d *dnfRun) command() kit.Argv {
	argv := kit.Argv{d.program}.Option("-c", d.ConfFile).Option("--releasever", d.ReleaseVer).If(d.CacheOnly, "-C").
		If(d.InstallRoot != "/", "--installroot", d.InstallRoot).If(d.DisableGPGCheck, "--nogpgcheck").
		If(!d.SSLVerify, setopt("sslverify", false)).With(setopt("clean_requirements_on_remove", d.Autoremove))
	if d.flavour != yum3 {
		// These override dnf.conf, as under Ansible. A repository's own gpgcheck still wins.
		argv = argv.If(!d.DisableGPGCheck, setopt("gpgcheck", true), setopt("localpkg_gpgcheck", true)).With(setopt("install_weak_deps", d.InstallWeakDeps))
		if d.Best != nil {
			argv = argv.With(setopt("best", *d.Best))
		}
	}
	if d.flavour == dnf5 {
		argv = argv.If(d.InstallRoot != "/", "--use-host-config").
			If(d.DisableExcludes != "", "--setopt=disable_excludes="+kit.Pick(d.DisableExcludes == "all", "*", d.DisableExcludes))
	} else {
		argv = argv.If(d.DisableExcludes != "", "--disableexcludes="+d.DisableExcludes)
	}
	for _, option := range []struct {
		flag  string
		names []string
	}{
		{"--disablerepo", d.DisableRepo}, {"--enablerepo", d.EnableRepo}, {"--exclude", d.Exclude},
		{"--disableplugin", d.DisablePlugin}, {"--enableplugin", d.EnablePlugin},
	} {
		argv = argv.If(len(option.names) > 0, option.flag+"="+strings.Join(option.names, ","))
	}
	return argv
}

// subcommand returns a verb with its own options.
func (d *dnfRun) subcommand(verb string) kit.Argv {
	if verb == "remove" {
		return kit.Argv{verb}
	}
	// Ansible takes dnf 4 only as far as the version that an advisory names.
	minimal := verb == "upgrade" && d.flavour == dnf4 && (d.Security || d.Bugfix)
	advised := verb == "upgrade" || d.flavour != yum3
	argv := kit.Argv{kit.Pick(minimal, "upgrade-minimal", verb)}.If(d.DownloadOnly, "--downloadonly").
		If(advised && d.Security, "--security").If(advised && d.Bugfix, "--bugfix")
	folder := d.DownloadOnly && d.DownloadDir != ""
	switch d.flavour {
	case yum3:
		return argv.With(kit.Pick(d.SkipBroken, "--skip-broken", setopt("skip_missing_names_on_install", false))).If(folder, "--downloaddir="+d.DownloadDir)
	case dnf5:
		return argv.If(d.AllowErasing, "--allowerasing").If(d.SkipBroken || d.Security || d.Bugfix, "--skip-unavailable").
			If(d.SkipBroken && verb == "install", "--skip-broken").If(folder, "--setopt=destdir="+d.DownloadDir)
	}
	return argv.If(d.AllowErasing, "--allowerasing").If(d.SkipBroken, "--skip-broken").If(folder, "--downloaddir="+d.DownloadDir).
		If(verb == "install", setopt("module_stream_switch", true))
}

// downloader returns the task that fetches a package's URL. Under yum 3 it goes through the proxy in yum.conf.
func (d *dnfRun) downloader() *kit.Task {
	if d.flavour != yum3 {
		return d.Task
	}
	text, _ := kit.ReadConfig(d.Path(cmp.Or(d.ConfFile, "/etc/yum.conf")))
	sections, _ := configparser.Read(text)
	main := sections.Dict("main")
	proxy, err := url.Parse(main.Text("proxy"))
	if err != nil || proxy.Host == "" { // such as _none_
		return d.Task
	}
	if user := main.Text("proxy_username"); user != "" {
		proxy.User = url.UserPassword(user, main.Text("proxy_password"))
	}
	task := *d.Task
	task.Environ = task.Environ.With("http_proxy="+proxy.String(), "https_proxy="+proxy.String())
	return &task
}
