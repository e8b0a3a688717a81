package packages

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAbsentKeepsASourceThatIsCommentedOut(t *testing.T) {
	const source = "deb file:/srv stable main"
	files := map[string]string{"off.list": "# " + source + "\n", "both.list": "# " + source + "\n" + source + "\n"}
	assert.Equal(t, map[string]string{"both.list": "# " + source + "\n"}, editSources(files, source, "new.list", false))
}
