package services

import (
	"os"
	"path/filepath"
	"testing"
)

func TestUnitsDigestFollowsWhatBearsOnServices(t *testing.T) {
	root := t.TempDir()
	searchPath := []string{root + "/etc", root + "/run"}
	put := func(name, content, target string) {
		t.Helper()
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		_ = os.Remove(path)
		create := func() error { return os.WriteFile(path, []byte(content), 0o644) }
		if target != "" {
			create = func() error { return os.Symlink(target, path) }
		}
		if err := create(); err != nil {
			t.Fatal(err)
		}
	}
	steps := []struct {
		what, name, content, target string
		changes                     bool
	}{
		{"a new service", "etc/a.service", "[Service]", "", true},
		{"the same, written anew", "etc/a.service", "[Service]", "", false},
		{"an edit", "etc/a.service", "[Install]", "", true},
		{"a drop-in", "etc/a.service.d/x.conf", "[Install]", "", true},
		{"enabling", "etc/b.slice.wants/a.service", "", "../a.service", true},
		{"a login", "run/session-1.scope", "[Scope]", "", false},
		{"a container", "run/pod.slice.d/50.conf", "[Slice]", "", false},
		{"masking", "run/a.service", "", "/dev/null", true},
		{"a link to a file outside", "etc/c.service", "", "../opt/c.service", true},
		{"that file", "opt/c.service", "[Install]", "", true},
	}
	for _, step := range steps {
		before := unitsDigest(searchPath)
		put(step.name, step.content, step.target)
		if after := unitsDigest(searchPath); after == "" || (after != before) != step.changes {
			t.Errorf("%s: the digest went from %q to %q", step.what, before, after)
		}
	}
	if digest := unitsDigest(nil); digest != "" {
		t.Errorf("an unknown search path has the digest %q", digest)
	}
}
