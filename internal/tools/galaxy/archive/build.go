package archive

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
)

// A part is a file, folder or link that goes into an artifact.
type part struct {
	name string
	info fs.FileInfo // of what a link leads to
	link string      // set for a link that stays one
}

// Build writes the collection's artifact. The same files always give the same manifest.
func (s *Source) Build(to io.Writer) error {
	names, err := s.selection()
	if err != nil {
		return err
	}
	var parts []part
	entries := []any{fileEntry(".", "")}
	for _, name := range names {
		p, err := s.part(name)
		if err != nil {
			return err
		} else if p == nil {
			continue
		}
		sum := ""
		if !p.info.IsDir() {
			if sum, err = sumOfFile(filepath.Join(s.Folder, name)); err != nil {
				return err
			}
		}
		parts, entries = append(parts, *p), append(entries, fileEntry(name, sum))
	}
	style := value.JSONStyle{Multiline: true, Indent: " ", ASCII: true}
	files := value.JSON(value.DictOf("files", value.NewList(entries...), "format", 1), style)
	manifest := value.JSON(value.DictOf("collection_info", s.info(), "file_manifest_file", fileEntry(FilesFile, Sum([]byte(files))), "format", 1), style)

	compressor := gzip.NewWriter(to)
	writer := tar.NewWriter(compressor)
	err = errors.Join(writeText(writer, ManifestFile, manifest), writeText(writer, FilesFile, files))
	for i := 0; i < len(parts) && err == nil; i++ {
		err = s.write(writer, parts[i])
	}
	if err != nil {
		return err
	}
	return errors.Join(writer.Close(), compressor.Close())
}

// fileEntry describes a file, or with no sum a folder.
func fileEntry(name, sum string) *value.Dict {
	if sum == "" {
		return value.DictOf("name", name, "ftype", "dir", "chksum_type", nil, "chksum_sha256", nil, "format", 1)
	}
	return value.DictOf("name", name, "ftype", "file", "chksum_type", "sha256", "chksum_sha256", sum, "format", 1)
}

// part says how a name goes in. It returns nil for one that is left out.
func (s *Source) part(name string) (*part, error) {
	path := filepath.Join(s.Folder, name)
	p, target := &part{name: name}, path
	if sys.IsLink(path) {
		target = sys.RealPath(path)
	}
	var err error
	switch p.info, err = os.Stat(path); {
	case !sys.Within(s.Folder, target) && err == nil && p.info.IsDir():
		s.warn(&diag.Error{Msg: "Skipping '" + path + "' as it is a symbolic link to a directory outside the collection"})
		return nil, nil
	case s.Fence != "" && !sys.Within(s.Fence, target):
		return nil, fmt.Errorf("the link '%s' leads outside the repository", name)
	case err != nil:
		return nil, fmt.Errorf("cannot find what '%s' leads to: %w", name, err)
	case !p.info.IsDir() && !p.info.Mode().IsRegular():
		return nil, fmt.Errorf("'%s' is not a file, a folder or a link", name)
	case target != path && sys.Within(s.Folder, target):
		p.link, err = filepath.Rel(filepath.Dir(path), target)
	}
	return p, err
}

func writeText(writer *tar.Writer, name, text string) error {
	if err := writer.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(text)), ModTime: time.Now()}); err != nil {
		return err
	}
	_, err := io.WriteString(writer, text)
	return err
}

func (s *Source) write(writer *tar.Writer, p part) error {
	header := &tar.Header{Name: p.name, Mode: int64(usualMode(p.info.Mode())), ModTime: p.info.ModTime()}
	switch {
	case p.link != "":
		header.Typeflag, header.Linkname, header.Mode = tar.TypeSymlink, p.link, 0o644
		return writer.WriteHeader(header)
	case p.info.IsDir():
		header.Typeflag, header.Name = tar.TypeDir, p.name+"/"
		return writer.WriteHeader(header)
	}
	file, err := os.Open(filepath.Join(s.Folder, p.name))
	if err != nil {
		return err
	}
	defer file.Close()
	header.Size = p.info.Size()
	if err := writer.WriteHeader(header); err != nil {
		return err
	}
	_, err = io.Copy(writer, file)
	return err
}
