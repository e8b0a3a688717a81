package filters

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/lang/jmespath"
)

func (l library) addDicts() {
	l.AddFilter("combine", l.combine, jinja.LazyArguments, jinja.HandsOn)
	l.AddFilter("dict2items", l.dict2items, jinja.LazyArguments)
	l.AddFilter("items2dict", items2dict, jinja.LazyArguments)
	l.AddFilter("rekey_on_member", rekeyOnMember, jinja.LazyArguments, jinja.ChecksChoices)
	l.AddFilter("json_query", l.jsonQuery, l.whileEager(jinja.InspectsType), jinja.Selective, jinja.Rewraps, jinja.ChecksArguments)
	l.AddFilter("community.general.json_query", l.jsonQuery, l.whileEager(jinja.InspectsType), jinja.Selective, jinja.Rewraps, jinja.ChecksArguments)
	l.AddFilter("community.general.dict", pairsToDict)
	l.AddFilter("community.general.lists_mergeby", listsMergeBy, jinja.LazyArguments)
	l.AddFilter("community.general.dict_kv", func(c *jinja.Call, in any) (any, error) {
		var key any
		if err := c.Bind("key", &key); err != nil {
			return nil, err
		}
		result := value.NewDict(1)
		return result, setChecked(result, key, in)
	}, l.whileEager(jinja.InspectsType), jinja.Selective)
}

// A merger combines dictionaries, the later winning.
type merger struct {
	recursive bool
	lists     string
}

// bindMerger returns the merger that a call asks for, and its positional arguments.
func bindMerger(c *jinja.Call) (m merger, args []any, err error) {
	m.lists = "replace"
	var others *value.Dict
	if err := c.Bind("*", &args, "recursive??", &m.recursive, "list_merge??", (*jinja.Choice)(&m.lists), "**", &others); err != nil {
		return m, nil, err
	} else if others.Len() > 0 {
		return m, nil, errors.New("'recursive' and 'list_merge' are the only valid keyword arguments")
	}
	return m, args, nil
}

// check is called once there is something to merge.
func (m merger) check(c *jinja.Call) error {
	return checkChoice(c, "list_merge", m.lists, "replace", "keep", "append", "prepend", "append_rp", "prepend_rp")
}

// MergeFacts joins the facts of two modules, which Ansible does as combine would.
func MergeFacts(earlier, later *value.Dict) *value.Dict {
	return merger{recursive: true, lists: "append_rp"}.dicts(earlier, later)
}

func (m merger) dicts(low, high *value.Dict) *value.Dict {
	if low.Len() == high.Len() && value.Equal(low, high) { // So equal lists are not appended to each other.
		merged := high.Clone()
		merged.Origin = nil
		return merged
	}
	merged := low.CloneWithRoom(high.Len())
	merged.Origin = nil
	for _, e := range high.Entries() {
		if old, found := low.Lookup(e.Key); found {
			e.Value = m.values(old, e.Value)
		}
		merged.Put(e)
	}
	return merged
}

// checkRead fails for an undefined value that merging two dictionaries has to look at.
func (m merger) checkRead(c *jinja.Call, low, high *value.Dict) error {
	err := c.CheckCompared(low, high)
	for i := 0; i < high.Len() && err == nil && m.recursive; i++ {
		e := high.Entries()[i]
		old, _ := low.Lookup(e.Key)
		lowDict, _ := old.(*value.Dict)
		if highDict, _ := e.Value.(*value.Dict); lowDict.Len() > 0 && highDict != nil {
			err = m.checkRead(c, lowDict, highDict)
		}
	}
	return err
}

func (m merger) values(low, high any) any {
	lowDict, _ := low.(*value.Dict)
	if highDict, _ := high.(*value.Dict); m.recursive && lowDict != nil && highDict != nil {
		return m.dicts(lowDict, highDict)
	}
	lowList, _ := low.(*value.List)
	highList, _ := high.(*value.List)
	if lowList == nil || highList == nil || m.lists == "replace" {
		return high
	}
	kept := lowList.Items
	if m.lists == "append_rp" || m.lists == "prepend_rp" {
		kept = slices.DeleteFunc(slices.Clone(kept), setOf(highList.Items).has)
	}
	switch m.lists {
	case "append", "append_rp":
		return value.NewList(slices.Concat(kept, highList.Items)...)
	case "prepend", "prepend_rp":
		return value.NewList(slices.Concat(highList.Items, kept)...)
	}
	return low
}

func (l library) combine(c *jinja.Call, in any) (any, error) {
	m, args, err := bindMerger(c)
	if err != nil {
		return nil, err
	}
	terms := Flatten(append([]any{in}, args...), 1, true)
	if missing := jinja.FindUndefined(value.Tuple(terms)); missing != nil && (!l.level.DeferredUndefined || l.level.Unpinned) {
		return nil, missing
	} else if err := cmp.Or(c.CheckItems(terms...), c.CheckEntries(terms...)); err != nil {
		return nil, err
	}
	c.Unused("recursive", len(terms) < 2)
	c.Unused("list_merge", len(terms) < 2)
	if len(args) == 0 && c.IsDictView() {
		return in, nil
	} else if len(terms) == 1 {
		return terms[0], nil
	}
	if err := m.check(c); err != nil && len(terms) > 0 {
		return nil, jinja.Mismatch(err)
	}
	merged, overlaps := value.NewDict(0), false
	for _, term := range slices.Backward(terms) {
		if !jinja.IsMapping(term) {
			return nil, fmt.Errorf("failed to combine variables, expected dicts but got a '%s'", value.TypeName(term))
		}
		dict, err := dictOf(c, term)
		if err != nil {
			return nil, err
		}
		if err := m.checkRead(c, dict, merged); err != nil {
			return nil, err
		}
		overlaps = overlaps || dict.Len() > 0 && merged.Len() > 0 && (dict.Len() != merged.Len() || !value.Equal(dict, merged))
		added := merged.Len()
		if merged = m.dicts(dict, merged); merged.Len() == dict.Len()+added {
			templating.Settle(merged, dict, c.Env())
		} else {
			templating.Settle(merged, nil, c.Env())
		}
	}
	c.Unused("recursive", !overlaps)
	return merged, nil
}

// listsAmong takes lists, and lists of lists. It leaves out an empty term.
func listsAmong(c *jinja.Call, terms []any) (lists []any, err error) {
	for _, term := range terms {
		items, isList := value.Items(term)
		switch {
		case term == "":
		case !isList:
			return nil, jinja.Quoting(term, jinja.WrongType(c, "lists", term))
		case slices.ContainsFunc(items, jinja.IsMapping):
			lists = append(lists, term)
		default:
			lists = append(lists, items...)
		}
	}
	return lists, nil
}

func listsMergeBy(c *jinja.Call, in any) (any, error) {
	m, args, err := bindMerger(c)
	if err != nil {
		return nil, err
	}
	if len(args) == 0 {
		return nil, fmt.Errorf("%s needs the key to merge by", c.Name)
	}
	merges, overlaps := false, false
	defer func() {
		c.Unused("recursive", !overlaps)
		c.Unused("list_merge", !merges)
	}()
	lists, err := listsAmong(c, append([]any{in}, args[:len(args)-1]...))
	if err != nil || len(lists) == 0 {
		return value.NewList(), err
	} else if len(lists) == 1 {
		return lists[0], nil
	}
	key, isText := args[len(args)-1].(string)
	if !isText {
		return nil, jinja.Quoting(args[len(args)-1], jinja.WrongType(c, "a key that is a string", args[len(args)-1]))
	}
	byKey := value.NewDict(0)
	for _, item := range Flatten(lists, 1, false) {
		dict, err := dictOf(c, item)
		if err != nil {
			return nil, err
		}
		if id, found := dict.Lookup(key); found {
			if earlier, found := byKey.Lookup(id); found {
				overlaps = overlaps || !value.Equal(earlier, dict)
				later := dict
				dict = earlier.(*value.Dict).Clone() // whose keys keep their order
				dict.Origin = nil
				dict.Update(m.dicts(dict, later))
			}
			merges = true
			if err := cmp.Or(m.check(c), setChecked(byKey, id, dict)); err != nil {
				return nil, err
			}
		}
	}
	merged, _ := Elements(byKey)
	merged, err = jinja.Sort(c.Context(), merged, func(item any) (any, error) { return jinja.GetItem(item, key) }, false)
	return value.NewList(merged...), err
}

func bindNames(c *jinja.Call, in any, keyName, valueName *any) error {
	err := c.Bind("key_name??", keyName, "value_name??", valueName)
	c.Unused("key_name", !value.Truthy(in))
	c.Unused("value_name", !value.Truthy(in))
	return err
}

// checkKeys fails for what Python cannot look up in a dictionary.
func checkKeys(c *jinja.Call, keys ...any) error {
	for _, key := range keys {
		if jinja.IsUndefined(key) || isUnhashable(key) {
			return jinja.WrongType(c, "a key that is no list or dictionary", key)
		}
	}
	return nil
}

func (l library) dict2items(c *jinja.Call, in any) (any, error) {
	var keyName, valueName any = "key", "value"
	if err := bindNames(c, in, &keyName, &valueName); err != nil {
		return nil, err
	}
	dict, err := dictOf(c, in)
	if err := checkKeys(c, keyName, valueName); err != nil && dict.Len() > 0 {
		return nil, err
	}
	_, isWhole := in.(*value.Dict) // A host's variables may well include some that only a play can evaluate.
	items := make([]any, dict.Len())
	for i, e := range dict.Entries() {
		if missing, ok := e.Value.(*jinja.Undefined); ok && isWhole && l.level.DeferredUndefined {
			return nil, missing
		}
		items[i] = value.DictOf(keyName, e.Key, valueName, e.Value)
	}
	return value.NewList(items...), err
}

func items2dict(c *jinja.Call, in any) (any, error) {
	var keyName, valueName any = "key", "value"
	items, isList := value.Items(in)
	if !isList {
		return nil, jinja.WrongType(c, "a list", in)
	}
	if err := bindNames(c, in, &keyName, &valueName); err != nil {
		return nil, err
	}
	result := value.NewDict(len(items))
	for _, item := range items {
		if !jinja.IsMapping(item) {
			wrong := jinja.WrongType(c, "a list of dictionaries", item)
			if !isMissing(item) {
				wrong = jinja.Quoting(in, wrong)
			}
			return nil, wrong
		} else if err := checkKeys(c, keyName, valueName); err != nil {
			return nil, err
		}
		dict, err := dictOf(c, item)
		if err != nil {
			return nil, err
		}
		key, hasKey := dict.Lookup(keyName)
		v, hasValue := dict.Lookup(valueName)
		if !hasKey || !hasValue {
			return nil, fmt.Errorf("%s requires each dictionary in the list to contain the keys '%s' and '%s'", c.Name, value.Str(keyName), value.Str(valueName))
		}
		if err := setChecked(result, key, v); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// setChecked sets a key that comes from the user's data.
func setChecked(dict *value.Dict, key, v any) error {
	switch key := key.(type) {
	case *jinja.Undefined:
		return key
	case *value.List, *value.Dict:
		return fmt.Errorf("unhashable type: '%s'", value.TypeName(key))
	}
	dict.Set(key, v)
	return nil
}

func pairsToDict(c *jinja.Call, in any) (any, error) {
	result := value.NewDict(0)
	return result, cmp.Or(c.Bind(), jinja.UpdateDict(&jinja.Call{Name: c.Name, Args: []any{in}}, result), c.CheckEntries(in))
}

func rekeyOnMember(c *jinja.Call, in any) (any, error) {
	var key any
	duplicates := jinja.Choice("error")
	if err := c.Bind("key!", &key, "duplicates?", &duplicates); err != nil {
		return nil, err
	}
	c.Unused("key", !value.Truthy(in))
	if duplicates != "error" && duplicates != "overwrite" {
		return nil, fmt.Errorf("duplicates parameter to rekey_on_member has unknown value: %s. Use error or overwrite", duplicates)
	} else if missing, isUndefined := in.(*jinja.Undefined); isUndefined {
		return nil, missing
	} else if !jinja.IsContainer(in) {
		return nil, errors.New("Type is not a valid list, set, or dict")
	}
	elements, err := Elements(in)
	if err != nil {
		return nil, err
	}
	result := value.NewDict(len(elements))
	for _, element := range elements {
		if !jinja.IsMapping(element) {
			return nil, jinja.WrongType(c, "each item to be a valid dict", element)
		} else if err := checkKeys(c, key); err != nil {
			return nil, err
		}
		dict, err := dictOf(c, element)
		if err != nil {
			return nil, err
		}
		id, found := dict.Lookup(key)
		if !found {
			return nil, fmt.Errorf("Key %s was not found", value.Str(key))
		}
		if _, taken := result.Lookup(id); taken && duplicates == "error" {
			return nil, fmt.Errorf("Key %s is not unique, cannot correctly turn into dict", value.Str(id))
		}
		if err := setChecked(result, id, element); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (l library) jsonQuery(c *jinja.Call, in any) (any, error) {
	var query jinja.String
	if err := c.Bind("expr", &query); err != nil {
		return nil, err
	}
	// Up to 2.18 an undefined input arrives here, and a projection finds only that it is no list, and type that it has none.
	if jinja.IsUndefined(in) && (strings.HasPrefix(string(query), "[") || query == "type(@)") {
		in = value.Bytes("")
	}
	if missing := jinja.FindUndefined(in); missing != nil && !l.level.DeferredUndefined {
		// The filter takes a use of its input for a failure of its own, unless a function has only refused its type.
		if jinja.IsUndefined(in) && (!strings.Contains(string(query), "@") || strings.HasPrefix(string(query), "to_string")) {
			return nil, jinja.AsMistyped(missing)
		}
		return nil, missing
	}
	// Otherwise what is undefined matters only if the query reads it.
	data, _, err := jinja.Rewrite(in, func(v any) (any, jinja.Edit, error) {
		switch v := v.(type) {
		case value.Mapping:
			dict, err := jinja.AsDict(v)
			return dict, jinja.Descend, err
		case *jinja.Undefined:
			if v.Blank() {
				return "", jinja.Replace, nil
			}
		}
		return nil, jinja.Keep, nil
	})
	if err != nil {
		return nil, err
	}
	return jmespath.Search(string(query), data)
}
