package roletest_test

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gplay-project/gplay/internal/ui/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gplay": func() { os.Exit(cli.Main(os.Args)) }})
}

// TestScripts runs gplay test as a user would. Each script holds commands, what they must print, and their files.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", UpdateScripts: os.Getenv("UPDATE_SCRIPTS") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PYTHON", os.Getenv("GPLAY_ANSIBLE_PYTHON"))
			return nil
		},
		Condition: func(string) (bool, error) { return os.Getenv("GPLAY_ANSIBLE_PYTHON") != "", nil }, // [ansible]
	})
}
