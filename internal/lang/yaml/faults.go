package yaml

import (
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"

	"github.com/gplay-project/gplay/internal/base/diag"
)

// Embedded is text that a Kubernetes ConfigMap or Secret holds under a key, which is a file's name.
type Embedded struct {
	Name, Text string
	Line       int  // of the key
	IsLiteral  bool // its lines are the lines after that one
}

// Duplicate is a key that a mapping has already.
type Duplicate struct {
	Key  string
	Line int
}

// Examine reads a stream that is meant for another program, so it accepts any tag and any kind of key.
func Examine(text string) (duplicates []Duplicate, embedded []Embedded, broken *diag.Error) {
	documents, err := parse([]byte(text), "")
	if err != nil {
		return nil, nil, diag.Of(err)
	}
	var visit func(n *yamlv3.Node)
	visit = func(n *yamlv3.Node) {
		if n.Kind == yamlv3.MappingNode {
			duplicates, embedded = append(duplicates, duplicatesIn(n)...), append(embedded, embeddedIn(n)...)
		}
		for _, child := range n.Content {
			visit(child)
		}
	}
	for _, document := range documents {
		visit(document)
	}
	return duplicates, embedded, nil
}

func duplicatesIn(mapping *yamlv3.Node) (duplicates []Duplicate) {
	seen := map[[2]string]bool{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		if key.Kind != yamlv3.ScalarNode || isMergeKey(key) {
			continue
		} else if seen[[2]string{key.Tag, key.Value}] {
			duplicates = append(duplicates, Duplicate{key.Value, key.Line})
		}
		seen[[2]string{key.Tag, key.Value}] = true
	}
	return duplicates
}

func embeddedIn(mapping *yamlv3.Node) (embedded []Embedded) {
	entry := func(name string) *yamlv3.Node {
		for i := 0; i < len(mapping.Content); i += 2 {
			if mapping.Content[i].Value == name {
				return mapping.Content[i+1]
			}
		}
		return &yamlv3.Node{}
	}
	section, holdsFiles := map[string]string{"ConfigMap": "data", "Secret": "stringData"}[entry("kind").Value]
	if !holdsFiles || entry(section).Kind != yamlv3.MappingNode {
		return nil
	}
	files := entry(section).Content
	for i := 0; i < len(files); i += 2 {
		if content := files[i+1]; content.Kind == yamlv3.ScalarNode && strings.TrimSpace(content.Value) != "" {
			embedded = append(embedded, Embedded{files[i].Value, content.Value, content.Line, content.Style&yamlv3.LiteralStyle != 0})
		}
	}
	return embedded
}
