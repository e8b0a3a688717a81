package plan

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/transport"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/internal/run/executor"
)

// This file guesses how far a task reaches that was not carried out. It may make anything that is not there yet.
// Of what is there, it is taken to change only what it names.

var (
	// readers change nothing, apart from where their output is sent.
	readers = strings.Fields(`: [ [[ basename cat cd cmp cut df diff dig dirname du echo egrep exit false free getent grep head id jq ls
		lsblk lsmod md5sum nproc nslookup pgrep ping ping6 printf ps pwd readlink realpath set sha1sum sha256sum sleep ss stat tail test tr true uname
		uptime wc which whoami`)
	// kernelTools change only what these paths show.
	kernelTools = map[string]string{"modprobe": "/proc /sys", "rmmod": "/proc /sys", "swapoff": "/proc/swaps", "swapon": "/proc/swaps", "sysctl": "/proc/sys"}
	// questions are the first arguments with which any program only reports.
	questions = strings.Fields("--version -version version is-active is-enabled is-failed")
	// fileTools change only the files that they are given.
	fileTools = strings.Fields("chgrp chmod chown cp install ln mkdir mv rm rmdir sed tee touch truncate")
	// pathOptions and nameOptions say what a module works on.
	pathOptions = strings.Fields("dest destfile path name home creates removes")
	nameOptions = strings.Fields("name names pkg package user service unit")

	// A placeholder has blanks, and so is first made a wildcard.
	wordEnds   = strings.NewReplacer(jinja.Placeholder, "*", "\\\n", " ")
	statements = strings.NewReplacer(jinja.Placeholder, "*", "\\\n", " ", ">&", " ", "&>", " > ", ">", " > ", ";", "\n", "|", "\n", "&", "\n", "(", "\n", ")", "\n", "`", "\n")
)

// wordsOf splits a text wherever a path or a name may end. Quotes are not heeded, so it may give more than those.
func wordsOf(text string) []string {
	return strings.FieldsFunc(wordEnds.Replace(text), func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`;|&<>()=,", r) })
}

// knownPart cuts a path before the first name that has a wildcard or a variable.
func knownPart(name string) string {
	name = wordEnds.Replace(name)
	if i := strings.IndexAny(name, "*?[{$"); i >= 0 {
		return path.Dir(name[:i] + "x")
	}
	return path.Clean(name)
}

// argumentText returns all the text in a task's arguments.
func argumentText(args *value.Dict) string {
	var texts []string
	value.MapTexts(args.Clone(), func(text string) string {
		texts = append(texts, text)
		return text
	})
	return strings.Join(texts, "\n")
}

// moduleWord stands for a module with its subject among a machine's words.
func moduleWord(p *executor.Pass) string {
	return p.Module.Name + ":" + strings.Join(wordsOf(strings.Join(value.Strings(cmp.Or(p.Args.Get("name"), p.Args.Get("repo"))), " ")), "+")
}

func commandLine(args *value.Dict) string {
	return strings.TrimSpace(cmp.Or(args.Text(spec.RawParams), args.Text("cmd"), shlex.Join(value.Strings(args.Get("argv")))))
}

// reach is what a task may have done.
type reach struct {
	overlay.Unknown
	programs  []string
	kernel    []string // paths, as in kernelTools
	home, dir string   // where ~ and relative paths start
}

func newReach(t *turn, to remote.Target) *reach {
	login := cmp.Or(to.User, transport.LocalUser())
	r := &reach{Unknown: overlay.Unknown{Task: t.title}, home: "~" + login, dir: "~" + login}
	if to.Become.Method != "" {
		r.home = "~" + cmp.Or(to.Become.User, "root")
	}
	if to.Local {
		r.dir = t.pass.Task.Task.Context.Vars.Play.BaseDir
	}
	return r
}

func (r *reach) resolve(name string) string {
	for _, home := range []string{"~", "$HOME", "${HOME}"} {
		if rest, isInHome := strings.CutPrefix(name+"/", home+"/"); isInHome {
			return path.Join(r.home, rest)
		}
	}
	if path.IsAbs(name) || strings.HasPrefix(name, "~") {
		return name
	}
	return path.Join(r.dir, name)
}

// addPath blurs a path. One of which not even the start is known may be anything new.
func (r *reach) addPath(name string) {
	if name = wordEnds.Replace(name); name == "" || strings.HasPrefix(name, "/dev/") {
		return
	}
	if strings.HasPrefix(name, "*") || strings.HasPrefix(name, "$") && r.resolve(name) == path.Join(r.dir, name) {
		r.Anything = true
	} else if known := knownPart(r.resolve(name)); !slices.Contains(r.Paths, known) {
		r.Paths = append(r.Paths, known)
	}
}

// addScript takes in each command of a shell's text. harmless says that its task reports no change.
func (r *reach) addScript(text string, harmless bool) {
	for statement := range strings.Lines(statements.Replace(text)) {
		command, redirections, _ := strings.Cut(statement, ">")
		for target := range strings.SplitSeq(redirections, ">") {
			if words := wordsOf(target); len(words) > 0 {
				r.addPath(words[0])
				command += " " + strings.Join(words[1:], " ")
			}
		}
		if programs := shlex.Programs(command); len(programs) > 0 {
			words := wordsOf(command)
			at := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == programs[0] })
			r.addCommand(programs[0], words[at+1:], harmless)
		}
	}
}

func (r *reach) addCommand(program string, arguments []string, harmless bool) {
	isFileTool := func(word string) bool { return slices.Contains(fileTools, path.Base(word)) }
	switch {
	case program == "cd" && len(arguments) > 0:
		r.dir = r.resolve(arguments[0])
	case slices.Contains(readers, program), len(arguments) > 0 && slices.Contains(questions, arguments[0]):
	case kernelTools[program] != "":
		r.kernel, r.programs = append(r.kernel, strings.Fields(kernelTools[program])...), append(r.programs, program)
	case program == "sed" && !slices.ContainsFunc(arguments, editsInPlace):
	case isFileTool(program):
		operands := slices.DeleteFunc(slices.Clone(arguments), func(word string) bool { return word[0] == '-' })
		if program == "cp" && len(operands) == 2 && len(arguments) < 4 && !slices.Contains(arguments, "-t") {
			operands = operands[1:]
		}
		for _, operand := range operands {
			r.addPath(operand)
		}
	case harmless && !slices.ContainsFunc(arguments, isFileTool):
		r.Anything = true
	default:
		r.Anything, r.programs = true, append(r.programs, program)
		for _, word := range arguments {
			if isPath := strings.ContainsAny(word, "/.") || slices.ContainsFunc(arguments, isFileTool); isPath && word[0] != '-' && !strings.Contains(word, "://") {
				r.addPath(word)
			}
			r.Words = append(r.Words, strings.TrimSuffix(word, ".service"))
		}
	}
}

func editsInPlace(word string) bool {
	return strings.HasPrefix(word, "--in-place") || word[0] == '-' && !strings.HasPrefix(word, "--") && strings.Contains(word, "i")
}

// leaveUnseen tells later tasks what one may have done that the overlay does not have.
func (g *Planner) leaveUnseen(ctx context.Context, t *turn) {
	p, f := t.pass, t.pass.Forecast
	var machines []*machine
	if m := g.machineOf(ctx, t); m != nil {
		machines = []*machine{m}
	} else if p.Delegate == jinja.Placeholder {
		machines = g.everyMachine()
	}
	if p.Module.Is(spec.Includes) {
		g.leaveEverything(t.title, machines...)
		return
	}
	to, _ := f.Target() // without one there is no machine
	r := newReach(t, to)
	if dir := p.Args.Text("chdir"); dir != "" {
		r.dir = r.resolve(dir)
	}
	if p.Module.Is(commands) {
		r.addScript(commandLine(p.Args)+"\n"+t.script, !p.Changed && f.Doubt == "")
	} else {
		r.Anything, r.programs = !p.Module.Is(spec.OnlyFiles|spec.WritesController) || p.Args == nil, []string{moduleWord(p)}
	}
	for _, option := range pathOptions {
		if name := p.Args.Text(option); option != "name" || p.Module.Is(spec.OnlyFiles) || path.IsAbs(name) {
			r.addPath(name)
		}
	}
	for _, option := range nameOptions {
		r.Words = append(r.Words, wordsOf(strings.Join(value.Strings(p.Args.Get(option)), " "))...)
	}
	if p.Module.Is(spec.WritesController) {
		here := newReach(t, remote.Target{Login: remote.Login{Local: true}})
		here.addPath(p.Args.Text("dest"))
		if g.local.add(here.Unknown); p.Module.Is(spec.FetchesFile) {
			return
		}
	}
	for _, m := range machines {
		m.add(r.Unknown, r.programs...)
		m.blurKernel(t.title, r.kernel)
		if r.Anything && p.Module.Is(spec.OnlyFiles) {
			m.mayUndo(t.title)
		}
	}
	if r.Anything || len(r.Paths) > 0 {
		g.noteChange(t.title)
	}
}

// leaveEverything is for tasks that the plan cannot even list.
func (g *Planner) leaveEverything(title string, machines ...*machine) {
	for _, m := range machines {
		m.add(overlay.Unknown{Task: title, Paths: []string{"/"}, Anything: true})
	}
	g.noteChange(title)
}

func (g *Planner) noteChange(title string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.changed = title
}
