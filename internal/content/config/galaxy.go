package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
)

// Galaxy holds the settings of gplay galaxy. They are read only by it, so that a fault in one stops no playbook.
// A field's tag names its line in the catalog.
type Galaxy struct {
	Server                   string   `catalog:"GALAXY_SERVER"`
	ServerList               []string `catalog:"GALAXY_SERVER_LIST"`
	Timeout                  int      `catalog:"GALAXY_SERVER_TIMEOUT"`
	IgnoreCerts              bool     `catalog:"GALAXY_IGNORE_CERTS"`
	TokenPath                string   `catalog:"GALAXY_TOKEN_PATH"`
	CacheDir                 string   `catalog:"GALAXY_CACHE_DIR"`
	PathWarning              bool     `catalog:"GALAXY_COLLECTIONS_PATH_WARNING"`
	Progress                 bool     `catalog:"GALAXY_DISPLAY_PROGRESS"`
	Keyring                  string   `catalog:"GALAXY_GPG_KEYRING"`
	DisableGPG               bool     `catalog:"GALAXY_DISABLE_GPG_VERIFY"`
	SignatureCount           string   `catalog:"GALAXY_REQUIRED_VALID_SIGNATURE_COUNT"`
	IgnoredStatuses          []string `catalog:"GALAXY_IGNORE_INVALID_SIGNATURE_STATUS_CODES"`
	RoleSkeleton             string   `catalog:"GALAXY_ROLE_SKELETON"`
	RoleSkeletonIgnore       []string `catalog:"GALAXY_ROLE_SKELETON_IGNORE"`
	CollectionSkeleton       string   `catalog:"GALAXY_COLLECTION_SKELETON"`
	CollectionSkeletonIgnore []string `catalog:"GALAXY_COLLECTION_SKELETON_IGNORE"`

	// Servers are those that ServerList names, in its order.
	Servers []GalaxyServer
}

// GalaxyServer is a section [galaxy_server.NAME]. A field's tag is its key there.
type GalaxyServer struct {
	Name          string
	URL           string `key:"url"`
	Username      string `key:"username"`
	Password      string `key:"password"`
	Token         string `key:"token"`
	AuthURL       string `key:"auth_url"`
	ClientID      string `key:"client_id"`
	ClientSecret  string `key:"client_secret"`
	APIVersion    int    `key:"api_version"`
	Timeout       int    `key:"timeout"`
	ValidateCerts bool   `key:"validate_certs"`
}

// Galaxy reads the settings of gplay galaxy.
func (s *Settings) Galaxy() (*Galaxy, error) {
	g := &Galaxy{Progress: true}
	for field, target := range reflect.ValueOf(g).Elem().Fields() {
		if name := field.Tag.Get("catalog"); name != "" {
			tag, err := describe(Query{Name: name})
			if err == nil {
				err = s.read(target, tag)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	for _, name := range g.ServerList {
		server := GalaxyServer{Name: name, Timeout: g.Timeout, ValidateCerts: !g.IgnoreCerts}
		for field, target := range reflect.ValueOf(&server).Elem().Fields() {
			if key := field.Tag.Get("key"); key != "" {
				tag := fmt.Sprintf("ini:%q env:%q", "galaxy_server."+name+"."+key, strings.ToUpper("ANSIBLE_GALAXY_SERVER_"+name+"_"+key))
				if err := s.read(target, reflect.StructTag(tag)); err != nil {
					return nil, err
				}
			}
		}
		if server.URL == "" {
			return nil, diag.Errorf(s.ini["galaxy.server_list"].at, "the Galaxy server '%s' has no url", name).
				WithHint("Give it one under [galaxy_server." + name + "] in ansible.cfg.")
		}
		g.Servers = append(g.Servers, server)
	}
	return g, nil
}

// read sets target to the setting that tag describes, and leaves it if nothing sets that.
func (s *Settings) read(target reflect.Value, tag reflect.StructTag) error {
	given := sourceOf(tag, target, s.ini, s.env)
	if !given.set {
		return nil
	}
	home := cmp.Or(s.env.Get("ANSIBLE_HOME"), s.ini["defaults.home"].text)
	if rest, inHome := strings.CutPrefix(given.text, "~/.ansible/"); inHome && home != "" && given.name == "" {
		given.text = filepath.Join(home, rest)
	}
	if err := assign(target, tag, given.text, given.resolver(s.env)); err != nil {
		return &diag.Error{Kind: diag.Options, At: given.at, Msg: fmt.Sprintf("%s %v", given.name, err)}
	}
	return nil
}
