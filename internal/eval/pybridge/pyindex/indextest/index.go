// Package indextest serves a folder of wheels as a Python package index, for tests and the lab.
package indextest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/eval/pybridge/pyindex"
)

// Index answers the simple API under /simple/. A file NAME.whl.yanked beside a wheel yanks it, and may hold the reason.
type Index struct {
	Folder   string
	OnlyHTML bool // as an older index, whatever the client prefers
}

type file struct {
	Filename       string            `json:"filename"`
	URL            string            `json:"url"`
	Hashes         map[string]string `json:"hashes"`
	RequiresPython string            `json:"requires-python,omitempty"`
	Yanked         any               `json:"yanked"`
}

func (x Index) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	project, isPage := strings.CutPrefix(r.URL.Path, "/simple/")
	if !isPage {
		http.StripPrefix("/files/", http.FileServer(http.Dir(x.Folder))).ServeHTTP(w, r)
		return
	}
	project = strings.TrimSuffix(project, "/")
	files := x.filesOf(project)
	switch {
	case len(files) == 0:
		http.NotFound(w, r)
	case !x.OnlyHTML && strings.Contains(r.Header.Get("Accept"), pyindex.JSONForm):
		w.Header().Set("Content-Type", pyindex.JSONForm)
		_ = json.NewEncoder(w).Encode(map[string]any{"meta": map[string]string{"api-version": "1.0"}, "name": project, "files": files})
	default:
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintln(w, "<!DOCTYPE html>\n<html><body>")
		for _, f := range files {
			fmt.Fprintln(w, f.anchor())
		}
		fmt.Fprintln(w, "</body></html>")
	}
}

func (f file) anchor() string {
	attributes := fmt.Sprintf(`href="%s#sha256=%s"`, html.EscapeString(f.URL), f.Hashes["sha256"])
	if f.RequiresPython != "" {
		attributes += ` data-requires-python="` + html.EscapeString(f.RequiresPython) + `"`
	}
	if reason, _ := f.Yanked.(string); f.Yanked != false {
		attributes += ` data-yanked="` + html.EscapeString(reason) + `"`
	}
	return "<a " + attributes + ">" + html.EscapeString(f.Filename) + "</a><br>"
}

func (x Index) filesOf(project string) (files []file) {
	entries, _ := os.ReadDir(x.Folder)
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(x.Folder, entry.Name())
		if owner, _, _ := strings.Cut(name, "-"); pyindex.Normalize(owner) != project || filepath.Ext(name) != ".whl" {
			continue
		}
		digest, _ := sys.Digest(path, sha256.New())
		metadata, _ := pyindex.ReadMetadata(path)
		f := file{name, "../../files/" + url.PathEscape(name), map[string]string{"sha256": digest}, metadata.RequiresPython, false}
		if reason, err := os.ReadFile(path + ".yanked"); len(reason) > 0 {
			f.Yanked = strings.TrimSpace(string(reason))
		} else {
			f.Yanked = err == nil
		}
		files = append(files, f)
	}
	return files
}
