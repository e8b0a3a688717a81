package jinja

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

func addNumberFilters(l *Library) {
	l.AddFilter("int", intFilter, Selective, LazyArguments)
	l.AddFilter("float", func(c *Call, in any) (any, error) {
		var fallback any = 0.0
		err := c.Bind("default??", &fallback)
		c.Unused("default", true) // it is only handed on
		if x, ok := ToFloat(in); ok {
			return x, err
		}
		return fallback, err
	}, Selective, LazyArguments)
	l.AddFilter("abs", withoutArguments(func(in any) (any, error) {
		if d, ok := in.(Duration); ok {
			return max(d, -d), nil
		}
		x, isNumber := value.Float(in)
		if !isNumber {
			return nil, typeError("bad operand type for abs(): '%s'", in)
		}
		if math.Signbit(x) {
			return negate(in)
		}
		return Arithmetic("+", 0, in)
	}))
	l.AddFilter("round", roundFilter, ChecksChoices)
	l.AddFilter("filesizeformat", fileSize)
}

// ToFloat is Python's float(). It reports whether v is a number or the text of one.
func ToFloat(v any) (float64, bool) {
	switch v := v.(type) {
	case string:
		return parseFloat(v)
	case value.Bytes:
		return parseFloat(string(v))
	}
	return value.Float(v)
}

// withoutSeparators drops the space around a number and the underscores between its digits.
func withoutSeparators(text string) (string, bool) {
	text = strings.TrimFunc(text, isSpace)
	if !strings.Contains(text, "_") {
		return text, true
	}
	misplaced := text[0] == '_' || text[len(text)-1] == '_' || strings.Contains(text, "__")
	return strings.ReplaceAll(text, "_", ""), !misplaced
}

func parseFloat(text string) (float64, bool) {
	text, ok := withoutSeparators(text)
	x, err := strconv.ParseFloat(text, 64)
	return x, ok && (err == nil || errors.Is(err, strconv.ErrRange)) && !strings.ContainsAny(text, "xX")
}

// ParseInt is Python's int(text, base). It reports whether text is such an integer.
func ParseInt(text string, base int) (any, bool) {
	if base == 10 && isDigits(text) {
		if n, err := strconv.Atoi(text); err == nil {
			return n, true
		}
	}
	text, ok := withoutSeparators(text)
	c := cursor(strings.ToLower(text))
	sign := c.oneOf("+-")
	if len(c) > 2 && c[0] == '0' {
		if named := map[byte]int{'x': 16, 'o': 8, 'b': 2}[c[1]]; named != 0 && (base == 0 || base == named) {
			c, base = c[2:], named
		}
	}
	if base = cmp.Or(base, 10); !ok || base < 2 || base > 36 || len(c) > maxIntegerBits/8 || c.oneOf("+-") != "" {
		return nil, false
	}
	n, ok := new(big.Int).SetString(sign+string(c), base)
	if !ok {
		return nil, false
	}
	return value.Int(n), true
}

func intFilter(c *Call, in any) (any, error) {
	var fallback, radix any = 0, 10
	if err := c.Bind("default??", &fallback, "base??", &radix); err != nil {
		return nil, err
	}
	// The default is only handed on, and with a bad base the text is read as a float.
	c.Unused("default", true)
	c.Unused("base", true)
	base, isBase := smallInt(radix)
	switch v := in.(type) {
	case int, *big.Int:
		return in, nil
	case string:
		if n, ok := ParseInt(v, base); ok && isBase {
			return n, nil
		}
	case value.Bytes:
		if n, ok := ParseInt(string(v), 10); ok {
			return n, nil
		}
	case float64:
		if math.IsInf(v, 0) {
			return truncate(v)
		}
	}
	if x, ok := ToFloat(in); ok {
		if n, err := truncate(x); err == nil {
			return n, nil
		}
	}
	return fallback, nil
}

func roundFilter(c *Call, in any) (any, error) {
	var digits any = 0
	method := String("common")
	if err := c.Bind("precision?", &digits, "method?", &method); err != nil {
		return nil, err
	}
	if method != "common" && method != "ceil" && method != "floor" {
		return nil, errors.New("method must be 'common', 'ceil' or 'floor'")
	}
	x, isNumber := value.Float(in)
	if digits == nil && method == "common" && value.Is[float64](in) {
		return truncate(math.RoundToEven(x))
	} else if digits == nil && method == "common" {
		digits = 0
	}
	precision, err := limitOf(digits)
	if err != nil && !IsUndefined(in) {
		return nil, err
	}
	if method != "common" && precision > 308 {
		return nil, errors.New("int too large to convert to float")
	}
	precision = min(max(precision, -308), 308)
	scale := math.Pow10(max(precision, -precision))
	switch {
	case !isNumber:
		return nil, typeError("type %s doesn't define __round__ method", in)
	case method == "ceil" || method == "floor":
		whole := math.Floor(x * math.Pow10(precision))
		if method == "ceil" {
			whole = math.Ceil(x * math.Pow10(precision))
		}
		n, err := truncate(whole) // Python goes by an integer, which is never -0 or infinite
		whole, _ = value.Float(n)
		return whole / math.Pow10(precision), err
	case value.Is[float64](in) && precision >= 0:
		// Formatting rounds the exact binary value, as Python does.
		return strconv.ParseFloat(strconv.FormatFloat(x, 'f', precision, 64), 64)
	case value.Is[float64](in):
		return math.RoundToEven(x/scale) * scale, nil
	case precision >= 0:
		return Arithmetic("+", 0, in)
	}
	return roundInteger(bigInt(in), -precision), nil
}

// roundInteger gives the nearest multiple of a power of ten, and the even one of two.
func roundInteger(n *big.Int, zeros int) any {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(zeros)), nil)
	units, rest := new(big.Int).DivMod(n, unit, new(big.Int))
	if half := rest.Lsh(rest, 1).Cmp(unit); half > 0 || half == 0 && units.Bit(0) == 1 {
		units.Add(units, big.NewInt(1))
	}
	return value.Int(units.Mul(units, unit))
}

func fileSize(c *Call, in any) (any, error) {
	var binary bool
	size, isNumber := ToFloat(in)
	base, prefixes, unit := 1000.0, "kMGTPEZY", "B"
	switch err := c.Bind("binary?", &binary); {
	case err != nil:
		return nil, err
	case !isNumber:
		return nil, typeError("could not convert %s to float", in)
	case binary:
		base, prefixes, unit = 1024, "KMGTPEZY", "iB"
	}
	if size == 1 {
		return "1 Byte", nil
	}
	if size < base {
		whole, err := truncate(size)
		return value.Str(whole) + " Bytes", err
	}
	if math.IsInf(size, 0) || math.IsNaN(size) {
		return value.Str(size) + " Y" + unit, nil
	}
	next := base * base // the size from which the next prefix applies
	for ; size >= next && len(prefixes) > 1; next *= base {
		prefixes = prefixes[1:]
	}
	return fmt.Sprintf("%.1f %c%s", base*size/next, prefixes[0], unit), nil
}
