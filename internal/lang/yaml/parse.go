package yaml

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"sort"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/textfile"
)

// The parser takes hundreds of bytes for each value, so their number is judged before it starts.
const maxEntries = 5_000_000

// parse returns the document nodes of a stream. Where yaml.v3 and libyaml disagree, libyaml decides.
func parse(data []byte, file string) ([]*yamlv3.Node, error) {
	if len(data) > maxEntries && bytes.Count(data, []byte("\n"))+bytes.Count(data, []byte(",")) > maxEntries {
		return nil, diag.Syntaxf(diag.Pos{File: file, Line: 1}, "YAML may not have more than %d lines and commas", maxEntries)
	}
	documents, err := parseStream(data)
	if err != nil {
		data = disguise(data)
		if documents, err = parseStream(data); err != nil {
			return nil, explain(err, data, file)
		}
		for _, document := range documents {
			reveal(document)
		}
	}
	// yaml.v3 lets a tab indent a comment. It shows its objection once the comment is plain text.
	if bytes.Contains(data, []byte("\t#")) {
		uncommented := tabbedComment().ReplaceAll(data, []byte("${1}x"))
		if _, err := parseStream(uncommented); err != nil && strings.Contains(err.Error(), "cannot start any token") {
			return nil, explain(err, uncommented, file)
		}
	}
	return documents, nil
}

func parseStream(data []byte) (documents []*yamlv3.Node, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	decoder := yamlv3.NewDecoder(bytes.NewReader(data))
	for {
		document := new(yamlv3.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

// Private-use characters stand in for text that libyaml accepts and yaml.v3 does not.
const (
	questionMark = "\U0010FFF0" // inside a plain scalar in a flow collection
	escapedSlash = "\U0010FFF1" // \/ in double quotes
)

var (
	tabbedComment = lazy.Regexp(`(?m)^( *\t+)#.*`)
	innerQuestion = lazy.Regexp(`[^\s\[{,:?-][ ?]*\?|\S:\?|\S-\?`)
	laterVersion  = lazy.Regexp(`(?m)^%YAML 1\.2\b`)
	problemLine   = lazy.Regexp(`^yaml: (?:line (\d+): )?`)
	bareTemplate  = lazy.Regexp(`(^\s*|[:,\[-]\s+|\[)\{[{%]`)
	reopenedQuote = lazy.Regexp(`(^\s*-|:)\s+("[^"]*"|'[^']*')\s*[^\s#:,\]}]`)
)

func disguise(data []byte) []byte {
	data = laterVersion().ReplaceAll(data, []byte("%YAML 1.1"))
	data = innerQuestion().ReplaceAllFunc(data, func(text []byte) []byte {
		return bytes.ReplaceAll(text, []byte("?"), []byte(questionMark))
	})
	return []byte(strings.NewReplacer(`\\`, `\\`, `\/`, escapedSlash).Replace(string(data)))
}

func reveal(n *yamlv3.Node) {
	slash := `\/`
	if n.Style&yamlv3.DoubleQuotedStyle != 0 {
		slash = "/"
	}
	n.Value = strings.ReplaceAll(strings.ReplaceAll(n.Value, questionMark, "?"), escapedSlash, slash)
	for _, child := range n.Content {
		reveal(child)
	}
}

// explain places a parser's error on the line that caused it, and adds a hint.
func explain(cause error, data []byte, file string) error {
	prefix := problemLine().FindStringSubmatch(cause.Error())
	problem, first := cause.Error(), 0
	if prefix != nil {
		problem = problem[len(prefix[0]):]
		first, _ = strconv.Atoi(prefix[1])
	}
	// The parser names the line on which the enclosing construct began, or the one before.
	// The culprit is the first line with which the text fails in this way.
	lines := bytes.SplitAfter(data, []byte("\n"))
	first = min(max(first, 1), len(lines))
	line := first + sort.Search(len(lines)-first, func(i int) bool {
		_, err := parseStream(bytes.Join(lines[:first+i], nil))
		return err != nil && err.Error() == cause.Error()
	})
	at := diag.Pos{File: file, Line: line}
	return diag.Syntaxf(at, "invalid YAML: %s", problem).WithHint(cmp.Or(pastedHint(lines, line), hintFor(problem, string(lines[line-1]))))
}

// pastedHint names what pasting has left on a line that fails, or on the one above, which a parser
// takes to run on.
func pastedHint(lines [][]byte, failing int) string {
	for line := failing; line >= max(failing-1, 1); line-- {
		text, pattern := strings.TrimSuffix(string(lines[line-1]), "\n"), textfile.InName
		text, _, _ = strings.Cut(" "+text, " #")
		if line < failing {
			pattern = textfile.InBareValue
		}
		if found := cmp.Or(textfile.Fence(text, diag.Pos{}), pattern.Find(strings.Trim(text, " \r"), diag.Pos{})); found != nil {
			return fmt.Sprintf("On line %d, %s", line, found)
		}
	}
	return ""
}

const quoteTemplateHint = `A value that starts with {{ must be in quotes: "{{ name }}".`

func hintFor(problem, line string) string {
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t-"))]
	switch {
	case strings.Contains(indent, "\t") || strings.Contains(problem, "tab character"):
		return "Indent with spaces: YAML does not allow tabs there."
	case strings.Contains(problem, "escape"):
		return "In double quotes a backslash starts an escape: double it, or use single quotes."
	case strings.Contains(problem, "unexpected end of stream"):
		return "A quote that opens here is never closed."
	case strings.Contains(problem, "mapping values are not allowed") && strings.Count(strings.TrimSpace(line)+" ", ": ") > 1:
		return "A value that holds a colon and a space must be in quotes."
	case bareTemplate().MatchString(line) && !strings.ContainsAny(line[:strings.Index(line, "{")], `"'`):
		return quoteTemplateHint
	case reopenedQuote().MatchString(line):
		return "A value that starts with a quote must end with it: put the whole value in the other kind of quotes."
	case strings.Contains(problem, "cannot start any token"):
		return "A value that starts with @, % or ` must be in quotes."
	case strings.Contains(problem, "unknown anchor"), strings.Contains(problem, "alphabetic or numeric"):
		return "A value that starts with * or & must be in quotes."
	case strings.Contains(problem, "expected ',' or"):
		return "Check the commas and the closing bracket, and put any item with {{ in quotes."
	case strings.Contains(problem, "expected ':'"):
		return "A key needs a colon and a space after it."
	}
	return "Check the indentation of this line and the one above."
}
