// Package archive packs and unpacks roles and collections. Nothing that it unpacks can lie, or link to, outside its folder.
package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/klauspost/compress/gzip"

	"github.com/gplay-project/gplay/internal/base/sys"
)

// The limits of one archive, unpacked.
const (
	mostMembers = 200_000
	mostBytes   = 4 << 30
)

// walk calls visit for each member of a tar file, whose Name it has cleaned, until visit returns fs.SkipAll.
func walk(ctx context.Context, file string, visit func(member *tar.Header, content io.Reader) error) error {
	source, err := os.Open(file)
	if err != nil {
		return err
	}
	defer source.Close()
	plain, err := decompress(bufio.NewReaderSize(source, 64<<10))
	if err != nil {
		return err
	}
	reader := tar.NewReader(plain)
	for count, size := 1, int64(0); ctx.Err() == nil; count++ {
		member, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("it is not a whole tar archive: %w", err)
		}
		if count > mostMembers || member.Size > mostBytes-size {
			return fmt.Errorf("it unpacks to more than the limit of %d files or %d GiB", mostMembers, mostBytes>>30)
		}
		size += member.Size
		member.Name = path.Clean(member.Name)
		if err := visit(member, reader); errors.Is(err, fs.SkipAll) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func decompress(source *bufio.Reader) (io.Reader, error) {
	switch start, _ := source.Peek(6); {
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		return gzip.NewReader(source)
	case bytes.HasPrefix(start, []byte("BZh")):
		return bzip2.NewReader(source), nil
	case bytes.HasPrefix(start, []byte("\xfd7zXZ")), bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd")), bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return nil, errors.New("it is packed with xz, zstd or zip, and must be a tar archive: plain, or with gzip or bzip2")
	}
	return source, nil
}

// Sum returns the SHA-256 of data, in hex.
func Sum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func sumOfFile(path string) (string, error) { return sys.Digest(path, sha256.New()) }
