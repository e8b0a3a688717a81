package filters

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

func (l library) addLogic() {
	l.AddFilter("bool", l.toBool, l.whileEager(jinja.Selective))
	l.AddFilter("ternary", ternary, jinja.AcceptsUndefined)
	l.AddFilter("mandatory", l.mandatory, jinja.AcceptsUndefined)
	l.AddTest("truthy", truthIs(true), jinja.Selective)
	l.AddTest("falsy", truthIs(false), jinja.Selective)
	l.AddTest("all", quantifier(true), jinja.Selective)
	l.AddTest("any", quantifier(false), jinja.Selective)
	if l.level.OmitIsNoString {
		l.AddTest("string", func(c *jinja.Call, in any) (bool, error) {
			text, isText := in.(string)
			return isText && text != value.Omit, c.Bind()
		}, jinja.InspectsType)
	}
}

func (l library) toBool(c *jinja.Call, in any) (any, error) {
	err := c.Bind()
	switch in := in.(type) {
	case nil:
		if !l.level.BoolOfNoneIsFalse {
			return nil, err
		}
	case string:
		return slices.Contains([]string{"yes", "on", "1", "true"}, strings.ToLower(in)), err
	}
	return value.Equal(in, 1), err
}

func ternary(c *jinja.Call, in any) (any, error) {
	var ifTrue, ifFalse, ifNone any
	if err := c.Bind("true_val", &ifTrue, "false_val", &ifFalse, "none_val?", &ifNone); err != nil {
		return nil, err
	}
	if in == nil && ifNone != nil {
		return ifNone, nil
	}
	truth, err := jinja.Truth(in)
	if truth {
		return ifTrue, err
	}
	return ifFalse, err
}

func (l library) mandatory(c *jinja.Call, in any) (any, error) {
	var message string
	err := c.Bind("msg??", &message)
	c.Unused("msg", !jinja.IsUndefined(in))
	switch missing, isUndefined := in.(*jinja.Undefined); {
	case err != nil || !isUndefined:
		return in, err
	case missing.Fatal:
		return nil, missing
	case message != "":
		return nil, errors.New(message)
	case missing.Key == nil:
		return nil, errors.New("Mandatory variable not defined.")
	case l.level.PaddedMandatory:
		return nil, fmt.Errorf("Mandatory variable %s  not defined.", value.Repr(missing.Key))
	default:
		return nil, fmt.Errorf("Mandatory variable %s not defined.", value.Repr(missing.Key))
	}
}

func truthIs(want bool) jinja.TestFunc {
	return func(c *jinja.Call, in any) (bool, error) {
		var convert bool
		if err := c.Bind("convert_bool?", &convert); err != nil {
			return false, err
		}
		if err := c.CheckEntries(in); err != nil && convert {
			return false, err
		} else if b, ok := value.Bool(in); ok && convert {
			in = b
		}
		return value.Truthy(in) == want, nil
	}
}

// quantifier makes the test all, or with every false, the test any.
func quantifier(every bool) jinja.TestFunc {
	return func(c *jinja.Call, in any) (bool, error) {
		items, err := itemsOf(c, in)
		for _, item := range items {
			if truth, err := jinja.Truth(item); truth != every || err != nil {
				return truth, err
			}
		}
		return every, err
	}
}
