// Package fstab reads and writes the tables that describe mounts.
package fstab

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Entry is one line of /etc/fstab or /proc/mounts, with its escapes undone.
type Entry struct {
	Source, Path, Type, Options string
	Dump, Pass                  string // empty where the line leaves them out
}

// ParseLine reads a line. It reports false for a comment or anything else that is no entry.
func ParseLine(line string) (Entry, bool) {
	fields := strings.Fields(line)
	if comment := slices.IndexFunc(fields, func(field string) bool { return field[0] == '#' }); comment >= 0 {
		fields = fields[:comment]
	}
	if len(fields) < 4 || len(fields) > 6 {
		return Entry{}, false
	}
	fields = append(fields, "", "")
	return Entry{unescape(fields[0]), unescape(fields[1]), unescape(fields[2]), unescape(fields[3]), fields[4], fields[5]}, true
}

// Parse returns the entries of a table.
func Parse(text string) []Entry {
	var entries []Entry
	for line := range strings.Lines(text) {
		if entry, ok := ParseLine(line); ok {
			entries = append(entries, entry)
		}
	}
	return entries
}

// String returns the entry as a line, without its newline.
func (e Entry) String() string {
	fields := []string{e.Source, e.Path, e.Type, e.Options, e.Dump, e.Pass}
	escaper := strings.NewReplacer(`\`, `\134`, " ", `\040`, "&", `\046`, "\t", `\011`, "\n", `\012`)
	return strings.Join(value.Map(fields, escaper.Replace), " ")
}

// Mount is one line of /proc/self/mountinfo.
type Mount struct {
	Device             string // major:minor
	Root               string // the folder of the file system that is mounted; not "/" for most bind mounts
	Path, Type, Source string
}

// ParseMountInfo returns the mounts of a mountinfo file, the oldest first.
func ParseMountInfo(text string) []Mount {
	var mounts []Mount
	for line := range strings.Lines(text) {
		before, after, _ := strings.Cut(line, " - ")
		if head, tail := strings.Fields(before), strings.Fields(after); len(head) >= 5 && len(tail) >= 2 {
			mounts = append(mounts, Mount{head[2], unescape(head[3]), unescape(head[4]), tail[0], unescape(tail[1])})
		}
	}
	return mounts
}

// unescape undoes octal escapes such as \040.
func unescape(field string) string {
	if !strings.Contains(field, `\`) {
		return field
	}
	var plain []byte
	for i := 0; i < len(field); i++ {
		if field[i] == '\\' && i+4 <= len(field) {
			if code, err := strconv.ParseUint(field[i+1:i+4], 8, 8); err == nil {
				plain, i = append(plain, byte(code)), i+3
				continue
			}
		}
		plain = append(plain, field[i])
	}
	return string(plain)
}
