package templating

import (
	"fmt"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// applyHeader applies a first line such as `#jinja2: trim_blocks: False`, and returns the rest.
func applyHeader(text string, syntax *jinja.Syntax, strict bool) (string, error) {
	rest, ok := strings.CutPrefix(text, "#jinja2:")
	if !ok {
		return text, nil
	}
	at := diag.Pos{File: syntax.File, Line: 1}
	header, body, ok := strings.Cut(rest, "\n")
	if !ok {
		return "", diag.Syntaxf(at, "Missing newline after the #jinja2: header")
	}
	for pair := range strings.SplitSeq(header, ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		key, written, _ := strings.Cut(pair, ":")
		key = strings.TrimSpace(key)
		v, ok := jinja.ParseLiteral(written, false)
		if !ok {
			return "", diag.Syntaxf(at, "failed to parse jinja2 override: the header has no valid value for '%s'", key).
				WithHint("Write key: value, with True, False or a quoted string.")
		}
		if err := setOption(syntax, key, v); err != nil && strict {
			return "", diag.Syntaxf(at, "in the #jinja2: header, %w", err)
		}
	}
	syntax.LineOffset++
	return body, nil
}

// setOption sets one of Jinja's options. It sets a value of the wrong type too, and reports it.
func setOption(s *jinja.Syntax, key string, v any) error {
	var flag *bool
	var text *string
	switch key {
	case "trim_blocks":
		flag = &s.TrimBlocks
	case "lstrip_blocks":
		flag = &s.LstripBlocks
	case "keep_trailing_newline":
		flag = &s.KeepTrailingNewline
	case "newline_sequence":
		text = &s.Newline
	case "block_start_string":
		text = &s.BlockStart
	case "block_end_string":
		text = &s.BlockEnd
	case "variable_start_string":
		text = &s.VariableStart
	case "variable_end_string":
		text = &s.VariableEnd
	case "comment_start_string":
		text = &s.CommentStart
	case "comment_end_string":
		text = &s.CommentEnd
	case "line_statement_prefix":
		text = &s.LineStatementPrefix
	case "line_comment_prefix":
		text = &s.LineCommentPrefix
	default:
		return fmt.Errorf("'%s' is no option of Jinja", key)
	}
	var suits bool
	if flag != nil {
		_, suits = v.(bool)
		*flag = value.Truthy(v)
	} else {
		*text, suits = v.(string)
	}
	if !suits && v != nil {
		return fmt.Errorf("'%s' cannot be of type %s", key, value.TypeName(v))
	}
	return nil
}
