//go:build !linux

package sys

// InodeFlags reports that files have none of lsattr's flags here.
func InodeFlags(string, bool) (letters string, generation uint32, ok bool) { return "", 0, false }
