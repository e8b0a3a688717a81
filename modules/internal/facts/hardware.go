package facts

import (
	"cmp"
	"context"
	"maps"
	"os"
	"runtime"
	"strconv"
	"strings"
)

func hardwareFacts(ctx context.Context, h *host) table {
	facts := mountFacts(ctx, h)
	for _, part := range []table{processorFacts(h), memoryFacts(h), firmwareFacts(h), deviceFacts(h), lvmFacts(ctx, h)} {
		maps.Copy(facts, part)
	}
	if seconds, _, found := strings.Cut(h.read("/proc/uptime"), "."); found {
		facts["uptime_seconds"] = atoi(seconds)
	}
	return facts
}

func processorFacts(h *host) table {
	facts := table{}
	descriptions := []string{}
	sockets := map[string]bool{}
	var logical, cores, threads int
	for _, line := range h.lines("/proc/cpuinfo") {
		switch name, text := cutField(line); name {
		case "processor":
			logical++
			descriptions = append(descriptions, text)
		case "model name", "Processor", "vendor_id", "cpu", "Vendor":
			descriptions = append(descriptions, text)
		case "flags":
			if h.Level.SystemdAndCPUFacts {
				facts["flags"] = strings.Fields(text)
			}
		case "physical id":
			sockets[text] = true
		case "cpu cores":
			cores = cmp.Or(cores, atoi(text))
		case "siblings":
			threads = cmp.Or(threads, atoi(text))
		}
	}
	logical = cmp.Or(logical, runtime.NumCPU())
	// Processors that tell no topology, as on ARM, count as one socket each.
	count, cores := cmp.Or(len(sockets), logical), max(cores, 1)
	threadsPerCore := max(threads/cores, 1)
	facts["processor"], facts["processor_count"], facts["processor_cores"] = descriptions, count, cores
	facts["processor_threads_per_core"], facts["processor_vcpus"] = threadsPerCore, logical
	facts["processor_nproc"] = runtime.NumCPU()
	return facts
}

func memoryFacts(h *host) table {
	mb := map[string]int{}
	for _, line := range h.lines("/proc/meminfo") {
		name, text := cutField(line)
		mb[name] = atoi(strings.TrimSuffix(text, " kB")) / 1024
	}
	if len(mb) == 0 {
		return nil
	}
	total, free, swap, swapFree := mb["MemTotal"], mb["MemFree"], mb["SwapTotal"], mb["SwapFree"]
	reclaimable := free + mb["Cached"] + mb["Buffers"]
	return table{
		"memtotal_mb": total, "memfree_mb": free, "swaptotal_mb": swap, "swapfree_mb": swapFree,
		"memory_mb": table{
			"real":    table{"total": total, "used": total - free, "free": free},
			"nocache": table{"free": reclaimable, "used": total - reclaimable},
			"swap":    table{"total": swap, "free": swapFree, "used": swap - swapFree, "cached": mb["SwapCached"]},
		},
	}
}

const dmiFolder = "/sys/devices/virtual/dmi/id/"

// chassisTypes are the names of SMBIOS's enclosure types, from 0.
const chassisTypes = "Unknown|Other|Unknown|Desktop|Low Profile Desktop|Pizza Box|Mini Tower|Tower|Portable|Laptop|" +
	"Notebook|Hand Held|Docking Station|All In One|Sub Notebook|Space-saving|Lunch Box|Main Server Chassis|" +
	"Expansion Chassis|Sub Chassis|Bus Expansion Chassis|Peripheral Chassis|RAID Chassis|Rack Mount Chassis|" +
	"Sealed-case PC|Multi-system|CompactPCI|AdvancedTCA|Blade|Blade Enclosure|Tablet|Convertible|Detachable|" +
	"IoT Gateway|Embedded PC|Mini PC|Stick PC"

func firmwareFacts(h *host) table {
	facts := table{"system_vendor": h.readOr(dmiFolder+"sys_vendor", "NA"), "form_factor": "NA"}
	for name := range strings.FieldsSeq(`bios_date bios_vendor bios_version board_asset_tag board_name board_serial
		board_vendor board_version chassis_asset_tag chassis_serial chassis_vendor chassis_version product_name
		product_serial product_uuid product_version`) {
		facts[name] = h.readOr(dmiFolder+name, "NA")
	}
	names := strings.Split(chassisTypes, "|")
	if n, err := strconv.Atoi(h.read(dmiFolder + "chassis_type")); err == nil && n >= 0 && n < len(names) {
		facts["form_factor"] = names[n]
	}
	return facts
}

func lvmFacts(ctx context.Context, h *host) table {
	if os.Getuid() != 0 || h.Which("vgs") == "" {
		return table{"lvm": "N/A"}
	}
	report := func(program, columns string, row func(fields []string) table) table {
		rows := table{}
		text := h.output(ctx, program, "--noheadings", "--nosuffix", "--units", "g", "--separator", ",", "-o", columns)
		for line := range strings.Lines(text) {
			if fields := strings.Split(strings.TrimSpace(line), ","); len(fields) == strings.Count(columns, ",")+1 {
				rows[fields[0]] = row(fields[1:])
			}
		}
		return rows
	}
	volumes := report("pvs", "pv_name,pv_size,pv_free,vg_name", func(f []string) table {
		return table{"size_g": f[0], "free_g": f[1], "vg": f[2]}
	})
	lvm := table{"pvs": volumes, "vgs": table{}, "lvs": table{}}
	if len(volumes) > 0 {
		lvm["vgs"] = report("vgs", "vg_name,vg_size,vg_free,lv_count,pv_count", func(f []string) table {
			return table{"size_g": f[0], "free_g": f[1], "num_lvs": f[2], "num_pvs": f[3]}
		})
		lvm["lvs"] = report("lvs", "lv_name,lv_size,vg_name", func(f []string) table { return table{"size_g": f[0], "vg": f[1]} })
	}
	return table{"lvm": lvm}
}
