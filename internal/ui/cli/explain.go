package cli

import (
	"path/filepath"

	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/run/session"
	"github.com/gplay-project/gplay/internal/tools/explain"
	"github.com/gplay-project/gplay/internal/ui/views"
)

const explainUsage = `Usage: gplay explain VARIABLE --host HOST [flags] [PLAYBOOK]

Says what a variable is on a host, which definition won, and what it is built from.
It connects to no host, and exits with 1 if the variable is not defined.`

func explainCommand(in *invocation, args []string) (int, error) {
	f, flags, q := newFlagSet(explainUsage), &contentFlags{}, explain.Question{}
	f.StringVar(&q.Host, "host", "", "the `HOST` whose variable it is")
	f.StringVar(&q.Task, "task", "", "look only at the tasks whose names contain `TEXT`")
	flags.add(f, in.settings)
	addTrustFlag(f, in.settings)
	if _, err := f.parse(in.console, args); err != nil {
		return 0, err
	}
	switch q.Variable, q.Playbook = f.Arg(0), f.Arg(1); {
	case q.Variable == "" || q.Host == "":
		return 0, usageError("the following arguments are required: VARIABLE, --host")
	case f.NArg() > 2:
		return 0, usageError("unrecognized argument: " + f.Arg(2))
	case !playbook.IsIdentifier(q.Variable):
		return 0, usageError("'" + q.Variable + "' is not the name of a variable")
	case q.Task != "" && q.Playbook == "":
		return 0, usageError("--task needs a playbook")
	}
	p, err := flags.openForPreview(in, session.Options{BaseDir: filepath.Dir(q.Playbook)})
	if err != nil {
		return 0, err
	}
	explanation, err := explain.Explain(p, q)
	for _, withheld := range p.Withheld() {
		in.console.Warning(withheld)
	}
	if err != nil {
		return 0, err
	}
	if views.Explanation(in.console, explanation); len(explanation.Meanings) == 0 {
		return 1, nil
	}
	return 0, nil
}
