//go:build !linux

package sys

// Tether does nothing here: only Linux can kill a process group when this process dies.
func Tether(int) (release func()) { return func() {} }
