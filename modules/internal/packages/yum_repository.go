package packages

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/configparser"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// repoSettings are the options that become settings of the repository. See dnf.conf(5) and yum.conf(5).
type repoSettings struct {
	Description             string   `arg:"description" doc:"The repository's name for people."`
	BaseURL                 []string `arg:"baseurl" doc:"The repository's addresses."`
	Metalink                string   `arg:"metalink" doc:"The address of a metalink that lists mirrors."`
	Mirrorlist              string   `arg:"mirrorlist" doc:"The address of a list of mirrors."`
	MirrorlistExpire        string   `arg:"mirrorlist_expire" doc:"Seconds for which the list of mirrors is kept."`
	FailoverMethod          string   `arg:"failovermethod,choices=roundrobin|priority" doc:"The order in which addresses are tried."`
	Enabled                 *bool    `arg:"enabled" doc:"Whether the repository is used."`
	EnableGroups            *bool    `arg:"enablegroups" doc:"Whether its package groups are used."`
	Exclude                 []string `arg:"exclude,aliases=excludepkgs" doc:"Packages not to take from it."`
	IncludePkgs             []string `arg:"includepkgs" doc:"The only packages to take from it."`
	Include                 string   `arg:"include" doc:"Another configuration file to read."`
	GPGCheck                *bool    `arg:"gpgcheck" doc:"Check the signatures of packages."`
	RepoGPGCheck            *bool    `arg:"repo_gpgcheck" doc:"Check the signature of the metadata."`
	GPGKey                  []string `arg:"gpgkey" doc:"The addresses of the signing keys."`
	GPGCAKey                string   `arg:"gpgcakey" doc:"The address of the key that signs those keys."`
	Cost                    string   `arg:"cost" doc:"Its cost beside other repositories with the same package."`
	Priority                string   `arg:"priority" doc:"Its rank, from 1 (first) to 99."`
	Protect                 *bool    `arg:"protect" doc:"Keep other repositories from replacing its packages."`
	ModuleHotfixes          *bool    `arg:"module_hotfixes" doc:"Offer its packages even where a module would hide them."`
	SkipIfUnavailable       *bool    `arg:"skip_if_unavailable" doc:"Carry on without it if it cannot be reached."`
	MetadataExpire          string   `arg:"metadata_expire" doc:"How long its metadata is kept."`
	MetadataExpireFilter    string   `arg:"metadata_expire_filter,choices=never|read-only:past|read-only:present|read-only:future" doc:"Which commands may use expired metadata."`
	HTTPCaching             string   `arg:"http_caching,choices=all|packages|none" doc:"What proxies may cache."`
	Async                   *bool    `arg:"async" doc:"Download in parallel."`
	Bandwidth               string   `arg:"bandwidth" doc:"The link's speed, for a throttle in percent."`
	Throttle                string   `arg:"throttle" doc:"The highest download speed."`
	Timeout                 string   `arg:"timeout" doc:"Seconds to wait for a connection."`
	Retries                 string   `arg:"retries" doc:"How often a download is tried."`
	Keepalive               *bool    `arg:"keepalive" doc:"Reuse HTTP connections."`
	IPResolve               string   `arg:"ip_resolve,choices=4|6|IPv4|IPv6|whatever" doc:"The IP version to use."`
	CountMe                 *bool    `arg:"countme" doc:"Let the repository's owner count this host."`
	DeltaPercentage         string   `arg:"deltarpm_percentage" doc:"The largest delta package worth using, in percent."`
	DeltaMetadataPercentage string   `arg:"deltarpm_metadata_percentage" doc:"The largest delta metadata worth fetching, in percent."`
	Username                string   `arg:"username" doc:"The user for basic authentication."`
	Password                string   `arg:"password,nolog" doc:"That user's password."`
	Proxy                   string   `arg:"proxy" doc:"The proxy's address, or _none_."`
	ProxyUsername           string   `arg:"proxy_username" doc:"The user for the proxy."`
	ProxyPassword           string   `arg:"proxy_password,nolog" doc:"That user's password."`
	S3Enabled               *bool    `arg:"s3_enabled" doc:"Fetch through the S3 plugin."`
	SSLVerify               *bool    `arg:"sslverify,aliases=validate_certs" doc:"Check the server's certificate."`
	SSLCACert               string   `arg:"sslcacert,aliases=ca_cert" doc:"The certificate authorities to trust."`
	SSLClientCert           string   `arg:"sslclientcert,aliases=client_cert" doc:"The client's certificate."`
	SSLClientKey            string   `arg:"sslclientkey,aliases=client_key" doc:"The client's key."`
	SSLCheckCertPermissions *bool    `arg:"ssl_check_cert_permissions" doc:"Skip the repository if its certificates cannot be read."`
	UIRepoIDVars            string   `arg:"ui_repoid_vars" doc:"Variables to show beside its ID."`
	Keepcache               string   `arg:"keepcache,choices=0|1" doc:"Keep packages after installing them."`
}

type yumRepositoryArgs struct {
	Name     string `arg:"name,required" doc:"The repository's ID, which names its section."`
	State    string `arg:"state,choices=absent|present,default=present" doc:"Whether the section exists. A file with none left is removed."`
	File     string `arg:"file" doc:"The file, without .repo; name by default."`
	ReposDir string `arg:"reposdir,default=/etc/yum.repos.d" doc:"The file's folder."`
	repoSettings
	kit.FileOptions
}

func yumRepositoryModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.yum_repository", Summary: "Adds or removes a repository of dnf or yum.", Returns: []string{"repo", "state"},
		Managers: dnfAndKin,
		Traits:   spec.InstallsPackages | spec.SelfContained | spec.Overlaid,
	}, yumRepository)
}

func yumRepository(ctx context.Context, t *kit.Task, args *yumRepositoryArgs) (kit.Result, error) {
	var section []string
	if args.State == "present" {
		if len(args.BaseURL) == 0 && args.Metalink == "" && args.Mirrorlist == "" {
			return nil, kit.Failf("state is present but any of the following are missing: baseurl, mirrorlist, metalink")
		}
		if args.Description == "" {
			return nil, kit.Failf("state is present but all of the following are missing: description")
		}
		section = args.repoSettings.section(args.Name)
	}
	folder := t.Path(args.ReposDir)
	if !t.Disk.IsDir(folder) {
		return nil, kit.Failf("Repo directory '%s' does not exist.", folder)
	}
	path := sys.Join(folder, cmp.Or(args.File, args.Name)+".repo")
	before, err := t.ReadUnlessFolder(ctx, path)
	if err != nil {
		return nil, err
	}
	if header := repeatedHeader(before); header != "" {
		return nil, kit.Failf("%s has the section %s twice, so it is not clear which one counts", path, header)
	}
	after := replaceSection(before, args.Name, section)
	args.Rewrite = true // so that a hard link stays one
	changed := after != before
	switch {
	case after == "" && !changed && t.Disk.Exists(path) && !t.Disk.IsDir(path): // it was empty already, and stays
		changed, err = args.Apply(ctx, t, t.Disk.RealPath(path), nil)
	case !t.Disk.IsDir(path) || changed && !t.Check:
		changed, err = ensureFile(ctx, t, path, after, &args.FileOptions)
	}
	if changed && t.Over != nil {
		t.Over.Remember(refreshes, "", t.Over.Outcome())
	}
	return kit.Result{"changed": changed, "repo": args.Name, "state": args.State, "diff": kit.TextDiff(path, before, after)}, err
}

func (s repoSettings) section(id string) []string {
	given := givenOptions(s)
	given["name"] = s.Description
	delete(given, "description")
	lines := []string{"[" + id + "]"}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		text := strings.Join(value.Strings(given[key]), kit.Pick(key == "baseurl" || key == "gpgkey", "\n", " "))
		if on, isBool := given[key].(bool); isBool {
			text = kit.Pick(on, "1", "0")
		}
		lines = append(lines, kit.Lines(key+" = "+strings.ReplaceAll(text, "\n", "\n\t"))...)
	}
	return append(lines, "")
}

func repeatedHeader(text string) string {
	seen := map[string]bool{}
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \t\r\n"); strings.HasPrefix(line, "[") && seen[line] && line != "[DEFAULT]" {
			return line
		}
		seen[line] = true
	}
	return ""
}

// replaceSection puts section, which may be empty, in place of a repository's, unless they mean the same.
// The rest of the file stays as it is written.
func replaceSection(text, id string, section []string) string {
	isHeader := func(line string) bool { return strings.HasPrefix(line, "[") }
	lines := kit.Lines(text)
	start := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "["+id+"]") })
	if start < 0 {
		start = len(lines)
	}
	end := min(start+1, len(lines))
	for end < len(lines) && !isHeader(lines[end]) {
		end++
	}
	old, _ := configparser.Read(kit.JoinLines(lines[start:end]))
	if wanted, _ := configparser.Read(kit.JoinLines(section)); value.Equal(old, wanted) {
		return text
	}
	if lines = slices.Replace(lines, start, end, section...); !slices.ContainsFunc(lines, isHeader) {
		return ""
	}
	return kit.JoinLines(lines)
}
