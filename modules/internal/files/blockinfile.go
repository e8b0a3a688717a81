package files

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type blockinfileArgs struct {
	editOptions
	State          string `arg:"state,choices=absent|present,default=present" doc:"Whether the block must be there."`
	Block          string `arg:"block,aliases=content" doc:"The text between the markers. If empty, the block is removed."`
	Marker         string `arg:"marker,default=# {mark} ANSIBLE MANAGED BLOCK" doc:"The line before and after the block. {mark} stands for marker_begin or marker_end."`
	MarkerBegin    string `arg:"marker_begin,default=BEGIN" doc:"{mark} in the opening marker."`
	MarkerEnd      string `arg:"marker_end,default=END" doc:"{mark} in the closing marker."`
	Create         bool   `arg:"create" doc:"Make the file and its folders if they are missing."`
	PrependNewline bool   `arg:"prepend_newline" doc:"Keep a blank line before the block, unless it starts the file."`
	AppendNewline  bool   `arg:"append_newline" doc:"Keep a blank line after the block, unless it ends the file."`
	placement
}

func blockinfileModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:              "ansible.builtin.blockinfile",
		Summary:           "Adds, updates or removes a block of lines between two markers.",
		Returns:           validatorKeys("backup_file", "rc"),
		MutuallyExclusive: [][]string{{"insertbefore", "insertafter"}},
		Traits:            spec.OnlyFiles | spec.SelfContained | spec.Overlaid,
	}, runBlockinfile)
}

func runBlockinfile(ctx context.Context, t *kit.Task, args *blockinfileArgs) (kit.Result, error) {
	file, err := args.open(ctx, t)
	switch {
	case err != nil:
		return file.result, err
	case !file.exists && !args.Create:
		return file.missing("Path")
	case !file.exists && args.State == "absent":
		return kit.Result{"msg": "File " + file.path + " not present"}, file.makeFolder()
	}
	if args.InsertAfter != nil && *args.InsertAfter == "BOF" {
		*args.InsertAfter = "(?:BOF)" // unlike lineinfile, this module takes the word for a pattern
	}
	begin := strings.ReplaceAll(args.Marker, "{mark}", args.MarkerBegin) + "\n"
	end := strings.ReplaceAll(args.Marker, "{mark}", args.MarkerEnd) + "\n"
	lines, at := cutBlock(file.lines(), begin, end)
	if at < 0 {
		if at, err = args.newPosition(t, lines); err != nil {
			return nil, err
		}
	}
	// Even with no block, the line before its place gets an ending.
	block, msg := "", "Block removed"
	if args.State == "present" && args.Block != "" {
		block, msg = begin+withNewline(args.Block)+end, "Block inserted"
	}
	lines = args.insert(lines, at, block)
	if !file.exists {
		file.create, msg = true, "File created"
	} else if kit.Spell(lines, file.text) {
		msg = ""
	}
	return file.save(ctx, lines, msg, "backup_file")
}

// cutBlock removes the block between two markers and returns where it was, or -1.
func cutBlock(lines []string, begin, end string) ([]string, int) {
	first := findLine(lines, false, func(line string) bool { return line == begin })
	last := findLine(lines, false, func(line string) bool { return withNewline(line) == end })
	if first < 0 || last < 0 {
		return lines, -1
	}
	return slices.Delete(lines, min(first, last), max(first, last)+1), min(first, last)
}

// newPosition lets an anchor with the (?m) flag span lines.
func (args *blockinfileArgs) newPosition(t *kit.Task, lines []string) (int, error) {
	anchor, err := args.anchor(t)
	if err != nil || anchor == nil || !hasMultilineFlag(anchor.re.String()) {
		return args.position(t, lines, false)
	}
	text := anchor.widen(strings.Join(lines, ""))
	match := anchor.re.Search(text)
	if match == nil {
		return len(lines), nil
	}
	offset := match.Start(0)
	if args.InsertAfter != nil {
		offset = match.End(0)
	}
	return min(args.beside(strings.Count(text[:offset], "\n")), len(lines)), nil
}

func hasMultilineFlag(pattern string) bool {
	rest, found := strings.CutPrefix(pattern, "(?")
	flags, _, _ := strings.Cut(rest, ")")
	return found && strings.Trim(flags, "aiLmsux") == "" && strings.Contains(flags, "m")
}

func (args *blockinfileArgs) insert(lines []string, at int, block string) []string {
	if args.State == "present" && args.PrependNewline && at > 0 && lines[at-1] != "\n" {
		block = "\n" + block
	}
	if args.State == "present" && args.AppendNewline && at < len(lines) && lines[at] != "\n" {
		block += "\n"
	}
	return insertLines(lines, at, block)
}
