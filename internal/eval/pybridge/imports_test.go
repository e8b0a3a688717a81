package pybridge

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestImportsOf(t *testing.T) {
	for text, want := range map[string]string{
		"import os, ansible.a as b, ansible.c":                 "ansible.a ansible.c",
		"from ansible.a import *":                              "ansible.a",
		"from ansible.a import (b as c,  # d)\n  e,\n)\nf = 1": "ansible.a ansible.a.b? ansible.a.e?",
		"from ansible.a \\\n  import b, \\\n c":                "ansible.a ansible.a.b? ansible.a.c?",
		"try: import ansible.a; import ansible.b":              "ansible.a ansible.b",
		"\tfrom . import a\r\nfrom ..b import c\r\n":           "ansible.p.q ansible.p.q.a? ansible.p.b ansible.p.b.c?",
		"# import ansible.a\nimport ansibleish\nfrom x import": "",
		"from ....... import a":                                "",
	} {
		var names []string
		for _, found := range importsOf(text, "ansible.p.q") {
			names = append(names, found.name+map[bool]string{true: "?"}[found.doubtful])
		}
		assert.Equal(t, want, strings.Join(names, " "), text)
	}
}

func TestImportName(t *testing.T) {
	assert.Equal(t, "ansible.modules.kube", importName("/p/library/kube.py"))
	assert.Equal(t, "ansible_collections.a.b.plugins.modules.c.d", importName("/p/ansible_collections/a/b/plugins/modules/c/d.py"))
	assert.Equal(t, "ansible.modules.d", importName("/p/ansible_collections/a/b/roles/r/library/d.py"))
}
