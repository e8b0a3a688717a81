package roletest

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/py/unidiff"
)

// A snapshot is a stored format: what this file writes must not change within a version.
const (
	snapshotTitle   = "gplay snapshot, version "
	snapshotVersion = "1"
	largestShown    = 64 << 10 // a larger file is given by its checksum
)

var (
	notInNames = lazy.Regexp(`[^\pL\pN._]+`)
	backupTime = lazy.Regexp(`\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~`)
)

// snapshotName is the file of a test's snapshot, from the test file's folder.
func (s *scenario) snapshotName() string {
	file := filepath.Base(s.at.File)
	name := strings.Trim(notInNames().ReplaceAllString(strings.ToLower(s.name), "-"), "-.")
	return filepath.Join("snapshots", strings.TrimSuffix(file, filepath.Ext(file)), cmp.Or(name, "test")+".snap")
}

func (t *trial) verifySnapshot() []Problem {
	name, text, at := t.snapshotName(), t.snapshot(), t.pos("snapshot")
	want, err := t.goldens.content(t.folder(), name, text)
	if err != nil {
		return []Problem{problemOf(diag.Locate(err, at))}
	}
	want = strings.ReplaceAll(strings.TrimPrefix(want, "\ufeff"), "\r\n", "\n") // a snapshot has neither of its own
	title, _, _ := strings.Cut(want, "\n")
	problem := Problem{At: at, Hint: "If the change is right, run with --update."}
	switch version, isSnapshot := strings.CutPrefix(title, snapshotTitle); {
	case want == text:
		return nil
	case !isSnapshot:
		problem.Message, problem.Hint = name+" is no snapshot", "Run with --update to write it."
	case version != snapshotVersion:
		problem.Message = fmt.Sprintf("this gplay reads version %s of a snapshot, but %s has version %s", snapshotVersion, name, version)
		problem.Hint = "Use a later gplay, or run with --update."
	case t.goldens.update:
		problem.Message, problem.Hint = "another test has written other calls to "+name, "Give the tests names that differ in their letters or digits."
	case t.mutant == nil:
		problem.Message, problem.Diff = "the calls differ from "+name, unidiff.Text("expected", "called", want, text, diffContext)
	}
	return []Problem{problem}
}

// snapshot describes every call to a host, in a way that does not depend on where or when the test runs.
func (t *trial) snapshot() string {
	calls := slices.DeleteFunc(slices.Clone(t.steps), func(s step) bool {
		return s.runs == 0 || s.Module.Kind == routing.Flow || s.Module.Is(spec.ControllerOnly)
	})
	if slices.ContainsFunc(calls, func(s step) bool { return !s.Task.Lockstep }) { // the order between hosts is by chance
		slices.SortStableFunc(calls, func(a, b step) int { return cmp.Compare(a.Host, b.Host) })
	}
	var text strings.Builder
	for _, s := range calls {
		call := s.describe()
		if role := s.Task.Task.Role; role != nil {
			call = strings.ReplaceAll(call, role.Path+"/", "<role>/")
		}
		text.WriteString("\n" + call)
	}
	whole := backupTime().ReplaceAllString(text.String(), ".<time>~")
	if t.root != "/" {
		whole = strings.NewReplacer(t.root+"/", "<project>/", t.root+"'", "<project>'").Replace(whole)
	}
	if t.folder() != "/" { // inventory_dir leads there, and it may be outside the project
		whole = strings.NewReplacer(t.folder()+"/", "<tests>/", t.folder()+"'", "<tests>'").Replace(whole)
	}
	return snapshotTitle + snapshotVersion + "\n" + t.project.Files.Secrets.Hide(whole)
}

func (s step) describe() string {
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	line("[%s] %s", strings.TrimSuffix(s.Host+" -> "+s.Delegate, " -> "), strings.Join(strings.Fields(s.Task.Name), " "))
	outcome := s.status()
	if s.runsOn() != s.Host && outcome == "changed" { // which of several hosts gets to a delegate first is by chance
		outcome = "ok"
	}
	if s.runs > 1 {
		outcome += fmt.Sprintf(", %d attempts", s.runs)
	}
	if s.sent.become != "" {
		outcome += ", as " + s.sent.become
	}
	if len(s.Notify) > 0 {
		outcome += ", notifies " + strings.Join(s.Notify, ", ")
	}
	if line("  %s: %s", moduleKey(s.Module), outcome); s.isSecret() {
		line("    (secret)")
		return text.String()
	}
	var arguments []string
	for name, v := range s.Args.All() {
		shown := value.Repr(inert(v))
		if s.Module.Spec != nil && s.Module.Spec.Option(name) != nil {
			if name = s.Module.Spec.Option(name).Name; s.Module.Spec.Option(name).NoLog {
				shown = "(secret)"
			}
		}
		if name != "content" || s.sent.files == nil {
			arguments = append(arguments, strings.Replace(name, spec.RawParams, "cmd", 1)+": "+shown)
		}
	}
	for _, argument := range slices.Sorted(slices.Values(arguments)) {
		line("    %s", argument)
	}
	for _, variable := range slices.Sorted(slices.Values(s.sent.env)) {
		line("    environment %s", value.Repr(variable))
	}
	for _, file := range slices.SortedFunc(slices.Values(s.sent.files), func(a, b wire.File) int { return cmp.Compare(a.Name, b.Name) }) {
		if len(s.sent.files) > 1 {
			line("    file %s", value.Repr(file.Name))
		}
		text.WriteString(describeContent(file))
	}
	return text.String()
}

func describeContent(file wire.File) string {
	data, _ := file.Head(largestShown) // a short read shows in the size
	if int64(len(data)) != file.Size || !utf8.Valid(data) || strings.ContainsAny(string(data), "\x00\r") {
		return fmt.Sprintf("    (%d bytes, with the SHA-1 %s)\n", file.Size, file.SHA1)
	}
	var text strings.Builder
	for line := range strings.Lines(string(data)) {
		if line == "\n" {
			text.WriteString("    |\n")
		} else if text.WriteString("    | " + line); !strings.HasSuffix(line, "\n") {
			text.WriteString("\n    (no newline at the end)\n")
		}
	}
	return text.String()
}
