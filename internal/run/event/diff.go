package event

import (
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/py/unidiff"
)

// Diffs returns the diffs of a result that has any to show. data is the result's own, or a masked copy.
func (r *Result) Diffs(data *value.Dict) (diffs []*value.Dict) {
	if !r.Diff || !r.Changed || r.NoLog {
		return nil
	}
	list, isList := value.Items(data.Get("diff"))
	if !isList {
		list = []any{data.Get("diff")}
	}
	for _, item := range list {
		if diff, isMapping := item.(*value.Dict); isMapping {
			diffs = append(diffs, diff)
		}
	}
	return diffs
}

// DiffText words one of them as --diff shows it.
func DiffText(diff *value.Dict, s *config.Settings) string {
	var text strings.Builder
	for _, side := range [][2]string{{"dst", "destination"}, {"src", "source"}} {
		if diff.Has(side[0] + "_binary") {
			text.WriteString("diff skipped: " + side[1] + " file appears to be binary\n")
		}
		if diff.Has(side[0] + "_larger") {
			text.WriteString("diff skipped: " + side[1] + " file size is greater than " + diff.Text(side[0]+"_larger") + "\n")
		}
	}
	if diff.Has("before") && diff.Has("after") {
		content := func(side string) string {
			if state := diff.Dict(side); state != nil && s.ResultFormat == "yaml" {
				return yaml.Dump(state, yaml.Style{Indent: 4, SortKeys: true, Literal: true})
			} else if state != nil {
				return value.JSON(state, value.JSONStyle{Multiline: true, Indent: "    ", SortKeys: true, ASCII: true}) + "\n"
			}
			return diff.Text(side)
		}
		header := func(side string) string {
			if diff.Has(side + "_header") {
				return side + ": " + diff.Text(side+"_header")
			}
			return side
		}
		unified := unidiff.Text(header("before"), header("after"), content("before"), content("after"), s.DiffContext)
		if unified != "" {
			text.WriteString(unified + "\n")
		}
	}
	return text.String() + diff.Text("prepared")
}
