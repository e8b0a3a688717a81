package facts

import (
	"context"
	"maps"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/gplay-project/gplay/internal/base/abandon"
	"github.com/gplay-project/gplay/modules/internal/fstab"
)

func mountFacts(ctx context.Context, h *host) table {
	bound := map[string]bool{}
	for _, mount := range fstab.ParseMountInfo(h.read("/proc/self/mountinfo")) {
		bound[mount.Path] = bound[mount.Path] || mount.Root != "/" && mount.Type != "btrfs"
	}
	uuids := h.deviceLinks()["uuids"]
	mounts, facts := []table{}, table{}
	for _, entry := range fstab.Parse(h.read("/proc/mounts")) {
		if entry.Type == "none" || !strings.HasPrefix(entry.Source, "/") && !strings.Contains(entry.Source, ":/") {
			continue
		}
		mount := describeMount(entry)
		if mount["uuid"] = h.uuidOf(entry.Source, uuids, "N/A"); bound[entry.Path] {
			mount["options"] = entry.Options + ",bind"
		}
		usage, err := usageOf(ctx, h.root+entry.Path)
		if err != nil {
			facts = warning("Timeout exceeded when getting mount info for %s", entry.Path)
		}
		maps.Copy(mount, usage)
		mounts = append(mounts, mount)
	}
	facts["mounts"] = mounts
	return facts
}

func describeMount(entry fstab.Entry) table {
	return table{
		"mount": entry.Path, "device": entry.Source, "fstype": entry.Type, "options": entry.Options,
		"dump": atoi(entry.Dump), "passno": atoi(entry.Pass),
	}
}

func (h *host) uuidOf(device string, uuids map[string][]string, unknown any) any {
	if uuid, found := strings.CutPrefix(device, "UUID="); found {
		return uuid
	}
	for _, name := range []string{h.target(device), filepath.Base(device)} {
		if len(uuids[name]) > 0 {
			return uuids[name][0]
		}
	}
	return unknown
}

// usageOf measures a file system. It fails only when ctx ends first, as on a dead file server.
func usageOf(ctx context.Context, path string) (table, error) {
	return abandon.Run(ctx, func() (table, error) {
		var fs unix.Statfs_t
		if unix.Statfs(path, &fs) != nil {
			return nil, nil
		}
		size, blocks, available := int(fs.Bsize), int(fs.Blocks), int(fs.Bavail)
		return table{
			"size_total": size * blocks, "size_available": size * available,
			"block_size": size, "block_total": blocks, "block_available": available, "block_used": blocks - available,
			"inode_total": int(fs.Files), "inode_available": int(fs.Ffree), "inode_used": int(fs.Files - fs.Ffree),
		}, nil
	})
}
