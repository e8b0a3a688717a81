package filters

import (
	"fmt"
	"math"

	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/strptime"
)

func (l library) addTimes() {
	l.AddFilter("strftime", strftime)
	l.AddFilter("to_datetime", func(c *jinja.Call, in any) (any, error) {
		format := jinja.String("%Y-%m-%d %H:%M:%S")
		text, err := stringOf(c, in, "format?", &format)
		if err != nil {
			return nil, err
		}
		return strptime.Parse(text, string(format))
	})
}

func strftime(c *jinja.Call, in any) (any, error) {
	var second any
	var utc bool
	format, err := stringOf(c, in, "second?", &second, "utc?", &utc)
	if err != nil {
		return nil, err
	}
	var t time.Time
	if second == nil {
		if err := c.Unforeseen("the time of the run"); err != nil {
			return nil, err
		}
		markImpure(c)
		t = input.Now(c.Env())
	} else if f, isNumber := jinja.ToFloat(second); isNumber {
		t = time.Unix(int64(math.Floor(f)), 0)
	} else {
		return nil, fmt.Errorf("Invalid value for epoch value (%s)", value.Str(second))
	}
	if utc {
		t = t.In(time.FixedZone("GMT", 0))
	}
	// The filter has the C library's directives, among which there are no microseconds.
	format = strings.NewReplacer("%%", "%%", "%f", "%%f").Replace(format)
	return jinja.Strftime(value.Time{Time: t, Zoned: true}, format), nil
}
