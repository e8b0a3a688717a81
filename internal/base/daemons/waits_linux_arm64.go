package daemons

var olderWaits map[uint64]func(wait) bool
