package facts

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/kit"
	"github.com/gplay-project/gplay/modules/internal/moduletest"
)

// fixture returns a host whose files are those given.
func fixture(t *testing.T, files map[string]string) *host {
	root := t.TempDir()
	for path, text := range files {
		moduletest.WriteFile(t, root+path, text)
	}
	return newHost(kit.NewTask(&wire.Call{}), root)
}

func asJSON(v any) string { return value.JSON(value.From(v), value.JSONStyle{}) }

// The facts in the file are Ansible's answers on hosts that had these files.
func TestDistributions(t *testing.T) {
	cases, err := value.ParseJSON(moduletest.ReadFile(t, "testdata/distributions.json"))
	require.NoError(t, err)
	for name := range cases.(*value.Dict).All() {
		t.Run(name, func(t *testing.T) {
			recorded, files := cases.(*value.Dict).Dict(name), map[string]string{}
			for path, text := range recorded.Dict("files").All() {
				files[path] = text.(string)
			}
			if _, hasYum := files["/usr/bin/yum"]; hasYum { // which Ansible has dropped, and gplay drives
				recorded.Dict("facts").Set("ansible_pkg_mgr", "yum")
			}
			args := &setupArgs{GatherSubset: []string{"!all", "!min", "pkg_mgr", "lsb"}, Filter: []string{"ansible_*"}}
			result, err := setup(t.Context(), fixture(t, files), args)
			require.NoError(t, err)
			assert.JSONEq(t, asJSON(recorded.Get("facts")), asJSON(result["ansible_facts"]))
		})
	}
}

func TestSubsets(t *testing.T) {
	for subsets, want := range map[string]string{
		"!all,!min":                   "",
		"!all,!min,mounts":            "platform hardware",
		"!all,!min,!platform,pkg_mgr": "distribution pkg_mgr",
		"!min,virtual,!virtual":       "virtual",
		"!min,default_ipv4,!unknown":  "platform distribution network",
	} {
		chosen, err := choose(collectors(&setupArgs{}), strings.Split(subsets, ","))
		require.NoError(t, err)
		var names []string
		for _, c := range chosen {
			names = append(names, c.name)
		}
		assert.Equal(t, want, strings.Join(names, " "), subsets)
	}
	moduletest.Fails(t, setupModule(), moduletest.Args{"gather_subset": "nonsense"}, "Bad subset 'nonsense'")
}

func TestCollectors(t *testing.T) {
	const processor = "processor : 0\nphysical id : 0\nsiblings : 4\ncpu cores : 2\n\n"
	manager := func(h *host) table { return table{"service_mgr": h.serviceManager()} }
	for _, test := range []struct {
		name    string
		collect func(*host) table
		files   map[string]string
		want    table
	}{
		{"threads", processorFacts, map[string]string{"/proc/cpuinfo": strings.Repeat(processor, 4)},
			table{"processor_count": 1, "processor_cores": 2, "processor_threads_per_core": 2, "processor_vcpus": 4}},
		{"ARM", processorFacts, map[string]string{"/proc/cpuinfo": "processor : 0\n\nprocessor : 1\n"},
			table{"processor_count": 2, "processor_cores": 1, "processor_vcpus": 2}},
		{"memory", memoryFacts, map[string]string{"/proc/meminfo": "MemTotal:   4096 kB\nMemFree: 1024 kB\nSwapTotal: 2048 kB\n"},
			table{"memtotal_mb": 4, "memfree_mb": 1, "swaptotal_mb": 2}},
		{"repeated parameter", cmdlineFacts, map[string]string{"/proc/cmdline": "ro console=a console=b"},
			table{"cmdline": table{"ro": true, "console": "b"}, "proc_cmdline": table{"ro": true, "console": []string{"a", "b"}}}},
		{"SELinux", selinuxFacts, map[string]string{
			"/sys/fs/selinux/enforce": "0", "/sys/fs/selinux/policyvers": "33", "/etc/selinux/config": "SELINUX=enforcing\nSELINUXTYPE=targeted\n",
		}, table{"selinux": table{"status": "enabled", "mode": "permissive", "config_mode": "enforcing", "type": "targeted", "policyvers": 33}}},
		{"bare metal", virtualFacts, nil, table{"virtualization_type": "NA", "virtualization_role": "NA"}},
		{"cloud", virtualFacts, map[string]string{dmiFolder + "sys_vendor": "Amazon EC2\n"}, table{"virtualization_type": "kvm", "virtualization_role": "guest"}},
		{"container in a machine", virtualFacts, map[string]string{"/.dockerenv": "", dmiFolder + "product_name": "VMware7,1"},
			table{"virtualization_type": "docker", "virtualization_tech_guest": []string{"container", "docker", "VMware"}}},
		{"firmware", firmwareFacts, map[string]string{dmiFolder + "chassis_type": "23\n"}, table{"form_factor": "Rack Mount Chassis", "bios_date": "NA"}},
		{"OpenRC", manager, map[string]string{"/proc/1/comm": "init\n", "/sbin/openrc": ""}, table{"service_mgr": "openrc"}},
		{"a shell as init", manager, map[string]string{"/proc/1/comm": "bash\n", "/etc/init.d/x": ""}, table{"service_mgr": "sysvinit"}},
	} {
		got := test.collect(fixture(t, test.files))
		for name, want := range test.want {
			assert.JSONEq(t, asJSON(want), asJSON(got[name]), "%s: %s", test.name, name)
		}
	}
}

func TestPartitions(t *testing.T) {
	h := fixture(t, map[string]string{"/sys/block/sda/size": "4194304", "/sys/block/sda/sda1/start": "2048", "/sys/block/sda/sda1/size": "1024", "/dev/disk/by-uuid/.keep": ""})
	require.NoError(t, os.Symlink("../../sda1", h.root+"/dev/disk/by-uuid/1234"))
	disk := value.From(deviceFacts(h)).(*value.Dict).Dict("devices").Dict("sda")
	assert.Equal(t, "2.00 GB", disk.Text("size"))
	assert.Equal(t, "512.00 KB", disk.Dict("partitions").Dict("sda1").Text("size"))
	assert.Equal(t, "1234", disk.Dict("partitions").Dict("sda1").Text("uuid"))
}

func TestSectorsByLevel(t *testing.T) {
	h := fixture(t, map[string]string{"/sys/block/sda/size": "4096", "/sys/block/sda/queue/logical_block_size": "4096"})
	for level, want := range map[string]any{"2.17": "4096", "2.18": 512} {
		h.Level = compat.MustParse(level)
		disk := value.From(deviceFacts(h)).(*value.Dict).Dict("devices").Dict("sda")
		assert.Equal(t, want, disk.Get("sectors"), level)
		assert.Equal(t, "2.00 MB", disk.Text("size"), level)
	}
}

func TestQualifiedName(t *testing.T) {
	for hosts, want := range map[string]string{
		"":                                     "web",
		"10.0.0.1 web web.example.org # note":  "web.example.org",
		"10.0.0.1 first\n10.0.0.1 web web.org": "first",
	} {
		assert.Equal(t, want, fixture(t, map[string]string{"/etc/hosts": hosts}).qualify(t.Context(), "web"))
	}
}

func TestDateTime(t *testing.T) {
	facts := dateTimeFacts(time.Date(2023, 1, 1, 1, 2, 3, 4000, time.FixedZone("JST", 9*3600)))["date_time"]
	assert.Subset(t, facts, table{
		"iso8601": "2022-12-31T16:02:03Z", "iso8601_basic": "20230101T010203000004", "weeknumber": "00", "weekday_number": "0", "tz_offset": "+0900",
	})
}

func TestLocalFacts(t *testing.T) {
	h := fixture(t, map[string]string{"/d/a.fact": "[DEFAULT]\nx=1\n[s]\nKey: one\n  two\n", "/d/b.fact": "[1]", "/d/bad.fact": "nonsense", "/d/c.json": "1"})
	facts := localFacts(t.Context(), h, "/d")
	local := facts["local"].(table)
	assert.JSONEq(t, `{"s": {"key": "one\ntwo", "x": "1"}}`, asJSON(local["a"]))
	assert.JSONEq(t, `[1]`, asJSON(local["b"]))
	assert.Len(t, local, 3)
	assert.Len(t, facts[warningsKey], 1)
}

func TestRepeatedEntries(t *testing.T) {
	assert.JSONEq(t, `{"a": [["1"], ["2"], ["3"]], "b": ["x", "y"]}`, asJSON(parseEntries("a 1\nb x y\na 2\na 3\n", "")))
}

func TestMountFacts(t *testing.T) {
	path := moduletest.WriteFile(t, t.TempDir()+"/fstab", "# note\nUUID=12 /no\\040where ext4 ro 0 2\ntmpfs /tmp tmpfs rw\n")
	points := moduletest.OK(t, mountFactsModule(), moduletest.Args{"sources": path, "fstypes": "ext*"}).Dict("ansible_facts").Dict("mount_points")
	assert.Equal(t, []string{"/no where"}, points.Names())
	assert.Equal(t, "12", points.Dict("/no where").Text("uuid"))
	points = moduletest.OK(t, mountFactsModule(), moduletest.Args{"sources": path}).Dict("ansible_facts").Dict("mount_points")
	assert.Equal(t, 2, points.Dict("/no where").Get("passno"))
	assert.False(t, points.Dict("/tmp").Has("dump"))
}
