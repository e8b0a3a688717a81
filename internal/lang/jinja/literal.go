package jinja

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

// ParseLiteral reads text as Python's ast.literal_eval does, without sets. With json set, it also
// knows true, false and null. It reports whether text is such a literal.
func ParseLiteral(text string, json bool) (v any, ok bool) {
	r := literalReader{parser: parser{lexer: lexer{Syntax: &Syntax{}, source: text, comments: true}}, json: json}
	var err error
	func() {
		defer recoverSyntaxError(&err)
		r.lexTag(tokenEOF, "")
		r.add(tokenEOF, "", len(text), len(text))
		v = r.readTuple()
		r.expectKind(tokenEOF, "the end")
	}()
	return v, err == nil
}

type literalReader struct {
	parser
	json bool
}

func (r *literalReader) readTuple() any {
	items := value.Tuple{r.read()}
	if !r.at(",") {
		return items[0]
	}
	for r.accept(",") && !r.at(")") && r.peek().kind != tokenEOF {
		items = append(items, r.read())
	}
	return items
}

func (r *literalReader) read() any {
	r.descend()
	defer func() { r.depth-- }()
	switch t := r.peek(); {
	case t.kind == tokenNumber:
		return r.parseNumber().value
	case (t.is("-") || t.is("+")) && r.tokens[r.next+1].kind == tokenNumber:
		r.next++
		n := r.parseNumber().value
		if t.is("-") {
			n, _ = negate(n)
		}
		return n
	case r.atString():
		return r.readString()
	case r.accept("True"), r.json && r.accept("true"):
		return true
	case r.accept("False"), r.json && r.accept("false"):
		return false
	case r.accept("None"), r.json && r.accept("null"):
		return nil
	case r.accept("("):
		if r.accept(")") {
			return value.Tuple{}
		}
		v := r.readTuple()
		r.expect(")")
		return v
	case r.accept("["):
		list := value.NewList()
		r.parseItems("]", func() { list.Items = append(list.Items, r.read()) })
		return list
	case r.accept("{"):
		d := value.NewDict(0)
		r.parseItems("}", func() {
			key := r.read()
			if checkHashable(key) != nil || !r.accept(":") {
				panic(&diag.Error{})
			}
			d.Set(key, r.read())
		})
		return d
	}
	panic(&diag.Error{})
}

// stringPrefix returns the letters before the next string, as in r'\d', and whether a string is next.
func (r *literalReader) stringPrefix() (prefix string, found bool) {
	t := r.peek()
	if t.kind == tokenString || t.kind == tokenEOF {
		return "", t.kind == tokenString
	}
	prefix, following := strings.ToLower(t.text), r.tokens[r.next+1]
	return prefix, following.kind == tokenString && following.start == t.end && slices.Contains([]string{"u", "r", "b", "br", "rb"}, prefix)
}

func (r *literalReader) atString() bool {
	_, found := r.stringPrefix()
	return found
}

func (r *literalReader) readString() any {
	first, _ := r.stringPrefix()
	text, isBytes := "", strings.Contains(first, "b")
	for prefix, found := r.stringPrefix(); found; prefix, found = r.stringPrefix() {
		if prefix != "" {
			r.next++
		}
		t := r.take()
		written := r.source[t.start+1 : t.end-1]
		if strings.Contains(prefix, "b") != isBytes || strings.Count(written, "\n") > strings.Count(written, "\\\n") {
			panic(&diag.Error{})
		}
		if strings.Contains(prefix, "r") {
			t.text = written
		}
		text += t.text
	}
	if isBytes {
		return value.Bytes(text)
	}
	return text
}
