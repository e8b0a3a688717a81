package reference

import (
	"fmt"
	"strings"
)

const generated = "<!-- Written by `make docs` from the modules' argument structs and examples.yml. Do not edit. -->\n\n"

// Pages returns the reference as Markdown, by file name: an index and one page for each family.
func Pages() map[string]string {
	pages := map[string]string{}
	index := generated + "# Native modules\n\n" +
		"These modules need no Python on a host. `gplay doc MODULE` prints the same text.\n" +
		"Beside the keys listed for it, any result can have `changed`, `failed`, `skipped` and `msg`.\n" +
		"Where a module can also drive a program that Debian lacks, and that part was tested only against canned output, its entry says so.\n\n" +
		"| Family | Modules |\n| --- | --- |\n"
	for _, family := range Families() {
		file := family.Name + ".md"
		var page strings.Builder
		var links []string
		fmt.Fprintf(&page, "%s# %s modules\n", generated, family.Title)
		for _, m := range family.Modules {
			links = append(links, fmt.Sprintf("[%s](%s#%[1]s)", m.Name, file))
			m.writeMarkdown(&page)
		}
		pages[file] = page.String()
		index += fmt.Sprintf("| [%s](%s) | %s |\n", family.Title, file, strings.Join(links, ", "))
	}
	pages["README.md"] = index
	return pages
}

func (m Module) writeMarkdown(page *strings.Builder) {
	code := func(word string) string { return "`" + word + "`" }
	prose := strings.NewReplacer("<", "&lt;", "*", `\*`).Replace
	fmt.Fprintf(page, "\n## %s\n\n%s: %s\n", m.Name, code(m.FullName), prose(strings.Join(append([]string{m.Summary}, m.Notes...), " ")))
	if m.Untested != "" {
		fmt.Fprintf(page, "\n**%s** %s.\n", UntestedLabel, prose(m.Untested))
	}
	if len(m.Options) > 0 {
		page.WriteString("\n| Option | Type | Meaning |\n| --- | --- | --- |\n")
	}
	for _, option := range m.Options {
		option.Doc = prose(option.Doc)
		if option.Name[0] != '(' {
			option.Name = code(option.Name)
		}
		fmt.Fprintf(page, "| %s | %s | %s |\n", option.Name, option.TypeName, strings.NewReplacer("|", `\|`, "\n", `\n`).Replace(option.Text(code)))
	}
	if len(m.Rules) > 0 {
		fmt.Fprintf(page, "\n%s\n", strings.Join(m.Rules, " "))
	}
	if len(m.Returns) > 0 {
		fmt.Fprintf(page, "\nReturns %s.\n", code(strings.Join(m.Returns, "`, `")))
	}
	fmt.Fprintf(page, "\n```yaml\n%s\n```\n", m.Examples)
}
