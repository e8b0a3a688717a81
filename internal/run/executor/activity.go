package executor

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

// activity is what pacing knows of a task before it runs.
type activity struct {
	onHost   bool // it calls a host, and so can see what goes on there
	fetches  bool // it only reads a file, and fails if there is none
	waits    bool // by itself, for what it needs
	inert    bool // it starts no daemon, so one that appears meanwhile is the host's own
	program  bool // it may talk to daemons, on any host
	cluster  bool // it may set pods starting
	service  bool // it manages a service
	starts   bool // a change that it reports means a daemon has been started or signalled
	restarts bool // it cuts short what a daemon is doing
}

var (
	// plainPrograms set no daemon to work, and see no other host. Service managers are judged by their verbs.
	plainPrograms = strings.Fields(`: [ awk basename cat cd chmod chown cp cut date df diff dirname echo exit false find grep head hostname
		id ln ls mkdir mv printf pwd rm sed service set sleep sort stat systemctl tail tar test touch tr true uname wc which whoami`)
	// clusterClients are the programs that hand work to Kubernetes.
	clusterClients = strings.Fields("helm kubeadm kubectl oc")
	signalling     = strings.Fields("kill killall pkill reload force-reload reload-or-restart start restart try-restart")
)

func activityOf(module routing.Module, args *value.Dict) activity {
	switch {
	case module.Is(spec.ManagesService):
		state := args.Text("state")
		return activity{onHost: true, service: true, starts: state != "" && state != "stopped", restarts: state == "restarted"}
	case module.Is(spec.RunsCommand):
		return commandActivity(args, module.Is(spec.InShell))
	case module.Is(spec.FetchesFile):
		return activity{onHost: true, fetches: true}
	case module.Kind == routing.Foreign, module.Is(spec.TalksToDaemons):
		return activity{onHost: true, program: true, cluster: module.Is(spec.FeedsCluster)}
	case module.Is(spec.OnlyFiles):
		return activity{onHost: true, inert: true}
	case module.Is(spec.Waits):
		return activity{onHost: true, waits: true}
	}
	return activity{onHost: !module.Is(spec.ControllerOnly)}
}

func commandActivity(args *value.Dict, inShell bool) activity {
	line := args.Text(spec.RawParams) + args.Text("cmd") + strings.Join(value.Strings(args.Get("argv")), " ")
	a := activity{onHost: true}
	programs := shlex.Programs(line)
	a.program = slices.ContainsFunc(programs, func(name string) bool { return !slices.Contains(plainPrograms, name) })
	a.fetches = slices.Equal(programs, []string{"cat"}) && !(inShell && strings.Contains(line, ">"))
	a.cluster = slices.ContainsFunc(programs, func(name string) bool { return slices.Contains(clusterClients, name) })
	mayStart := a.program || slices.Contains(programs, "systemctl") || slices.Contains(programs, "service")
	a.inert = !mayStart && !strings.Contains(line, "&") && !slices.Contains(programs, "find") // which has -exec
	if mayStart {
		for word := range strings.FieldsSeq(line) {
			a.starts = a.starts || slices.Contains(signalling, strings.TrimSuffix(word, ";"))
			a.restarts = a.restarts || strings.HasSuffix(strings.TrimSuffix(word, ";"), "restart")
		}
	}
	return a
}
