package check

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// judgeUnread reports the variables of the inventory and the command line that nothing reads, and that are
// nearly one that is read. Others may well be meant for another playbook.
func (c *checker) judgeUnread() {
	read := slices.Sorted(maps.Keys(c.names.read))
	nearest := map[string]string{}
	for _, variables := range c.suppliedVariables() {
		for name := range variables.All() {
			if _, met := nearest[name]; !met && !c.names.read[name] && !vars.MayBeFact(name) {
				nearest[name] = c.meantBy(name, read)
			}
			meant, at := nearest[name], variables.Pos(name)
			if meant != "" && variables.Pos(meant).File != at.File { // side by side, they are two settings
				c.add(UnreadVariable, Warning, diag.Errorf(at, "nothing reads '%s'", name).WithHint("Did you mean '"+meant+"', which is read?"))
			}
		}
	}
}

func (c *checker) suppliedVariables() []*value.Dict {
	supplied := []*value.Dict{c.Vars.Extra}
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(c.baseDirs))) {
		for _, host := range c.Inventory.Hosts() {
			view, err := c.Inventory.View(host, folder)
			for i := 0; err == nil && i < len(view.Layers); i++ {
				supplied = append(supplied, view.Layers[i].Vars)
			}
		}
	}
	return value.Distinct(supplied)
}

// meantBy returns the variable that an unread one looks like a slip for, or "".
func (c *checker) meantBy(name string, read []string) string {
	near := diag.Nearest(name, read)
	if near == "" || !isSlip(name, near) || len(c.names.registered[near]) > 0 {
		return ""
	}
	// Content that these playbooks do not lead to may read it. A line that sets it is no such read.
	setting := regexp.MustCompile(`(?m)(^[\s#-]*["']?` + regexp.QuoteMeta(name) + `["']?\s*:|\b` + regexp.QuoteMeta(name) + `\s*=[^=])`)
	mention := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`)
	for _, file := range c.projectFiles() {
		if strings.Contains(file.text, name) && len(mention.FindAllString(file.text, -1)) > len(setting.FindAllString(file.text, -1)) {
			return ""
		}
	}
	return near
}

// isSlip reports whether two names differ only as a slip of the hand makes them: in case, in an underscore, or
// by a letter or two in one word. Short words such as min and max, and numbers, tell settings apart.
func isSlip(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	if strings.ReplaceAll(a, "_", "") == strings.ReplaceAll(b, "_", "") {
		return true
	}
	these, those := strings.Split(a, "_"), strings.Split(b, "_")
	if len(these) != len(those) || digits().ReplaceAllString(a, "") == digits().ReplaceAllString(b, "") {
		return false
	}
	const shortest, long = 4, 8
	differing := 0
	for i, word := range these {
		length, distance := max(len(word), len(those[i])), diag.Distance(word, those[i])
		if distance > 0 && (length < shortest || distance > 2 || distance == 2 && length < long) {
			return false
		}
		differing += min(distance, 1)
	}
	return differing == 1
}
