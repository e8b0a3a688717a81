package jinja

import (
	"math"
	"math/big"
)

// Python has the C library's powers and logarithms, which are rounded correctly. Go's can miss the last digit.

const precision = 192

func precise(x float64) *big.Float { return big.NewFloat(x).SetPrec(precision) }

func rounded(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

// exp is e ** x, for a result in the range of a float.
func exp(x *big.Float) *big.Float {
	const halvings, terms = 20, 16
	small := new(big.Float).SetMantExp(x, -halvings)
	sum, term := precise(1), precise(1)
	for n := 1.0; n <= terms; n++ {
		term.Mul(term, small).Quo(term, precise(n))
		sum.Add(sum, term)
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// ln doubles the digits of math.Log with one step of Newton's method.
func ln(x float64) *big.Float {
	rough := math.Log(x)
	step := exp(precise(-rough))
	step.Mul(step, precise(x)).Sub(step, precise(1))
	return step.Add(step, precise(rough))
}

func isOrdinary(x float64) bool { return x != 0 && !math.IsInf(x, 0) && !math.IsNaN(x) }

// Log is the natural logarithm.
func Log(x float64) float64 {
	if x < 0 || !isOrdinary(x) {
		return math.Log(x)
	}
	return rounded(ln(x))
}

// Log10 is the common logarithm.
func Log10(x float64) float64 {
	if x < 0 || !isOrdinary(x) {
		return math.Log10(x)
	}
	natural := ln(x)
	return rounded(natural.Quo(natural, ln(10)))
}

// Raise is x ** y, which may be no finite number only if an operand is none.
func Raise(x, y float64) (power float64, inRange bool) {
	isFinite := func(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }
	power = pow(x, y)
	return power, isFinite(power) || !isFinite(x) || !isFinite(y)
}

func pow(x, y float64) float64 {
	rough := math.Pow(x, y)
	if !isOrdinary(rough) || !isOrdinary(x) || !isOrdinary(y) {
		return rough
	}
	if y != math.Trunc(y) || math.Abs(y) > 1<<20 {
		exponent := ln(math.Abs(x))
		return math.Copysign(rounded(exp(exponent.Mul(exponent, precise(y)))), rough)
	}
	// Multiplying is exact, even for a result that lies halfway between two floats.
	power, square := precise(1), precise(x)
	for n := int(math.Abs(y)); n > 0; n /= 2 {
		if n%2 == 1 {
			power.Mul(power, square)
		}
		square.Mul(square, square)
	}
	if y < 0 {
		power.Quo(precise(1), power)
	}
	return rounded(power)
}
