// Package api talks to Galaxy servers.
package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/base/web"
	"github.com/gplay-project/gplay/internal/content/config"
)

const mostPages = 1000

// A Server is one Galaxy server. Nothing is asked of it until it is used. It is safe for concurrent use.
type Server struct {
	*web.Client
	Name, URL string // URL has no login in it
	home      *url.URL
	version   int // of the API for collections; 0 for the latest that it has

	discovery sync.Once
	root      string
	apis      map[string]string // from "v3" to its path below root
	err       error
}

// NewServer returns a server with its login. Its own timeout and check of certificates replace those in o.
func NewServer(c config.GalaxyServer, o web.Options) (*Server, error) {
	home, err := url.Parse(c.URL)
	if err != nil || home.Scheme != "http" && home.Scheme != "https" || home.Host == "" {
		return nil, fmt.Errorf("the Galaxy server '%s' is not an HTTP address, nor a name in server_list", web.Shown(c.URL))
	}
	o.Timeout, o.IgnoreCerts = time.Duration(c.Timeout)*time.Second, !c.ValidateCerts
	s := &Server{Client: web.NewClient(o), Name: c.Name, URL: web.WithoutLogin(c.URL), home: new(*home), version: c.APIVersion}
	s.home.User = nil
	s.Authorize = (&login{GalaxyServer: c, home: home, issuer: web.NewClient(o)}).authorize
	return s, nil
}

var errNotGalaxy = errors.New("the answer is not that of Galaxy's API")

func readJSON(ctx context.Context, client *web.Client, call web.Call, into any) error {
	page, err := client.Page(ctx, call)
	if err == nil && json.Unmarshal([]byte(page.Text), into) != nil {
		return fmt.Errorf("%s: %w", web.Shown(call.Address), errNotGalaxy)
	}
	return err
}

// discover finds the root of the API, which is the server's address or api/ below it.
func (s *Server) discover(ctx context.Context) error {
	s.discovery.Do(func() {
		roots := []string{s.URL} // spelt as Ansible notes them beside a collection
		if base := strings.TrimRight(s.URL, "/"); base == "https://galaxy.ansible.com" {
			roots = []string{base + "/api/"}
		} else if !strings.HasSuffix(base, "/api") {
			roots = append(roots, base+"/api")
		}
		for _, root := range roots {
			var index struct {
				APIs map[string]string `json:"available_versions"`
			}
			err := readJSON(ctx, s.Client, web.Call{Address: strings.TrimRight(root, "/") + "/"}, &index)
			if err == nil && len(index.APIs) > 0 {
				s.root, s.apis, s.err = root, index.APIs, nil
				return
			}
			if s.err == nil || !web.HasStatus(err, http.StatusNotFound) {
				s.err = cmp.Or(err, fmt.Errorf("%s: %w", root, errNotGalaxy))
			}
			if _, answered := errors.AsType[*web.StatusError](s.err); !answered && !errors.Is(s.err, errNotGalaxy) {
				return
			}
		}
	})
	return s.err
}

// endpoint returns the address of a path in the first of some versions of the API that the server has.
func (s *Server) endpoint(ctx context.Context, versions []string, path ...string) (string, error) {
	if err := s.discover(ctx); err != nil {
		return "", err
	}
	for _, version := range versions {
		if below, has := s.apis[version]; has {
			address := strings.TrimRight(s.root, "/") + "/" + strings.Trim(below, "/") + "/"
			for _, part := range path {
				address += url.PathEscape(part) + "/"
			}
			return address, nil
		}
	}
	return "", fmt.Errorf("%s lacks version %s of Galaxy's API", s.URL, versions[0])
}

func (s *Server) collectionEndpoint(ctx context.Context, name string, rest ...string) (string, error) {
	versions := []string{"v3", "v2"}
	if s.version != 0 {
		versions = []string{"v" + strconv.Itoa(s.version)}
	}
	namespace, short, _ := strings.Cut(name, ".")
	return s.endpoint(ctx, versions, append([]string{"collections", namespace, short, "versions"}, rest...)...)
}

// follow resolves a link in an answer. Only the web can be linked to, never this machine's files.
func (s *Server) follow(link string) (string, error) {
	target, err := s.home.Parse(link)
	if err != nil || link == "" || target.Scheme != "http" && target.Scheme != "https" {
		return "", fmt.Errorf("%s gave the link '%s', which is not an HTTP address", s.URL, web.Shown(link))
	}
	return target.String(), nil
}

// listAll returns the items of every page of a listing, in any of the layouts that servers use.
func listAll[Item any](ctx context.Context, s *Server, address string) (items []Item, err error) {
	for range mostPages {
		var page struct {
			Data, Results []Item
			Links         struct{ Next string }
			Next          string
			NextLink      string `json:"next_link"`
		}
		if err := readJSON(ctx, s.Client, web.Call{Address: address}, &page); err != nil {
			return items, err
		}
		items = append(append(items, page.Data...), page.Results...)
		next := cmp.Or(page.Links.Next, page.NextLink, page.Next)
		if next == "" {
			return items, nil
		}
		if address, err = s.follow(next); err != nil {
			return items, err
		}
	}
	return items, fmt.Errorf("%s: the listing has more than %d pages", web.Shown(address), mostPages)
}

// Versions lists the versions of the collection "namespace.name". It has none if the server lacks it.
func (s *Server) Versions(ctx context.Context, name string) (versions []string, err error) {
	address, err := s.collectionEndpoint(ctx, name)
	if err != nil {
		return nil, err
	}
	items, err := listAll[struct{ Version string }](ctx, s, address+"?limit=100")
	if len(items) == 0 && web.HasStatus(err, http.StatusNotFound) {
		return nil, nil
	}
	for _, item := range items {
		versions = append(versions, item.Version)
	}
	return versions, err
}

// A Release is one version of a collection on a server.
type Release struct {
	Server       *Server
	Root         string // of the server's API
	Href         string
	DownloadURL  string
	SHA256       string
	Dependencies map[string]string
	Signatures   json.RawMessage // a list of objects, each with a "signature"
}

// Release describes one version of a collection. It returns nil if the server lacks it.
func (s *Server) Release(ctx context.Context, name, version string) (*Release, error) {
	address, err := s.collectionEndpoint(ctx, name, version)
	if err != nil {
		return nil, err
	}
	var answer struct {
		Href        string
		DownloadURL string `json:"download_url"`
		Artifact    struct{ SHA256 string }
		Metadata    struct{ Dependencies map[string]string }
		Signatures  json.RawMessage
	}
	if err := readJSON(ctx, s.Client, web.Call{Address: address}, &answer); web.HasStatus(err, http.StatusNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	download, err := s.follow(answer.DownloadURL)
	return &Release{
		Server: s, Root: s.root, Href: answer.Href, DownloadURL: download, SHA256: strings.ToLower(answer.Artifact.SHA256),
		Dependencies: answer.Metadata.Dependencies, Signatures: answer.Signatures,
	}, err
}
