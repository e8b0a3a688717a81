package views

import (
	"fmt"
	"strings"

	"github.com/gplay-project/gplay/internal/tools/explain"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// Only the value that was asked for is shown whole.
const maxInputValue = 100

// Explanation prints what a variable is on a host, and why.
func Explanation(c *console.Console, e *explain.Explanation) {
	switch n := len(e.Meanings); {
	case n == 0:
		c.Println(console.Bold, strings.TrimSpace(fmt.Sprintf("%s is not defined for %s. %s", e.Variable, e.Host, e.Hint)))
	case n > 1:
		c.Println(console.Plain, fmt.Sprintf("%s has %d meanings for %s, in this order. --task picks one.\n", e.Variable, n, e.Host))
	}
	for i, m := range e.Meanings {
		if i > 0 {
			c.Println(console.Plain, "")
		}
		meaning(c, m)
	}
	if len(e.Unused) > 0 {
		c.Println(console.Plain, "\nAlso defined, with no effect:")
	}
	for _, d := range e.Unused {
		c.Println(console.Plain, "  "+source(d)+written(d))
		c.Println(console.Yellow, "    "+d.Note)
	}
}

func meaning(c *console.Console, m *explain.Meaning) {
	row := func(label, text string) {
		c.Print(console.Span{Color: console.Gray, Text: fmt.Sprintf("  %-11s", label)}, console.Span{Color: console.Plain, Text: text})
	}
	if m.Unknown != "" {
		c.Println(console.Bold, m.Name+" "+m.Unknown)
	} else {
		c.Println(console.Bold, m.Name+" = "+m.Value)
	}
	row("set by", strings.TrimSpace(source(m.Definition)+" "+m.Note))
	if m.Written != m.Value && m.Written != "" {
		row("written as", m.Written)
	}
	for _, d := range m.Rivals {
		row("or by", source(d)+written(d))
	}
	label := "overrides"
	if m.Merged {
		label = "merges"
	}
	for _, d := range m.Overridden {
		row(label, source(d)+written(d))
		label = ""
	}
	label = "built from"
	var list func(inputs []explain.Variable, indent string)
	list = func(inputs []explain.Variable, indent string) {
		for _, input := range inputs {
			row(label, indent+inputLine(input))
			label = ""
			list(input.Inputs, indent+"  ")
		}
	}
	list(m.Inputs, "")
	if m.Tasks > 0 {
		row("seen by", fmt.Sprintf("%s, from %s (%s)", console.Plural(m.Tasks, "task"), m.First, console.Place(m.FirstAt)))
	} else if m.First != "" {
		row("seen at", fmt.Sprintf("%s (%s)", m.First, console.Place(m.FirstAt)))
	}
}

func inputLine(v explain.Variable) string {
	text := v.Name
	switch {
	case v.Source == "":
		return text + " " + v.Unknown
	case v.Value != "":
		text += " = " + console.Clip(v.Value, maxInputValue)
	case v.Unknown != "":
		text += ", not known"
	}
	if text += "  " + source(v.Definition); v.Repeated {
		text += ", as above"
	}
	return text
}

func source(d explain.Definition) string {
	if !d.At.Known() {
		return "(" + d.Source + ")"
	}
	return console.Place(d.At) + " (" + d.Source + ")"
}

func written(d explain.Definition) string {
	if d.Written == "" {
		return ""
	}
	return ": " + console.Clip(d.Written, maxInputValue)
}
