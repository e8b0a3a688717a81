package filters

import (
	"slices"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

func (l library) addResults() {
	add := func(names string, holds func(result *value.Dict) bool) {
		l.addTest(names, func(c *jinja.Call, in any) (bool, error) {
			result, err := dictOf(c, in)
			if err != nil {
				return false, err
			}
			return holds(result), c.Bind()
		}, jinja.Selective)
	}
	add("failed failure", func(r *value.Dict) bool { return r.Flag("failed") })
	add("succeeded success successful", func(r *value.Dict) bool { return !r.Flag("failed") })
	add("unreachable", func(r *value.Dict) bool { return r.Flag("unreachable") })
	add("reachable", func(r *value.Dict) bool { return !r.Flag("unreachable") })
	add("skipped skip", func(r *value.Dict) bool { return r.Flag("skipped") })
	add("changed change", isChanged)
	// The result of a task that was not async has started and finished.
	add("started", func(r *value.Dict) bool { return !r.Has("started") || r.Flag("started") })
	add("finished", func(r *value.Dict) bool { return !r.Has("finished") || r.Flag("finished") })
	if l.level.TimedOutTest {
		add("timedout", func(r *value.Dict) bool { return r.Dict("timedout").Flag("period") })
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

func isChanged(result *value.Dict) bool {
	if result.Has("changed") {
		return result.Flag("changed")
	}
	items, _ := value.Items(result.Get("results"))
	return slices.ContainsFunc(items, func(item any) bool {
		itemResult, _ := item.(*value.Dict)
		return itemResult.Flag("changed")
	})
}
