// Package files holds the modules that read and write files.
package files

import "github.com/gplay-project/gplay/modules/internal/kit"

// Modules lists this family's modules.
func Modules() []*kit.Module {
	return []*kit.Module{
		aclModule(), archiveModule(), assembleModule(), blockinfileModule(), copyModule(), fetchModule(), fileModule(), findModule(),
		iniFileModule(), lineinfileModule(), replaceModule(), slurpModule(), statModule(), tempfileModule(),
		synchronizeModule(), templateModule(), unarchiveModule(),
	}
}
