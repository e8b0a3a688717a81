package filters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

// These bound what a combinatorial filter builds: its tuples, and the values in all of them.
const maxTuples, maxCells = 5_000_000, 20_000_000

var errTooManyTuples = fmt.Errorf("the result would have more than %d items, or %d values in them", maxTuples, maxCells)

func (l library) addLists() {
	l.AddFilter("flatten", flatten, jinja.LazyArguments)
	l.AddFilter("zip", zip, jinja.Selective)
	l.AddFilter("zip_longest", zipLongest, jinja.LazyArguments)
	l.AddFilter("product", product, l.whileEager(jinja.InspectsType))
	l.AddFilter("permutations", selections(true))
	l.AddFilter("combinations", selections(false))
	l.AddFilter("subelements", subelements, jinja.LazyArguments, jinja.ChecksInput, jinja.ChecksArguments)
	l.AddFilter("extract", extract, jinja.AcceptsUndefined)
	l.AddTest("contains", func(c *jinja.Call, in any) (bool, error) {
		var item any
		if err := c.Bind("value", &item); err != nil {
			return false, err
		}
		return c.Contains(in, item)
	}, jinja.Compares)
}

func flatten(c *jinja.Call, in any) (any, error) {
	levels, skipNulls := float64(math.MaxInt32), true
	items, err := itemsOf(c, in, "levels??", &levels, "skip_nulls??", &skipNulls)
	c.Unused("levels", !slices.ContainsFunc(items, func(item any) bool { _, isList := value.Items(item); return isList }))
	c.Unused("skip_nulls", len(items) == 0)
	var budget value.Budget
	if err = cmp.Or(err, budget.SpendAll(in)); err != nil {
		return nil, err
	}
	flat := Flatten(items, int(min(levels, math.MaxInt32)), skipNulls)
	if i := slices.IndexFunc(flat, isMissing); i >= 0 { // Ansible asks each item whether it is a list
		return nil, flat[i].(*jinja.Undefined)
	}
	return value.NewList(flat...), nil
}

func isMissing(v any) bool {
	u, isUndefined := v.(*jinja.Undefined)
	return isUndefined && !u.Blank() && !jinja.IsUnforeseen(u)
}

// Flatten replaces lists by their items, down to a number of levels. It may leave out None and its spellings.
func Flatten(items []any, levels int, skipNulls bool) []any {
	flat := make([]any, 0, len(items))
	for _, item := range items {
		inner, isList := value.Items(item)
		if r, isRange := item.(jinja.Range); isRange {
			var tooLong error
			inner, tooLong = jinja.Iterate(r)
			isList = tooLong == nil
		}
		if isList && levels > 0 {
			flat = append(flat, Flatten(inner, levels-1, skipNulls)...)
		} else if !skipNulls || item != nil && item != "None" && item != "null" {
			flat = append(flat, item)
		}
	}
	return flat
}

// columnsOf binds the keyword arguments, and returns the items of the input and of each positional argument.
func columnsOf(c *jinja.Call, in any, keyword string, target any) (columns [][]any, err error) {
	var others []any
	if err := c.Bind("*", &others, keyword, target); err != nil {
		return nil, err
	}
	if columns, err = value.TryMap(append([]any{in}, others...), jinja.Iterate); err != nil {
		return nil, err
	}
	if len(slices.MaxFunc(columns, byLength))*len(columns) > maxCells {
		return nil, errTooManyTuples
	}
	return columns, nil
}

func byLength(a, b []any) int { return len(a) - len(b) }

// Zip returns a tuple for each row of columns, up to the longest's length. Gaps are filled with fill.
func Zip(columns [][]any, fill any) []any {
	rows := make([]any, len(slices.MaxFunc(columns, byLength)))
	for i := range rows {
		row := make(value.Tuple, len(columns))
		for j, column := range columns {
			if row[j] = fill; i < len(column) {
				row[j] = column[i]
			}
		}
		rows[i] = row
	}
	return rows
}

func zip(c *jinja.Call, in any) (any, error) {
	var strict bool
	columns, err := columnsOf(c, in, "strict?", &strict)
	if err != nil {
		return nil, err
	}
	rows, shortest := Zip(columns, nil), len(slices.MinFunc(columns, byLength))
	read := shortest + 1 // until the first list has ended
	for _, column := range columns {
		if len(column) == shortest {
			read = shortest
		}
		if err := c.CheckItems(column[:read]...); err != nil {
			return nil, err
		}
	}
	if strict && shortest != len(rows) {
		return nil, fmt.Errorf("%s: the lists differ in length", c.Name)
	}
	return value.NewList(rows[:shortest]...), nil
}

func zipLongest(c *jinja.Call, in any) (any, error) {
	var fill any
	columns, err := columnsOf(c, in, "fillvalue??", &fill)
	c.Unused("fillvalue", true) // it is only handed on
	if err != nil {
		return nil, err
	}
	return value.NewList(Zip(columns, fill)...), c.CheckItems(slices.Concat(columns...)...)
}

// Product returns a tuple for each way to pick one item from every column.
func Product(columns [][]any) ([]any, error) {
	rows := []any{value.Tuple{}}
	for done, column := range columns {
		if count := len(rows) * len(column); count > maxTuples || count*(done+1) > maxCells {
			return nil, errTooManyTuples
		}
		longer := make([]any, 0, len(rows)*len(column))
		for _, row := range rows {
			for _, item := range column {
				longer = append(longer, append(slices.Clip(row.(value.Tuple)), item))
			}
		}
		rows = longer
	}
	return rows, nil
}

func product(c *jinja.Call, in any) (any, error) {
	const mostRepeats = 1000
	if c.Kwargs.Get("repeat") == 0 { // Python does not look at the lists.
		return value.NewList(value.Tuple{}), nil
	}
	repeat := 1
	columns, err := columnsOf(c, in, "repeat?", &repeat)
	if err != nil {
		return nil, err
	}
	if repeat < 0 || repeat > mostRepeats {
		return nil, fmt.Errorf("%s: repeat must be from 0 to %d", c.Name, mostRepeats)
	}
	rows, err := Product(slices.Repeat(columns, repeat))
	return value.NewList(rows...), cmp.Or(err, c.CheckItems(slices.Concat(columns...)...))
}

// selections makes permutations, in which order matters, or combinations.
func selections(ordered bool) jinja.FilterFunc {
	return func(c *jinja.Call, in any) (any, error) {
		items, err := jinja.Iterate(in)
		size := len(items)
		parameter := "r"
		if ordered {
			parameter = "r?"
		}
		if err = cmp.Or(err, c.Bind(parameter, &size)); err == nil && size < 0 {
			err = fmt.Errorf("%s: r must not be negative", c.Name)
		}
		rows := value.NewList()
		var extend func(chosen value.Tuple, left []any)
		extend = func(chosen value.Tuple, left []any) {
			if len(chosen) == size {
				if rows.Items = append(rows.Items, chosen); len(rows.Items) > maxTuples || len(rows.Items)*size > maxCells {
					err = errTooManyTuples
				}
				return
			}
			for i := 0; i < len(left) && len(chosen)+len(left) >= size && size > 0 && err == nil; i++ {
				err = context.Cause(c.Context())
				rest := left[i+1:]
				if ordered {
					rest = slices.Concat(left[:i], rest)
				}
				extend(append(slices.Clip(chosen), left[i]), rest)
			}
		}
		extend(value.Tuple{}, items)
		return rows, err
	}
}

// Elements returns the items of a list or the values of a dictionary.
func Elements(v any) ([]any, error) {
	if items, isList := value.Items(v); isList {
		return items, nil
	}
	if !jinja.IsMapping(v) {
		return nil, fmt.Errorf("expected a list or a dictionary, got %s", value.TypeName(v))
	}
	dict, err := jinja.AsDict(v)
	return dict.Values(), err
}

// ErrNoDictionary marks a path of keys that runs into something which has no keys.
var ErrNoDictionary = errors.New("should point to a dictionary")

// Subelements returns the list that a path of keys leads to from element.
func Subelements(element any, path []string, skipMissing bool) ([]any, error) {
	for i, key := range path {
		if !jinja.IsMapping(element) {
			err := fmt.Errorf("the key '%s' %w, got %s", path[max(i-1, 0)], ErrNoDictionary, value.TypeName(element))
			if jinja.IsUndefined(element) {
				return nil, err
			}
			return nil, jinja.Quoting(element, jinja.Mismatch(err))
		}
		dict, err := jinja.AsDict(element)
		if err != nil || !dict.Has(key) && skipMissing {
			return nil, err
		} else if !dict.Has(key) {
			return nil, fmt.Errorf("could not find '%s' key in iterated item", key)
		}
		element = dict.Get(key)
	}
	items, isList := value.Items(element)
	if !isList {
		return nil, fmt.Errorf("the key '%s' should point to a list, got %s", strings.Join(path, "."), value.TypeName(element))
	}
	return items, nil
}

func subelements(c *jinja.Call, in any) (any, error) {
	var keys any
	var skipMissing bool
	if err := c.Bind("subelements", &keys, "skip_missing??", &skipMissing); err != nil {
		return nil, err
	}
	c.Unused("skip_missing", true) // or else the key is missing, which is a failure anyway
	path := value.Strings(keys)
	if dotted, ok := keys.(string); ok {
		path = strings.Split(dotted, ".")
	} else if _, isList := value.Items(keys); !isList {
		return nil, jinja.Mismatch(errors.New("subelements must be a list or a string"))
	}
	if items, _ := value.Items(keys); isUnhashable(value.Tuple(items)) && value.Truthy(in) {
		return nil, errors.New("a list or a dictionary cannot be a key")
	} else if !jinja.IsContainer(in) {
		return nil, errors.New("obj must be a list of dicts or a nested dict")
	}
	elements, err := Elements(in)
	if jinja.IsMapping(in) {
		if err := c.CheckEntries(in); err != nil {
			return nil, err
		}
	}
	pairs := value.NewList()
	for _, element := range elements {
		items, err := Subelements(element, path, skipMissing)
		if err = cmp.Or(err, value.CheckCount(len(pairs.Items)+len(items))); err != nil {
			return nil, err
		}
		for _, item := range items {
			pairs.Items = append(pairs.Items, value.Tuple{element, item})
		}
	}
	return pairs, err
}

func extract(c *jinja.Call, in any) (any, error) {
	var container, moreKeys any
	if err := c.Bind("container", &container, "morekeys?", &moreKeys); err != nil {
		return nil, err
	}
	if missing := jinja.FindUndefined(in); missing != nil {
		return nil, missing
	} else if failed, _ := moreKeys.(*jinja.Undefined); failed != nil && failed.Fatal {
		return nil, failed
	}
	keys, isList := value.Items(moreKeys)
	if !isList && moreKeys != nil {
		keys = []any{moreKeys}
	}
	v, err := jinja.GetItem(container, in)
	for i := 0; i < len(keys) && err == nil; i++ {
		v, err = jinja.GetItem(v, keys[i])
	}
	return v, err
}
