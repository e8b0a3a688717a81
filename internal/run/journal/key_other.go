//go:build !linux

package journal

// Other systems have no place in memory that outlasts a process, so only a vault password can keep a key.

func isTmpfs(string) bool          { return false }
func keepInKeyring(string, []byte) {}
func keyFromKeyring(string) []byte { return nil }
func dropFromKeyring(string)       {}
