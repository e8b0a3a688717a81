package yaml

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
)

// A scalarKind is one of YAML 1.1's scalar types, named as an error message names it.
type scalarKind string

const (
	kindString    scalarKind = "a string"
	kindNull      scalarKind = "a null"
	kindBool      scalarKind = "a boolean"
	kindInt       scalarKind = "an integer"
	kindFloat     scalarKind = "a float"
	kindTimestamp scalarKind = "a date"
	kindSpecial   scalarKind = "a special key"
)

var (
	intPattern = lazy.Regexp(`^[-+]?(?:0b[01_]+|0[0-7_]*|0x[0-9a-fA-F_]+|[1-9][0-9_]*(?::[0-5]?[0-9])*)$`)

	floatPattern = lazy.Regexp(`^(?:(?:[-+]?[0-9][0-9_]*\.|\.[0-9])[0-9_]*(?:[eE][-+][0-9]+)?` +
		`|[-+]?[0-9][0-9_]*(?::[0-5]?[0-9])+\.[0-9_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$`)

	timestampPattern = lazy.Regexp(`^(\d{4})-(\d\d?)-(\d\d?)` +
		`(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|([-+])(\d\d?)(?::(\d\d))?))?)?$`)
)

// resolve returns the type of an unquoted scalar.
func resolve(text string) scalarKind {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return kindNull
	case "yes", "Yes", "YES", "no", "No", "NO", "true", "True", "TRUE", "false", "False", "FALSE",
		"on", "On", "ON", "off", "Off", "OFF":
		return kindBool
	case "=", "<<":
		return kindSpecial
	}
	switch c := text[0]; {
	case (c < '0' || c > '9') && c != '-' && c != '+' && c != '.':
		return kindString
	case intPattern().MatchString(text):
		return kindInt
	case floatPattern().MatchString(text):
		return kindFloat
	case len(text) >= len("2000-01-01") && text[4] == '-' && timestampPattern().MatchString(text):
		return kindTimestamp
	}
	return kindString
}

var kindOfTag = map[string]scalarKind{"!!null": kindNull, "!!bool": kindBool, "!!int": kindInt, "!!float": kindFloat, "!!timestamp": kindTimestamp}

func (k scalarKind) read(text string) (v any, ok bool) {
	switch k {
	case kindNull:
		return nil, true
	case kindBool:
		return value.Bool(text)
	case kindInt:
		return readInt(strings.ReplaceAll(text, "_", ""))
	case kindFloat:
		return readFloat(strings.ToLower(strings.ReplaceAll(text, "_", "")))
	case kindTimestamp:
		return readTimestamp(text)
	}
	return nil, false
}

func cutSign(text string) (digits string, sign int) {
	if digits, negative := strings.CutPrefix(text, "-"); negative {
		return digits, -1
	}
	return strings.TrimPrefix(text, "+"), 1
}

func readInt(text string) (any, bool) {
	digits, sign := cutSign(text)
	base := 0 // by prefix
	if strings.Contains(digits, ":") {
		base = 10
	}
	total := new(big.Int)
	for part := range strings.SplitSeq(digits, ":") {
		n, ok := new(big.Int).SetString(part, base)
		if !ok {
			return nil, false
		}
		total.Mul(total, big.NewInt(60)).Add(total, n)
	}
	return value.Int(total.Mul(total, big.NewInt(int64(sign)))), true
}

func readFloat(text string) (any, bool) {
	digits, sign := cutSign(text)
	switch digits {
	case ".inf":
		return math.Inf(sign), true
	case ".nan":
		return math.NaN(), true
	}
	total := 0.0
	for part := range strings.SplitSeq(digits, ":") {
		f, err := strconv.ParseFloat(part, 64)
		if err != nil && !math.IsInf(f, 0) {
			return nil, false
		}
		total = total*60 + f
	}
	return total * float64(sign), true
}

func readTimestamp(text string) (any, bool) {
	parts := timestampPattern().FindStringSubmatch(text)
	if parts == nil {
		return nil, false
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(parts[i])
		return n
	}
	parts[7] = (parts[7] + "000000")[:6]
	offset := number(10)*3600 + number(11)*60
	if parts[9] == "-" {
		offset = -offset
	}
	t := time.Date(number(1), time.Month(number(2)), number(3), number(4), number(5), number(6),
		number(7)*1000, time.FixedZone("", offset))
	// Go carries an overflow into the next field, where Python refuses it.
	valid := t.Year() > 0 && int(t.Month()) == number(2) && t.Day() == number(3) &&
		t.Hour() == number(4) && t.Minute() == number(5)
	return value.Time{Time: t, DateOnly: parts[4] == "", Zoned: parts[8] != ""}, valid
}
