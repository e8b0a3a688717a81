package random

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Each answer is what one random.Random(seed) of Python gave in turn for randrange(60),
// randrange(2**70), four choices from "abcdef", and a shuffle of [1, 2, 3, 4, 5].
func TestSeedsAgreeWithPython(t *testing.T) {
	huge := new(big.Int).Lsh(big.NewInt(1), 70)
	for seed, want := range map[any]string{
		0:      "[54, 609489359447819719765, 'eddc', [2, 1, 5, 3, 4]]",
		-7:     "[20, 925119879839184539108, 'faae', [2, 5, 4, 3, 1]]",
		huge:   "[14, 1151354755306474788546, 'aafb', [4, 5, 1, 2, 3]]",
		true:   "[8, 591459925792611810244, 'addd', [3, 5, 1, 2, 4]]",
		1.5:    "[35, 336765477027962586797, 'edeb', [4, 1, 5, 3, 2]]",
		-0.1:   "[58, 745759062358161048190, 'eacb', [5, 4, 1, 2, 3]]",
		"":     "[29, 907706847431905569536, 'fbce', [4, 5, 2, 3, 1]]",
		"web1": "[52, 90654187993049306473, 'dbbd', [4, 2, 3, 5, 1]]",
		"é":    "[26, 722716484825116331025, 'acaf', [3, 5, 2, 4, 1]]",
	} {
		source, err := New(seed)
		require.NoError(t, err)
		items := value.NewList(1, 2, 3, 4, 5)
		got := value.NewList(source.Below(60), source.BelowBig(huge), source.Text("abcdef", 4), items)
		source.Shuffle(items.Items)
		assert.Equal(t, want, value.Repr(got), seed)
	}
}

func TestNoSeedIsUnpredictable(t *testing.T) {
	source, err := New(nil)
	require.NoError(t, err)
	assert.NotEqual(t, source.Text("abcdef", 64), System().Text("abcdef", 64))
}
