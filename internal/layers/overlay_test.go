package layers

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var directChange = regexp.MustCompile(`\b(os\.(Create|CreateTemp|OpenFile|WriteFile|Mkdir\w*|Remove\w*|Rename|Symlink|Link|Ch\w+|Lchown|Truncate)|` +
	`sys\.(NewReplacement|NewRewrite|Backup|Chmod|WriteFile|Fill|Publish|SetLabel|Run|WriteProgram|Temporary|Real\.(Create|Mkdir\w*|Remove\w*|Overwrite))|exec\.Command\w*|\w\.ScratchFile)\(`)

// notOverlaid lists the files and folders of the modules that are in check mode over an overlay.
var notOverlaid = strings.Fields(`commands/ moduletest/ files/archive files/synchronize files/unarchive network/git packages/apt packages/download
	packages/helm packages/rpm_key system/expect system/modprobe system/mount system/selinux system/timezone`)

// guarded counts the calls that an Overlaid module never reaches, or that Task.Command bars.
var guarded = map[string]int{
	"files/assemble.go": 1, "kit/file_options.go": 1, "kit/task.go": 1, "kit/temp.go": 4, "kit/tools.go": 1,
	"kit/verdict.go": 3, "system/cron.go": 1,
}

// A module with the trait Overlaid is not in check mode during a plan, so a write that went past its Disk would be real.
func TestOverlaidModulesWriteOnlyThroughTheirDisk(t *testing.T) {
	const root = "../../modules/internal/"
	require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, root)
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, prefix := range notOverlaid {
			if strings.HasPrefix(name, prefix) {
				assert.NotContains(t, string(source), "spec.Overlaid", name)
				return err
			}
		}
		assert.Len(t, directChange.FindAllString(string(source), -1), guarded[name], "%s must change the host through the task's Disk", name)
		return err
	}))
}
