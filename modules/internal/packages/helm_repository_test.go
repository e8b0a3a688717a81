package packages

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	mt "github.com/gplay-project/gplay/modules/internal/moduletest"
)

// A wrapper may give helm another file than the one that the module looks in.
func TestHelmHasTheLastWordOnItsRepositories(t *testing.T) {
	for name, c := range map[string]struct{ add, listed, calls, msg string }{
		"new":           {`echo '"toys" has been added'`, `[]`, "add\n", ""},
		"known":         {`echo '"toys" already exists with the same configuration'`, `[{"name": "toys", "url": "u"}]`, "add\nlist\n", ""},
		"name is taken": {`exit 1`, `[{"name": "toys", "url": "other"}]`, "add\nlist\n", "already have a repository named toys"},
		"unreachable":   {`exit 1`, `[]`, "add\nlist\n", "Exited 1"},
	} {
		dir := t.TempDir()
		mt.WriteFile(t, dir+"/repositories.yaml", "repositories: []\n")
		helm := mt.WriteFile(t, dir+"/helm", "#!/bin/sh\necho $2 >>"+dir+"/calls\nif [ $2 = add ]; then "+c.add+"; else echo '"+c.listed+"'; fi\n")
		require.NoError(t, os.Chmod(helm, 0o755))
		result := mt.Run(t, helmRepositoryModule(), mt.Args{"name": "toys", "url": "u"}, mt.Env("PATH="+dir, "HELM_CONFIG_HOME="+dir))
		assert.Equal(t, name == "new", result.Flag("changed"), name)
		assert.Equal(t, c.msg != "", result.Flag("failed"), name)
		assert.Contains(t, result.Text("msg"), c.msg, name)
		assert.Equal(t, c.calls, mt.ReadFile(t, dir+"/calls"), name)
	}
}
