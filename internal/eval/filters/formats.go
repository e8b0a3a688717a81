package filters

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"strings"

	"github.com/gplay-project/gplay/internal/base/abandon"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/lang/yaml"
)

func (l library) addFormats() {
	const yamlTraits = jinja.TakesVaulted | jinja.LazyArguments | jinja.ChecksInput | jinja.ChecksArguments
	l.AddFilter("to_json", l.toJSON(nil, false), jinja.LazyArguments)
	l.AddFilter("to_nice_json", l.toJSON(4, true), jinja.LazyArguments)
	l.AddFilter("to_yaml", l.toYAML(2, nil), yamlTraits)
	l.AddFilter("to_nice_yaml", l.toYAML(4, false), yamlTraits)
	l.AddFilter("from_json", fromJSON)
	l.AddFilter("from_yaml", fromYAML(func(data []byte) (any, error) { return yaml.LoadData(data, "") }), jinja.InspectsType)
	l.AddFilter("from_yaml_all", l.fromYAMLAll, jinja.InspectsType)
}

func (l library) fromYAMLAll(c *jinja.Call, in any) (any, error) {
	if in == nil && l.level.NoneHasNoDocuments {
		in = ""
	}
	return fromYAML(func(data []byte) (any, error) {
		documents, err := yaml.LoadAll(data, "")
		return value.NewList(documents...), err
	})(c, in)
}

func (l library) toJSON(defaultIndent any, sortKeys bool) jinja.FilterFunc {
	const widestIndent = 1000
	return func(c *jinja.Call, in any) (any, error) {
		style, indent := value.JSONStyle{SortKeys: sortKeys, ASCII: true, Limit: value.MaxTextSize}, defaultIndent
		// The last three change nothing here: no value holds itself, and every key can be written.
		decrypts := true
		var separators any
		var tagsUnsafe, skipsKeys, unused bool
		checksCircles := true
		err := c.Bind("indent??", &indent, "sort_keys??", &style.SortKeys, "ensure_ascii?", &style.ASCII, "separators?", &separators,
			"vault_to_text??", &decrypts, "preprocess_unsafe??", &tagsUnsafe, "check_circular??", &checksCircles, "skipkeys??", &skipsKeys, "allow_nan??", &unused)
		c.Unused("sort_keys", value.Is[string](in) || indent != nil && !value.Holds(in, jinja.IsMapping))
		if value.Is[string](in) { // which Python writes at once
			c.Unused("indent", true)
			c.Unused("check_circular", skipsKeys || !style.ASCII)
			c.Unused("allow_nan", skipsKeys || !style.ASCII || !checksCircles)
			// From 2.19 a variable's text is of a class of its own, which is not written at once.
			if !l.level.NativeTemplates || c.Origin().Computed {
				indent = nil
			}
		}
		c.Unused("vault_to_text", !value.Holds(in, func(v any) bool { return templating.IsOpaque(v, c.Env()) }))
		c.Unused("preprocess_unsafe", value.Is[string](in))
		if err != nil {
			return nil, err
		}
		if style.Multiline = indent != nil; style.Multiline {
			style.Indent = value.Str(indent)
		} else if defaultIndent != nil {
			style.ItemSep, style.KeySep = ",", ": "
		}
		if _, isText := indent.(string); indent != nil && !isText {
			width, err := jinja.Index(indent)
			if err != nil {
				return nil, fmt.Errorf("%s: indent: %w", c.Name, err)
			}
			style.Indent = strings.Repeat(" ", min(max(width, 0), widestIndent))
		}
		if jinja.IsMapping(separators) {
			c.Unread(separators)
		}
		if pair, _ := jinja.Iterate(separators); len(pair) == 2 && value.Is[string](pair[0]) && value.Is[string](pair[1]) {
			style.ItemSep, style.KeySep = value.Str(pair[0]), value.Str(pair[1])
		} else if separators != nil {
			return nil, fmt.Errorf("%s: separators must be a pair of strings", c.Name)
		}
		data, err := jinja.Plain(in)
		if err == nil && style.SortKeys && !l.level.NativeTemplates {
			err = jinja.CheckKeysSort(data)
		}
		if err == nil && !decrypts && !l.level.VaultSurvivesTemplates {
			data, err = templating.Sealed(data, c.Env())
			data = value.MapLeaves(data, value.VaultedInJSON)
		}
		if err != nil {
			return nil, err
		}
		if value.Holds(data, value.Is[jinja.Duration]) {
			return nil, fmt.Errorf("%s cannot write a timedelta: take its total_seconds()", c.Name)
		}
		if tagsUnsafe && jinja.IsContainer(in) && !l.level.NativeTemplates {
			data = templating.WithUnsafeTagged(data, c.Env())
		}
		return value.JSON(data, style), nil
	}
}

func (l library) toYAML(indent int, defaultFlow any) jinja.FilterFunc {
	return func(c *jinja.Call, in any) (any, error) {
		style, flow := yaml.Style{SortKeys: true, Indent: indent}, defaultFlow
		var encoding string // The result is text whatever the encoding.
		var width, margin, quoting any = nil, indent, nil
		var version any
		unicode, lineBreak := true, "\n"
		var vaulted string
		err := c.Bind("indent?", &margin, "width?", &width, "sort_keys??", &style.SortKeys, "default_flow_style??", &flow,
			"default_style??", &quoting, "explicit_start?", &style.ExplicitStart, "explicit_end?", &style.ExplicitEnd, "allow_unicode?", &unicode,
			"line_break?", &lineBreak, "encoding?", &encoding, "canonical?", &style.Canonical, "version?", &version, "vault_behavior?", &vaulted)
		if err != nil {
			return nil, err
		}
		if style.Version = strings.Join(value.Strings(version), "."); version != nil {
			if err := checkChoice(c, "version", style.Version, "1.1", "1.2"); err != nil {
				return nil, err
			}
		}
		c.Unused("sort_keys", !value.Holds(in, jinja.IsMapping))
		c.Unused("default_flow_style", !jinja.IsContainer(in))
		c.Unused("default_style", jinja.IsContainer(in) && !value.Truthy(in))
		c.Unread(flow)
		c.Unread(quoting)
		style.ASCII = !unicode
		if margin == nil {
			margin = 2 // PyYAML's own default
		}
		if err := cmp.Or(readColumns(c, margin, &style.Indent), readColumns(c, width, &style.Width)); err != nil {
			return nil, err
		}
		quote, _ := quoting.(string)
		if flow == nil && !value.Truthy(quoting) {
			style.Flow = yaml.FlowLeaves
		} else if value.Truthy(flow) {
			style.Flow = yaml.FlowAlways
		}
		if len(quote) == 1 && strings.Contains(`"'|>`, quote) { // PyYAML takes anything else for no style.
			style.Quote = quote[0]
		}
		data, err := jinja.Plain(in)
		if err == nil {
			data, err = l.vaultedForYAML(c, data, vaulted)
		}
		if err != nil {
			return nil, err
		}
		style.Anchors = c.SharesAsPython()
		text, err := abandon.Run(c.Context(), func() (string, error) { return yaml.Dump(data, style), nil })
		if lineBreak == "\r" || lineBreak == "\r\n" { // PyYAML takes anything else for \n.
			text = strings.ReplaceAll(text, "\n", lineBreak)
		}
		return text, err
	}
}

// readColumns reads an indent or a width, unless that is None.
func readColumns(c *jinja.Call, v any, columns *int) error {
	if v == nil {
		return nil
	}
	n, isNumber := realNumber(c, v)
	if !isNumber {
		return jinja.WrongType(c, "a number", v)
	} else if n > math.MaxInt32 || n < math.MinInt32 {
		return fmt.Errorf("%s: %s columns are too many", c.Name, value.Str(v))
	}
	*columns = int(n)
	return nil
}

// vaultedForYAML treats the vaulted values in data as to_yaml's vault_behavior says.
func (l library) vaultedForYAML(c *jinja.Call, data any, behaviour string) (any, error) {
	if behaviour == "" && l.level.YAMLDecrypts {
		behaviour = "decrypt"
	}
	behaviour = cmp.Or(behaviour, "keep_encrypted")
	if err := checkChoice(c, "vault_behavior", behaviour, "decrypt", "keep_encrypted", "redact", "fail"); err != nil {
		return nil, err
	}
	data, err := templating.Sealed(data, c.Env())
	if err != nil || behaviour == "keep_encrypted" {
		return data, err
	}
	treated := value.MapLeaves(data, func(leaf any) any {
		vaulted, isVaulted := leaf.(*value.Vaulted)
		switch {
		case !isVaulted || err != nil:
		case behaviour == "redact":
			leaf = "<redacted>"
		case behaviour == "fail":
			err = fmt.Errorf("%s: the data holds a vaulted value, and vault_behavior is fail", c.Name)
		default:
			leaf, err = templating.Opened(vaulted, c.Env())
		}
		return leaf
	})
	return treated, err
}

func fromJSON(c *jinja.Call, in any) (any, error) {
	strict := true
	text, err := stringOf(c, in, "strict?", &strict)
	if err != nil {
		return nil, err
	}
	if !strict {
		text = withControlsEscaped(text)
	}
	v, err := abandon.Run(c.Context(), func() (any, error) { return parsePythonJSON(text) })
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Name, err)
	}
	return v, nil
}

var stringOrNonNumber = lazy.Regexp(`"(?:[^"\\]|\\.)*"|NaN|Infinity`)

// parsePythonJSON also reads NaN and Infinity, which Python writes and JSON lacks.
func parsePythonJSON(text string) (any, error) {
	const notANumber = "\x00NaN"
	v, err := value.ParseJSON(text)
	if err == nil || !strings.Contains(text, "NaN") && !strings.Contains(text, "Infinity") {
		return v, err
	}
	spellings := map[string]string{"NaN": `"\u0000NaN"`, "Infinity": "1e999"}
	v, err = value.ParseJSON(stringOrNonNumber().ReplaceAllStringFunc(text, func(token string) string { return cmp.Or(spellings[token], token) }))
	return value.MapLeaves(v, func(leaf any) any {
		if leaf == notANumber {
			return math.NaN()
		}
		return leaf
	}), err
}

// withControlsEscaped makes JSON of text whose strings hold raw control characters, such as line breaks.
func withControlsEscaped(text string) string {
	var b strings.Builder
	inString, escaped := false, false
	for _, char := range []byte(text) {
		if inString && char < ' ' {
			fmt.Fprintf(&b, `\u%04x`, char)
		} else {
			b.WriteByte(char)
		}
		inString, escaped = inString != (char == '"' && !escaped), char == '\\' && !escaped
	}
	return b.String()
}

// fromYAML passes on an input that is no string.
func fromYAML(load func(data []byte) (any, error)) jinja.FilterFunc {
	return func(c *jinja.Call, in any) (any, error) {
		text, isString := in.(string)
		if err := c.Bind(); err != nil || !isString || templating.IsOpaque(in, c.Env()) {
			return in, err
		}
		v, err := abandon.Run(c.Context(), func() (any, error) { return load([]byte(text)) })
		if problem := (*diag.Error)(nil); errors.As(err, &problem) {
			// It is a failure of the task, not a syntax error in the playbook.
			return nil, fmt.Errorf("%s: line %d of the input: %s", c.Name, problem.At.Line, problem.Msg)
		}
		return v, err
	}
}
