package spec

import (
	"slices"
	"strings"
)

// Trait is something that is true of a module, or a set of such things.
type Trait uint64

// The traits. A module that lacks one is assumed to do the riskier thing.
const (
	// What it does on a host.
	ReadOnly         Trait = 1 << iota // never changes a host
	OnlyFiles                          // changes files, and starts no daemon
	FetchesFile                        // only reads a file, and fails if there is none
	Waits                              // by itself, for what it needs
	SelfContained                      // runs no program that a role would have to install
	RunsCommand                        // the user's line, from the free form, cmd or argv
	InShell                            // and a shell reads that line
	RunsScript                         // a file from the controller
	ManagesService                     // by the options state and enabled
	InstallsPackages                   // or their sources or keys, unless state says otherwise
	MakesPath                          // of the kind that state names
	WritesSource                       // to dest, from src or content
	RendersSource                      // and src is a template
	Downloads                          // from url to dest
	Unpacks                            // an archive into dest
	TalksToDaemons                     // on any host
	FeedsCluster                       // hands work to Kubernetes
	WritesController                   // may make files on the controller
	AnyFacts                           // returns facts whose names are not known
	GathersFacts                       // the host's general ones

	// How it is run.
	NoCheckMode     // is skipped in check mode
	Isolated        // needs a fresh process, because Go caches resolver, CA and proxy settings
	Forwards        // takes arguments that it does not list
	Verbatim        // stdout and stderr come from the user's own program, and are data even when it fails
	NoInvocation    // its result has no echo of its arguments
	Unlogged        // leaves no line in the host's log
	PollsJob        // reads the status of a background job
	ControllerOnly  // never reaches a host, so needs no connection
	NoAgent         // needs only a shell on the host
	Relays          // an action that only reads on the controller, and then calls modules
	Foreground      // needs the controller until it ends, so cannot be a background job
	OncePerPlay     // runs for the first host alone
	Forgivable      // before 2.19, failed_when and until get to judge the action's own errors
	ReportsRefusals // at every level, they get to judge a missing or bad argument
	TerseRefusals   // names an unknown option in fewer words than a module does
	SkipIsFinal     // until is not tried after it skips itself
	CreatesIsFinal  // the same at the levels with CreatesEndsRetries

	// How it runs over an overlay. With neither, it runs in check mode and knows nothing of earlier tasks.
	Overlaid  // does all of its work there
	Remembers // runs in check mode, but reads there what earlier tasks would have done, and leaves what it would do

	// What it does to the run.
	Guard          // exists to stop a host
	Prints         // exists to show its result
	Prompts        // may ask the user
	SetsVariables  // named by its arguments
	LoadsVariables // from files
	JoinsGroup     // puts its host in one
	AddsHost       // to the inventory

	// The flow keywords, which the expander and the scheduler carry out.
	Includes  // loads tasks when a host gets there
	Imports   // loads them with the playbook
	OfRole    // either one names a role
	OfPlays   // or a playbook
	PassesAll // the old include, which hands its keywords and its other arguments on
	Steers    // meta
	EndsRole  // follows a role's last task
)

// Has reports whether t has any of the traits.
func (t Trait) Has(traits Trait) bool { return t&traits != 0 }

// OfForeign guesses the traits of a module that gplay does not have. own is the one that it replaces, or nil.
func OfForeign(name string, own *Spec) Trait {
	switch {
	case own != nil:
		return own.Traits &^ (ControllerOnly | Prints | OncePerPlay | Overlaid | Remembers)
	case strings.HasSuffix(name, "_facts"):
		return ReadOnly | AnyFacts
	case strings.HasSuffix(name, "_info"):
		return ReadOnly
	case name == "k8s" || name == "kube" || name == "helm" || name == "oc":
		return FeedsCluster
	case name == "zypper_repository":
		return InstallsPackages
	}
	return 0
}

// Ansible's grammar goes by the name as it is written, before that is resolved.
var (
	freeForm  = strings.Fields("command shell raw script win_command win_shell")
	takesText = slices.Concat(freeForm, strings.Fields(
		"include include_vars include_tasks include_role import_tasks import_role add_host group_by set_fact meta"))
)

// IsFreeForm reports whether a k=v pair after a short name belongs to a command, unless it is one of a few options.
func IsFreeForm(name string) bool { return slices.Contains(freeForm, name) }

// TakesText reports whether text that is no k=v pair may follow a short name.
func TakesText(name string) bool { return slices.Contains(takesText, name) }
