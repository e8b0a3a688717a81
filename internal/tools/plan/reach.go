package plan

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/transport"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/shlex"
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
	fileTools = strings.Fields("chgrp chmod chown cp dd install ln mkdir mv rm rmdir sed tee touch truncate")
	// shells read a script from their input.
	shells = strings.Fields("ash bash dash ksh sh zsh")

	// inlineProgram matches sed or awk with its quoted program, whose slashes are no paths.
	inlineProgram = lazy.Regexp(`\b((?:sed|[gm]?awk)(?:\s+-\S+)*)\s+('[^']*'|"[^"]*")`)
	quotedWords   = lazy.Regexp(`"[^"\n]*"|'[^'\n]*'`)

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

// reach is what a task may have done.
type reach struct {
	overlay.Unknown
	programs  []string
	kernel    []string // paths, as in kernelTools
	home, dir string   // where ~ and relative paths start
	entered   bool     // the task itself has named dir
	mentioned []string // paths that may get to a program by a variable or a pipe
	indirect  bool     // one that writes is given something in that way
}

func newReach(t *turn, to remote.Target) *reach {
	login := cmp.Or(to.User, transport.LocalUser())
	r := &reach{Unknown: overlay.Unknown{Task: t.title}, home: "~" + login, dir: "~" + login}
	if to.Become.Method != "" {
		r.home = "~" + cmp.Or(to.Become.User, "root")
	} else if to.Local {
		r.home = cmp.Or(os.Getenv("HOME"), r.home)
	}
	if to.Local {
		r.dir = t.pass.Task.Task.Context.Vars.Play.BaseDir
	}
	return r
}

func (r *reach) enter(dir string) { r.dir, r.entered = r.resolve(dir), true }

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
	if r.indirect = r.indirect || strings.Contains(r.resolve(name), "$"); strings.HasPrefix(name, "*") || strings.HasPrefix(name, "$") && r.resolve(name) == path.Join(r.dir, name) {
		r.Anything = true
	} else if known := knownPart(r.resolve(name)); !slices.Contains(r.Paths, known) {
		r.Paths = append(r.Paths, known)
	}
}

// addScript takes in each command of a shell's text. harmless says that its task reports no change.
func (r *reach) addScript(text string, harmless bool) {
	text = inlineProgram().ReplaceAllStringFunc(text, func(found string) string {
		parts := inlineProgram().FindStringSubmatch(found)
		if strings.Contains(parts[1], "awk") && (strings.Contains(found, ">") || strings.Contains(found, "system")) {
			return found
		}
		return parts[1] + " -"
	})
	for statement := range strings.Lines(statements.Replace(text)) {
		command, redirections, _ := strings.Cut(statement, ">")
		for target := range strings.SplitSeq(redirections, ">") {
			if words := wordsOf(target); len(words) > 0 {
				r.addPath(words[0])
				command += " " + strings.Join(words[1:], " ")
			}
		}
		words, programs := wordsOf(command), shlex.Programs(command)
		if len(programs) == 0 {
			r.mention(words)
			continue
		}
		at := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == programs[0] })
		if r.mention(words[:max(at, 0)]); slices.Contains([]string{"echo", "export", "find", "for", "grep", "ls", "printf"}, programs[0]) {
			r.mention(words[at+1:])
		}
		r.addCommand(programs[0], words[at+1:], harmless)
	}
	for _, name := range r.mentioned {
		if r.indirect {
			r.addPath(name)
		}
	}
	for _, quoted := range quotedWords().FindAllString(text, -1) { // a path with blanks has been cut at the first
		if words := wordsOf(quoted); len(words) > 1 && slices.Contains(r.Paths, knownPart(r.resolve(words[0]))) {
			r.addPath(quoted[1 : len(quoted)-1])
		}
	}
}

func looksLikePath(word string) bool {
	return strings.ContainsAny(word, "/.") && word[0] != '-' && !strings.Contains(word, "://")
}

func (r *reach) mention(words []string) {
	for _, word := range words {
		if looksLikePath(word) && word != "/" {
			r.mentioned = append(r.mentioned, r.resolve(word))
		}
	}
}

func (r *reach) addCommand(program string, arguments []string, harmless bool) {
	isFileTool := func(word string) bool { return slices.Contains(fileTools, path.Base(word)) }
	switch {
	case program == "cd" && len(arguments) > 0:
		r.enter(arguments[0])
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
		if r.entered && r.dir != "/" {
			r.addPath(r.dir)
		}
		for _, word := range arguments {
			if looksLikePath(word) || word[0] != '-' && slices.ContainsFunc(arguments, isFileTool) {
				r.addPath(word)
			}
			r.indirect = r.indirect || program == "xargs" || word[0] == '$'
			r.Words = append(r.Words, strings.TrimSuffix(word, ".service"))
		}
	}
}

func editsInPlace(word string) bool {
	return strings.HasPrefix(word, "--in-place") || word[0] == '-' && !strings.HasPrefix(word, "--") && strings.Contains(word, "i")
}
