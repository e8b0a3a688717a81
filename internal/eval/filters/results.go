package filters

import (
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

func (l library) addResults() {
	add := func(names, decisive string, answer func(result *value.Dict) any) {
		for name := range strings.FieldsSeq(names) {
			l.AddLooseTest(name, func(c *jinja.Call, in any) (any, error) {
				result, err := dictOf(c, in)
				if err != nil {
					return false, err
				}
				if u := jinja.FindUnforeseen(result.Get(decisive)); u != nil {
					return nil, u
				}
				if l.level.RawResultFlags {
					return answer(result), c.Bind()
				}
				return value.Truthy(answer(result)), c.Bind()
			}, jinja.Selective, jinja.ChecksInput)
		}
	}
	add("failed failure", "failed", func(r *value.Dict) any { return field(r, "failed") })
	add("succeeded success successful", "failed", func(r *value.Dict) any { return !r.Flag("failed") })
	add("unreachable", "unreachable", func(r *value.Dict) any { return field(r, "unreachable") })
	add("reachable", "unreachable", func(r *value.Dict) any { return !r.Flag("unreachable") })
	add("skipped skip", "skipped", func(r *value.Dict) any { return field(r, "skipped") })
	add("changed change", "changed", isChanged)
	// The result of a task that was not async has started and finished.
	add("started", "started", func(r *value.Dict) any { return !r.Has("started") || r.Flag("started") })
	add("finished", "finished", func(r *value.Dict) any { return !r.Has("finished") || r.Flag("finished") })
	if l.level.TimedOutTest {
		add("timedout", "timedout", func(r *value.Dict) any { return r.Dict("timedout").Flag("period") })
	}
	if l.level.TimedOutGivesPeriod {
		holds := l.Func(jinja.Test, "timedout")
		l.AddLooseTest("timedout", func(c *jinja.Call, in any) (any, error) {
			timedOut, err := holds(c, in)
			if result, _ := in.(*value.Dict); timedOut == true {
				return result.Dict("timedout").Get("period"), err
			}
			return timedOut, err
		})
	}
}

func field(result *value.Dict, name string) any {
	if v, found := result.Lookup(name); found {
		return v
	}
	return false
}

func isChanged(result *value.Dict) any {
	if result.Has("changed") {
		return result.Get("changed")
	}
	items, _ := value.Items(result.Get("results"))
	return slices.ContainsFunc(items, func(item any) bool {
		itemResult, _ := item.(*value.Dict)
		return itemResult.Flag("changed")
	})
}
