package preview

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/content/playbook"
)

// rulesOut reports whether a condition is `a and b` with a part that is known to be false. An
// evaluation of the whole cannot tell, as it fetches every variable before it starts.
func (c Case) rulesOut(condition playbook.Item) bool {
	source, _ := condition.Value.(string)
	return slices.ContainsFunc(conjuncts(source), func(part string) bool {
		outcome := c.Holds(playbook.Item{Value: part, At: condition.At})
		return outcome.Settled() && outcome.Value == false
	})
}

// conjuncts splits an expression whose outermost operator is and. It returns nil for any other.
func conjuncts(source string) (parts []string) {
	var quote byte
	depth, start := 0, 0
	for i := 0; i < len(source); i++ {
		isWord := func(word string) bool {
			rest, starts := strings.CutPrefix(source[i:], word)
			return starts && i > 0 && strings.IndexByte(" \t\n)]'\"", source[i-1]) >= 0 && strings.IndexAny(rest, " \t\n(['\"") == 0
		}
		switch char := source[i]; {
		case char == '\\':
			return nil // its meaning depends on the level
		case quote != 0:
			if char == quote {
				quote = 0
			}
		case char == '"' || char == '\'':
			quote = char
		case char == '(' || char == '[' || char == '{':
			depth++
		case char == ')' || char == ']' || char == '}':
			depth--
		case depth > 0:
		case isWord("or") || isWord("if"):
			return nil
		case isWord("and"):
			parts, start = append(parts, source[start:i]), i+len("and")
		}
	}
	if parts == nil {
		return nil
	}
	return append(parts, source[start:])
}
