package files

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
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
		buffered := bufio.NewWriterSize(to, 64<<10) // gzip writes a few bytes at a time
		compressor := gzip.NewWriter(buffered)
		return errors.Join(writeBeside(compressor, write), compressor.Close(), buffered.Flush())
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

// writeBeside has another core pass on what write gives, so that more is read while that is compressed or hashed.
func writeBeside(to io.Writer, write func(io.Writer) error) error {
	const blockSize = 256 << 10
	reader, writer := io.Pipe()
	defer writer.Close()
	passed := make(chan error, 1)
	go func() {
		_, err := io.CopyBuffer(to, reader, make([]byte, blockSize))
		reader.CloseWithError(err)
		passed <- err
	}()
	buffered := bufio.NewWriterSize(writer, blockSize)
	err := cmp.Or(write(buffered), buffered.Flush(), writer.Close())
	return cmp.Or(<-passed, err)
}

func copyFileTo(to io.Writer, path string) error {
	file, err := sys.Real.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = sys.Copy(to, file)
	return err
}

// eachMember passes every member with its name, which for a folder ends in a slash, and a link's target.
func (p *packing) eachMember(stat func(string) (fs.FileInfo, error), add func(path, name, target string, info fs.FileInfo) error) error {
	for _, path := range p.members {
		info, err := stat(path)
		if err != nil {
			return err
		}
		name := p.nameOf(path)
		if info.IsDir() {
			name += "/"
		}
		var target string
		if info.Mode()&fs.ModeSymlink != 0 {
			target, _ = os.Readlink(path)
		}
		if err := add(path, name, target, info); err != nil {
			return err
		}
	}
	return nil
}

func (p *packing) writeTar(to io.Writer) error {
	archive := tar.NewWriter(to)
	firstNames := map[[2]uint64]string{} // of the files that have several, by device and inode
	return errors.Join(p.eachMember(os.Lstat, func(path, name, target string, info fs.FileInfo) error {
		header, err := tar.FileInfoHeader(info, target)
		if err != nil {
			return err
		}
		header.Name, header.ModTime = name, info.ModTime().Truncate(time.Second)
		if stat := info.Sys().(*syscall.Stat_t); info.Mode().IsRegular() && stat.Nlink > 1 {
			id := [2]uint64{uint64(stat.Dev), stat.Ino} //nolint:unconvert // narrower on macOS
			if first := firstNames[id]; first != "" && first != name {
				header.Typeflag, header.Linkname, header.Size = tar.TypeLink, first, 0
			} else {
				firstNames[id] = name
			}
		}
		if err := archive.WriteHeader(header); err != nil || header.Typeflag != tar.TypeReg {
			return err
		}
		return copyFileTo(archive, path)
	}), archive.Close())
}

// writeZip packs what a link leads to, as Ansible does.
func (p *packing) writeZip(to io.Writer) error {
	archive := zip.NewWriter(to)
	return errors.Join(p.eachMember(os.Stat, func(path, name, _ string, info fs.FileInfo) error {
		header, err := zip.FileInfoHeader(info)
		if err != nil {
			return err
		}
		header.Name, header.Method = strings.TrimPrefix(name, "./"), zip.Deflate
		content, err := archive.CreateHeader(header)
		if err == nil && info.Mode().IsRegular() {
			err = copyFileTo(content, path)
		}
		return err
	}), archive.Close())
}
