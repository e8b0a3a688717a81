package facts

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// sysfsSector is the unit of sizes in sysfs, whatever the device's own.
const sysfsSector = 512

// deviceLinks maps a kind of name, such as "uuids", and then a device to its names of that kind.
type deviceLinks map[string]map[string][]string

func (h *host) deviceLinks() deviceLinks {
	links := deviceLinks{"masters": {}}
	for kind, folder := range map[string]string{"ids": "by-id", "labels": "by-label", "uuids": "by-uuid"} {
		links[kind] = map[string][]string{}
		for _, name := range h.list("/dev/disk/" + folder) {
			if target, err := os.Readlink(h.root + "/dev/disk/" + folder + "/" + name); err == nil {
				links[kind][filepath.Base(target)] = append(links[kind][filepath.Base(target)], name)
			}
		}
	}
	for _, master := range h.list("/sys/block") {
		for _, part := range h.list("/sys/block/" + master + "/slaves") {
			links["masters"][part] = append(links["masters"][part], master)
		}
	}
	return links
}

func (l deviceLinks) of(device string) table {
	names := table{}
	for kind, byDevice := range l {
		names[kind] = append([]string{}, byDevice[device]...)
	}
	return names
}

func deviceFacts(h *host) table {
	links, devices := h.deviceLinks(), table{}
	for _, name := range h.list("/sys/block") {
		folder := "/sys/block/" + name
		device := h.volume(folder, cmp.Or(h.readInt(folder+"/queue/logical_block_size"), sysfsSector), links)
		device["virtual"], device["host"], device["scheduler_mode"] = 1, "", ""
		for _, key := range []string{"vendor", "model", "sas_address", "sas_device_handle"} {
			device[key] = h.readOr(folder+"/device/"+key, nil)
		}
		for key, file := range map[string]string{
			"removable": "/removable", "rotational": "/queue/rotational",
			"support_discard": "/queue/discard_granularity", "sectorsize": "/queue/logical_block_size",
		} {
			device[key] = h.readOr(folder+file, nil)
		}
		if serial := h.readOr(folder+"/device/serial", nil); serial != nil {
			device["serial"] = serial
		}
		if _, chosen, found := strings.Cut(h.read(folder+"/queue/scheduler"), "["); found {
			device["scheduler_mode"], _, _ = strings.Cut(chosen, "]")
		}
		for _, id := range links["ids"][name] {
			if wwn, found := strings.CutPrefix(id, "wwn-"); found {
				device["wwn"] = wwn
			}
		}
		device["partitions"] = h.partitions(folder, links)
		devices[name] = device
	}
	return table{"devices": devices, "device_links": map[string]map[string][]string(links)}
}

func (h *host) partitions(disk string, links deviceLinks) table {
	partitions := table{}
	for _, name := range h.list(disk) {
		if folder := disk + "/" + name; strings.HasPrefix(name, filepath.Base(disk)) && h.exists(folder+"/start") {
			partition := h.volume(folder, sysfsSector, links)
			partition["start"], partition["sectorsize"], partition["uuid"] = h.read(folder+"/start"), sysfsSector, nil
			if uuids := links["uuids"][name]; len(uuids) > 0 {
				partition["uuid"] = uuids[0]
			}
			partitions[name] = partition
		}
	}
	return partitions
}

// volume returns what disks and partitions have in common.
func (h *host) volume(folder string, sectorSize int, links deviceLinks) table {
	holders := value.Map(h.list(folder+"/holders"), func(holder string) any { return h.readOr("/sys/block/"+holder+"/dm/name", holder) })
	bytes := h.readInt(folder+"/size") * sysfsSector
	sectors := h.readOr(folder+"/size", 0)
	if h.Level.CountedSectors {
		sectors = bytes / sectorSize
	}
	return table{"sectors": sectors, "size": humanSize(bytes), "holders": holders, "links": links.of(filepath.Base(folder))}
}

func humanSize(bytes int) string {
	size, units := float64(bytes), []string{"Bytes", "KB", "MB", "GB", "TB", "PB", "EB"}
	for size >= 1024 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%.2f %s", size, units[0])
}
