//go:build !linux

package agent

func birthOf(string) int64 { return 0 }
