package action

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCutFirstWord(t *testing.T) {
	for line, want := range map[string][2]string{
		"run.sh":                     {"run.sh", ""},
		`"my run.sh"  'a b' > $HOME`: {"my run.sh", `'a b' > $HOME`},
		`my\ run.sh a`:               {"my run.sh", "a"},
	} {
		word, rest, err := cutFirstWord(line)
		require.NoError(t, err)
		assert.Equal(t, want, [2]string{word, rest})
	}
	_, _, err := cutFirstWord(`"run.sh a`)
	assert.ErrorContains(t, err, "No closing quotation")
}
