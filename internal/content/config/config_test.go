package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
)

type files = map[string]string

// enter makes a folder of files the current one.
func enter(t *testing.T, content files) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range content {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o600))
	}
	t.Chdir(root)
	return root
}

func TestPins(t *testing.T) {
	const runtime = "meta/runtime.yml"
	for name, c := range map[string]struct {
		files files
		level string
	}{
		"a file that names another": {files{"requirements.txt": "requirements-2.12.txt", "requirements-2.11.txt": "ansible-core==2.11.11",
			"requirements-2.12.txt": "ansible==5.7.1\nansible-core==2.12.5\n"}, "2.12.5"},
		"package 7":             {files{"requirements.txt": "ansible==7.6.0\n", runtime: "requires_ansible: '>=2.14.0'"}, "2.14.18"},
		"package 10":            {files{"requirements.txt": "ansible==10.7.0\n# ansible==3\n", runtime: `requires_ansible: ">=2.17.3"`}, "2.17.14"},
		"package 11":            {files{"requirements.txt": "ansible==11.13.0\n", runtime: `requires_ansible: ">=2.18.0"`}, "2.18.12"},
		"runtime alone":         {files{runtime: "requires_ansible: '>=2.14,<2.16'"}, "2.15.13"},
		"another file":          {files{"requirements-dev.txt": "ansible-core~=2.13.2", runtime: "requires_ansible: '>=2.9'"}, "2.13.13"},
		"a range":               {files{"requirements.txt": "ansible-core>=2.15,<2.17,!=2.9.10"}, "2.16.14"},
		"a range of packages":   {files{"requirements.txt": "ansible>=8,<10 # note"}, "2.16.14"},
		"an excluded patch":     {files{"requirements.txt": "ansible-core==2.16.*,!=2.16.14"}, "2.16.13"},
		"before the split":      {files{"requirements.txt": "ansible==2.9.18"}, "2.9.18"},
		"from Windows":          {files{"requirements.txt": "\ufeffansible-core==2.15.4\r\n"}, "2.15.4"},
		"the nearest folder":    {files{"requirements.txt": "ansible==9.*", "playbooks/requirements.txt": "ansible==8.*"}, "2.15.13"},
		"only similar packages": {files{"requirements.txt": "ansible-lint==6.0.0\nansible"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			c.files[".git/HEAD"] = ""
			root := enter(t, c.files)
			t.Chdir(t.TempDir())
			level, pin, err := Defaults().Level(filepath.Join(root, "playbooks"))
			require.NoError(t, err)
			if assert.Equal(t, c.level == "", level.Unpinned); c.level != "" {
				assert.Equal(t, c.level, level.String())
				assert.FileExists(t, pin)
			}
		})
	}
}

func TestAskedLevelBeatsPin(t *testing.T) {
	enter(t, files{"requirements.txt": "ansible==7.6.0"})
	level, pin, err := (&Settings{Compat: "2.17.2"}).Level(".")
	require.NoError(t, err)
	assert.Equal(t, []string{"2.17.2", ""}, []string{level.String(), pin})
	_, _, err = (&Settings{Compat: "3"}).Level(".")
	assert.ErrorContains(t, err, "not a compatibility level")
}

func TestLayers(t *testing.T) {
	root := enter(t, files{
		"ansible.cfg":     "[defaults]\nforks = 2\n",
		"etc/ansible.cfg": "[defaults]\r\nForks: 7 ; many\r\ntimeout = 3\r\nroles_path = a:/b\r\ncallbacks_enabled = timer,\r\n  junit\r\nprecedence = x\r\nkeep_remote_files = yes\r\n",
	})
	var warnings []string
	s, err := Load(sys.Environ{"ANSIBLE_CONFIG=" + root + "/etc", "ANSIBLE_TIMEOUT=9", "ANSIBLE_FORKS="}, func(w *diag.Error) { warnings = append(warnings, w.Msg) })
	require.NoError(t, err)
	assert.Equal(t, []int{7, 9}, []int{s.Forks, s.Timeout})
	assert.Equal(t, []string{root + "/etc/a", "/b"}, s.RolesPath)
	assert.Equal(t, []string{"timer", "junit"}, s.Callbacks)
	assert.Equal(t, []string{"gplay does not implement the setting keep_remote_files, and runs as if it were not set"}, warnings)
	require.Len(t, s.Unimplemented, 1)
	assert.Equal(t, "precedence", s.Unimplemented[0].Name)
}

func TestUTF16(t *testing.T) {
	text := "\xff\xfe"
	for _, r := range "[defaults]\r\nforks=8" {
		text += string(r) + "\x00"
	}
	enter(t, files{"ansible.cfg": text})
	s, err := LoadFile("ansible.cfg", nil, nil)
	require.NoError(t, err)
	assert.Equal(t, 8, s.Forks)
}

func TestRefusals(t *testing.T) {
	for text, message := range map[string]string{
		"forks = 1":                        "a setting stands before any section",
		"[defaults]\nforks":                "expected 'key = value'",
		"[gplay]\npacing = -1":             "must be a number from 0 to 1000",
		"[gplay]\npacing = nan":            "must be a number from 0 to 1000",
		"[defaults]\nforks = many":         "must be a whole number",
		"[defaults]\nforks = 1\nforks = 2": "another value on line 2",
		"[gplay]\nstrikt = true":           "has no setting 'strikt'",
		"[gplay]\nundefined = never":       "must be one of safe, strict, lenient",
	} {
		enter(t, files{"ansible.cfg": text})
		_, err := LoadFile("ansible.cfg", nil, nil)
		assert.ErrorContains(t, err, message)
		assert.ErrorContains(t, err, "ansible.cfg:")
	}
}

// FuzzSettings reads any text as an ansible.cfg, which must load or be refused with a place.
func FuzzSettings(f *testing.F) {
	f.Add("[defaults]\nforks: 7 ; many\nroles_path = a:'~/b':$X\ncallbacks_enabled = timer,\n  junit\n[gplay]\nstrict = yes\ncompat = 2.17\n")
	f.Add("\xff\xfe[\x00a\x00]\x00")
	const path = "/project/ansible.cfg"
	f.Fuzz(func(t *testing.T, text string) {
		s, err := load([]byte(text), path, nil, func(*diag.Error) {})
		if err != nil {
			require.ErrorContains(t, err, path)
		} else if s.Compat != "" {
			_, _, _ = s.Level(".")
		}
	})
}

func FuzzSpecifiers(f *testing.F) {
	f.Add(">=2.15,<2.17,!=2.9.10", false)
	f.Add("~=9.*, ===9.1.0rc1", true)
	f.Fuzz(func(t *testing.T, specifiers string, isPackage bool) {
		if level, found := levelWithin(specifiers, isPackage); found && !isPackage {
			require.True(t, Allows(specifiers, []int{2, level.Minor, level.Patch}), "%v is outside", level)
		}
	})
}

func TestATrueInQuotesIsNamed(t *testing.T) {
	enter(t, files{"ansible.cfg": "[defaults]\nhost_key_checking = \"True\"\nno_log = 'False'\n"})
	var warnings []string
	s, err := Load(nil, func(w *diag.Error) { warnings = append(warnings, w.Msg) })
	require.NoError(t, err)
	assert.False(t, s.HostKeyChecking)
	assert.Equal(t, []string{"defaults.host_key_checking is false, because its value is in quotes"}, warnings)
}
