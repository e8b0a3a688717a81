package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPastedTextIsNamed(t *testing.T) {
	t.Parallel()
	const vars, cfg = "group_vars/all.yml", "ansible.cfg"
	for _, c := range []struct{ file, text, shown, named string }{
		{vars, "a: 1\nowner: \u00a0Blue\n", `"\u00a0Blue"`, `all.yml:2: a no-break`},
		{vars, "a: 1\nowner:\u00a0Blue\nb: 2\n", "", `On line 2, a no-break`},
		{vars, "team:\n\u00a0\u00a0owner: Blue\n", `"none"`, `all.yml:2: a no-break`},
		{vars, "owner\u200b: Blue\n", `"none"`, `all.yml:1: an invisible zero-width`},
		{vars, "owner: “Blue”\n", `"“Blue”"`, `all.yml:1: a typographic \(smart\) quote`},
		{vars, "owner:\n  – Blue\n", `"– Blue"`, `all.yml:2: a typographic dash`},
		{vars, "owner: \"{{ x | default(‘a’) }}\"\n", "", `smart\) quote`},
		{vars, "owner: Blue\n```\n", "", `On line 2, a Markdown code fence`},
		{"hosts", "node\n[all:vars]\nowner=Blue # ours\n", `"Blue # ours"`, `hosts:3: the comment after the value of owner`},
		{"hosts", "node owner=“Blue”\n", `"“Blue”"`, `hosts:1: a typographic`},
		{"hosts", "node a=1\u00a0owner=Blue\n", `"none"`, `hosts:1: a no-break`},
		{"hosts", "```ini\nnode\n", "", `hosts:1: a Markdown code fence`},
		{cfg, "[defaults]\nhost_key_checking = True # safe\n", "", `ansible.cfg:2: the comment after`},

		{vars, "owner: Bob’s “blue” team, 10\u00a0km – 蓝色：队 # “ours”\n", "blue", ""},
		{"hosts", "node\n[all:vars]\nowner=\"Blue # 1\" # ours\nport=22 # ssh\ncolour=#00f\n", `"Blue # 1"`, ""},
		{"hosts", "# caf\xe9\rnode owner=Blue\r", `"Blue"`, ""},
	} {
		files := map[string]string{"hosts": "node\n", "site.yml": playHeading + showing("{{ owner | default('none') }}")}
		files[c.file] = c.text
		printed, _ := newWorkspace(t, files).run("-i", "hosts", "site.yml")
		assert.Contains(t, printed, strings.ReplaceAll(c.shown, `\u00a0`, "\u00a0"), c.text)
		if c.named == "" {
			assert.NotContains(t, printed, "WARNING", c.text)
		} else {
			assert.Regexp(t, c.named, printed, c.text)
		}
	}
}
