package views

import (
	"fmt"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/yaml"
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
	c.Println(console.Plain, "'gplay doc MODULE' describes one. Any other runs through the Python bridge, and 'gplay doc -l' lists those too.")
}

// ModulePage prints a module's reference, set apart if it follows another.
func ModulePage(c *console.Console, m reference.Module, follows bool) {
	if follows {
		c.Println(console.Plain, "")
	}
	c.Println(console.Bold, m.FullName)
	if m.File != "" {
		c.Println(console.Gray, "  "+m.File)
	}
	prose(c, "  ", m.Summary)
	for _, note := range m.Notes {
		prose(c, "  ", note)
	}
	if m.Untested != "" {
		prose(c, "  ", reference.UntestedLabel+" "+m.Untested+".")
	}
	printOptions(c, "Options", m.Options)
	printSentences(c, "Rules", m.Rules)
	printSentences(c, "Notes", m.Remarks)
	printOptions(c, "Returns", m.Results)
	if len(m.Returns) > 0 {
		c.Println(console.Bold, "\nReturns")
		prose(c, "  ", strings.Join(m.Returns, ", "))
	}
	if m.Examples != "" {
		c.Println(console.Bold, "\nExamples")
		c.Println(console.Plain, console.Indent("  ", m.Examples))
	}
}

func printOptions(c *console.Console, heading string, options []reference.Option) {
	if len(options) > 0 {
		c.Println(console.Bold, "\n"+heading)
	}
	for _, option := range options {
		c.Print(console.Span{Color: console.Cyan, Text: "  " + option.Name}, console.Span{Color: console.Gray, Text: "  " + option.TypeName})
		prose(c, "      ", option.Text(func(word string) string { return word }))
	}
}

func printSentences(c *console.Console, heading string, sentences []string) {
	if len(sentences) > 0 {
		c.Println(console.Bold, "\n"+heading)
	}
	for _, sentence := range sentences {
		prose(c, "  ", sentence)
	}
}

// PluginList prints a line for each name, with its text, or with the entry points of a role.
func PluginList(c *console.Console, listed *value.Dict) {
	width := 0
	for name := range listed.All() {
		width = max(width, len(name))
	}
	for name := range listed.All() {
		text := listed.Text(name)
		if role := listed.Dict(name); role != nil {
			summaries := role.Dict("entry_points")
			text = strings.Join(value.Map(summaries.Names(), func(entry string) string { return entry + ": " + summaries.Text(entry) }), "; ")
		}
		c.Println(console.Plain, strings.TrimSpace(fmt.Sprintf("%-*s %s", width, name, strings.Join(strings.Fields(text), " "))))
	}
}

// Snippet prints a task, a lookup or an inventory source that has every option, with its meaning in a comment.
func Snippet(c *console.Console, kind string, m reference.Module) {
	const commentColumn = 28
	indent, arguments := "", []string{"'" + m.FullName + "'", "TERMS"}
	if kind == "module" {
		indent = "    "
		c.Println(console.Plain, "- name: "+strings.TrimSpace(yaml.Dump(strings.TrimSuffix(m.Summary, "."), yaml.Style{Width: -1, Quote: '"'}))+"\n  "+m.FullName+":")
	}
	for _, option := range m.Options {
		meaning := strings.Join(strings.Fields(option.Text(func(word string) string { return word })), " ")
		switch {
		case strings.Contains(option.Name, "."): // within another
		case kind == "lookup" || strings.HasPrefix(option.Name, "("):
			c.Println(console.Plain, indent+"# "+option.Name+": "+meaning)
			if !strings.HasPrefix(option.Name, "_") {
				arguments = append(arguments, option.Name+"=...")
			}
		default:
			c.Println(console.Plain, fmt.Sprintf("%-*s # %s", commentColumn, indent+option.Name+":", meaning))
		}
	}
	if kind == "lookup" {
		c.Println(console.Plain, "lookup("+strings.Join(arguments, ", ")+")")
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
