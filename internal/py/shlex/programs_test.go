package shlex

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPrograms(t *testing.T) {
	for line, want := range map[string]string{
		"/usr/bin/ip link del x":                      "ip",
		"LANG=C ls | sort 2>&1 && '/bin/rm' x &>/out": "ls sort rm",
		"if test -e x; then echo $(date); fi":         "test echo date",
		"# a note\ncp a \\\n  b":                      "cp",
	} {
		assert.Equal(t, want, strings.Join(Programs(line), " "), line)
	}
}
