package fstab

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParseLine(t *testing.T) {
	for line, want := range map[string]Entry{
		"/dev/a / ext4 rw 0 1":          {"/dev/a", "/", "ext4", "rw", "0", "1"},
		"\tUUID=1  /x\txfs ro # why":    {"UUID=1", "/x", "xfs", "ro", "", ""},
		`//s/a\040b /m\134n cifs ro 0`:  {"//s/a b", `/m\n`, "cifs", "ro", "0", ""},
		`sshfs#u@h: /odd\9 fuse rw 0 0`: {"sshfs#u@h:", `/odd\9`, "fuse", "rw", "0", "0"},
		"#/dev/a / ext4 rw 0 1":         {},
		"/dev/a / ext4":                 {},
		"a b c d 0 0 extra":             {},
	} {
		entry, ok := ParseLine(line)
		assert.Equal(t, want, entry, line)
		assert.Equal(t, want != Entry{}, ok, line)
	}
}

func TestAnEntryReadsBackAsItWasWritten(t *testing.T) {
	entry := Entry{"a&b", "/with blank\tand\nmore\\040", "xfs", "rw", "0", "2"}
	assert.Equal(t, []Entry{entry}, Parse("# table\n"+entry.String()+"\n"))
}

func TestParseMountInfo(t *testing.T) {
	mounts := ParseMountInfo("36 35 98:0 /sub /my\\040mount rw master:1 shared:2 - ext3 /dev/root rw\ncut short\n")
	assert.Equal(t, []Mount{{"98:0", "/sub", "/my mount", "ext3", "/dev/root"}}, mounts)
}
