package roletest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

// mount stands in for the module of that name: it keeps the table and the mount point, and mounts nothing.
func (v *visit) mount(usual *value.Dict) *value.Dict {
	m, state, table := v.machine, v.text("state"), cmp.Or(v.path("fstab"), "/etc/fstab")
	if v.x.check || !slices.Contains([]string{"mounted", "present", "absent", "absent_from_fstab"}, state) {
		return v.recall(usual)
	}
	escape := strings.NewReplacer(" ", `\040`).Replace
	source, point, options := escape(v.text("src")), escape(v.text("path")), cmp.Or(v.text("opts"), "defaults")
	if v.argument("boot") != nil && !v.flag("boot") && !slices.Contains(strings.Split(options, ","), "noauto") {
		options += ",noauto"
	}
	device := `[^#\s]\S*`
	if point == "none" && source != "" { // which all swap areas share
		device = regexp.QuoteMeta(source)
	}
	entry := `^\s*` + device + `\s+` + regexp.QuoteMeta(point) + `\s`
	var edit *value.Dict
	if strings.HasPrefix(state, "absent") {
		edit = m.do("lineinfile", "path", table, "regexp", entry, "state", "absent")
	} else {
		line := strings.Join([]string{source, point, v.text("fstype"), options, cmp.Or(v.text("dump"), "0"), cmp.Or(v.text("passno"), "0")}, " ")
		edit = m.do("lineinfile", "path", table, "regexp", entry, "line", line, "create", true)
	}
	if edit.Flag("failed") {
		return edit
	} else if m.seenTo[m.place(table)] = true; state != "mounted" {
		usual.Set("changed", edit.Flag("changed"))
		return usual
	} else if err := m.makeFolder(v.path("path"), v.account()); err != nil {
		return failedWith("Error making dir %s: %s", v.text("path"), err)
	}
	usual.Set("changed", v.recall(usual).Flag("changed") || edit.Flag("changed"))
	return usual
}
