package sys

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// KillTree kills a process that has no process group of its own, with its descendants as far as
// /proc lists them.
func KillTree(pid int) {
	_ = syscall.Kill(pid, syscall.SIGSTOP) // so that it starts no more of them
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			if id, err := strconv.Atoi(child); err == nil {
				KillTree(id)
			}
		}
	}
	_ = syscall.Kill(pid, syscall.SIGKILL)
}
