package files

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// This file has what the modules do only over an overlay.

// sha1Of returns the SHA-1 of a file, which an overlay knows even of content that it has not kept.
func sha1Of(t *kit.Task, path string) (string, error) {
	if t.Over != nil {
		if n := t.Over.Peek(path, true); n.SHA1 != "" && !t.Over.Keeps(n.Size) {
			t.Over.RelyOn(t.Disk.RealPath(path), overlay.Content)
			return n.SHA1, nil
		}
	}
	return t.Digest(path, "sha1")
}

// assume puts a file that is too large to keep at path, without reading it.
func (c *copyRun) assume(ctx context.Context, options *writeOptions, path string, source wire.File) error {
	if err := options.install(ctx, c.t, path, wire.FileOf("", nil), c.result); err != nil {
		return err
	}
	c.t.Over.Assume(path, source.Size, source.SHA1, c.origin.Origin)
	delete(c.result, "md5sum")
	return nil
}

// vouch says how sure the content of a copy is.
func (c *copyRun) vouch(path string) {
	if c.origin.Vague&overlay.Content != 0 {
		c.t.Over.Unsettle(path, overlay.Content, c.origin.Cause)
	} else if c.Force {
		c.t.Over.Settle(path, overlay.Content)
	}
}

// statGuesses lists the fields of stat that follow from each aspect of a file.
var statGuesses = map[overlay.Aspects]string{
	overlay.Content: "size blocks disk_usage_bytes checksum md5 mimetype charset",
	overlay.Mode:    "mode isuid isgid rusr wusr xusr rgrp wgrp xgrp roth woth xoth readable writeable executable",
	overlay.Owner:   "uid pw_name",
	overlay.Group:   "gid gr_name",
}

// markGuesses takes out of what stat or find says of a file all that only the real run can tell.
func markGuesses(t *kit.Task, facts map[string]any, n overlay.Node) {
	mark := func(fields, cause string) {
		for field := range strings.FieldsSeq(fields) {
			if _, has := facts[field]; has {
				facts[field] = overlay.Unforeseen
				t.Over.Guess(cause)
			}
		}
	}
	for aspect, fields := range statGuesses {
		if n.Vague&aspect != 0 {
			mark(fields, n.Cause)
		}
	}
	if n.Origin == "" && !t.Over.IsBare() {
		mark("inode dev mimetype charset version attr_flags attributes selinux_context", "a detail of a file that is not written yet")
	}
}

// readingOptions are the starts of those options of tar with which it still only reads.
var readingOptions = strings.Fields("--strip-components --strip --transform --xform --exclude --wildcards --no-wildcards --anchored " +
	"--no-anchored --no-same-owner --no-same-permissions --same-owner --same-permissions --numeric-owner --no-overwrite-dir --overwrite --show-stored-names")

// canForesee reports whether the archive is at hand, and can be compared with dest.
func (args *unarchiveArgs) canForesee(t *kit.Task) bool {
	if t.Over.IsBare() {
		return false
	}
	for _, option := range args.ExtraOpts {
		if name, _, _ := strings.Cut(option, "="); strings.HasPrefix(name, "-") && !slices.Contains(readingOptions, name) {
			return false
		}
	}
	if len(t.Files) == 1 || strings.Contains(args.Src, "://") {
		return true
	}
	n := t.Over.Peek(t.Path(args.Src), true)
	return n.Vague&overlay.Content == 0 && (n.Origin != "" || t.Over.Keeps(n.Size))
}

// openForeseen opens an archive that is on the host, or that an earlier task would have put there in an overlay.
func openForeseen(t *kit.Task, path string) (*os.File, error) {
	content, err := t.Disk.Open(path)
	if file, isReal := content.(*os.File); err != nil || isReal {
		return file, err
	}
	defer content.Close()
	return t.Spool(content)
}

// foresee stands in for the unpacking. The members are compared with the real files, which earlier tasks may have
// changed. What would be unpacked is blurred, and only if nothing would be are the attributes set.
func (args *unarchiveArgs) foresee(ctx context.Context, t *kit.Task, format unpacker, root string, paths []string) (changed bool, err error) {
	const mostBlurred = 1000
	// The task's own attributes overrule those that an earlier one has set.
	overrules := args.Mode != nil && args.Owner != ""
	for _, path := range paths {
		t.Over.RelyOn(path, kit.Pick(overrules, overlay.Content|overlay.Presence, overlay.Everything))
		if n := t.Over.Peek(path, false); !t.Over.IsUntouched(path) && path != root && (n.Origin != path || !overrules) {
			t.Over.Doubt("whether the archive matches what earlier tasks leave at " + path)
		}
	}
	differences := "dest is not there yet"
	if sys.IsDir(root) {
		if differences, err = format.differences(ctx, paths); err != nil {
			return false, err
		}
	}
	if differences == "" && t.Over.Doubted() == "" {
		return args.setAttributes(ctx, t.Acting(), paths)
	}
	if zipped, isZip := format.(*zipUnpacker); isZip && differences != "" {
		if err := zipped.refusal(); err != nil {
			return false, err
		}
	}
	for _, path := range paths {
		if len(paths) > mostBlurred && sys.Dir(path) == root || len(paths) <= mostBlurred && !t.Over.Peek(path, false).IsDir() {
			t.Over.Blur(path)
		}
	}
	return differences != "", nil
}
