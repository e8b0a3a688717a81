package filters

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/internal/py/unidiff"
)

func (l library) addText() {
	l.AddFilter("quote", quote)
	l.AddFilter("split", split)
	l.AddFilter("comment", comment)
	l.AddFilter("ansible.utils.fact_diff", factDiff)
}

func quote(c *jinja.Call, in any) (any, error) {
	if in == nil {
		in = ""
	}
	text, err := textOf(c, in)
	return shlex.Quote(text), err
}

func split(c *jinja.Call, in any) (any, error) {
	var separator any
	limit := -1
	text, err := stringOf(c, in, "sep?", &separator, "maxsplit?", &limit)
	if err != nil {
		return nil, err
	}
	return jinja.Split(text, separator, limit)
}

func comment(c *jinja.Call, in any) (any, error) {
	const mostDecorations = 10000
	style, options := "plain", (*value.Dict)(nil)
	text, err := stringOf(c, in, "style?", (*jinja.String)(&style), "**", &options)
	if err != nil {
		return nil, err
	}
	styles := []string{"plain", "erlang", "c", "cblock", "xml"}
	if err := checkChoice(c, "style", style, styles...); err != nil {
		return nil, err
	}
	marks := [][3]string{{"", "# ", ""}, {"", "% ", ""}, {"", "// ", ""}, {"/*", " * ", " */"}, {"<!--", " - ", "-->"}}[slices.Index(styles, style)]
	beginning, decoration, end := marks[0], marks[1], marks[2]
	if options.Has("decoration") {
		decoration = options.Text("decoration")
	}
	for _, name := range []string{"decoration", "newline"} {
		if _, isText := options.Get(name).(string); options.Has(name) && !isText {
			wrong := jinja.WrongType(c, "a string for "+name, options.Get(name))
			if name == "newline" {
				wrong = jinja.Quoting(options.Get(name), wrong)
			}
			return nil, wrong
		}
	}
	bare := strings.TrimRight(decoration, " \t\n")
	newline, prefix, postfix, prefixCount, postfixCount := "\n", bare, bare, 1, 1
	for _, name := range []string{"beginning", "end", "prefix"} {
		if options.Has(name) && !options.Flag(name) {
			options.Set(name, "")
		}
	}
	if count, isNumber := jinja.ToFloat(options.Get("prefix_count")); isNumber {
		options.Set("prefix_count", int(min(count, mostDecorations+1)))
	} else if !options.Flag("prefix") && (options.Has("prefix") || bare == "") { // there is no prefix to count
		options.Delete("prefix_count")
	} else if options.Has("prefix_count") && options.Get("prefix_count") == nil {
		return nil, jinja.WrongType(c, "a number for prefix_count", nil)
	}
	var unknown *value.Dict
	err = (&jinja.Call{Name: c.Name, Kwargs: options}).Bind("decoration?", &decoration, "newline?", &newline,
		"beginning?", &beginning, "end?", &end, "prefix?", &prefix, "postfix?", &postfix,
		"prefix_count?", &prefixCount, "postfix_count?", &postfixCount, "**", &unknown)
	if _, isText := options.Get("postfix").(string); options.Has("postfix") && !isText && postfixCount > 0 {
		return nil, jinja.WrongType(c, "a string for postfix", options.Get("postfix"))
	} else if err != nil {
		return nil, err
	}
	if passOver(c, unknown); max(prefixCount, postfixCount) > mostDecorations {
		return nil, fmt.Errorf("%s: prefix_count and postfix_count may not be over %d", c.Name, mostDecorations)
	}
	decorations := (strings.Count(text, newline)+1)*len(decoration) + max(prefixCount, postfixCount)*(len(prefix)+len(postfix)+len(newline))
	if err := value.CheckLength(len(text) + decorations); err != nil {
		return nil, err
	}
	var lines []string
	if beginning != "" {
		lines = append(lines, beginning)
	}
	for i := 0; i < prefixCount && prefix != ""; i++ {
		if prefix == newline {
			lines = append(lines, "")
		} else {
			lines = append(lines, prefix)
		}
	}
	body := decoration + strings.ReplaceAll(text, newline, newline+decoration)
	lines = append(lines, strings.ReplaceAll(body, decoration+newline, bare+newline))
	for range postfixCount {
		lines = append(lines, postfix)
	}
	if end != "" {
		lines = append(lines, end)
	}
	return strings.Join(lines, newline), nil
}

// factDiff gives the lines of a unified diff. Like the original, it gives them as the text of a list.
func factDiff(c *jinja.Call, in any) (any, error) {
	var after, plugin any
	if err := c.Bind("after", &after, "plugin?", &plugin); err != nil {
		return nil, err
	}
	settings, _ := plugin.(*value.Dict)
	var texts [2]string
	for i, side := range []any{in, after} {
		switch side.(type) {
		case *value.Dict:
			texts[i] = value.JSON(side, value.JSONStyle{Multiline: true, Indent: "    ", SortKeys: true, ASCII: true}) + "\n"
		case *value.List, value.Tuple:
			texts[i] = strings.Join(append(value.Strings(side), ""), "\n")
		default:
			texts[i] = value.Str(side)
		}
		for _, pattern := range value.Strings(settings.Dict("vars").Get("skip_lines")) {
			expr, err := re.Compile(pattern, 0)
			if err != nil {
				return nil, err
			}
			kept := slices.DeleteFunc(slices.Collect(strings.Lines(texts[i])), func(line string) bool { return expr.Match(line) != nil })
			texts[i] = strings.Join(kept, "")
		}
	}
	if texts[0] == texts[1] {
		return "[]", nil
	}
	everyLine := len(texts[0]) + len(texts[1])
	diff := unidiff.Text("before", "after", texts[0], texts[1], everyLine)
	return value.Repr(value.From(strings.Split(diff, "\n"))), nil
}
