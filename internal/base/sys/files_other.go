//go:build !linux

package sys

import (
	"errors"
	"os"
)

func createUnnamed(string) *os.File      { return nil }
func linkUnnamed(*os.File, string) error { return errors.ErrUnsupported }
func peekUmask() (uint32, bool)          { return 0, false }

func reserve(*os.File, int64) error { return nil }

// HasNoWriter cannot be known here.
func HasNoWriter(string) bool { return false }
