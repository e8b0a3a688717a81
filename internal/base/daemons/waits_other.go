//go:build !(linux && (amd64 || arm64))

package daemons

func waitsLong(int) bool { return false }
