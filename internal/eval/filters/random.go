package filters

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/random"
	"github.com/gplay-project/gplay/internal/py/re"
)

func (l library) addRandom() {
	l.AddFilter("random", pickRandom, jinja.TakesRange, jinja.Selective, jinja.ChecksChoices)
	l.AddFilter("shuffle", shuffle, l.whileEager(jinja.InspectsType), jinja.Selective)
	l.AddFilter("random_mac", randomMAC)
	l.AddFilter("community.general.random_mac", randomMAC)
}

// sourceOf binds params and, after them, the seed.
func sourceOf(c *jinja.Call, params ...any) (*random.Source, error) {
	var seed any
	if err := c.Bind(append(params, "seed?", &seed)...); err != nil {
		return nil, err
	}
	if seed == nil {
		if err := c.Unforeseen("a random choice"); err != nil {
			return nil, err
		}
		markImpure(c)
		seed = input.Seed(c.Env())
	}
	return random.New(seed)
}

func pickRandom(c *jinja.Call, in any) (any, error) {
	var from, by any
	source, err := sourceOf(c, "start?", &from, "step?", &by)
	start, errStart := indexOrZero(from)
	step, errStep := indexOrZero(by)
	if err = cmp.Or(err, errStart, errStep); err != nil {
		return nil, err
	}
	if flag, isBool := in.(bool); isBool {
		in, _ = jinja.Index(flag)
	}
	switch end := in.(type) {
	case int:
		return randomInRange(source, big.NewInt(int64(start)), big.NewInt(int64(end)), cmp.Or(step, 1))
	case *big.Int:
		return randomInRange(source, big.NewInt(int64(start)), end, cmp.Or(step, 1))
	case jinja.Range:
		if end.Len() > 0 && start == 0 && step == 0 {
			return randomInRange(source, big.NewInt(int64(end.Start)), big.NewInt(int64(end.Stop)), end.Step)
		}
	}
	items, err := jinja.Iterate(in)
	switch {
	case err != nil && !jinja.IsUndefined(in):
		return nil, errors.New("random can only be used on sequences and integers")
	case start != 0 || step != 0:
		return nil, errors.New("start and step can only be used with integer values")
	case err != nil:
		return nil, err
	case len(items) == 0:
		return nil, errors.New("Cannot choose from an empty sequence")
	}
	index := source.Below(len(items))
	if dict, isDict := in.(*value.Dict); isDict { // Python takes the index for a key.
		if v, found := dict.Lookup(index); found {
			return v, nil
		}
		return nil, jinja.WrongType(c, "a list or a number", in)
	}
	return items[index], nil
}

func indexOrZero(v any) (int, error) {
	if !value.Truthy(v) {
		return 0, nil
	}
	return jinja.Index(v)
}

func randomInRange(source *random.Source, start, end *big.Int, step int) (any, error) {
	stride := big.NewInt(int64(step))
	count := new(big.Int).Sub(end, start)
	count.Add(count, big.NewInt(int64(step-stride.Sign()))).Quo(count, stride)
	if count.Sign() <= 0 {
		return nil, fmt.Errorf("empty range for random: from %d to %d", start, end)
	}
	n := source.BelowBig(count)
	return value.Int(n.Mul(n, stride).Add(n, start)), nil
}

// shuffle passes on what it cannot iterate over.
func shuffle(c *jinja.Call, in any) (any, error) {
	source, err := sourceOf(c)
	items, notIterable := jinja.Iterate(in)
	if err != nil || notIterable != nil {
		return in, err
	}
	items = slices.Clone(items)
	source.Shuffle(items)
	return value.NewList(items...), nil
}

func randomMAC(c *jinja.Call, in any) (any, error) {
	const lowest, limit = 1 << 36, 1 << 40 // the numbers of ten hex digits
	source, err := sourceOf(c)
	if err != nil {
		return nil, err
	}
	prefix, _ := in.(string)
	prefix = strings.ToLower(prefix)
	if re.MustCompile(`[0-9a-f]{2}[^:]*(:[0-9a-f]{2}[^:]*){0,4}`, 0).FullMatch(prefix) == nil {
		return nil, fmt.Errorf("%s needs a prefix of one to five hex pairs, joined by colons", c.Name)
	}
	digits := fmt.Sprintf("%x", lowest+source.Below(limit-lowest))
	for ; strings.Count(prefix, ":") < 5; digits = digits[2:] {
		prefix += ":" + digits[:2]
	}
	return prefix, nil
}
