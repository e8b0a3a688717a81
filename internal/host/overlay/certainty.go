package overlay

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"os"
	"path/filepath"
)

// Report is what one run of a module came to.
type Report struct {
	// Doubt is the unknown on which the outcome depends, and Guess one on which only a part of the result does.
	Doubt, Guess string
	Declined     bool // the module left its work undone
	Foreseen     bool // it saw something that an earlier task would have done
	Touches      []Touch
	Effects      []Effect
}

// Touch is a change to what is at a path. What goes with a folder that is removed is not listed.
type Touch struct {
	Path          string
	Before, After Node
	// Names holds the user and the group of Before, and then those of After.
	Names [4]string
}

// Effect is a change to something other than a file, such as {Services, "nginx", "restart"}.
type Effect struct {
	Kind         Kind
	Name, Action string
	Detail       string // such as a package's version
	Doubt        string // the unknown on which it depends, apart from whether the task runs
}

// touched is a path that a module has changed or vouched for.
type touched struct {
	before         Node
	doubted        bool // nothing was there, but that was unsure
	settled, vague Aspects
	cause          string
}

func (f files) touch(p *place) *touched {
	if f.quiet {
		return &touched{}
	}
	if f.touched[p.path] == nil {
		f.touched[p.path] = &touched{before: p.Node, doubted: !p.Exists() && f.whyUnsure(p, "") != ""}
		f.order = append(f.order, p.path)
	}
	return f.touched[p.path]
}

// Peek returns what is at a path, and raises no doubt. It is for a view that is not nil.
func (v *View) Peek(path string, follow bool) Node {
	p, err := files{v, true}.resolve(path, follow)
	if err != nil {
		return Node{}
	}
	return p.Node
}

// IsUntouched reports whether a path leads to what the real machine has there, or lacks.
func (v *View) IsUntouched(path string) bool {
	if v == nil {
		return true
	}
	p, err := files{v, true}.resolve(path, false)
	return err != nil || p.real || !p.Exists() && p.cleared == 0
}

// BlurredBy returns the latest task that has named a path, a folder above it or anything below, or nothing.
func (v *View) BlurredBy(path string) string {
	p, err := files{v, true}.resolve(path, true)
	switch {
	case err != nil && filepath.Dir(path) != path:
		return v.BlurredBy(filepath.Dir(path))
	case err != nil:
		return ""
	case p.entry != nil:
		return later(p.blur, p.entry.below).cause
	}
	return p.blur.cause
}

// RelyOn raises a doubt if any of some aspects of a file or link is only a guess.
func (v *View) RelyOn(path string, aspects Aspects) {
	if v == nil {
		return
	}
	f := files{v, false}
	if p, err := f.resolve(path, false); err == nil {
		f.relyOn(p, aspects)
	}
}

// Settle says that the task gives a file or link some aspects whatever they were, so that they are no guess afterwards.
func (v *View) Settle(path string, aspects Aspects) {
	if t := v.toVouchFor(path); t != nil {
		t.settled |= aspects
	}
}

// Unsettle says that some aspects of a file are only a guess after the task.
func (v *View) Unsettle(path string, aspects Aspects, cause string) {
	if t := v.toVouchFor(path); t != nil {
		t.vague, t.cause = t.vague|aspects, cause
	}
}

func (v *View) toVouchFor(path string) *touched {
	if !v.Acts() {
		return nil
	}
	f := files{v, false}
	if p, err := (files{v, true}).resolve(path, false); err == nil {
		return f.touch(p)
	}
	return nil
}

// Assume gives a file content that is not kept. origin, if set, is a real file that has the same.
func (v *View) Assume(path string, size int64, sha1, origin string) {
	files{v, false}.fill(path, size, sha1, origin)
}

// Differences returns the aspects in which two nodes differ. Of content that was never read, it can only
// tell that it has been replaced.
func Differences(a, b Node) (differ Aspects) {
	if a.kind() != b.kind() {
		return Everything
	}
	sameContent := a.SHA1 != "" && a.SHA1 == b.SHA1 || a.SHA1 == b.SHA1 && a.Origin == b.Origin
	when := func(differs bool, aspect Aspects) {
		if differs {
			differ |= aspect
		}
	}
	when(a.IsFile() && !sameContent || a.Target != b.Target, Content)
	when(a.Mode != b.Mode, Mode)
	when(a.UID != b.UID, Owner)
	when(a.GID != b.GID, Group)
	return differ
}

// finish works out what is sure of each path that was touched, and completes the report.
func (v *View) finish() {
	for _, path := range v.order {
		t, after := v.touched[path], v.Peek(path, false)
		if !after.Exists() && t.before.Exists() && v.task.Unsure != "" {
			v.change(change{operation: blur, path: path, cause: v.task.Name})
		}
		if vague, cause := v.vagueness(t, after); after.Exists() && vague != after.Vague {
			after.Vague, after.Cause = vague, cause
			v.change(change{operation: put, path: path, node: after})
		}
		differ := Differences(t.before, after)
		if differ == 0 && t.before.Mtime == after.Mtime && t.before.ID == after.ID && after.Vague&^t.before.Vague == 0 {
			continue
		}
		touch := Touch{Path: path, Before: t.before, After: after}
		if differ&Content != 0 {
			v.keepOriginal(&touch.Before)
		}
		if t.before.Exists() {
			touch.Names[0], touch.Names[1] = v.NamesOf(t.before)
		}
		if after.Exists() {
			touch.Names[2], touch.Names[3] = v.NamesOf(after)
		}
		v.report.Touches = append(v.report.Touches, touch)
	}
}

// Vagueness returns the aspects of a file or link that will be only a guess if the task ends now, and why.
func (v *View) Vagueness(path string) (Aspects, string) {
	p, err := files{v, true}.resolve(path, false)
	if err != nil {
		return 0, ""
	} else if t := v.touched[p.path]; t != nil {
		return v.vagueness(t, p.Node)
	}
	return p.Vague, p.Cause
}

// vagueness returns the aspects of a touched file that are only a guess from now on, and why.
func (v *View) vagueness(t *touched, after Node) (Aspects, string) {
	differ := Differences(t.before, after)
	if v.task.Unsure != "" {
		return t.before.Vague | after.Vague | differ | t.vague, v.task.Unsure
	} else if v.task.Tolerant && v.report.Doubt != "" {
		return t.before.Vague | after.Vague | differ | t.vague, v.report.Doubt
	}
	vague := (t.before.Vague | after.Vague) &^ Presence // a file that is replaced takes the old one's attributes
	if t.doubted {
		vague |= Attributes
	}
	if v.report.Doubt != "" {
		vague |= differ & Content
	}
	if vague = vague&^t.settled | t.vague; v.task.Sketchy != "" {
		vague |= differ & Content
	}
	if !after.IsFile() {
		vague &^= Content
	}
	return vague, cmp.Or(t.cause, v.task.Sketchy, t.before.Cause, v.report.Doubt, after.Cause, v.Outcome())
}

// keepOriginal reads the content that a real file has, for a diff.
func (v *View) keepOriginal(n *Node) {
	if !n.IsFile() || n.SHA1 != "" || n.Origin == "" || n.Size > LargestKept {
		return
	}
	if content, err := os.ReadFile(n.Origin); err == nil {
		sum := sha1.Sum(content)
		n.SHA1 = hex.EncodeToString(sum[:])
		v.made[n.SHA1] = string(content)
	}
}
