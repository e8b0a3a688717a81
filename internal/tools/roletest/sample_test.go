package roletest

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const repository = "../../.."

// failedFiles runs tests, and returns the files that have a failure.
func failedFiles(t *testing.T, o Options) (report *Report, failed map[string][]Problem) {
	t.Helper()
	report, err := Run(t.Context(), o)
	require.NoError(t, err)
	failed = map[string][]Problem{}
	for _, file := range report.Files {
		for _, result := range file.Results {
			if len(result.Problems) > 0 {
				failed[filepath.Base(file.Path)] = append(failed[filepath.Base(file.Path)], result.Problems...)
			}
		}
	}
	return report, failed
}

func TestSampleIsCovered(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the sample's tests many times")
	}
	for _, folder := range []string{"roles", "playbooks"} {
		report, failed := failedFiles(t, Options{Paths: []string{filepath.Join(repository, folder)}, Cover: true})
		assert.Empty(t, failed)
		assert.Positive(t, report.Coverage.Tasks)
		if assert.Equal(t, report.Coverage.Tasks, report.Coverage.TasksRun); folder == "roles" {
			assert.Empty(t, report.Coverage.Gaps)
		}
	}
}

func TestEmptyingAnyTaskFileOfTheSampleIsCaught(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the sample's tests many times")
	}
	roles := filepath.Join(t.TempDir(), "roles")
	require.NoError(t, os.CopyFS(roles, os.DirFS(filepath.Join(repository, "roles"))))
	_, failed := failedFiles(t, Options{Paths: []string{roles}})
	require.Empty(t, failed)
	for _, section := range []string{"tasks", "handlers"} {
		files, err := filepath.Glob(filepath.Join(roles, "*", section, "*"))
		require.NoError(t, err)
		require.NotEmpty(t, files)
		for _, file := range files {
			original, err := os.ReadFile(file)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(file, nil, 0o644))
			_, failed := failedFiles(t, Options{Paths: []string{roles}})
			assert.NotEmpty(t, failed, file)
			require.NoError(t, os.WriteFile(file, original, 0o644))
		}
	}
}

func TestIncidents(t *testing.T) {
	o := Options{Paths: []string{filepath.Join(repository, "testdata/incidents")}}
	report, failed := failedFiles(t, o)
	assert.Len(t, report.Files, 5)
	assert.Empty(t, failed)

	o.Settings.Strict = new(true)
	_, failed = failedFiles(t, o)
	require.Len(t, failed, 2)
	assert.Contains(t, failed["retries_test.yml"][0].Notes[0].Text, "The conditional check 'latest.json.published' failed")
	assert.Equal(t, "expected 'Unpack the plugins' never to run, but it did", failed["reset_test.yml"][1].Message)
	assert.Contains(t, failed["reset_test.yml"][0].Hint, "no file /tmp/releases/plugins.tgz")
}

func TestKubesprayExample(t *testing.T) {
	tree := os.Getenv("KUBESPRAY_2_20")
	if tree == "" {
		t.Skip("set KUBESPRAY_2_20 to a checkout of Kubespray v2.20.0")
	}
	o := Options{Paths: []string{filepath.Join(repository, "docs/examples/kubespray-reset.yml")}, Project: tree}
	_, failed := failedFiles(t, o)
	assert.Empty(t, failed)

	o.Settings.Strict = new(true)
	_, failed = failedFiles(t, o)
	require.Len(t, failed["kubespray-reset.yml"], 1)
	assert.Equal(t, "expected 'CNI | Copy cni plugins' never to run, but it did", failed["kubespray-reset.yml"][0].Message)
}

func TestKubesprayUpgradeExample(t *testing.T) {
	tree := os.Getenv("KUBESPRAY_2_30")
	if tree == "" {
		t.Skip("set KUBESPRAY_2_30 to a checkout of Kubespray v2.30.0")
	}
	_, failed := failedFiles(t, Options{Paths: []string{filepath.Join(repository, "docs/examples/kubespray-upgrade.yml")}, Project: tree})
	assert.Empty(t, failed)
}

// BenchmarkHosts shows how one test's time grows with its hosts.
func BenchmarkHosts(b *testing.B) {
	const tasks = `
- package: {name: web}
- {command: probe, register: probe, changed_when: false}
- copy: {content: "{{ ansible_default_ipv4.address }}", dest: /etc/web/web.conf}
- {name: Idle, command: idle, when: probe.stdout == 'idle'}
- service: {name: web, state: started}
`
	const test = `version: 1
inventory: hosts
idempotent: true
mocks: [{module: command, hosts: web, result: {stdout: busy}}]
tests: [{name: a, expect: [{skipped: Idle}, {file: /etc/web/web.conf, contains: "192."}, {service: web}, {var: probe.rc, equals: 0}]}]
`
	for _, hosts := range []int{20, 2000} {
		b.Run(strconv.Itoa(hosts), func(b *testing.B) {
			benchmark(b, fstest.MapFS{
				"hosts":                          {Data: fmt.Appendf(nil, "[web]\nweb-[1:%d]\n", hosts)},
				"roles/web/tasks/main.yml":       {Data: []byte(tasks)},
				"roles/web/tests/hosts_test.yml": {Data: []byte(test)},
			})
		})
	}
}

// BenchmarkTasks does the same for a role's tasks, each with a mock and two expectations.
func BenchmarkTasks(b *testing.B) {
	for _, count := range []int{20, 2000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			var tasks, mocks, expect []byte
			for i := range count {
				tasks = fmt.Appendf(tasks, "- {name: t%d, copy: {content: a, dest: /opt/%[1]d}}\n", i)
				mocks = fmt.Appendf(mocks, "{task: t%d}, ", i)
				expect = fmt.Appendf(expect, "{ran: t%d}, {file: /opt/%[1]d, equals: a}, ", i)
			}
			benchmark(b, fstest.MapFS{
				"roles/web/tasks/main.yml":       {Data: tasks},
				"roles/web/tests/tasks_test.yml": {Data: fmt.Appendf(nil, "version: 1\ntests: [{name: a, mocks: [%s], expect: [%s]}]", mocks, expect)},
			})
		})
	}
}

func benchmark(b *testing.B, project fstest.MapFS) {
	root := b.TempDir()
	require.NoError(b, os.CopyFS(root, project))
	for b.Loop() {
		report, err := Run(b.Context(), Options{Paths: []string{root}})
		require.NoError(b, err)
		require.Empty(b, report.Files[0].Results[0].Problems)
	}
}
