package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/gplay-project/gplay/internal/base/web"
)

// A Role is what a server knows of a role. The content is elsewhere, usually on GitHub.
type Role struct {
	ID       json.Number
	User     string        `json:"github_user"`
	Repo     string        `json:"github_repo"`
	Branch   string        `json:"github_branch"`
	Versions []RoleVersion `json:"-"`

	server *Server
}

// A RoleVersion is a tag of a role's repository.
type RoleVersion struct {
	Name        string
	DownloadURL string `json:"download_url"`
}

// HasRoles reports whether the server has the API for roles, as some have only that for collections.
func (s *Server) HasRoles(ctx context.Context) bool {
	return s.discover(ctx) == nil && s.apis["v1"] != ""
}

// Role looks up "owner.name".
func (s *Server) Role(ctx context.Context, fullName string) (*Role, error) {
	roles, err := s.endpoint(ctx, []string{"v1"}, "roles")
	if err != nil {
		return nil, err
	}
	dot := strings.LastIndex(fullName, ".")
	if dot <= 0 {
		return nil, fmt.Errorf("'%s' is not a role's name as owner.name, an address, or a file that exists", fullName)
	}
	var found struct{ Results []Role }
	query := url.Values{"owner__username": {fullName[:dot]}, "name": {fullName[dot+1:]}}
	if err := readJSON(ctx, s.Client, web.Call{Address: roles + "?" + query.Encode()}, &found); err != nil {
		return nil, err
	} else if len(found.Results) == 0 {
		return nil, fmt.Errorf("%s was not found on %s", fullName, s.root)
	}
	role := &found.Results[0]
	role.server, role.Branch = s, cmp.Or(role.Branch, "master")
	role.Versions, err = listAll[RoleVersion](ctx, s, roles+role.ID.String()+"/versions/?page_size=50")
	return role, err
}

// Archive returns the address of a version or a branch.
func (r *Role) Archive(version string) (string, error) {
	for _, v := range r.Versions {
		if v.Name == version && v.DownloadURL != "" {
			return r.server.follow(v.DownloadURL)
		}
	}
	if r.User == "" || r.Repo == "" {
		return "", fmt.Errorf("%s does not say where version %s is", r.server.URL, version)
	}
	return url.JoinPath("https://github.com", r.User, r.Repo, "archive", version+".tar.gz")
}
