package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/py/unidiff"
)

const (
	diffContext = 2
	// To compare two texts takes time in the product of their lengths, at worst.
	mostLinesCompared = 20_000
)

// finalFiles returns an entry for each path of the machine that ends up other than it is.
func (m *machine) finalFiles(diffs map[[2]string]string) (files []noted[File]) {
	for _, path := range slices.Sorted(maps.Keys(m.files)) {
		h := m.files[path]
		differ := overlay.Differences(h.before, h.after)
		isEmptied := h.emptied && h.before.IsDir() && h.after.IsDir()
		if differ == 0 && !isEmptied || h.carriedOff && !h.after.Exists() {
			continue
		}
		file := File{Path: path, Action: Modify, Before: stateOf(h.before, h.names[:2], 0), After: stateOf(h.after, h.names[2:], h.after.Vague), By: h.by, Later: h.later}
		switch {
		case !h.before.Exists():
			file.Action, differ = Create, overlay.Presence
		case !h.after.Exists():
			file.Action = Remove
		case file.Before.Kind != file.After.Kind || isEmptied:
			file.Action, differ = Replace, overlay.Presence
		}
		if file.Certainty = m.certaintyOf(path, differ); file.Verdict == May {
			file.Later = ""
		}
		if h.after.IsFile() && overlay.Differences(h.before, h.after)&overlay.Content != 0 {
			file.Diff, file.Withheld = m.diffOf(path, diffs)
		}
		for _, host := range h.hosts {
			files = append(files, noted[File]{h.turn, host, file})
		}
	}
	return files
}

func (m *machine) certaintyOf(path string, differ overlay.Aspects) Certainty {
	h := m.files[path]
	for folder := range upwards(path) {
		if unknown := m.random[folder]; unknown != "" {
			return Certainty{May, unknown}
		} else if above := m.files[folder]; above != nil && above.mayKeep != "" && above.before.Exists() {
			return Certainty{May, above.mayKeep}
		}
	}
	switch {
	case !h.after.Exists():
		return certaintyOf(h.unsure)
	case differ&^h.after.Vague == 0:
		return Certainty{May, h.after.Cause}
	case h.after.Vague&overlay.Content != 0:
		return Certainty{Will, h.after.Cause}
	}
	return Certainty{Verdict: Will}
}

// stateOf leaves out the aspects that are vague, unless they all are: it then says what may come to be.
func stateOf(n overlay.Node, names []string, vague overlay.Aspects) (s FileState) {
	if vague&overlay.Presence != 0 {
		vague = 0
	}
	known := func(aspect overlay.Aspects, text string) string {
		if vague&aspect != 0 {
			return ""
		}
		return text
	}
	switch {
	case !n.Exists():
		return s
	case n.IsLink():
		return FileState{Kind: "link", Target: n.Target}
	case n.IsDir():
		s.Kind = "directory"
	case n.IsFile():
		s.Kind = "file"
	}
	return FileState{
		Kind: cmp.Or(s.Kind, "special"), Mode: known(overlay.Mode, fmt.Sprintf("%04o", n.Mode&0o7777)),
		Owner: known(overlay.Owner, names[0]), Group: known(overlay.Group, names[1]),
	}
}

// diffOf compares the content that a path has with what it will have. diffs keeps the outcomes, for other machines.
func (m *machine) diffOf(path string, diffs map[[2]string]string) (diff, withheld string) {
	h, hidden := m.files[path], m.whyHidden(path)
	var texts [2]string
	for i, n := range []overlay.Node{h.before, h.after} {
		text, kept := m.Content(n)
		switch texts[i] = text; {
		case hidden != "":
			return "", hidden
		case !n.IsFile() || n.Size == 0:
		case !kept && n.Size <= overlay.LargestKept:
			return "", "it cannot be read"
		case !kept || strings.Count(text, "\n") > mostLinesCompared:
			return "", "it is too large"
		case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
			return "", "it is binary"
		case secret.HoldsKey(text):
			return "", "it holds a private key"
		}
	}
	if h.after.Size == 0 && h.after.Vague&overlay.Content != 0 {
		return "", "it is known only after the run"
	}
	if _, compared := diffs[texts]; !compared {
		diff = unidiff.Text("before", "after", texts[0], texts[1], diffContext)
		diffs[texts] = maskDiff(diff[max(strings.Index(diff, "@@"), 0):])
	}
	return diffs[texts], ""
}

// changedLines returns a diff without its context, by which hosts are grouped.
func changedLines(diff string) string {
	var changed strings.Builder
	for line := range strings.Lines(diff) {
		if line[0] == '+' || line[0] == '-' {
			changed.WriteString(line)
		}
	}
	return changed.String()
}
