package files

import (
	"context"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type iniFileArgs struct {
	Path             string   `arg:"path,required,aliases=dest" doc:"The INI file."`
	Section          string   `arg:"section" doc:"The section, which is added if need be. If not given, the lines before the first section."`
	SectionHasValues []any    `arg:"section_has_values" doc:"Chooses among sections of one name: a list of option with value or values, all of which the section must have."`
	Option           string   `arg:"option" doc:"The option. If not given, the task is about the whole section."`
	Value            *string  `arg:"value" doc:"The option's value."`
	Values           []string `arg:"values" doc:"The values of an option that is repeated."`
	State            string   `arg:"state,choices=absent|present,default=present" doc:"Whether the option or section must be there."`
	Exclusive        bool     `arg:"exclusive,default=true" doc:"Remove the option's other values. With state absent, remove it whatever its value."`
	NoExtraSpaces    bool     `arg:"no_extra_spaces" doc:"Write no blanks around the equals sign."`
	IgnoreSpaces     bool     `arg:"ignore_spaces" doc:"Leave a line alone that differs only in the blanks around the equals sign."`
	AllowNoValue     bool     `arg:"allow_no_value" doc:"Allow an option that has no value and no equals sign."`
	ModifyInactive   bool     `arg:"modify_inactive_option,default=true" doc:"Take over a line where the option is commented out."`
	Create           bool     `arg:"create,default=true" doc:"Make the file and its folders if they are missing."`
	Follow           bool     `arg:"follow" doc:"Write through a link, and do not replace it."`
	Backup           bool     `arg:"backup" doc:"Keep the old file beside the new one, under a name with the time in it."`
	kit.FileOptions
}

func iniFileModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:              "community.general.ini_file",
		Summary:           "Sets or removes an option or section of an INI file, and keeps the rest as it is.",
		Returns:           kit.WithPathKeys("path", "backup_file", "rc"),
		MutuallyExclusive: [][]string{{"value", "values"}},
		Traits:            spec.OnlyFiles | spec.Overlaid,
	}, runIniFile)
}

func runIniFile(ctx context.Context, t *kit.Task, args *iniFileArgs) (kit.Result, error) {
	if args.Value != nil {
		args.Values = []string{*args.Value}
	}
	if args.State == "present" && args.Option != "" && !args.AllowNoValue && len(args.Values) == 0 {
		return nil, kit.Failf("Parameter 'value(s)' must be defined if state=present and allow_no_value=False.")
	}
	conditions, err := args.conditions()
	if err != nil {
		return nil, err
	}
	options := editOptions{Path: args.Path, Encoding: "utf-8", onlyText: true, writeOptions: writeOptions{Backup: args.Backup, FileOptions: args.FileOptions}}
	file, err := options.open(ctx, t)
	if err != nil {
		return file.result, err
	} else if !file.exists && !args.Create {
		return kit.Result{"rc": rcMissing}, kit.Failf("Destination %s does not exist!", file.path)
	}
	if err := file.makeFolder(); err != nil && !t.Disk.Exists(sys.Dir(file.path)) {
		return nil, err
	}
	if t.Check {
		options.FileOptions = kit.FileOptions{} // this module does not compare attributes in check mode
	}
	file.text = strings.TrimPrefix(file.text, "\ufeff")
	file.unifyNewlines()
	before := withNewline(file.text)
	lines := slices.Collect(strings.Lines(before))
	if start, _ := args.findSection(lines, conditions); start >= 0 && args.State == "present" &&
		args.Option == "" && len(args.Values) > 0 && args.Exclusive && !args.AllowNoValue {
		return nil, kit.Failf("a value needs an option to be set in")
	}
	lines, msg := args.edit(lines, conditions)
	text := strings.Join(lines, "")
	if text == before {
		if msg = "OK"; file.text == "" {
			text = ""
		}
	}
	if file.follow = args.Follow; !args.Follow && text != file.text && t.Disk.IsLink(file.path) {
		file.target = file.path
	}
	if args.Follow {
		file.backupOf = file.target
	}
	if args.Backup && !file.exists && text != "" && !t.Check {
		file.result["backup_file"] = ""
	}
	result, err := file.save(ctx, []string{text}, msg, "backup_file")
	if diffs, _ := result["diff"].([]any); len(diffs) > 0 {
		result["diff"] = diffs[0] // of the content alone
	}
	result["path"], result["msg"] = file.path, msg
	return t.DescribePath(ctx, result, file.path), err
}

// iniCondition is one entry of section_has_values. With no values, any will do.
type iniCondition struct {
	option string
	values []string
}

func (args *iniFileArgs) conditions() (conditions []iniCondition, err error) {
	for _, item := range args.SectionHasValues {
		entry, _ := item.(*value.Dict)
		if entry.Text("option") == "" || entry.Get("value") != nil && entry.Get("values") != nil {
			return nil, kit.Failf("each entry of section_has_values needs an option, and at most one of value and values")
		}
		values := append(value.Strings(entry.Get("value")), value.Strings(entry.Get("values"))...)
		conditions = append(conditions, iniCondition{entry.Text("option"), values})
	}
	return conditions, nil
}

// iniLine is a line that names an option.
type iniLine struct {
	value     string
	commented bool
}

func parseIniLine(line, option string) (parsed iniLine, ok bool) {
	rest := strings.TrimLeft(line, " \t")
	if parsed.commented = strings.HasPrefix(rest, "#") || strings.HasPrefix(rest, ";"); parsed.commented {
		rest = strings.TrimLeft(rest[1:], " \t")
	}
	rest, named := strings.CutPrefix(strings.TrimSuffix(rest, "\n"), option)
	rest, assigned := strings.CutPrefix(strings.TrimLeft(rest, " \t"), "=")
	parsed.value = strings.TrimLeft(rest, " \t")
	return parsed, named && (assigned || rest == "")
}

func (c iniCondition) holds(section []string) bool {
	var found []string
	for _, line := range section {
		if parsed, ok := parseIniLine(line, c.option); ok && !parsed.commented {
			found = append(found, parsed.value)
		}
	}
	if len(c.values) == 0 {
		return len(found) > 0
	}
	return slices.ContainsFunc(c.values, func(v string) bool { return slices.Contains(found, v) })
}

// findSection returns the lines of the section, header included, or -1 as start.
func (args *iniFileArgs) findSection(lines []string, conditions []iniCondition) (start, end int) {
	isHeader := func(line string) bool { return strings.HasPrefix(line, "[") }
	endOf := func(from int) int {
		if next := slices.IndexFunc(lines[from:], isHeader); next >= 0 {
			return from + next
		}
		return len(lines)
	}
	meets := func(section []string) bool {
		return !slices.ContainsFunc(conditions, func(c iniCondition) bool { return !c.holds(section) })
	}
	if end = endOf(0); args.Section == "" && args.State == "absent" && !meets(lines[:end]) {
		return -1, -1
	} else if args.Section == "" {
		return 0, end
	}
	for start, line := range lines {
		rest, named := strings.CutPrefix(strings.TrimSpace(line[1:]), strings.TrimSpace(args.Section))
		if !isHeader(line) || !named || !strings.HasPrefix(strings.TrimSpace(rest), "]") {
			continue
		}
		if end = endOf(start + 1); meets(lines[start:end]) {
			return start, end
		}
	}
	return -1, -1
}

func (args *iniFileArgs) edit(lines []string, conditions []iniCondition) (edited []string, msg string) {
	start, end := args.findSection(lines, conditions)
	if start < 0 && args.State == "present" {
		return args.addSection(lines, conditions)
	} else if start < 0 {
		return lines, ""
	}
	section := slices.Clone(lines[start:end])
	switch {
	case args.State == "absent" && args.Option == "":
		section, msg = nil, "section removed"
	case args.State == "absent":
		section, msg = slices.DeleteFunc(section, func(line string) bool {
			parsed, ok := parseIniLine(line, args.Option)
			return ok && !parsed.commented && (args.Exclusive || slices.Contains(args.Values, parsed.value))
		}), "option changed"
	case args.Option != "":
		section, msg = args.setOption(section)
	}
	return slices.Replace(lines, start, end, section...), msg
}

func (args *iniFileArgs) assignment(option, value string) string {
	if args.NoExtraSpaces {
		return option + "=" + value + "\n"
	}
	return option + " = " + value + "\n"
}

// wantedLines returns the option's lines, with their values beside them.
func (args *iniFileArgs) wantedLines() (lines, values []string) {
	if len(args.Values) == 0 {
		return []string{args.Option + "\n"}, []string{""}
	}
	for _, v := range args.Values {
		if !slices.Contains(values, v) {
			lines, values = append(lines, args.assignment(args.Option, v)), append(values, v)
		}
	}
	return lines, values
}

func (args *iniFileArgs) addSection(lines []string, conditions []iniCondition) ([]string, string) {
	lines = append(lines, "["+args.Section+"]\n")
	for _, condition := range conditions {
		if condition.option == args.Option {
			if !args.Exclusive {
				args.Values = append(args.Values, condition.values...)
			}
			continue
		}
		for _, v := range condition.values {
			lines = append(lines, args.assignment(condition.option, v))
		}
		if len(condition.values) == 0 && args.AllowNoValue {
			lines = append(lines, condition.option+"\n")
		}
	}
	if args.Option == "" {
		return lines, "only section added"
	}
	wanted, _ := args.wantedLines()
	return append(lines, wanted...), "section and option added"
}

// setOption keeps the lines that have a wanted value, reuses the option's other lines if it is
// exclusive, and adds what is still missing after the section's last setting.
func (args *iniFileArgs) setOption(section []string) ([]string, string) {
	missing, values := args.wantedLines()
	var spare []int
	for i, line := range section {
		parsed, ok := parseIniLine(line, args.Option)
		if !ok || parsed.commented && !args.ModifyInactive {
			continue
		}
		at := slices.Index(values, parsed.value)
		if len(args.Values) == 0 && len(values) > 0 {
			at = 0
		}
		if at < 0 {
			spare = append(spare, i)
			continue
		}
		if parsed.value == "" && args.AllowNoValue {
			missing[at] = args.Option + "\n"
		}
		if !args.IgnoreSpaces || parsed.commented || parsed.value != values[at] {
			section[i] = missing[at]
		}
		missing, values = slices.Delete(missing, at, at+1), slices.Delete(values, at, at+1)
	}
	if args.Exclusive && !args.AllowNoValue {
		for _, i := range spare {
			if section[i] = ""; len(missing) > 0 {
				section[i], missing = missing[0], missing[1:]
			}
		}
	}
	if len(missing) == 0 {
		return section, "option changed"
	}
	lastSetting := findLine(section, false, func(line string) bool {
		text := strings.TrimSpace(line)
		return text != "" && text[0] != '#' && text[0] != ';'
	})
	return slices.Insert(section, lastSetting+1, missing...), "option added"
}
