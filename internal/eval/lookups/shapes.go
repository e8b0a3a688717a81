package lookups

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/filters"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/random"
)

func list(c *call) ([]any, error) { return c.terms, nil }

func items(c *call) ([]any, error) { return filters.Flatten(c.terms, 1, false), nil }

func indexedItems(c *call) ([]any, error) {
	pairs := filters.Flatten(c.terms, 1, false)
	for i, item := range pairs {
		pairs[i] = value.Tuple{i, item}
	}
	return pairs, nil
}

func dict(c *call) ([]any, error) {
	var pairs []any
	for _, term := range c.terms {
		if !jinja.IsMapping(term) {
			return nil, fmt.Errorf("with_dict expects a dict, not %s", value.TypeName(term))
		}
		d, err := jinja.AsDict(term)
		if err != nil {
			return nil, err
		}
		for _, e := range d.Entries() {
			pairs = append(pairs, value.DictOf("key", e.Key, "value", e.Value))
		}
	}
	return pairs, nil
}

// flattened stops at the first null in a list whose other items are being flattened.
func flattened(c *call) ([]any, error) { return c.flattenUntilNull(c.terms), nil }

func (c *call) flattenUntilNull(terms []any) (flat []any) {
	for _, term := range terms {
		inner, isList := value.Items(term)
		_, isTuple := term.(value.Tuple)
		switch {
		case term == "None" || term == "null":
			return flat
		case isList && (!isTuple || !c.config.Level.FlattenedKeepsTuples):
			flat = append(flat, c.flattenUntilNull(inner)...)
		default:
			if text, isText := term.(string); isText {
				term = strings.TrimSpace(text)
			}
			flat = append(flat, term)
		}
	}
	return flat
}

// rows arranges the items of the terms into rows, and flattens each row by one level.
// A scalar is a column of one item, unless every term is to be iterated over.
func (c *call) rows(iterateAll bool, arrange func(columns [][]any) ([]any, error)) ([]any, error) {
	columns := make([][]any, len(c.terms))
	for i, term := range c.terms {
		var err error
		if columns[i], err = jinja.Iterate(term); jinja.IsUndefined(term) || err != nil && iterateAll && !c.config.Level.Unpinned {
			return nil, err
		}
		if text, isText := term.(string); isText && !iterateAll {
			columns[i] = []any{strings.TrimSpace(text)}
		} else if err != nil {
			columns[i] = []any{term}
		}
	}
	rows, err := arrange(columns)
	return value.Map(rows, func(row any) any { return value.NewList(filters.Flatten(row.(value.Tuple), 1, false)...) }), err
}

func nested(c *call) ([]any, error) {
	if len(c.terms) == 0 {
		return nil, errors.New("with_nested requires at least one element in the nested list")
	}
	return c.rows(c.config.Level.LookupsIterateText, nestedRows)
}

// nestedRows flattens by a level at each column, and takes the items of a lone column for the rows.
func nestedRows(columns [][]any) (rows []any, err error) {
	rows = slices.Clone(columns[0])
	for _, column := range columns[1:] {
		if rows, err = filters.Product([][]any{rows, column}); err != nil {
			return nil, err
		}
		for i, pair := range rows {
			rows[i] = value.Tuple(filters.Flatten(pair.(value.Tuple), 1, false))
		}
	}
	return value.TryMap(rows, func(row any) (any, error) {
		items, err := jinja.Iterate(row)
		return value.Tuple(items), err
	})
}

func cartesian(c *call) ([]any, error) {
	if len(c.terms) == 0 {
		return nil, errors.New("with_cartesian requires at least one element in each list")
	}
	return c.rows(false, filters.Product)
}

func together(c *call) ([]any, error) {
	if len(c.terms) == 0 {
		return nil, errors.New("with_together requires at least one element in each list")
	}
	return c.rows(c.config.Level.LookupsIterateText, func(columns [][]any) ([]any, error) { return filters.Zip(columns, nil), nil })
}

func subelements(c *call) ([]any, error) {
	const usage = "subelements lookup expects a list of two or three items, first a dict or a list, second a string pointing to the subkey"
	if len(c.terms) < 2 || len(c.terms) > 3 {
		return nil, errors.New(usage)
	} else if _, isText := c.terms[1].(string); !isText {
		return nil, errors.New(usage)
	}
	flags := c.options
	if len(c.terms) == 3 {
		if flags, _ = c.terms[2].(*value.Dict); flags == nil {
			return nil, errors.New("the optional third item must be a dict with the flag skip_missing")
		}
	}
	var skipMissing bool
	if err := readOptions(flags, "skip_missing", &skipMissing); err != nil || wasSkipped(c.terms[0]) {
		return nil, err
	}
	elements, err := filters.Elements(c.terms[0])
	if err != nil {
		return nil, fmt.Errorf("subelements lookup expects a dictionary or a list of them: %w", err)
	}
	path := strings.Split(value.Str(c.terms[1]), ".")
	var pairs []any
	for _, element := range slices.DeleteFunc(slices.Clone(elements), wasSkipped) {
		if !jinja.IsMapping(element) {
			return nil, fmt.Errorf("subelements lookup expects a dictionary, got %s", value.TypeName(element))
		}
		items, err := filters.Subelements(element, path, skipMissing)
		if err != nil && (!skipMissing || !errors.Is(err, filters.ErrNoDictionary)) {
			return nil, err
		}
		rest := without(element, path)
		for _, item := range items {
			pairs = append(pairs, value.Tuple{rest, item})
		}
	}
	return pairs, nil
}

func wasSkipped(v any) bool {
	result, _ := v.(*value.Dict)
	return result.Flag("skipped")
}

// without returns a copy of v that lacks the key at the end of path.
func without(v any, path []string) any {
	d, _ := v.(*value.Dict)
	if !d.Has(path[0]) {
		return v
	}
	if d = d.Clone(); len(path) == 1 {
		d.Delete(path[0])
	} else {
		d.Set(path[0], without(d.Get(path[0]), path[1:]))
	}
	return d
}

func randomChoice(c *call) ([]any, error) {
	if len(c.terms) == 0 {
		return nil, nil
	}
	return []any{c.terms[random.System().Below(len(c.terms))]}, nil
}
