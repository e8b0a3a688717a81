package facts

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type getentArgs struct {
	Database string `arg:"database,required" doc:"The database to read, such as passwd, group or hosts."`
	Key      string `arg:"key" doc:"The entry to fetch. Without it the whole database is returned."`
	Service  string `arg:"service" doc:"The name service to ask, in place of those in nsswitch.conf."`
	Split    string `arg:"split" doc:"What separates an entry's fields: by default a colon for accounts, and white space otherwise."`
	FailKey  bool   `arg:"fail_key,default=true" doc:"Fail if the key is not found."`
}

func getentModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.getent", Summary: "Reads a name service database into the fact getent_DATABASE.",
		Returns:   []string{"ansible_facts"},
		Traits:    spec.ReadOnly | spec.Remembers,
		Imitation: spec.AsDatabase,
		Facts:     []string{"getent_"}, FactSuffix: "database",
	}, getent)
}

func getent(ctx context.Context, t *kit.Task, args *getentArgs) (kit.Result, error) {
	outcome, foreseen := foreseenEntries(t, args)
	if !foreseen {
		var err error
		if outcome, err = t.Tool(ctx, kit.Argv{"getent", args.Database}.If(t.Given("key"), args.Key).Option("-s", args.Service)...); err != nil {
			return nil, err
		}
	}
	if outcome.Status != 0 || !t.Given("key") {
		t.Over.DoubtAbsence(overlay.Users, "what the database "+args.Database+" has")
	}
	if args.Split == "" && slices.Contains([]string{"passwd", "shadow", "group", "gshadow"}, args.Database) {
		args.Split = ":"
	}
	fact := "getent_" + args.Database
	const notFound = "One or more supplied key could not be found in the database."
	switch outcome.Status {
	case 0:
		return kit.Result{"ansible_facts": table{fact: parseEntries(outcome.Stdout, args.Split)}}, nil
	case 1:
		return nil, kit.Failf("Missing arguments, or database unknown.")
	case 2:
		if args.FailKey {
			return nil, kit.Failf(notFound)
		}
		return kit.Result{"ansible_facts": table{fact: table{args.Key: nil}}, "msg": notFound}, nil
	case 3:
		return nil, kit.Failf("Enumeration not supported on this database.")
	}
	return nil, kit.Failf("Unexpected failure!")
}

// parseEntries maps each entry's first field to the others, or to a list of such lists if it repeats.
func parseEntries(text, separator string) *value.Dict {
	entries, repeated := value.NewDict(0), map[string]bool{}
	for _, line := range strings.FieldsFunc(text, isNewline) {
		fields := strings.Fields(line)
		if separator != "" {
			fields = strings.Split(line, separator)
		}
		if len(fields) == 0 {
			continue
		}
		key, rest := fields[0], value.From(fields[1:])
		switch earlier, seen := entries.Get(key).(*value.List); {
		case !seen:
			entries.Set(key, rest)
		case repeated[key]:
			earlier.Items = append(earlier.Items, rest)
		default:
			repeated[key] = true
			entries.Set(key, value.NewList(earlier, rest))
		}
	}
	return entries
}
