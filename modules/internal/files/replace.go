package files

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type replaceArgs struct {
	editOptions
	oldFollow
	Regexp  string `arg:"regexp,required" doc:"What to replace. ^ and $ match at every line."`
	Replace string `arg:"replace" doc:"What every match becomes. It may refer to groups, as \\1 or \\g<name>."`
	After   string `arg:"after" doc:"Replace only after the first match of this regular expression, in which a dot matches a newline."`
	Before  string `arg:"before" doc:"Replace only before a match of this regular expression, in which a dot matches a newline."`
}

func replaceModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:      "ansible.builtin.replace",
		Summary:   "Replaces every match of a regular expression in a file.",
		Returns:   validatorKeys("backup_file", "rc"),
		Withdrawn: followWithdrawn("replace"),
		Traits:    spec.OnlyFiles | spec.SelfContained | spec.Overlaid,
	}, runReplace)
}

func runReplace(ctx context.Context, t *kit.Task, args *replaceArgs) (kit.Result, error) {
	file, err := args.open(ctx, t)
	if err != nil {
		return file.result, err
	} else if !file.exists {
		return file.missing("Path")
	} else if t.Level.EditsAsText {
		file.unifyNewlines()
	}
	file.result["rc"], file.follow = 0, args.Follow
	start, end := 0, len(file.text)
	if pattern := args.sectionPattern(); pattern != "" {
		section, err := compileOption("after or before", pattern, re.DotAll)
		if err != nil {
			return nil, err
		}
		match, group := section.Search(file.text), section.GroupIndex("subsection")
		if match == nil || match.Start(group) < 0 {
			file.result["msg"] = "Pattern for before/after params did not match the given file: " + pattern
			return file.result, nil
		}
		start, end = match.Start(group), match.End(group)
	}
	expr, err := compileOption("regexp", args.Regexp, re.Multiline)
	if err != nil {
		return nil, err
	}
	replaced, count, err := expr.SubInPieces(args.Replace, file.text[start:end])
	if err != nil {
		return nil, kit.Failf("Unable to process replace due to error: %v", err)
	}
	msg := ""
	if !kit.Spell(replaced, file.text[start:end]) {
		msg = fmt.Sprintf("%d replacements made", count)
	}
	pieces := slices.Concat([]string{file.text[:start]}, replaced, []string{file.text[end:]})
	if t.Diff {
		pieces = []string{strings.Join(pieces, "")}
	}
	result, err := file.save(ctx, pieces, msg, "backup_file")
	// Unlike the other edits, this one has a single diff, and only of the content.
	delete(result, "diff")
	if t.Diff && msg != "" {
		result["diff"] = kit.TextDiff(file.path, file.text, pieces[0])
	}
	return result, err
}

// sectionPattern matches the part of the file that after and before enclose, or is empty.
func (args *replaceArgs) sectionPattern() string {
	switch {
	case args.After != "" && args.Before != "":
		return args.After + "(?P<subsection>.*?)" + args.Before
	case args.After != "" || args.Before != "":
		return args.After + "(?P<subsection>.*)" + args.Before
	}
	return ""
}
