package galaxytest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/tools/galaxy/archive"
)

// A Member goes into an archive just as it is given. It is a folder if its name ends in a slash, and a link if it has Link.
type Member struct {
	Name, Content, Link string
	Mode                int64
	IsHard              bool
}

// WriteTar makes a .tar.gz, and the folders that lead to it.
func WriteTar(path string, members ...Member) error {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	writer := tar.NewWriter(compressor)
	for _, m := range members {
		header := &tar.Header{Name: m.Name, Linkname: m.Link, Mode: m.Mode, ModTime: time.Unix(1_700_000_000, 0)}
		if header.Mode == 0 {
			header.Mode = 0o664
		}
		switch {
		case m.IsHard:
			header.Typeflag = tar.TypeLink
		case m.Link != "":
			header.Typeflag = tar.TypeSymlink
		case !strings.HasSuffix(m.Name, "/"):
			header.Size = int64(len(m.Content))
		}
		if err := writer.WriteHeader(header); err != nil {
			return err
		}
		_, _ = writer.Write([]byte(m.Content)[:header.Size]) // It is in memory.
	}
	return errors.Join(writer.Close(), compressor.Close(), os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, packed.Bytes(), 0o644))
}

// Described returns members after the MANIFEST.json and FILES.json that list them. A link with no Content is listed as a folder.
func Described(name, version string, dependencies map[string]string, members ...Member) []Member {
	files := []object{{"name": ".", "ftype": "dir"}}
	for _, m := range members {
		entry := object{"name": m.Name, "ftype": "file", "chksum_type": "sha256", "chksum_sha256": archive.Sum([]byte(m.Content))}
		if strings.HasSuffix(m.Name, "/") || m.Link != "" && m.Content == "" {
			entry = object{"name": strings.TrimSuffix(m.Name, "/"), "ftype": "dir"}
		}
		files = append(files, entry)
	}
	listing, _ := json.Marshal(object{"files": files, "format": 1})
	namespace, short, _ := strings.Cut(name, ".")
	manifest, _ := json.Marshal(object{
		"collection_info":    object{"namespace": namespace, "name": short, "version": version, "dependencies": dependencies},
		"file_manifest_file": object{"name": archive.FilesFile, "chksum_type": "sha256", "chksum_sha256": archive.Sum(listing)},
	})
	return append([]Member{{Name: archive.ManifestFile, Content: string(manifest)}, {Name: archive.FilesFile, Content: string(listing)}}, members...)
}

// AddCollection publishes a small collection. Each of details is NAME:RANGE for a dependency, or else the text of its README.md.
func (s *Server) AddCollection(name, version string, details ...string) error {
	dependencies, readme := map[string]string{}, name+" "+version+"\n"
	for _, detail := range details {
		if other, versions, isDependency := strings.Cut(detail, ":"); isDependency {
			dependencies[other] = versions
		} else {
			readme = detail
		}
	}
	return WriteTar(filepath.Join(s.Folder, "collections", archive.FileName(name, version)), append(Described(name, version, dependencies,
		Member{Name: "README.md", Content: readme},
		Member{Name: "docs/"},
		Member{Name: "docs/index.md", Content: readme, Link: "../README.md"},
		Member{Name: "manual", Link: "docs"},
		Member{Name: "roles/"}, Member{Name: "roles/hello/"}, Member{Name: "roles/hello/tasks/"},
		Member{Name: "roles/hello/tasks/main.yml", Content: "- debug: msg='hello from " + name + " " + version + "'\n", Mode: 0o600},
		Member{Name: "run.sh", Content: "#!/bin/sh\n", Mode: 0o4700},
	), Member{Name: "unlisted"})...)
}

// AddRole publishes a small role, laid out as GitHub does. Each dependency is an entry of its list, in YAML.
func (s *Server) AddRole(name, version string, dependencies ...string) error {
	top := "ansible-role-" + version + "/"
	return WriteTar(filepath.Join(s.Folder, "roles", name, version+".tar.gz"),
		Member{Name: top}, Member{Name: top + "empty/"},
		Member{Name: top + "tests/inner/meta/main.yml", Content: "dependencies: [no.such]\n"},
		Member{Name: top + "meta/main.yml", Content: "dependencies: [" + strings.Join(dependencies, ", ") + "]\n"},
		Member{Name: top + "tasks/main.yml", Content: "- debug: msg='hello from " + name + " " + version + "'\n"},
		Member{Name: top + "tasks/other.yml", Link: "main.yml"},
		Member{Name: top + "files/run.sh", Content: "#!/bin/sh\n", Mode: 0o4775},
		Member{Name: top + "files/private", Mode: 0o411},
	)
}
