package yaml

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/textfile"
	"github.com/gplay-project/gplay/internal/base/value"
)

const (
	maxDepth      = 500
	maxAliasNodes = 1_000_000 // how many values aliases may add to a document
)

// A builder turns one document's nodes into a value. An alias gives a copy of its anchor's value.
type builder struct {
	Loader
	file    string
	isData  bool
	trusted bool     // strings may be templates
	lines   [][]byte // of the source, if it may have a value with the tag !

	anchors    map[string]*yamlv3.Node
	aliases    []*yamlv3.Node // those being expanded
	aliasNodes int
	inKey      *yamlv3.Node // the latest key
	depth      int
}

func (b *builder) pos(n *yamlv3.Node) diag.Pos {
	return diag.Pos{File: b.file, Line: n.Line, Column: n.Column}
}

func (b *builder) errorf(n *yamlv3.Node, format string, args ...any) *diag.Error {
	return diag.Syntaxf(b.pos(n), format, args...)
}

func (b *builder) document(n *yamlv3.Node, source []byte) (any, error) {
	if slices.ContainsFunc([]string{"! '", `! "`, "! |", "! >"}, func(tag string) bool { return bytes.Contains(source, []byte(tag)) }) {
		b.lines = bytes.Split(source, []byte("\n"))
	}
	return b.build(n.Content[0])
}

func (b *builder) build(n *yamlv3.Node) (any, error) {
	if len(b.aliases) > 0 {
		if b.aliasNodes++; b.aliasNodes > maxAliasNodes {
			return nil, b.errorf(b.aliases[0], "aliases expand to more than %d values", maxAliasNodes)
		}
	} else if err := b.noteAnchor(n); err != nil {
		return nil, err
	}
	if b.depth++; b.depth > maxDepth {
		return nil, b.errorf(n, "the YAML is nested more than %d levels deep", maxDepth)
	}
	defer func() { b.depth-- }()
	if n.Style&yamlv3.TaggedStyle != 0 {
		return b.tagged(n)
	}
	return b.untagged(n)
}

func (b *builder) noteAnchor(n *yamlv3.Node) error {
	if n.Anchor == "" {
		return nil
	}
	if earlier := b.anchors[n.Anchor]; earlier != nil && earlier != n {
		return b.errorf(n, "the anchor &%s is already defined on line %d", n.Anchor, earlier.Line)
	}
	if b.anchors == nil {
		b.anchors = map[string]*yamlv3.Node{}
	}
	b.anchors[n.Anchor] = n
	return nil
}

func (b *builder) untagged(n *yamlv3.Node) (any, error) {
	switch n.Kind {
	case yamlv3.AliasNode:
		return b.alias(n)
	case yamlv3.SequenceNode:
		return b.sequence(n)
	case yamlv3.MappingNode:
		return b.mapping(n)
	}
	b.warnOfPasted(n)
	if n.Style&^yamlv3.TaggedStyle != 0 && !b.hasBareTag(n) {
		return b.text(n), nil
	}
	return b.scalar(n, resolve(n.Value))
}

func (b *builder) warnOfPasted(n *yamlv3.Node) {
	if b.Warn == nil || n.Style&(yamlv3.LiteralStyle|yamlv3.FoldedStyle) != 0 {
		return
	}
	pattern := textfile.InBareValue
	if n.Style != 0 {
		pattern = textfile.InQuotedValue
	} else if n == b.inKey {
		pattern = textfile.InName
	}
	if warning := pattern.Find(n.Value, b.pos(n)); warning != nil {
		b.Warn(warning)
	}
}

// hasBareTag reports whether a scalar follows the tag !, with which PyYAML writes a number or a date
// in quotes. The parser drops that tag, but places the node at it.
func (b *builder) hasBareTag(n *yamlv3.Node) bool {
	if n.Line > len(b.lines) {
		return false
	}
	line := bytes.Runes(b.lines[n.Line-1])
	return n.Column < len(line) && line[n.Column-1] == '!' && line[n.Column] == ' '
}

func (b *builder) text(n *yamlv3.Node) any {
	if b.trusted {
		return value.Trusted(n.Value, b.pos(n))
	}
	return b.MarkUnsafe(n.Value)
}

func (b *builder) scalar(n *yamlv3.Node, kind scalarKind) (any, error) {
	if kind == kindString {
		return b.text(n), nil
	}
	if v, ok := kind.read(n.Value); ok && n.Kind == yamlv3.ScalarNode {
		return v, nil
	}
	return nil, b.errorf(n, "YAML reads this value as %s, but it is not a valid one", kind).
		WithHint("Put it in quotes if it is text.")
}

func (b *builder) alias(n *yamlv3.Node) (any, error) {
	if slices.Contains(b.aliases, n) {
		return nil, b.errorf(n, "the alias *%s is inside its own anchor", n.Value)
	}
	b.aliases = append(b.aliases, n)
	defer func() { b.aliases = b.aliases[:len(b.aliases)-1] }()
	return b.build(n.Alias)
}

func (b *builder) tagged(n *yamlv3.Node) (any, error) {
	isScalar := n.Kind == yamlv3.ScalarNode
	switch tag := n.Tag; {
	case b.isData && !strings.HasPrefix(tag, "!!"): // Ansible's tags belong to its own files
	case tag == "!unsafe":
		if isScalar && !b.Level.TypedUnsafeScalars {
			return b.MarkUnsafe(n.Value), nil
		}
		defer func(trusted bool) { b.trusted = trusted }(b.trusted)
		b.trusted = false
		return b.untagged(n)
	case isScalar && (tag == "!vault" || tag == "!vault-encrypted"):
		return &value.Vaulted{Ciphertext: n.Value, At: b.pos(n)}, nil
	case isScalar && (tag == "!!str" || tag == "!!python/unicode"):
		return b.text(n), nil
	case isScalar && tag == "!!binary":
		decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(n.Value), ""))
		if err != nil {
			return nil, b.errorf(n, "a !!binary value must be base64")
		}
		return value.Bytes(decoded), nil
	case tag == "!!seq" && n.Kind == yamlv3.SequenceNode,
		(tag == "!!map" || tag == "!!python/dict") && n.Kind == yamlv3.MappingNode:
		return b.untagged(n)
	case tag == "!!set" && n.Kind == yamlv3.MappingNode:
		return b.set(n)
	case (tag == "!!omap" || tag == "!!pairs") && n.Kind == yamlv3.SequenceNode:
		return b.pairs(n)
	}
	if kind, known := kindOfTag[n.Tag]; known {
		return b.scalar(n, kind)
	}
	return nil, b.errorf(n, "the YAML tag %s is not known for this kind of value", n.Tag).
		WithHint("A value that starts with ! must be in quotes.")
}

func (b *builder) sequence(n *yamlv3.Node) (*value.List, error) {
	list := &value.List{Items: make([]any, len(n.Content)), At: make([]diag.Pos, len(n.Content))}
	for i, child := range n.Content {
		item, err := b.build(child)
		if err != nil {
			return nil, err
		}
		list.Items[i], list.At[i] = item, b.pos(child)
	}
	return list, nil
}

func isMergeKey(n *yamlv3.Node) bool { return n.Kind == yamlv3.ScalarNode && n.Tag == "!!merge" }

func (b *builder) mapping(n *yamlv3.Node) (*value.Dict, error) {
	dict := value.NewDict(len(n.Content) / 2)
	var merged *value.Dict
	positions := make([]diag.Pos, len(n.Content)/2)
	for i := range positions {
		keyNode, valueNode := n.Content[2*i], n.Content[2*i+1]
		if isMergeKey(keyNode) {
			if merged == nil {
				merged = value.NewDict(0)
			}
			if err := b.merge(merged, valueNode); err != nil {
				return nil, err
			}
			continue
		}
		key, err := b.key(keyNode)
		if err != nil {
			return nil, err
		}
		item, err := b.build(valueNode)
		if err != nil {
			return nil, err
		}
		positions[i] = b.pos(keyNode)
		size := dict.Len()
		dict.Put(value.Entry{Key: key, Value: item, At: &positions[i]})
		if dict.Len() == size && b.Warn != nil && len(b.aliases) == 0 {
			b.Warn(b.errorf(keyNode, "found a duplicate key %s; only its last value is used", value.Repr(key)))
		}
	}
	if merged == nil {
		return dict, nil
	}
	merged.Update(dict)
	return merged, nil
}

func (b *builder) key(n *yamlv3.Node) (any, error) {
	if n.Style == 0 && n.Value == "=" {
		return n.Value, nil
	}
	b.inKey = n
	key, err := b.build(n)
	switch key := key.(type) {
	case *value.Template:
		return b.MarkLatent(key), nil
	case *value.Dict:
		return nil, b.errorf(n, "invalid YAML: found a mapping where a key belongs").WithHint(quoteTemplateHint)
	case *value.List, *value.Vaulted:
		return nil, b.errorf(n, "invalid YAML: a key must be a plain value")
	}
	return key, err
}

// merge adds what a << key names. Among several mappings the first wins.
func (b *builder) merge(into *value.Dict, n *yamlv3.Node) error {
	v, err := b.build(n)
	if err != nil {
		return err
	}
	sources, isList := value.Items(v)
	if !isList {
		sources = []any{v}
	}
	for _, source := range slices.Backward(sources) {
		dict, ok := source.(*value.Dict)
		if !ok {
			return b.errorf(n, "<< merges a mapping or a list of mappings, not %s", value.TypeName(source))
		}
		into.Update(dict)
	}
	return nil
}

// set gives the members of a !!set as a list, since values have no sets.
func (b *builder) set(n *yamlv3.Node) (any, error) {
	dict, err := b.mapping(n)
	return value.NewList(value.Map(dict.Entries(), func(e value.Entry) any { return e.Key })...), err
}

func (b *builder) pairs(n *yamlv3.Node) (any, error) {
	list, err := b.sequence(n)
	if err != nil {
		return nil, err
	}
	for i, item := range list.Items {
		pair, _ := item.(*value.Dict)
		if pair.Len() != 1 {
			return nil, b.errorf(n.Content[i], "each item of %s must be a mapping with one key", n.Tag)
		}
		list.Items[i] = value.NewList(pair.Entries()[0].Key, pair.Entries()[0].Value)
	}
	return list, nil
}
