package output

import (
	"fmt"
	"strings"

	"github.com/gplay-project/gplay/internal/tools/reference"
)

// Lines of prose that are wider than this are hard to read.
const maxProse = 100

// ModuleList prints each native module with its summary.
func (c *Console) ModuleList(families []reference.Family) {
	for _, family := range families {
		c.Println(Bold, family.Title)
		for _, module := range family.Modules {
			c.Println(Plain, fmt.Sprintf("  %-23s %s", module.Name, module.Summary))
		}
		c.Println(Plain, "")
	}
	c.Println(Plain, "'gplay doc MODULE' describes one. Any other module runs through the Python bridge.")
}

// ModulePage prints a module's reference, set apart if it follows another.
func (c *Console) ModulePage(m reference.Module, follows bool) {
	if follows {
		c.Println(Plain, "")
	}
	c.Println(Bold, m.FullName)
	c.prose("  ", m.Summary)
	for _, note := range m.Notes {
		c.prose("  ", note)
	}
	if m.Untested != "" {
		c.prose("  ", reference.UntestedLabel+" "+m.Untested+".")
	}
	if len(m.Options) > 0 {
		c.Println(Bold, "\nOptions")
	}
	for _, option := range m.Options {
		c.Print(Span{Cyan, "  " + option.Name}, Span{Gray, "  " + option.Type})
		c.prose("      ", option.Text(func(word string) string { return word }))
	}
	if len(m.Rules) > 0 {
		c.Println(Bold, "\nRules")
	}
	for _, rule := range m.Rules {
		c.prose("  ", rule)
	}
	if len(m.Returns) > 0 {
		c.Println(Bold, "\nReturns")
		c.prose("  ", strings.Join(m.Returns, ", "))
	}
}

// prose prints text in indented lines that fit the terminal.
func (c *Console) prose(indent, text string) {
	line := indent
	for word := range strings.FieldsSeq(text) {
		if line != indent && len(line)+len(word) > min(c.Columns, maxProse) {
			c.Println(Plain, strings.TrimRight(line, " "))
			line = indent
		}
		line += word + " "
	}
	c.Println(Plain, strings.TrimRight(line, " "))
}
