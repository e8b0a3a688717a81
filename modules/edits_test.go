package modules

import (
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	mt "github.com/gplay-project/gplay/modules/internal/moduletest"
)

func TestTasksThatEditOneFileLoseNothing(t *testing.T) {
	const tasks = 30
	for name, argsFor := range map[string]func(folder, word string) mt.Args{
		"lineinfile": func(folder, word string) mt.Args {
			return mt.Args{"path": folder + "/f.repo", "line": word, "create": true}
		},
		"blockinfile": func(folder, word string) mt.Args {
			return mt.Args{"path": folder + "/f.repo", "block": "b", "marker": "# {mark} " + word, "create": true, "validate": "true %s"}
		},
		"ini_file": func(folder, word string) mt.Args {
			return mt.Args{"path": folder + "/f.repo", "section": "s", "option": word, "value": 1}
		},
		"known_hosts": func(folder, word string) mt.Args {
			return mt.Args{"path": folder + "/f.repo", "name": word, "key": word + " ssh-ed25519 AAAA"}
		},
		"authorized_key": func(folder, word string) mt.Args {
			return mt.Args{"path": folder + "/f.repo", "user": ownName(t), "key": "ssh-ed25519 " + word, "manage_dir": false}
		},
		"cron": func(folder, word string) mt.Args {
			return mt.Args{"cron_file": folder + "/f.repo", "name": word, "job": "run " + word, "user": "u"}
		},
		"mount": func(folder, word string) mt.Args {
			return mt.Args{"fstab": folder + "/f.repo", "path": "/" + word, "src": "a", "fstype": "xfs", "state": "present"}
		},
		"sysctl": func(folder, word string) mt.Args {
			return mt.Args{"sysctl_file": folder + "/f.repo", "name": word, "value": 1, "reload": false}
		},
		"pam_limits": func(folder, word string) mt.Args {
			return mt.Args{"dest": folder + "/f.repo", "domain": word, "limit_type": "-", "limit_item": "core", "value": 1}
		},
		"yum_repository": func(folder, word string) mt.Args {
			return mt.Args{"reposdir": folder, "file": "f", "name": word, "description": "d", "baseurl": "file:///r"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			// Half of the tasks reach the file, which is not there yet, through a link.
			folders := []string{t.TempDir(), t.TempDir() + "/link"}
			require.NoError(t, os.Symlink(folders[0], folders[1]))
			var running sync.WaitGroup
			for i := range tasks {
				running.Go(func() {
					result := mt.Run(t, catalogue()[name], argsFor(folders[i%2], fmt.Sprintf("word%02d", i)))
					assert.True(t, result.Flag("changed"), result.Text("msg"))
				})
			}
			running.Wait()
			text := mt.ReadFile(t, folders[0]+"/f.repo")
			for i := range tasks {
				assert.Contains(t, text, fmt.Sprintf("word%02d", i))
			}
			entries, err := os.ReadDir(folders[0])
			require.NoError(t, err)
			assert.Len(t, entries, 1, "something was left beside the file")
		})
	}
}

func ownName(t *testing.T) string {
	stat := mt.OK(t, catalogue()["stat"], mt.Args{"path": t.TempDir()})
	return stat.Dict("stat").Text("pw_name")
}
