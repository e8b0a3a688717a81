package passhash

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHashAgreesWithTheCLibrary(t *testing.T) {
	for want, options := range map[string]Options{
		"$2y$04$abcdefghijklmnopqrstuuyvPXIbu7xe6/CED2DzX8z6Si09MlzlW":                                  {Scheme: "bcrypt", Salt: "abcdefghijklmnopqrstuu", Rounds: 4, Ident: "2y"},
		"$6$abc$MtSdWSZbhct2oe.SOqOUM2M/GA/uj5.vyVtJgRHgKi9uqXuWuJqOYE7H/YlsYGVg/YYzDV0xt3fEIwYt580.5.": {Scheme: "sha512", Salt: "abc", Rounds: 5000},
	} {
		got, err := Hash("pw", options)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, options := range []Options{
		{Scheme: "des"}, {Scheme: "bcrypt", Salt: "short"}, {Scheme: "bcrypt", Ident: "2x"},
		{Scheme: "sha512", Rounds: 5}, {Scheme: "md5", Salt: "a b"}, {Scheme: "md5", SaltSize: -1},
	} {
		_, err := Hash("pw", options)
		assert.Error(t, err, options)
	}
}
