package jinja

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// ErrDivisionByZero is the error of /, // and % with a divisor of zero.
var ErrDivisionByZero = errors.New("division by zero")

func smallInt(v any) (int, bool) {
	switch v := v.(type) {
	case int:
		return v, true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

// bigInt returns an integer of any size, or nil. The caller must not change it.
func bigInt(v any) *big.Int {
	if n, ok := smallInt(v); ok {
		return big.NewInt(int64(n))
	}
	n, _ := v.(*big.Int)
	return n
}

// Arithmetic applies one of Python's operators + - * / // % and **.
func Arithmetic(op string, a, b any) (any, error) {
	if x, ok := a.(int); ok {
		if y, ok := b.(int); ok {
			if n, ok := smallArithmetic(op, x, y); ok {
				return n, nil
			}
		}
	}
	if x, ok := value.Float(a); ok {
		if y, ok := value.Float(b); ok {
			if m, n := bigInt(a), bigInt(b); m != nil && n != nil && op != "/" && (op != "**" || y >= 0) {
				return bigArithmetic(op, m, n)
			}
			return floatArithmetic(op, x, y)
		}
	}
	switch format, isText := a.(string); {
	case op == "%" && isText:
		return percentFormat(format, b)
	case op == "+":
		if sum, err := concatenate(a, b); sum != nil || err != nil {
			return sum, err
		}
	case op == "*":
		for _, pair := range [][2]any{{a, b}, {b, a}} {
			if n, ok := smallInt(pair[1]); ok {
				if product, err := repeat(pair[0], max(n, 0)); product != nil || err != nil {
					return product, err
				}
			}
		}
	}
	if result, err := timeArithmetic(op, a, b); result != nil || err != nil {
		return result, err
	}
	if _, isText := a.(string); isText && op == "+" {
		return nil, typeError(`can only concatenate str (not "%s") to str`, b)
	}
	return nil, typeError("unsupported operand type(s) for "+strings.ReplaceAll(op, "%", "%%")+": '%s' and '%s'", a, b)
}

// smallArithmetic handles the common cases that cannot overflow.
func smallArithmetic(op string, x, y int) (int, bool) {
	switch op {
	case "+":
		return x + y, (x+y > x) == (y > 0)
	case "-":
		return x - y, (x-y < x) == (y > 0)
	case "*":
		return x * y, x == int(int32(x)) && y == int(int32(y))
	case "//":
		return x / max(y, 1), x >= 0 && y > 0
	case "%":
		return x % max(y, 1), x >= 0 && y > 0
	}
	return 0, false
}

func bigArithmetic(op string, x, y *big.Int) (any, error) {
	n := new(big.Int)
	switch op {
	case "+":
		n.Add(x, y)
	case "-":
		n.Sub(x, y)
	case "*":
		n.Mul(x, y)
	case "**":
		if x.BitLen() > 1 && (y.BitLen() > 31 || int64(x.BitLen()-1)*y.Int64() > maxIntegerBits) {
			return nil, errTooLarge
		}
		n.Exp(x, y, nil)
	default:
		if y.Sign() == 0 {
			return nil, ErrDivisionByZero
		}
		rest := new(big.Int)
		if n.QuoRem(x, y, rest); rest.Sign() == -y.Sign() {
			n.Sub(n, big.NewInt(1))
			rest.Add(rest, y)
		}
		if op == "%" {
			n = rest
		}
	}
	if n.BitLen() > maxIntegerBits {
		return nil, errTooLarge
	}
	return value.Int(n), nil
}

func floatArithmetic(op string, x, y float64) (any, error) {
	switch op {
	case "+":
		return x + y, nil
	case "-":
		return x - y, nil
	case "*":
		return x * y, nil
	case "**":
		power, inRange := Raise(x, y)
		if !inRange {
			return nil, errors.New("the result of ** is out of range")
		}
		return power, nil
	}
	if y == 0 {
		return nil, ErrDivisionByZero
	}
	if op == "/" {
		return x / y, nil
	}
	rest := math.Mod(x, y)
	if rest == 0 {
		rest = math.Copysign(0, y)
	} else if (rest < 0) != (y < 0) {
		rest += y
	}
	if op == "%" {
		return rest, nil
	}
	return math.Copysign(math.Round((x-rest)/y), x/y), nil
}

// concatenate returns nil unless a and b are sequences of one type.
func concatenate(a, b any) (any, error) {
	switch x := a.(type) {
	case string:
		if y, ok := b.(string); ok {
			if len(x)+len(y) > maxTextSize {
				return nil, errTooLong
			}
			return x + y, nil
		}
	case value.Bytes:
		if y, ok := b.(value.Bytes); ok {
			if err := value.CheckLength(len(x) + len(y)); err != nil {
				return nil, err
			}
			return x + y, nil
		}
	case value.Tuple:
		if y, ok := b.(value.Tuple); ok {
			items, err := joinItems(x, y)
			return value.Tuple(items), err
		}
	case *value.List:
		if y, ok := b.(*value.List); ok {
			items, err := joinItems(x.Items, y.Items)
			return value.NewList(items...), err
		}
	}
	return nil, nil
}

func joinItems(a, b []any) ([]any, error) {
	if err := value.CheckCount(len(a) + len(b)); err != nil {
		return nil, err
	}
	var budget value.Budget
	items := slices.Concat(a, b)
	for _, item := range items {
		if err := budget.Spend(item); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// repeat returns nil unless v is a sequence.
func repeat(v any, times int) (any, error) {
	if text, ok := v.(string); ok {
		return repeatText(text, times)
	}
	items, ok := value.Items(v)
	if !ok {
		return nil, nil
	}
	if times > maxItems/max(len(items), 1) {
		return nil, errTooMany
	}
	var budget value.Budget
	if err := cmp.Or(budget.SpendAll(v), budget.Repeat(times)); err != nil {
		return nil, err
	}
	if _, isTuple := v.(value.Tuple); isTuple {
		return value.Tuple(slices.Repeat(items, times)), nil
	}
	return value.NewList(slices.Repeat(items, times)...), nil
}

func repeatText(text string, times int) (string, error) {
	if times > maxTextSize/max(len(text), 1) {
		return "", errTooLong
	}
	return strings.Repeat(text, max(times, 0)), nil
}

func negate(v any) (any, error) {
	switch v := v.(type) {
	case float64:
		return -v, nil
	case Duration:
		return -v, nil
	case int, bool, *big.Int:
		return Arithmetic("-", 0, v)
	}
	return nil, typeError("bad operand type for unary -: '%s'", v)
}

// isBitwise reports whether name is a method that templates use for want of bitwise operators.
func isBitwise(name string) bool {
	return name == "__and__" || name == "__or__" || name == "__xor__" || name == "__lshift__" || name == "__rshift__"
}

func bitwise(c *Call, x *big.Int) (any, error) {
	var other any
	if err := c.Bind("value", &other); err != nil {
		return nil, err
	}
	n, y := new(big.Int), bigInt(other)
	switch {
	case y == nil:
		return nil, typeError(c.Name+"() needs an integer, not '%s'", other)
	case c.Name == "__and__":
		n.And(x, y)
	case c.Name == "__or__":
		n.Or(x, y)
	case c.Name == "__xor__":
		n.Xor(x, y)
	case y.Sign() < 0:
		return nil, errors.New("negative shift count")
	case !y.IsInt64() || y.Int64() > int64(maxIntegerBits-x.BitLen()):
		return nil, errTooLarge
	case c.Name == "__lshift__":
		n.Lsh(x, uint(y.Int64()))
	default:
		n.Rsh(x, uint(y.Int64()))
	}
	return value.Int(n), nil
}
