// Package galaxytest serves a folder as a Galaxy server, for tests and the lab.
package galaxytest

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/tools/galaxy/archive"
)

// A Server answers versions 1 and 3 of Galaxy's API under /api/, from these files of a folder:
//
//	collections/NAMESPACE-NAME-VERSION.tar.gz, and perhaps a signature of its manifest with .asc added
//	roles/OWNER.NAME/VERSION.tar.gz
type Server struct {
	Folder string
	// Token, unless it is empty, must come with each request for the API or for a collection.
	Token string
	// PageSize, unless it is zero, is the most that a page of a listing has.
	PageSize int

	once    sync.Once
	routes  *http.ServeMux
	details lazy.Memo[string, detail] // of artifacts, by path and time
}

type object = map[string]any

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.once.Do(func() {
		s.routes = http.NewServeMux()
		for pattern, answer := range map[string]func(*http.Request) any{
			"/api/{$}": func(*http.Request) any { return object{"available_versions": object{"v1": "v1/", "v3": "v3/"}} },

			"/api/v1/roles/{$}":               s.role,
			"/api/v1/roles/{id}/versions/{$}": s.roleVersions,

			"/api/v3/collections/{namespace}/{name}/{$}":                    s.collection,
			"/api/v3/collections/{namespace}/{name}/versions/{$}":           s.versions,
			"/api/v3/collections/{namespace}/{name}/versions/{version}/{$}": s.release,
		} {
			s.routes.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) { reply(w, answer(r)) })
		}
		s.routes.Handle("GET /files/", http.StripPrefix("/files/", http.FileServer(http.Dir(s.Folder))))
	})
	if s.Token != "" && r.Header.Get("Authorization") != "Token "+s.Token && !strings.HasPrefix(r.URL.Path, "/files/roles/") {
		refuse(w, http.StatusUnauthorized, "Authentication credentials were not provided.")
		return
	}
	s.routes.ServeHTTP(w, r)
}

func reply(w http.ResponseWriter, answer any) {
	if err, failed := answer.(error); failed {
		refuse(w, http.StatusInternalServerError, err.Error())
	} else if answer == nil {
		refuse(w, http.StatusNotFound, "Not found.")
	} else {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(answer)
	}
}

func refuse(w http.ResponseWriter, status int, title string) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{"errors": []object{{"status": strconv.Itoa(status), "title": title}}})
}

// page returns the part of a listing that a request asks for, and the link to the next, which is nil after the last.
func (s *Server) page(r *http.Request, items []object, sizeKey string) (part []object, next any) {
	offset, _ := strconv.Atoi(r.FormValue("offset"))
	size, _ := strconv.Atoi(r.FormValue(sizeKey))
	if size = max(size, 10); s.PageSize > 0 {
		size = s.PageSize
	}
	offset = min(max(offset, 0), len(items))
	end := min(offset+size, len(items))
	if end < len(items) {
		next = fmt.Sprintf("%s?%s=%d&offset=%d", r.URL.Path, sizeKey, size, end)
	}
	return append([]object{}, items[offset:end]...), next
}

// namesIn returns what stands between a prefix and a suffix in the names of a subfolder's entries.
func (s *Server) namesIn(subfolder, prefix, suffix string) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(s.Folder, subfolder))
	for _, entry := range entries {
		if rest, matches := strings.CutPrefix(entry.Name(), prefix); matches && strings.HasSuffix(rest, suffix) {
			names = append(names, strings.TrimSuffix(rest, suffix))
		}
	}
	return names
}

func origin(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

func (s *Server) role(r *http.Request) any {
	results := []object{}
	if at := slices.Index(s.namesIn("roles", "", ""), r.FormValue("owner__username")+"."+r.FormValue("name")); at >= 0 {
		results = append(results, object{"id": at + 1, "name": r.FormValue("name"), "github_branch": "master"})
	}
	return object{"count": len(results), "results": results}
}

func (s *Server) roleVersions(r *http.Request) any {
	roles := s.namesIn("roles", "", "")
	id, _ := strconv.Atoi(r.PathValue("id"))
	if id < 1 || id > len(roles) {
		return nil
	}
	folder := "roles/" + roles[id-1]
	var items []object
	for _, version := range s.namesIn(folder, "", ".tar.gz") {
		items = append(items, object{"name": version, "download_url": origin(r) + "/files/" + folder + "/" + version + ".tar.gz"})
	}
	part, next := s.page(r, items, "page_size")
	return object{"count": len(items), "next": next, "next_link": next, "results": part}
}

func stemOf(r *http.Request) string {
	return r.PathValue("namespace") + "-" + r.PathValue("name") + "-"
}

func (s *Server) collection(r *http.Request) any {
	versions := s.namesIn("collections", stemOf(r), ".tar.gz")
	if len(versions) == 0 {
		return nil
	}
	// ansible-galaxy only compares this with what it has cached, so it need be no date.
	return object{"namespace": r.PathValue("namespace"), "name": r.PathValue("name"), "updated_at": strings.Join(versions, " ")}
}

func (s *Server) versions(r *http.Request) any {
	var items []object
	for _, version := range s.namesIn("collections", stemOf(r), ".tar.gz") {
		items = append(items, object{"version": version, "href": r.URL.Path + version + "/"})
	}
	if len(items) == 0 {
		return nil
	}
	part, next := s.page(r, items, "limit")
	return object{"meta": object{"count": len(items)}, "links": object{"next": next}, "data": part}
}

type detail struct {
	sum          string
	dependencies map[string]string
}

func (s *Server) release(r *http.Request) any {
	if !slices.Contains(s.namesIn("collections", stemOf(r), ".tar.gz"), r.PathValue("version")) {
		return nil
	}
	name := stemOf(r) + r.PathValue("version") + ".tar.gz"
	path := filepath.Join(s.Folder, "collections", name)
	found, err := s.describe(r, path)
	if err != nil {
		return err
	}
	signatures := []object{}
	if signature, err := os.ReadFile(path + ".asc"); err == nil {
		signatures = append(signatures, object{"signature": string(signature), "signing_service": "local"})
	}
	return object{
		"href": r.URL.Path, "version": r.PathValue("version"), "download_url": origin(r) + "/files/collections/" + name,
		"namespace": object{"name": r.PathValue("namespace")}, "collection": object{"name": r.PathValue("name")},
		"artifact": object{"filename": name, "sha256": found.sum}, "metadata": object{"dependencies": found.dependencies}, "signatures": signatures,
	}
}

// describe remembers its answers, so that a benchmark measures the client.
func (s *Server) describe(r *http.Request, path string) (detail, error) {
	info, err := os.Stat(path)
	if err != nil {
		return detail{}, err
	}
	return s.details.Try(fmt.Sprint(path, info.ModTime(), info.Size()), func() (detail, error) {
		found := detail{dependencies: map[string]string{}}
		// A faulty artifact is served all the same, to see what a client does with it.
		if artifact, _ := archive.OpenArtifact(context.WithoutCancel(r.Context()), path); artifact != nil && artifact.Manifest != nil && artifact.Dependencies != nil {
			found.dependencies = artifact.Dependencies
		}
		found.sum, err = sys.Digest(path, sha256.New())
		return found, err
	})
}
