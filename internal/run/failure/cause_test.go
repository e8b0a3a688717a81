package failure

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gplay-project/gplay/internal/base/value"
)

func TestMissingProgram(t *testing.T) {
	const absent, forbidden = "is not installed", "is not installed as a program that can be run"
	for _, c := range []struct {
		result           *value.Dict
		program, problem string
	}{
		{value.DictOf("rc", 127, "stderr", "/bin/sh: 1: docker: not found"), "docker", absent},
		{value.DictOf("rc", 127, "stdout", "bash: line 1: docker: command not found\r\n"), "docker", absent},
		{value.DictOf("rc", 127, "stderr", "env: ‘python’: No such file or directory"), "python", absent},
		{value.DictOf("rc", 127), "", absent},
		{value.DictOf("rc", 126, "stderr", "/bin/sh: 1: /opt/tool: Permission denied"), "/opt/tool", forbidden},
		{value.DictOf("rc", 2, "msg", "[Errno 2] No such file or directory: b'docker'"), "docker", absent},
		{value.DictOf("rc", 13, "msg", "[Errno 13] Permission denied: b'/opt/tool'"), "/opt/tool", forbidden},
		{value.DictOf("msg", `Failed to find required executable "git" in paths: /bin`), "git", absent},
		{value.DictOf("rc", 2, "msg", "Error executing command.", "cmd", "'/my bin/docker' ps"), "/my bin/docker", absent},
		{value.DictOf("rc", 13, "msg", "Error executing command.", "cmd", "/opt/tool"), "/opt/tool", forbidden},
		{value.DictOf("rc", 2, "msg", "non-zero return code", "cmd", "ls /absent"), "", ""},
		{value.DictOf("rc", 1, "stderr", "cat: notes: No such file or directory"), "", ""},
		{value.DictOf("msg", "[Errno 2] No such file or directory: '/etc/notes'"), "", ""},
	} {
		program, problem := missingProgram(c.result)
		assert.Equal(t, []string{c.program, c.problem}, []string{program, problem}, value.Repr(c.result))
	}
}

func TestLastLinesSkipsBlanksAndRepeats(t *testing.T) {
	assert.Equal(t, []string{"2", "3", "4", "5", "waiting", "failed"}, lastLines("1\n2\n3\n4\r5\n \nwaiting\r\nwaiting\n\nfailed\n"))
}
