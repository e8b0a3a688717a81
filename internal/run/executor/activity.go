package executor

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/internal/run/action"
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
	fileModules    = strings.Fields("assemble blockinfile copy file ini_file lineinfile replace tempfile template")
	serviceModules = strings.Fields("service systemd systemd_service sysvinit")
	// plainPrograms set no daemon to work, and see no other host. Service managers are judged by their verbs.
	plainPrograms = strings.Fields(`: [ awk basename cat cd chmod chown cp cut date df diff dirname echo exit false find grep head hostname
		id ln ls mkdir mv printf pwd rm sed service set sleep sort stat systemctl tail tar test touch tr true uname wc which whoami`)
	// clusterClients are the programs and modules that hand work to Kubernetes.
	clusterClients = strings.Fields("helm k8s kube kubeadm kubectl oc")
	signalling     = strings.Fields("kill killall pkill reload force-reload reload-or-restart start restart try-restart")
)

func activityOf(module routing.Module, args *value.Dict) activity {
	switch name := module.Name; {
	case slices.Contains(serviceModules, name):
		state := args.Text("state")
		return activity{onHost: true, service: true, starts: state != "" && state != "stopped", restarts: state == "restarted"}
	case name == "command" || name == "shell" || name == "raw":
		return commandActivity(args, name != "command")
	case name == "slurp", name == "fetch":
		return activity{onHost: true, fetches: true}
	case module.Kind == routing.Foreign, name == "script", name == "uri", name == "get_url", name == "helm":
		return activity{onHost: true, program: true, cluster: slices.Contains(clusterClients, name)}
	case slices.Contains(fileModules, name):
		return activity{onHost: true, inert: true}
	case name == "wait_for", name == "wait_for_connection", name == "async_status":
		return activity{onHost: true, waits: true}
	}
	return activity{onHost: !action.All()[module.Name].ControllerOnly}
}

func commandActivity(args *value.Dict, inShell bool) activity {
	line := args.Text(playbook.RawParams) + args.Text("cmd") + strings.Join(value.Strings(args.Get("argv")), " ")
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
