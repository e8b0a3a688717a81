package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/ui/cli"
)

type file struct {
	path    string
	mode    int64
	content []byte
}

// tarball packs files under a prefix. Writing to memory cannot fail, so it returns no error.
func tarball(prefix string, files []file, stamp time.Time) []byte {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	made := map[string]bool{}
	for _, f := range files {
		path := prefix + f.path
		for i, c := range path {
			if folder := path[:i+1]; c == '/' && !made[folder] {
				made[folder] = true
				_ = archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: folder, Mode: 0o755, ModTime: stamp})
			}
		}
		_ = archive.WriteHeader(&tar.Header{Name: path, Mode: f.mode, Size: int64(len(f.content)), ModTime: stamp})
		_, _ = archive.Write(f.content)
	}
	_ = archive.Close()
	_ = compressor.Close()
	return packed.Bytes()
}

// debianPackage wraps files, which go under /usr, in the ar archive that dpkg reads.
func debianPackage(arch string, files []file, stamp time.Time) []byte {
	size := 0
	for _, f := range files {
		size += len(f.content)
	}
	control := fmt.Sprintf(`Package: gplay
Version: %s
Architecture: %s
Maintainer: The gplay project
Installed-Size: %d
Section: admin
Priority: optional
Description: runs Ansible playbooks from one static binary
 A drop-in replacement for ansible-playbook that needs no Python.
`, strings.ReplaceAll(cli.Version, "-", "~"), arch, size/1024+1)
	packed := bytes.NewBufferString("!<arch>\n")
	for _, member := range []file{
		{"debian-binary", 0o644, []byte("2.0\n")},
		{"control.tar.gz", 0o644, tarball("./", []file{{"control", 0o644, []byte(control)}}, stamp)},
		{"data.tar.gz", 0o644, tarball("./usr/", files, stamp)},
	} {
		fmt.Fprintf(packed, "%-16s%-12d%-6d%-6d%-8o%-10d`\n", member.path, stamp.Unix(), 0, 0, member.mode, len(member.content))
		if packed.Write(member.content); len(member.content)%2 == 1 {
			packed.WriteByte('\n')
		}
	}
	return packed.Bytes()
}
