package views

import (
	"fmt"
	"strings"

	"github.com/gplay-project/gplay/internal/tools/reference"
	"github.com/gplay-project/gplay/internal/ui/console"
)

// Lines of prose that are wider than this are hard to read.
const maxProse = 100

// ModuleList prints each native module with its summary.
func ModuleList(c *console.Console, families []reference.Family) {
	for _, family := range families {
		c.Println(console.Bold, family.Title)
		for _, module := range family.Modules {
			c.Println(console.Plain, fmt.Sprintf("  %-23s %s", module.Name, module.Summary))
		}
		c.Println(console.Plain, "")
	}
	c.Println(console.Plain, "'gplay doc MODULE' describes one. Any other module runs through the Python bridge.")
}

// ModulePage prints a module's reference, set apart if it follows another.
func ModulePage(c *console.Console, m reference.Module, follows bool) {
	if follows {
		c.Println(console.Plain, "")
	}
	c.Println(console.Bold, m.FullName)
	prose(c, "  ", m.Summary)
	for _, note := range m.Notes {
		prose(c, "  ", note)
	}
	if m.Untested != "" {
		prose(c, "  ", reference.UntestedLabel+" "+m.Untested+".")
	}
	if len(m.Options) > 0 {
		c.Println(console.Bold, "\nOptions")
	}
	for _, option := range m.Options {
		c.Print(console.Span{Color: console.Cyan, Text: "  " + option.Name}, console.Span{Color: console.Gray, Text: "  " + option.TypeName})
		prose(c, "      ", option.Text(func(word string) string { return word }))
	}
	if len(m.Rules) > 0 {
		c.Println(console.Bold, "\nRules")
	}
	for _, rule := range m.Rules {
		prose(c, "  ", rule)
	}
	if len(m.Returns) > 0 {
		c.Println(console.Bold, "\nReturns")
		prose(c, "  ", strings.Join(m.Returns, ", "))
	}
}

// prose prints text in indented lines that fit the terminal.
func prose(c *console.Console, indent, text string) {
	line := indent
	for word := range strings.FieldsSeq(text) {
		if line != indent && len(line)+len(word) > min(c.Columns, maxProse) {
			c.Println(console.Plain, strings.TrimRight(line, " "))
			line = indent
		}
		line += word + " "
	}
	c.Println(console.Plain, strings.TrimRight(line, " "))
}
