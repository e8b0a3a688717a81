package jinja

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/gplay-project/gplay/internal/base/value"
)

func toList(v any) (any, error) {
	items, err := Iterate(v)
	return value.NewList(slices.Clone(items)...), err
}

func entryList(v any, convert func(value.Entry) any) (*value.List, error) {
	d, err := AsDict(v)
	return value.NewList(value.Map(d.Entries(), convert)...), err
}

func entryPair(e value.Entry) any { return value.Tuple{e.Key, e.Value} }

// listing makes a method that reads every entry of a mapping.
func listing(convert func(value.Entry) any) FilterFunc {
	return func(c *Call, self any) (any, error) {
		entries, err := entryList(self, convert)
		if err = cmp.Or(c.Bind(), err); err == nil && !c.onLiteral {
			err = c.CheckEntries(self)
		}
		return entries, err
	}
}

func mappingMethod(name string) plugin {
	var run FilterFunc
	switch name {
	case "get":
		return plugin{getOrDefault, storesArguments}
	case "keys":
		run = withoutArguments(toList)
	case "values":
		run = listing(func(e value.Entry) any { return e.Value })
	case "items":
		run = listing(entryPair)
	case "copy":
		run = withoutArguments(func(self any) (any, error) {
			d, err := AsDict(self)
			return d.Clone(), err
		})
	case "fromkeys":
		run = fromKeys
	default:
		run = specialMethod(name)
	}
	return plugin{run, Selective}
}

func getOrDefault(c *Call, self any) (any, error) {
	var key, fallback any
	if err := errors.Join(c.Bind("key", &key, "default?", &fallback), checkHashable(key)); err != nil {
		return nil, err
	}
	if item, found, err := lookupItem(self, key); found || err != nil {
		return item, err
	}
	return fallback, nil
}

func fromKeys(c *Call, _ any) (any, error) {
	var source, item any
	if err := c.Bind("iterable", &source, "value?", &item); err != nil {
		return nil, err
	}
	keys, err := Iterate(source)
	d := value.NewDict(len(keys))
	for _, key := range keys {
		d.Set(key, item)
	}
	return d, errors.Join(err, checkHashable(value.Tuple(keys)))
}

// UpdateDict applies the arguments of Python's dict() to d.
func UpdateDict(c *Call, d *value.Dict) error {
	if len(c.Args) > 1 {
		return fmt.Errorf("%s expected at most 1 argument, got %d", c.Name, len(c.Args))
	}
	for _, source := range c.Args {
		if IsMapping(source) {
			other, err := AsDict(source)
			if err != nil {
				return err
			}
			d.Update(other)
			continue
		}
		pairs, err := Iterate(source)
		if err != nil {
			return err
		}
		for i, item := range pairs {
			pair, err := Iterate(item)
			if err == nil && len(pair) != 2 {
				err = fmt.Errorf("dictionary update sequence element #%d has length %d; 2 is required", i, len(pair))
			}
			if err == nil {
				err = checkHashable(pair[0])
			}
			if err != nil {
				return err
			}
			d.Set(pair[0], pair[1])
		}
	}
	d.Update(c.Kwargs)
	return nil
}

// keyed makes a method that takes a key and at most one more argument.
func keyed(second string, f func(d *value.Dict, key, v any) (any, error)) FilterFunc {
	return func(c *Call, self any) (any, error) {
		var key, v any = nil, absent{}
		if err := errors.Join(c.Bind("key", &key, second, &v), checkHashable(key)); err != nil {
			return nil, err
		}
		return f(self.(*value.Dict), key, v)
	}
}

func dictMutator(name string) FilterFunc {
	switch name {
	case "update":
		return func(c *Call, self any) (any, error) { return nil, UpdateDict(c, self.(*value.Dict)) }
	case "__setitem__":
		return keyed("value", func(d *value.Dict, key, v any) (any, error) { d.Set(key, v); return nil, nil })
	case "setdefault":
		return keyed("default?", func(d *value.Dict, key, v any) (any, error) {
			if old, found := d.Lookup(key); found {
				return old, nil
			}
			if value.Is[absent](v) {
				v = nil
			}
			d.Set(key, v)
			return v, nil
		})
	case "pop", "__delitem__":
		return keyed("default?", func(d *value.Dict, key, v any) (any, error) {
			if old, _ := d.Lookup(key); d.Delete(key) {
				v = old
			} else if value.Is[absent](v) {
				return nil, fmt.Errorf("the dictionary has no key %s", value.Repr(key))
			}
			if name != "pop" {
				v = nil
			}
			return v, nil
		})
	case "popitem":
		return withoutArguments(func(self any) (any, error) {
			d := self.(*value.Dict)
			if d.Len() == 0 {
				return nil, errors.New("popitem(): dictionary is empty")
			}
			last := d.Entries()[d.Len()-1]
			d.Delete(last.Key)
			return entryPair(last), nil
		})
	case "clear":
		return withoutArguments(func(self any) (any, error) { *self.(*value.Dict) = value.Dict{}; return nil, nil })
	}
	return nil
}

func sequenceMethod(name string) FilterFunc {
	switch name {
	case "copy":
		return withoutArguments(toList)
	case "count":
		return func(c *Call, self any) (any, error) {
			var wanted any
			if err := c.Bind("value", &wanted); err != nil {
				return nil, err
			}
			items, err := Iterate(self)
			count := 0
			for _, item := range items {
				if err := c.CheckEntries(wanted); err != nil {
					return nil, err
				}
				if u := asUndefined(item); u != nil && c.state.PropagateUndefined && !c.onLiteral && !c.state.isUnknown(u) {
					continue // Ansible compares such an item as it was written
				}
				if same, err := Equal(item, wanted); err != nil {
					return nil, err
				} else if same {
					count++
				}
			}
			return count, err
		}
	case "index":
		return func(c *Call, self any) (any, error) {
			var wanted, start, stop any
			if err := c.Bind("value", &wanted, "start?", &start, "stop?", &stop); err != nil {
				return nil, err
			}
			items, err := Iterate(self)
			if err != nil {
				return nil, err
			}
			r, err := sliceRange(len(items), start, stop, nil)
			if err = cmp.Or(err, c.checkSearch(self, wanted)); err != nil {
				return nil, err
			}
			i, err := mustFind(items[r.Start:max(r.Start, r.Stop)], wanted)
			return r.Start + i, err
		}
	}
	return specialMethod(name)
}

func mustFind(items []any, wanted any) (int, error) {
	i, err := indexOf(items, wanted)
	if i < 0 {
		return 0, errors.New("the value is not in list")
	}
	return i, err
}

func listMutator(name string) FilterFunc {
	switch name {
	case "update", "setdefault", "popitem":
		return nil
	}
	return mutateList
}

func mutateList(c *Call, self any) (result any, err error) {
	list := self.(*value.List)
	items, index := list.Items, -1
	var argument any
	switch c.Name {
	case "append":
		if err = c.Bind("object", &argument); err == nil {
			items = append(items, argument)
		}
	case "extend":
		var more []any
		if err = c.Bind("iterable", &argument); err == nil {
			more, err = Iterate(argument)
		}
		items = append(items, more...)
		if missing := c.CheckItems(more...); missing != nil {
			result = missing // the items are kept all the same, so that none is lost unnoticed
		}
	case "insert":
		if err = c.Bind("index", &index, "object", &argument); index < 0 {
			index += len(items)
		}
		items = slices.Insert(slices.Clip(items), min(max(index, 0), len(items)), argument)
	case "remove":
		if err = cmp.Or(c.Bind("value", &argument), c.checkSearch(list, argument)); err == nil {
			index, err = mustFind(items, argument)
		}
		if err == nil {
			items = slices.Concat(items[:index], items[index+1:])
		}
	case "pop", "__delitem__", "__setitem__":
		return changeItem(c, list)
	case "clear":
		items, err = nil, c.Bind()
	case "reverse":
		items, err = reversed(items), c.Bind()
	case "sort":
		var reverse bool
		if err = c.Bind("reverse?", &reverse); err == nil {
			if items, err = Sort(c.Context(), items, nil, reverse); isMismatch(err) && !reverse {
				*list = value.List{Items: sortedUntilFailure(list.Items)} // which a template may go on to use
			}
		}
	}
	if err != nil {
		return nil, err
	}
	*list = value.List{Items: items}
	return result, value.CheckCount(len(items))
}

// sortedUntilFailure gives the order in which Python leaves a short list if two items cannot be compared.
// It turns round a first run that descends, and inserts the other items one by one.
func sortedUntilFailure(items []any) []any {
	items = slices.Clone(items)
	var failure error
	less := func(a, b any) bool {
		n, err := Compare(a, b)
		failure = cmp.Or(failure, err)
		return n < 0
	}
	done, descends := 2, less(items[1], items[0])
	for done < len(items) && less(items[done], items[done-1]) == descends {
		done++
	}
	if descends && failure == nil {
		slices.Reverse(items[:done])
	}
	for ; done < len(items) && failure == nil; done++ {
		item := items[done]
		if place := sort.Search(done, func(i int) bool { return less(item, items[i]) }); failure == nil {
			copy(items[place+1:], items[place:done])
			items[place] = item
		}
	}
	return items
}

// changeItem removes or replaces the item at an index. Like mutateList, it never overwrites the
// array of items, which a filter may have shared with another list.
func changeItem(c *Call, list *value.List) (result any, err error) {
	index := -1
	var replacement []any
	if c.Name == "__setitem__" {
		replacement = []any{nil}
		err = c.Bind("index", &index, "value", &replacement[0])
	} else {
		err = c.Bind("index?", &index)
	}
	if index < 0 {
		index += len(list.Items)
	}
	if err == nil && (index < 0 || index >= len(list.Items)) {
		err = fmt.Errorf("%s(): list index out of range", c.Name)
	}
	if err != nil {
		return nil, err
	}
	if c.Name == "pop" {
		result = list.Items[index]
	}
	*list = value.List{Items: slices.Concat(list.Items[:index], replacement, list.Items[index+1:])}
	return result, nil
}

func reversed[T any](items []T) []T {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}
