package sys

import (
	"encoding/hex"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestAReplacedFileGainsNoACLFromItsFolder(t *testing.T) {
	folder := t.TempDir()
	path := folder + "/f"
	require.NoError(t, os.WriteFile(path, nil, 0o640))
	// u::rwx, u:1234:rwx, g::r-x, m::rwx, o::---
	acl, _ := hex.DecodeString("0200000001000700ffffffff02000700d204000004000500ffffffff10000700ffffffff20000000ffffffff")
	if err := unix.Setxattr(folder, "system.posix_acl_default", acl, 0); err != nil {
		t.Skip("the file system has no ACLs:", err)
	}
	require.NoError(t, WriteFile(path, strings.NewReader("secret"), false))
	_, err := unix.Getxattr(path, "system.posix_acl_access", nil)
	assert.ErrorIs(t, err, unix.ENODATA)
}
