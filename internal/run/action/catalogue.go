package action

import (
	"sync"

	"github.com/gplay-project/gplay/internal/base/spec"
)

// Families returns the actions that have no module, by the family that the reference lists them under.
var Families = sync.OnceValue(func() map[string][]*Action {
	return map[string][]*Action{
		"commands": {rawAction()},
		"control": {
			addHostAction(), assertAction(), debugAction(), failAction(), groupByAction(), includeVarsAction(),
			pauseAction(), setFactAction(), setStatsAction(), validateArgumentSpecAction(),
		},
		"facts":   {gatherFactsAction()},
		"network": {waitForConnectionAction()},
		"system":  {rebootAction()},
	}
})

// All returns the actions by short name. The caller must not change the map.
var All = sync.OnceValue(func() map[string]*Action {
	const uploads = spec.Relays | spec.Foreground | spec.Forgivable
	actions := []*Action{
		before("assemble", uploads|spec.SkipIsFinal, runAssemble),
		before("copy", uploads, runCopy),
		before("fetch", spec.Foreground|spec.SkipIsFinal, runFetch),
		before("package", spec.Relays|spec.Forgivable, runPackage),
		before("pip", spec.Relays, sendWithInterpreter),
		before("script", uploads|spec.CreatesIsFinal, runScript),
		before("service", spec.Relays|spec.Forgivable, runService),
		before("setup", spec.Relays, sendWithInterpreter),
		before("synchronize", spec.Relays|spec.Foreground, runSynchronize),
		before("template", uploads, runTemplate),
		before("unarchive", uploads|spec.CreatesIsFinal, runUnarchive),
		before("uri", spec.Relays|spec.Forgivable|spec.SkipIsFinal, runURI),
	}
	for _, family := range Families() {
		actions = append(actions, family...)
	}
	byName := map[string]*Action{}
	for _, a := range actions {
		byName[spec.ShortName(a.Name)] = a
	}
	return byName
})
