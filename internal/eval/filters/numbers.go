package filters

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/templating"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/re"
)

func (l library) addNumbers() {
	l.AddFilter("log", mathFilter("base?", math.E, logarithm))
	l.AddFilter("pow", mathFilter("y", 0, jinja.Raise))
	l.AddFilter("root", mathFilter("base?", 2, root))
	l.AddFilter("human_readable", humanReadable, jinja.ChecksArguments)
	l.AddFilter("human_to_bytes", humanToBytes, jinja.LazyArguments, jinja.ChecksArguments, jinja.Rewraps)
	l.addTest("nan isnan", func(c *jinja.Call, in any) (bool, error) {
		f, _ := in.(float64)
		return math.IsNaN(f), c.Bind()
	}, jinja.Selective)
}

func logarithm(x, base float64) (result float64, inDomain bool) {
	if x <= 0 || base <= 0 || base == 1 {
		return 0, false
	} else if base == 10 {
		return jinja.Log10(x), true
	}
	return jinja.Log(x) / jinja.Log(base), true
}

func root(x, degree float64) (result float64, inDomain bool) {
	if degree == 0 || degree == 2 && x < 0 {
		return 0, false
	}
	return jinja.Raise(x, 1/degree)
}

// realNumber also takes a vaulted value at the levels where that, unlike a string, converts itself.
func realNumber(c *jinja.Call, v any) (float64, bool) {
	if templating.IsOpaque(v, c.Env()) {
		return jinja.ToFloat(v)
	}
	return value.Float(v)
}

func mathFilter(parameter string, fallback float64, f func(x, y float64) (float64, bool)) jinja.FilterFunc {
	return func(c *jinja.Call, in any) (any, error) {
		x, isNumber := realNumber(c, in)
		if !isNumber {
			return nil, jinja.Mismatch(fmt.Errorf("%s() can only be used on numbers, not on %s", c.Name, value.TypeName(in)))
		}
		var argument any
		if err := c.Bind(parameter, &argument); err != nil {
			return nil, err
		}
		isOptional := strings.HasSuffix(parameter, "?")
		y, isNumber := realNumber(c, argument)
		if argument == nil && isOptional {
			y, isNumber = fallback, true
		} else if strings.HasSuffix(c.Name, "root") {
			y, isNumber = jinja.ToFloat(argument)
		}
		if !isNumber && isOptional { // Python has compared it with the default by then
			return nil, cmp.Or(c.CheckEntries(argument), jinja.WrongType(c, "a number", argument))
		} else if !isNumber {
			return nil, jinja.WrongType(c, "a number", argument)
		}
		result, inDomain := f(x, y)
		if !inDomain {
			return nil, fmt.Errorf("%s: math domain error", c.Name)
		}
		return result, nil
	}
}

// sizePrefixes are the letters of the powers of 1024.
const sizePrefixes = "BKMGTPEZY"

func humanReadable(c *jinja.Call, in any) (any, error) {
	var isBits bool
	var unit string
	size, isNumber := value.Float(in)
	if !isNumber {
		return nil, jinja.Mismatch(fmt.Errorf("%s() failed on bad input: it needs a number, not %s", c.Name, value.TypeName(in)))
	}
	if err := c.Bind("isbits?", &isBits, "unit?", (*jinja.OptionalString)(&unit)); err != nil {
		return nil, err
	}
	power := 0
	for i := range sizePrefixes {
		if unit == "" && size >= math.Ldexp(1, 10*i) || strings.EqualFold(unit, sizePrefixes[i:i+1]) {
			power = i
		}
	}
	suffix := "Bytes"
	if isBits {
		suffix = "bits"
	}
	if power > 0 {
		suffix = sizePrefixes[power:power+1] + suffix[:1]
	}
	if math.IsInf(size, 0) || math.IsNaN(size) {
		return value.Str(size) + " " + suffix, nil
	}
	return fmt.Sprintf("%.2f %s", math.Ldexp(size, -10*power), suffix), nil
}

func humanToBytes(c *jinja.Call, in any) (any, error) {
	var defaultUnit any
	var isBits bool
	text, err := textOf(c, in, "default_unit??", &defaultUnit, "isbits??", &isBits)
	if err != nil {
		return nil, err
	}
	invalid := fmt.Errorf("human_to_bytes() can't interpret following string: %s", text)
	m := re.MustCompile(`\s*([0-9]*\.?[0-9]+)\s*([A-Za-z]*)\s*`, 0).FullMatch(text)
	if m == nil {
		return nil, invalid
	}
	c.Unused("default_unit", m.Group(2) != "")
	unit := m.Group(2)
	if unit == "" && defaultUnit != nil {
		if unit, _ = defaultUnit.(string); unit == "" {
			return nil, jinja.WrongType(c, "the name of a unit", defaultUnit)
		}
	}
	c.Unused("isbits", unit == "")
	symbol, word, power := "B", "byte", 0
	if isBits {
		symbol, word = "b", "bit"
	}
	if unit != "" {
		power = strings.Index(sizePrefixes, strings.ToUpper(unit[:1]))
	}
	number, _ := strconv.ParseFloat(m.Group(1), 64)
	number = math.RoundToEven(math.Ldexp(number, 10*power))
	if power < 0 || math.IsInf(number, 0) || len(unit) > 1 && unit[1:] != symbol && !strings.Contains(strings.ToLower(unit), word) {
		return nil, invalid
	}
	whole, _ := big.NewFloat(number).Int(nil)
	return value.Int(whole), nil
}
