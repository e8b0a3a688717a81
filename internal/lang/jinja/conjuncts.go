package jinja

// Conjuncts splits an expression whose outermost operator is and. It returns nil for any other.
func Conjuncts(source string) (parts []string) {
	defer recoverSyntaxError(new(error))
	l := lexer{Syntax: &Syntax{}, source: source}
	l.lexTag(tokenEOF, "")
	depth, start := 0, int32(0)
	for _, t := range l.tokens {
		switch {
		case t.is("(") || t.is("[") || t.is("{"):
			depth++
		case t.is(")") || t.is("]") || t.is("}"):
			depth--
		case depth == 0 && (t.is("or") || t.is("if")):
			return nil
		case depth == 0 && t.is("and"):
			parts, start = append(parts, source[start:t.start]), t.end
		}
	}
	if parts == nil {
		return nil
	}
	return append(parts, source[start:])
}
