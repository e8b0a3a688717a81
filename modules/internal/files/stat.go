package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// checksumOption is shared by the modules that report checksums.
type checksumOption struct {
	ChecksumAlgorithm string `arg:"checksum_algorithm,aliases=checksum|checksum_algo,choices=md5|sha1|sha224|sha256|sha384|sha512,default=sha1" doc:"The hash for the checksum."`
}

type statArgs struct {
	Path          string `arg:"path,required,aliases=dest|name" doc:"The path to look at."`
	Follow        bool   `arg:"follow" doc:"Describe a link's target and not the link."`
	GetChecksum   bool   `arg:"get_checksum,default=true" doc:"Return the checksum of a regular file."`
	GetMD5        bool   `arg:"get_md5" doc:"Return md5 as well. Only levels before 2.16 have this option."`
	GetMime       bool   `arg:"get_mime,aliases=mime|mime_type|mime-type,default=true" doc:"Return mimetype and charset, as the file program sees them."`
	GetAttributes bool   `arg:"get_attributes,aliases=attr|attributes,default=true" doc:"Return the flags that lsattr shows."`
	GetSELinux    bool   `arg:"get_selinux_context" doc:"Return the SELinux label, as a list of its parts."`
	checksumOption
}

func statModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:    "ansible.builtin.stat",
		Summary: "Describes a file, or says that there is none.",
		Returns: []string{"stat"},
		ReturnsWithin: map[string][]string{"stat": strings.Fields(`exists path mode size uid gid pw_name gr_name inode dev nlink
			atime mtime ctime isdir ischr isblk isreg isfifo islnk issock isuid isgid rusr wusr xusr rgrp wgrp xgrp roth woth xoth
			device_type blocks block_size disk_usage_bytes readable writeable executable lnk_source lnk_target checksum md5
			mimetype charset version attr_flags attributes selinux_context`)},
		Traits: spec.ReadOnly | spec.SelfContained | spec.Overlaid,
		Withdrawn: []spec.Withdrawn{{
			Option: "get_md5", Unless: func(l compat.Level) bool { return l.StatMD5 },
			Message: "Unsupported parameters for (stat) module: get_md5. Use checksum_algorithm: md5.",
		}},
	}, runStat)
}

func runStat(ctx context.Context, t *kit.Task, args *statArgs) (kit.Result, error) {
	path := t.Path(args.Path)
	stat, err := t.Disk.Status(path, args.Follow)
	if errors.Is(err, fs.ErrNotExist) {
		return kit.Result{"stat": map[string]any{"exists": false}}, nil
	} else if err != nil {
		return nil, kit.Failf("%s", sys.Strerror(err))
	}
	facts := statFacts(ctx, t, path, &stat)
	for _, key := range []string{"pw_name", "gr_name"} {
		if facts[key] == "" {
			delete(facts, key)
		}
	}
	facts["exists"], facts["device_type"] = true, stat.Rdev
	facts["blocks"], facts["block_size"] = stat.Blocks, stat.Blksize
	if t.Level.DiskUsage {
		facts["disk_usage_bytes"] = stat.Blocks * 512
	}
	for key, access := range map[string]uint32{"readable": unix.R_OK, "writeable": unix.W_OK, "executable": unix.X_OK} {
		facts[key] = t.Over.Quietly().Access(path, access) == nil
	}
	if facts["islnk"] == true {
		facts["lnk_source"] = t.Over.Quietly().RealPath(path)
		facts["lnk_target"], _ = t.Disk.Readlink(path)
	}
	if facts["isreg"] == true && facts["readable"] == true {
		if err := args.addChecksums(t, facts, path); err != nil {
			return nil, kit.OSError(err)
		}
	}
	if args.GetMime {
		facts["mimetype"], facts["charset"] = mimeType(ctx, t, path)
	}
	if args.GetAttributes {
		addFlags(t, facts, path)
	}
	if args.GetSELinux {
		facts["selinux_context"] = []any{nil, nil, nil}
	}
	if args.GetSELinux && !t.Over.IsBare() {
		if label := sys.Label(path); label != "" {
			facts["selinux_context"] = strings.SplitN(label, ":", 4)
		}
	}
	if t.Over != nil {
		markGuesses(t, facts, t.Over.Peek(path, args.Follow))
	}
	return kit.Result{"stat": facts}, nil
}

func (args *statArgs) addChecksums(t *kit.Task, facts map[string]any, path string) (err error) {
	digest := func(algorithm string) (string, error) {
		switch {
		case t.Over != nil && t.Over.Peek(path, true).Vague&overlay.Content != 0:
			return overlay.Unforeseen, nil
		case algorithm == "sha1":
			return sha1Of(t, path)
		}
		return t.Disk.Digest(path, sys.NewHash(algorithm))
	}
	if args.GetChecksum {
		facts["checksum"], err = digest(args.ChecksumAlgorithm)
	}
	if args.GetMD5 && err == nil {
		facts["md5"], err = digest("md5")
	}
	return err
}

// statFacts returns the keys that stat and find both give for a file.
func statFacts(ctx context.Context, t *kit.Task, path string, stat *unix.Stat_t) map[string]any {
	mode := uint32(stat.Mode) //nolint:unconvert // narrower on macOS
	is := func(kind uint32) bool { return mode&unix.S_IFMT == kind }
	has := func(bit uint32) bool { return mode&bit != 0 }
	return map[string]any{
		"path": path, "mode": fmt.Sprintf("%04o", mode&0o7777), "size": stat.Size,
		"uid": stat.Uid, "gid": stat.Gid, "pw_name": t.UserName(ctx, int(stat.Uid)), "gr_name": t.GroupName(ctx, int(stat.Gid)),
		"inode": stat.Ino, "dev": stat.Dev, "nlink": stat.Nlink,
		"atime": seconds(stat.Atim), "mtime": seconds(stat.Mtim), "ctime": seconds(stat.Ctim),
		"isdir": is(unix.S_IFDIR), "ischr": is(unix.S_IFCHR), "isblk": is(unix.S_IFBLK), "isreg": is(unix.S_IFREG),
		"isfifo": is(unix.S_IFIFO), "islnk": is(unix.S_IFLNK), "issock": is(unix.S_IFSOCK),
		"isuid": has(0o4000), "isgid": has(0o2000),
		"rusr": has(0o400), "wusr": has(0o200), "xusr": has(0o100),
		"rgrp": has(0o040), "wgrp": has(0o020), "xgrp": has(0o010),
		"roth": has(0o004), "woth": has(0o002), "xoth": has(0o001),
	}
}

func mimeType(ctx context.Context, t *kit.Task, path string) (mime, charset string) {
	outcome, err := t.Ask(ctx, t.Exec, "file", "--brief", "--mime-type", "--mime-encoding", kit.Operand(path))
	mime, charset, found := strings.Cut(strings.TrimSpace(outcome.Stdout), "; charset=")
	if err != nil || outcome.Status != 0 || !found {
		return "unknown", "unknown"
	}
	return mime, charset
}

func addFlags(t *kit.Task, facts map[string]any, path string) {
	meanings := map[rune]string{
		'A': "noatime", 'a': "append", 'c': "compressed", 'C': "nocow", 'd': "nodump", 'D': "dirsync", 'e': "extents",
		'E': "encrypted", 'h': "blocksize", 'i': "immutable", 'I': "indexed", 'j': "journalled", 'N': "inline", 's': "zero",
		'S': "synchronous", 't': "notail", 'T': "blockroot", 'u': "undelete", 'X': "compressedraw", 'Z': "compresseddirty",
	}
	version, flags := t.FileFlags(path, true)
	names := []string{}
	for _, flag := range flags {
		if name, known := meanings[flag]; known {
			names = append(names, name)
		}
	}
	facts["version"], facts["attr_flags"], facts["attributes"] = nil, flags, names
	if version != "" {
		facts["version"] = version
	}
}
