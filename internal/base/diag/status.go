package diag

import "errors"

var exitStatus = map[Kind]int{General: 1, Usage: 2, Syntax: 4, Options: 5}

// ExitStatus returns Ansible's exit status for a run that err kept from being carried out.
func ExitStatus(err error) int {
	if problem, ok := errors.AsType[*Error](err); ok {
		return exitStatus[problem.Kind]
	}
	return exitStatus[General]
}
