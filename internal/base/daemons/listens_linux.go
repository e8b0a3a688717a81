//go:build amd64 || arm64

package daemons

import (
	"bufio"
	"os"
	"slices"
	"strconv"
	"strings"
)

// onlyListens reports whether nothing but a new client can make one of a thread's open files ready. A connection
// may be owed an answer, and so may a datagram socket, a pipe, a timer or a device.
func onlyListens(thread int) bool {
	folder := "/proc/" + strconv.Itoa(thread)
	files, err := os.ReadDir(folder + "/fd")
	var sockets []string
	for _, file := range files {
		path := folder + "/fd/" + file.Name()
		target, _ := os.Readlink(path)
		inode, isSocket := strings.CutPrefix(target, "socket:[")
		switch {
		case file.Name() == "1", file.Name() == "2": // its log
		case target == os.DevNull, target == "anon_inode:[eventpoll]":
		case isSocket:
			sockets = append(sockets, strings.TrimSuffix(inode, "]"))
		default:
			if info, err := os.Stat(path); err != nil || !strings.HasPrefix(target, "/") || !info.Mode().IsRegular() {
				return false
			}
		}
	}
	for _, table := range socketTables {
		sockets = table.dropListeners(folder+"/net/", sockets)
	}
	return err == nil && len(sockets) == 0
}

// socketTable describes a file in /proc/net.
type socketTable struct {
	name                     string
	stateColumn, inodeColumn int
	listening                string
	listenersFirst           bool // which spares a busy server the list of its connections
}

var socketTables = []socketTable{{"tcp", 3, 9, "0A", true}, {"tcp6", 3, 9, "0A", true}, {"unix", 3, 6, "00010000", false}}

func (t socketTable) dropListeners(folder string, inodes []string) []string {
	file, err := os.Open(folder + t.name)
	if err != nil {
		return inodes
	}
	defer file.Close()
	rows := bufio.NewScanner(file)
	for isHeading := true; len(inodes) > 0 && rows.Scan(); isHeading = false {
		row := strings.Fields(rows.Text())
		if len(row) > t.inodeColumn && row[t.stateColumn] == t.listening {
			inodes = slices.DeleteFunc(inodes, func(inode string) bool { return inode == row[t.inodeColumn] })
		} else if t.listenersFirst && !isHeading {
			break
		}
	}
	return inodes
}
