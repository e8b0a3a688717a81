package output

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/gplay-project/gplay/internal/value"
)

// printDiffs prints a result's diff, which is one mapping or a list of them.
func printDiffs(console *Console, diffs any, context int) {
	list, isList := value.Items(diffs)
	if !isList {
		list = []any{diffs}
	}
	for _, item := range list {
		diff, _ := item.(*value.Dict)
		for line := range strings.Lines(diffText(diff, context)) {
			color := map[byte]Color{'+': Green, '-': Red, '@': Cyan}[line[0]]
			console.Println(color, strings.TrimSuffix(line, "\n"))
		}
	}
}

func diffText(diff *value.Dict, context int) string {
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
			if state := diff.Dict(side); state != nil {
				return dumpJSON(state, true) + "\n"
			}
			return diff.Text(side)
		}
		header := func(side string) string {
			if diff.Has(side + "_header") {
				return side + ": " + diff.Text(side+"_header")
			}
			return side
		}
		before, after := content("before"), content("after")
		if unified, err := udiff.ToUnified(header("before"), header("after"), before, udiff.Lines(before, after), context); err == nil && unified != "" {
			text.WriteString(unified + "\n")
		}
	}
	return text.String() + diff.Text("prepared")
}
