//go:build !linux

package sys

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func createUnnamed(string) *os.File      { return nil }
func linkUnnamed(*os.File, string) error { return errors.ErrUnsupported }
func peekUmask() (uint32, bool)          { return 0, false }

func setTimesOfOpen(int, []unix.Timespec) error { return errors.ErrUnsupported }

func reserve(*os.File, int64) error { return nil }

// HasNoWriter cannot be known here.
func HasNoWriter(string) bool { return false }
