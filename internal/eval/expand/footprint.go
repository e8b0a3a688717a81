package expand

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

var (
	// basePrograms are on every host, and run no other program.
	basePrograms = strings.Fields(`: [ awk cat cd chmod chown cp cut date echo exit false grep head id ip kill ln ls mkdir mv pkill
		printf rm rmdir sed set sleep sort stat systemctl tail test touch tr true umount wc`)
	// An archive that is unpacked in one of these may put a program on the PATH.
	programFolders = strings.Fields("/ /bin /sbin /usr /usr/bin /usr/sbin /usr/local /usr/local/bin /usr/local/sbin")

	expression = regexp.MustCompile(`\{\{.*?\}\}`)
	removal    = regexp.MustCompile(`^\s*(rm|rmdir)\s[^;|&$` + "`" + `\n]*$`)
	homeFolder = regexp.MustCompile(`^(~|\$HOME|/root|/home/[^/]+)(/|$)`)
	// These read a file on the controller, which may be the host, or a variable whose name is data.
	readsFile        = regexp.MustCompile(lookupCall.String() + `|\bis\s+(not\s+)?(exists|file|directory|link)\b`)
	readsAnyVariable = regexp.MustCompile(`\(\s*['"][\w.]*\b(vars|varnames|template|extract)['"]|\b(host)?vars\s*(\[[^'"]|\|)|\|\s*extract\b`)
)

// footprint is what a role installs.
type footprint struct {
	paths    []string
	sources  []string // what it copies from the controller, which may be the host
	software bool     // packages, services or unpacked programs, whose paths cannot be told
	anywhere bool     // a path that depends on the run
}

func (f *footprint) isEmpty() bool { return len(f.paths) == 0 && !f.software && !f.anywhere }

// add records what a task installs. It reports false if the task does anything else.
func (f *footprint) add(v staticView) bool {
	// is reports whether an option is certain to have one of the values. An empty one stands for its absence.
	is := func(option string, allowed ...string) bool {
		values, known := v.texts(option)
		if len(values) == 0 {
			values = []string{""}
		}
		return known && !slices.ContainsFunc(values, func(text string) bool { return !slices.Contains(allowed, strings.ToLower(text)) })
	}
	isOff := func(option string) bool { return is(option, "", "false", "no") }
	switch {
	case v.Module.Kind == routing.Foreign || len(v.ArgsTemplates) > 0 || !isOff("backup"):
		return false
	case v.Is(spec.InstallsPackages):
		f.software = true
		return is("state", "", "present", "installed", "latest") && isOff("upgrade") && isOff("autoremove")
	case v.Is(spec.ManagesService):
		f.software = true
		return (is("state", "", "started") || v.Handler && is("state", "restarted", "reloaded")) && is("enabled", "", "true", "yes") && isOff("masked")
	case v.Is(spec.MakesPath):
		f.addPaths(v)
		return is("state", "directory", "link")
	case v.Is(spec.WritesSource):
		f.addPaths(v)
		sources, _ := v.texts("src")
		f.sources = append(f.sources, sources...)
		return isOff("remote_src")
	case v.Is(spec.Downloads):
		f.addPaths(v)
		urls, _ := v.texts("url")
		return !slices.ContainsFunc(urls, func(url string) bool { return strings.HasPrefix(url, "file:") })
	case v.Is(spec.Unpacks):
		f.addPaths(v)
		return true
	}
	return false
}

func (f *footprint) addPaths(v staticView) {
	paths, known := v.texts("dest", "path", "name")
	f.anywhere = f.anywhere || !known
	for _, installed := range paths {
		installed = path.Clean(installed)
		f.paths = append(f.paths, installed)
		f.software = f.software || !v.Is(spec.MakesPath) && slices.Contains(programFolders, installed)
	}
}

// needs is what tasks may count on an earlier role for.
type needs struct {
	variables   []string
	words       []string // of their arguments, each of which may be a path or a program
	removes     []string // the same, of the tasks that only remove paths
	commands    []string // the programs that they run, by name
	programs    bool     // they run one that not every host has
	anyVariable bool     // they read one whose name cannot be told
	anything    bool     // they cannot be seen into
}

func (n *needs) add(more needs) {
	n.variables, n.words = append(n.variables, more.variables...), append(n.words, more.words...)
	n.commands, n.removes = slices.Concat(n.commands, more.commands), slices.Concat(n.removes, more.removes)
	n.anyVariable = n.anyVariable || more.anyVariable
	n.programs, n.anything = n.programs || more.programs, n.anything || more.anything
}

// isMetBy reports whether a role sets or installs anything that is needed.
func (n *needs) isMetBy(s *survey) bool {
	switch {
	case n.anything, n.programs && s.installs.software, s.installs.anywhere && (n.programs || len(n.words) > 0):
		return true
	case n.anyVariable && len(s.sets) > 0, slices.ContainsFunc(n.variables, func(name string) bool { return re.FnmatchAny(name, s.sets) }):
		return true
	}
	base := s.context.Vars.Play.BaseDir
	names := func(words []string, file string) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			return leadsTo(word, file) || leadsTo(fromHome(word, base), fromHome(file, base))
		})
	}
	// A copy of what is about to go is a backup.
	if slices.ContainsFunc(s.installs.sources, func(source string) bool { return names(slices.Concat(n.removes, n.words), path.Clean(source)) }) {
		return true
	}
	return slices.ContainsFunc(s.installs.paths, func(installed string) bool {
		isOnPath := slices.Contains(programFolders, path.Dir(installed))
		return isOnPath && slices.Contains(n.commands, path.Base(installed)) || names(n.words, installed)
	})
}

// fromHome spells a path from ~ if it is relative, or is in a folder that relative paths may start from.
func fromHome(name, playbookDir string) string {
	if rest, inside := strings.CutPrefix(name+"/", playbookDir+"/"); inside {
		name = rest
	}
	if name = homeFolder.ReplaceAllString(name, ""); path.IsAbs(name) {
		return name
	}
	return path.Join("~", name)
}

// leadsTo reports whether a word may name an installed path, something in it, or a folder above it.
func leadsTo(word, installed string) bool {
	if wildcard := strings.IndexAny(word, "*?[$"); wildcard >= 0 {
		start := word[:wildcard]
		return start != "" && (strings.HasPrefix(installed, start) || strings.HasPrefix(start, installed+"/")) || path.Base(word) == path.Base(installed)
	}
	word = path.Clean(word)
	return strings.HasPrefix(word+"/", installed+"/") || strings.HasPrefix(installed, word+"/")
}

// usesOf finds the paths and programs that a task may use. Removing a path is no use of it.
func (s *survey) usesOf(v staticView) (n needs) {
	if s.brief {
		return n
	}
	commands, commandsKnown := v.texts(spec.RawParams, "cmd")
	isRemoval := commandsKnown && len(commands) > 0 && !slices.ContainsFunc(commands, func(line string) bool { return !removal.MatchString(line) })
	switch states, _ := v.texts("state"); {
	case v.Module.Kind == routing.Foreign, v.Is(spec.RunsScript):
		return needs{anything: true}
	case v.Is(spec.MakesPath) && slices.Equal(slices.Compact(states), []string{"absent"}), isRemoval:
		return needs{removes: wordsOf(s.textsOf(v))}
	case v.Is(spec.ManagesService | spec.InstallsPackages):
		if slices.ContainsFunc(states, func(state string) bool { return state == "stopped" || state == "absent" }) {
			return n
		}
		n.programs = true // a service that is started needs its program
	case v.Is(spec.RunsCommand):
		if written, isText := value.Text(v.Args.Get(spec.RawParams)); !commandsKnown && isText {
			commands = []string{written}
		}
		if argv, known := v.texts("argv"); len(commands) == 0 && known && len(argv) > 0 {
			commands = argv[:1]
		}
		n.anything = len(commands) == 0
		for _, line := range commands {
			if !commandsKnown {
				line = expression.ReplaceAllString(line, "{{}}")
			}
			for _, name := range shlex.Programs(line) {
				n.commands = append(n.commands, name)
				n.programs = n.programs || !slices.Contains(basePrograms, name)
				n.anything = n.anything || value.HasTemplateSyntax(name)
			}
		}
	default:
		n.programs = !v.Is(spec.SelfContained | spec.Steers)
	}
	n.words = wordsOf(s.textsOf(v))
	if n.programs { // one such as sudo or sh may run any of its arguments
		n.commands = append(n.commands, n.words...)
	}
	return n
}

// readsOf finds the variables that a task's templates and conditionals read, and the paths that they may look at.
func readsOf(v staticView) needs {
	r := v.reach(v.references())
	r.note(v.Keywords)
	n := needs{variables: r.names, anyVariable: slices.ContainsFunc(r.texts, readsAnyVariable.MatchString)}
	if strings.HasPrefix(v.LoopKey, "with_file") || v.LoopKey == "with_lines" || slices.ContainsFunc(r.texts, readsFile.MatchString) {
		n.words = wordsOf(r.texts)
	}
	return n
}

func wordsOf(texts []string) (words []string) {
	for _, text := range texts {
		words = append(words, strings.FieldsFunc(text, endsWord)...)
	}
	return words
}

func endsWord(r rune) bool { return strings.ContainsRune(" \t\r\n\f'\"`;|&<>(){}=,:", r) }

// textsOf gives a task's arguments and environment. For one that cannot be evaluated, it gives all that it may be made of.
func (s *survey) textsOf(v staticView) []string {
	var r reached
	raws := v.Args.Values()
	for _, template := range v.ArgsTemplates {
		raws = append(raws, template)
	}
	for _, item := range v.Environment {
		raws = append(raws, item.Value)
	}
	for _, raw := range raws {
		if values, known := v.values(raw); known {
			r.note(value.NewList(values...))
			continue
		}
		sources := value.NewList(raw)
		for _, t := range append(slices.Clip(s.includes), v.Task) {
			sources.Items = append(sources.Items, t.Keywords.Get(t.LoopKey))
		}
		r.note(sources)
		r.texts = append(r.texts, v.reach(templating.References(sources)).texts...)
	}
	return r.texts
}
