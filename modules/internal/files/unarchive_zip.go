package files

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// zipUnpacker reads the archive itself, so the host needs no unzip.
type zipUnpacker struct {
	*unarchiveArgs
	t        *kit.Task
	root     string
	selected []*zip.File
	stale    []*zip.File
}

// isZip also knows a zip file that follows a stub, as an executable jar does. head is its first block.
func isZip(archive *os.File, head []byte) bool {
	const tarMagicAt = 257
	if bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06")) {
		return true
	}
	// A tar file whose last member is a zip file ends as one does.
	if compressionOf(head).option != "" || bytes.HasPrefix(head[tarMagicAt:], []byte("ustar")) {
		return false
	}
	_, err := readZip(archive)
	return err == nil
}

func readZip(archive *os.File) (*zip.Reader, error) {
	info, err := archive.Stat()
	if err != nil {
		return nil, err
	}
	reader, err := zip.NewReader(archive, info.Size())
	if errors.Is(err, zip.ErrInsecurePath) {
		return reader, nil // memberPaths decides which names are safe
	}
	return reader, err
}

func newZipUnpacker(t *kit.Task, args *unarchiveArgs, archive *os.File, root string) (unpacker, error) {
	reader, err := readZip(archive)
	if err != nil {
		return nil, kit.Failf("Failed to find handler for \"%s\": %v", args.Src, err)
	}
	u := &zipUnpacker{unarchiveArgs: args, t: t, root: root}
	flat := slices.Contains(args.ExtraOpts, "-j")
	for _, member := range reader.File {
		if len(args.Include) > 0 && !matchesAny(member.Name, args.Include) || matchesAny(member.Name, args.Exclude) || flat && member.Mode().IsDir() {
			continue
		}
		if member.Method != zip.Store && member.Method != zip.Deflate {
			return nil, kit.Unimplementedf("gplay does not support the compression method %d of %s in %s", member.Method, member.Name, args.Src)
		}
		if flat {
			member.Name = filepath.Base(member.Name)
		}
		u.selected = append(u.selected, member)
	}
	if len(u.selected) == 0 && len(args.Include) > 0 {
		return nil, kit.Failf("failed to unpack %s to %s: no member matches include", args.Src, args.Dest)
	}
	if args.KeepNewer {
		u.selected = slices.DeleteFunc(u.selected, u.isSuperseded)
	}
	return u, nil
}

// isSuperseded reports whether a newer file has a member's place. It is left out as an excluded one is.
func (u *zipUnpacker) isSuperseded(member *zip.File) bool {
	info, err := os.Lstat(u.pathOf(member))
	return err == nil && info.Mode().IsRegular() && member.Mode().IsRegular() && info.ModTime().After(zipTime(member))
}

func (*zipUnpacker) handler() string { return "ZipArchive" }

func (u *zipUnpacker) members(context.Context) (names []string, err error) {
	return value.Map(u.selected, func(member *zip.File) string { return member.Name }), nil
}

// zipTime reads a time that has no zone as local, as unzip does.
func zipTime(member *zip.File) time.Time {
	at := member.Modified
	if at.Location() == time.UTC {
		return time.Date(at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), 0, time.Local)
	}
	return at
}

// zipPermissions drops the set-ID bits, and gives a member from Windows those of a new file.
func zipPermissions(member *zip.File) uint32 {
	const creatorUnix, creatorMacOS = 3, 19
	mode := uint32(member.Mode().Perm())
	if creator := member.CreatorVersion >> 8; member.ExternalAttrs>>16 != 0 && (creator == creatorUnix || creator == creatorMacOS) {
		return mode
	} else if member.Mode().IsDir() {
		return 0o777 &^ sys.Umask()
	} else if mode == 0o444 {
		return mode &^ sys.Umask()
	}
	return 0o666 &^ sys.Umask()
}

func (u *zipUnpacker) differences(context.Context, []string) (string, error) {
	var found strings.Builder
	vacant := vacancies{}
	for _, member := range u.selected {
		if difference := u.difference(member, vacant); difference != "" {
			u.stale = append(u.stale, member)
			found.WriteString(member.Name + ": " + difference + "\n")
		}
	}
	return found.String(), nil
}

func (u *zipUnpacker) difference(member *zip.File, vacant vacancies) string {
	path := u.pathOf(member)
	info, err := vacant.lstat(path)
	switch {
	case err != nil:
		return "No such file or directory"
	case slices.Contains(u.ExtraOpts, "-n"):
		return ""
	case info.Mode().Type() != member.Mode().Type():
		return "File type differs"
	case info.Mode().Type() == fs.ModeSymlink:
		if target, _ := os.Readlink(path); crc32.ChecksumIEEE([]byte(target)) != member.CRC32 {
			return "Symlink differs"
		}
		return ""
	case u.Mode == nil && uint32(info.Mode().Perm()) != zipPermissions(member):
		return "Mode differs"
	case info.IsDir():
		return ""
	case u.Owner == "" && os.Geteuid() == 0 && info.Sys().(*syscall.Stat_t).Uid != 0:
		return "Uid differs"
	case !info.ModTime().Equal(zipTime(member)):
		return "Mod time differs"
	}
	sum := crc32.NewIEEE()
	if _, err := sys.Digest(path, sum); err != nil || sum.Sum32() != member.CRC32 {
		return "Contents differ"
	}
	return ""
}
