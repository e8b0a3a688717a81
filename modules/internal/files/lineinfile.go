package files

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type lineinfileArgs struct {
	editOptions
	oldFollow
	State        string  `arg:"state,choices=absent|present,default=present" doc:"Whether the line must be there."`
	Line         *string `arg:"line,aliases=value" doc:"The line."`
	Regexp       *string `arg:"regexp,aliases=regex" doc:"Finds the line to replace, which is the last that matches, or the lines to remove."`
	SearchString *string `arg:"search_string" doc:"Like regexp, but plain text that a line contains."`
	Backrefs     bool    `arg:"backrefs" doc:"line may refer to the groups of regexp. With no match the file is left alone."`
	FirstMatch   bool    `arg:"firstmatch" doc:"Take the first line that matches and not the last."`
	Create       bool    `arg:"create" doc:"Make the file and its folders if they are missing."`
	placement
}

func lineinfileModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:    "ansible.builtin.lineinfile",
		Summary: "Adds, replaces or removes one line of a file.",
		Returns: validatorKeys("backup", "found", "rc"),
		MutuallyExclusive: [][]string{
			{"insertbefore", "insertafter"}, {"regexp", "search_string"}, {"backrefs", "search_string"},
		},
		Withdrawn: followWithdrawn("lineinfile"),
		Traits:    spec.OnlyFiles | spec.SelfContained | spec.Overlaid,
	}, runLineinfile)
}

func runLineinfile(ctx context.Context, t *kit.Task, args *lineinfileArgs) (kit.Result, error) {
	file, err := args.open(ctx, t)
	if err != nil {
		return file.result, err
	}
	if t.Level.EditsAsText {
		file.unifyNewlines()
	}
	file.follow = args.Follow
	re, err := args.pattern(t)
	if err != nil {
		return nil, err
	}
	lines, msg := file.lines(), ""
	switch {
	case args.State == "absent" && !file.exists:
		return kit.Result{"msg": "file not present"}, nil
	case args.State == "absent":
		count := len(lines)
		if lines = slices.DeleteFunc(lines, args.matcher(re)); len(lines) < count {
			msg = fmt.Sprintf("%d line(s) removed", count-len(lines))
		}
		file.result["found"] = count - len(lines)
	case !file.exists && !args.Create:
		return file.missing("Destination")
	default:
		if lines, msg, err = args.put(t, lines, re); err != nil {
			return nil, err
		}
	}
	file.result["backup"] = ""
	return file.save(ctx, lines, msg, "backup")
}

// pattern checks the options that find a line, and compiles regexp if that is one of them.
func (args *lineinfileArgs) pattern(t *kit.Task) (*linePattern, error) {
	switch present := args.State == "present"; {
	case present && args.Backrefs && args.Regexp == nil:
		return nil, kit.Failf("regexp is required with backrefs=true")
	case present && args.Line == nil:
		return nil, kit.Failf("line is required with state=present")
	case args.Line == nil && args.Regexp == nil && args.SearchString == nil:
		return nil, kit.Failf("one of line, search_string, or regexp is required with state=absent")
	}
	const matchesAll = "is an empty string, which will match every line in the file. " +
		"This may have unintended consequences, such as replacing the last line in the file rather than appending."
	if args.Regexp != nil && *args.Regexp == "" {
		t.Warnf("The regular expression %s If this is desired, use '^' to match every line in the file and avoid this warning.", matchesAll)
	} else if args.SearchString != nil && *args.SearchString == "" {
		t.Warnf("The search string %s", matchesAll)
	}
	if args.Regexp == nil {
		return nil, nil
	}
	return compileLinePattern(t, "regexp", *args.Regexp)
}

func (args *lineinfileArgs) matcher(re *linePattern) func(line string) bool {
	switch {
	case re != nil:
		return re.matches
	case args.SearchString != nil:
		return func(line string) bool { return strings.Contains(line, *args.SearchString) }
	}
	return args.isLine
}

func (args *lineinfileArgs) isLine(line string) bool {
	return strings.TrimRight(line, "\r\n") == *args.Line
}

func (args *lineinfileArgs) put(t *kit.Task, lines []string, re *linePattern) (edited []string, msg string, err error) {
	line := *args.Line
	at := -1
	if re != nil || args.SearchString != nil {
		at = findLine(lines, args.FirstMatch, args.matcher(re))
	}
	place, err := args.position(t, lines, args.FirstMatch)
	if err != nil {
		return nil, "", err
	}
	if at >= 0 && args.Backrefs {
		if line, err = re.expand(line, lines[at]); err != nil {
			return nil, "", kit.Failf("line is not a valid replacement: %v", err)
		}
	} else if at < 0 && args.FirstMatch && !args.atStart() {
		// The line counts as there only up to its place.
		at = findLine(lines[:min(place+1, len(lines))], false, args.isLine)
	} else if at < 0 {
		at = findLine(lines, false, args.isLine)
	}
	switch {
	case at >= 0 && lines[at] != withNewline(line):
		lines[at] = withNewline(line)
		return lines, "line replaced", nil
	case at >= 0 || args.Backrefs:
		return lines, "", nil
	}
	return insertLines(lines, place, line+"\n"), "line added", nil
}
