package pyindex

import (
	"archive/zip"
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"net/textproto"
	"os"
	"path/filepath"

	"github.com/gplay-project/gplay/internal/base/sys"
)

const (
	maxUnpackedSize = 1 << 30
	maxMembers      = 100_000
)

// Metadata is what a wheel says of itself.
type Metadata struct{ Name, Version, RequiresPython string }

// ReadMetadata opens a wheel for its metadata.
func ReadMetadata(wheel string) (Metadata, error) {
	archive, err := zip.OpenReader(wheel)
	if err != nil {
		return Metadata{}, fmt.Errorf("%s is not a wheel: %w", filepath.Base(wheel), err)
	}
	defer archive.Close()
	found, _ := fs.Glob(archive, "*.dist-info/METADATA")
	if len(found) != 1 {
		return Metadata{}, fmt.Errorf("%s is not a wheel: it must have one METADATA", filepath.Base(wheel))
	}
	file, err := archive.Open(found[0])
	if err != nil {
		return Metadata{}, err
	}
	defer file.Close()
	headers, _ := textproto.NewReader(bufio.NewReader(io.LimitReader(file, 1<<20))).ReadMIMEHeader() // they may end with the file
	return Metadata{Normalize(headers.Get("Name")), headers.Get("Version"), headers.Get("Requires-Python")}, nil
}

// Unpack writes into folder the files of a wheel that keep accepts. It makes no links, and writes nothing outside folder.
func Unpack(wheel, folder string, keep func(name string) bool) error {
	archive, err := zip.OpenReader(wheel)
	if err != nil {
		return fmt.Errorf("%s is not a wheel: %w", filepath.Base(wheel), err)
	}
	defer archive.Close()
	var size uint64
	for i, member := range archive.File {
		// The reader holds each member to the size that it claims.
		if size += min(member.UncompressedSize64, maxUnpackedSize+1); size > maxUnpackedSize || i >= maxMembers {
			return fmt.Errorf("%s unpacks to more than the limit of %d MiB or %d files", filepath.Base(wheel), maxUnpackedSize>>20, maxMembers)
		} else if !filepath.IsLocal(member.Name) {
			return fmt.Errorf("%s holds %q, which would be outside its folder", filepath.Base(wheel), member.Name)
		}
	}
	for _, member := range archive.File {
		if !member.FileInfo().IsDir() && keep(member.Name) {
			if err := extract(member, filepath.Join(folder, member.Name)); err != nil {
				return fmt.Errorf("cannot unpack %s: %w", filepath.Base(wheel), err)
			}
		}
	}
	return nil
}

func extract(member *zip.File, path string) error {
	content, err := member.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return sys.Fill(path, os.O_EXCL, 0o644|member.Mode()&0o111, content)
}
