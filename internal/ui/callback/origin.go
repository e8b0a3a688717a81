package callback

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
)

const (
	originContext = 2   // lines quoted before the task's own
	originWidth   = 120 // of a quoted line, with its number
)

// origins prints the [ERROR] paragraph that newer levels put before a failed result, once for each task and message.
type origins struct {
	printed map[string]bool
	// The file that was quoted last, as the next failure is likely to be in it too.
	file  string
	lines []string
}

func (o *origins) print(show func(console.Color, string), r *event.Result) {
	if !r.Task.Task.Play.Level().ErrorOrigins || r.Looped {
		return
	}
	at := r.Task.Task.At
	text := "[ERROR]: " + failureMessage(r)
	if strings.Contains(text, "\n") {
		text += "\n"
	}
	if at.Line > 0 {
		text += fmt.Sprintf("\nOrigin: %s:%d:%d", at.File, at.Line, at.Column)
	}
	if o.printed[text] {
		return
	} else if o.printed == nil {
		o.printed = map[string]bool{}
	}
	if o.printed[text] = true; !r.NoLog { // the secret may be written in the task
		if o.file != at.File {
			o.file, o.lines = at.File, console.SourceLines(at.File)
		}
		text += sourceContext(o.lines, at)
	}
	show(console.Red, text+"\n")
}

func failureMessage(r *event.Result) string {
	message := cmp.Or(strings.TrimSpace(r.Data.Text("msg")), "Unknown error.")
	if r.NoLog {
		message = "(censored due to no_log)"
	}
	switch {
	case strings.HasPrefix(message, "Task failed: "): // as Ansible's modules word a crash
		return message
	case r.Raised || r.Status == event.Unreachable:
		return "Task failed: " + message
	case !r.Data.Flag("msg") || r.Module.Is(spec.ControllerOnly):
		return "Task failed: Action failed: " + message
	}
	return "Task failed: Module failed: " + message
}

func sourceContext(lines []string, at diag.Pos) string {
	if at.Line < 1 || at.Line > len(lines) {
		return ""
	}
	digits := len(strconv.Itoa(at.Line))
	var text strings.Builder
	for n := max(at.Line-originContext, 1); n <= at.Line; n++ {
		line := []rune(strings.TrimRight(fmt.Sprintf("%*d %s", digits, n, strings.ReplaceAll(lines[n-1], "\t", " ")), " "))
		if len(line) > originWidth {
			line = append(line[:originWidth-3], '.', '.', '.')
		}
		text.WriteString("\n" + string(line))
	}
	return fmt.Sprintf("\n%s\n%*s^ column %d", text.String(), digits+at.Column, "", at.Column)
}
