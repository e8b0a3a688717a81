package files

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"time"
)

func (p *packing) pack(ctx context.Context, to io.Writer) error {
	write := p.writeTar
	if !p.several && len(p.members) == 1 {
		write = func(to io.Writer) error { return copyFileTo(to, p.members[0]) }
	}
	switch p.Format {
	case "tar":
		return p.writeTar(to)
	case "zip":
		return p.writeZip(to)
	case "gz":
		compressor := gzip.NewWriter(to)
		return errors.Join(write(compressor), compressor.Close())
	}
	// Go has no encoder for these, and a library's would swell the agent.
	program, err := p.t.Require(map[string]string{"bz2": "bzip2", "xz": "xz"}[p.Format])
	if err != nil {
		return err
	}
	compressor := exec.CommandContext(ctx, program, "-c")
	compressor.Env, compressor.Stdout = p.t.Environ, to
	input, err := compressor.StdinPipe()
	if err == nil {
		err = compressor.Start()
	}
	if err != nil {
		return err
	}
	return errors.Join(write(input), input.Close(), compressor.Wait())
}

func copyFileTo(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

// eachMember passes every member with its name, which for a folder ends in a slash, and a link's target.
func (p *packing) eachMember(add func(path, name, target string, info fs.FileInfo) error) error {
	for _, path := range p.members {
		info, err := os.Lstat(path)
		if err != nil {
			return err
		}
		name := p.nameOf(path)
		if info.IsDir() {
			name += "/"
		}
		target, _ := os.Readlink(path)
		if err := add(path, name, target, info); err != nil {
			return err
		}
	}
	return nil
}

func (p *packing) writeTar(to io.Writer) error {
	archive := tar.NewWriter(to)
	return errors.Join(p.eachMember(func(path, name, target string, info fs.FileInfo) error {
		header, err := tar.FileInfoHeader(info, target)
		if err != nil {
			return err
		}
		header.Name, header.ModTime = name, info.ModTime().Truncate(time.Second)
		if err := archive.WriteHeader(header); err != nil || !info.Mode().IsRegular() {
			return err
		}
		return copyFileTo(archive, path)
	}), archive.Close())
}

func (p *packing) writeZip(to io.Writer) error {
	archive := zip.NewWriter(to)
	return errors.Join(p.eachMember(func(path, name, target string, info fs.FileInfo) error {
		header, err := zip.FileInfoHeader(info)
		if err != nil {
			return err
		}
		header.Name, header.Method = name, zip.Deflate
		content, err := archive.CreateHeader(header)
		if err == nil && target != "" {
			_, err = io.Copy(content, strings.NewReader(target))
		} else if err == nil && info.Mode().IsRegular() {
			err = copyFileTo(content, path)
		}
		return err
	}), archive.Close())
}
