package lookups

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/re"
)

const (
	sequenceOptions = "start end count stride format"
	longestSequence = 10_000_000
)

func sequence(c *call) ([]any, error) {
	if len(c.terms) == 0 && c.options.Len() > 0 && c.config.Level.SequenceKeywords {
		return c.numbers(c.options)
	}
	return c.eachName(func(term string) ([]any, error) {
		const number = `(0x[0-9a-f]+|[0-9a-f]+)`
		if m := re.MustCompile(`(?:`+number+`-)?`+number+`(?:/`+number+`)?(?::(.+))?`, re.IgnoreCase).FullMatch(term); m != nil {
			options := c.options.Clone()
			for i, name := range []string{"start", "end", "stride", "format"} {
				if m.Start(i+1) >= 0 {
					options.Set(name, m.Group(i+1))
				}
			}
			return c.numbers(options)
		}
		rest, options, err := c.inlineOptions(term, sequenceOptions)
		if unknown, ok := errors.AsType[*unknownOption](err); ok {
			return nil, fmt.Errorf("unrecognized arguments to with_sequence: ['%s']", unknown.name)
		} else if err != nil {
			return nil, err
		} else if rest != "" {
			return nil, fmt.Errorf("'%s' is neither [start-]end[/stride][:format] nor key=value pairs", term)
		}
		return c.numbers(options)
	})
}

func (c *call) numbers(options *value.Dict) ([]any, error) {
	options = options.Clone()
	for name, v := range options.All() {
		if text := value.Str(v); name != "format" && len(text) > 2 && (text[1] == 'x' || text[1] == 'o') {
			if n, err := strconv.ParseInt(text, 0, 64); err == nil {
				options.Set(name, int(n))
			}
		}
	}
	start, end, count, stride, format := 1, 0, 0, 1, "%d"
	err := readOptions(options, "start", &start, "end", &end, "count", &count, "stride", &stride, "format", &format)
	if options.Has("count") {
		end = start + count*stride - 1 // so counting down, Ansible runs on too far
	}
	switch {
	case err != nil:
		return nil, err
	case options.Has("end") && options.Has("count"):
		return nil, errors.New("can't specify both count and end in with_sequence")
	case !options.Has("end") && !options.Has("count"):
		return nil, errors.New("must specify count or end in with_sequence")
	case c.config.Level.EmptySequenceUnchecked && (stride == 0 || options.Has("count") && count == 0):
		return nil, nil
	case strings.Count(format, "%") != 1:
		return nil, fmt.Errorf("bad formatting string: %s", format)
	case stride == 0:
		return nil, nil
	case options.Has("count") && count == 0:
	case stride > 0 && end < start:
		return nil, errors.New("to count backwards make stride negative")
	case stride < 0 && end > start:
		return nil, errors.New("to count forward don't make stride negative")
	default:
		count = (end-start)/stride + 1
	}
	if count < 0 || count > longestSequence {
		return nil, fmt.Errorf("it may not give less than 0 or more than %d items", longestSequence)
	}
	results := make([]any, count)
	var budget value.Budget
	for i := range results {
		var err error
		if results[i], err = jinja.Arithmetic("%", format, start+i*stride); err != nil {
			return nil, fmt.Errorf("bad formatting string: %s", format)
		}
		if err := budget.Spend(results[i]); err != nil {
			return nil, err
		}
	}
	return results, nil
}
