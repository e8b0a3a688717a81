package packages

import (
	"context"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/modules/internal/kit"
	"github.com/gplay-project/gplay/modules/internal/moduletest"
)

func TestASourceKeepsItsFileAcrossLevels(t *testing.T) {
	etc := t.TempDir()
	folder := etc + "/sources.list.d/"
	require.NoError(t, os.Mkdir(folder, 0o755))
	module := kit.Define(kit.Info{Name: "deb822"}, func(ctx context.Context, t *kit.Task, args *deb822Args) (kit.Result, error) {
		return deb822Repository(ctx, t, args, etc)
	})
	add := func(name, level string) string {
		return moduletest.OK(t, module, moduletest.Args{"name": name, "exclude": []string{"a", "b"}}, moduletest.Level(level)).Text("dest")
	}
	assert.Equal(t, folder+"old-10.sources", add("Old_1.0", "2.20"))
	assert.Equal(t, folder+"old-10.sources", add("Old_1.0", "2.21"))
	assert.Equal(t, folder+"New_1.0.sources", add("New_1.0", "2.21"))
	assert.Contains(t, moduletest.ReadFile(t, folder+"New_1.0.sources"), "Exclude: a b\n")
}
