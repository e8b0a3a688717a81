package diag

import (
	"fmt"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLocateKeepsTheInnermostPlace(t *testing.T) {
	inner, outer := Pos{File: "role.yml", Line: 3}, Pos{File: "site.yml", Line: 9}
	assert.NoError(t, Locate(nil, outer))
	assert.EqualError(t, Locate(Errorf(inner, "wrong"), outer), "role.yml:3: wrong")
	assert.ErrorIs(t, Locate(fs.ErrNotExist, outer), fs.ErrNotExist)

	unplaced := Syntaxf(Pos{}, "wrong").WithHint("Try this.")
	assert.Equal(t, &Error{Kind: Syntax, At: outer, Msg: "wrong", Hint: "Try this."}, Locate(unplaced, outer))
	assert.False(t, unplaced.At.Known(), "the error may be shared")
}

func TestMessageLeavesOutOnlyItsOwnPlace(t *testing.T) {
	err := Errorf(Pos{File: "a.yml", Line: 1}, "wrong").WithHint("Try this.")
	assert.Equal(t, "wrong. Try this.", Message(err))
	assert.Equal(t, "while reading: a.yml:1: wrong. Try this.", Message(fmt.Errorf("while reading: %w", err)))
}

func TestNearest(t *testing.T) {
	candidates := []string{"stdout", "stderr", "rc", "mode", "node", "ansible_host"}
	for typed, want := range map[string]string{
		"stdot": "stdout", "sdtout": "stdout", "STDOUT": "stdout", "ansible_hots": "ansible_host",
		"rx": "", "lode": "mode", "stdout_lines": "", "": "",
	} {
		assert.Equal(t, want, Nearest(typed, candidates), typed)
	}
}
