package kit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/overlay"
)

// FileOptions are the options of every module that makes a file. Embed it in an argument struct.
type FileOptions struct {
	Mode         any    `arg:"mode" doc:"The permissions, in octal (\"0644\") or symbolic form (u=rw,g=r). If not given, a file keeps its own and a new one follows the umask."`
	Owner        string `arg:"owner" doc:"The name or number of the user who owns the file."`
	Group        string `arg:"group" doc:"The name or number of the file's group."`
	SEUser       string `arg:"seuser" doc:"The user part of the SELinux label; _default takes the policy's."`
	SERole       string `arg:"serole" doc:"The role part of the SELinux label; _default takes the policy's."`
	SEType       string `arg:"setype" doc:"The type part of the SELinux label; _default takes the policy's."`
	SELevel      string `arg:"selevel" doc:"The level part of the SELinux label; _default takes the policy's."`
	Attributes   string `arg:"attributes,aliases=attr" doc:"The file's flags, as chattr takes them. With no leading + or -, exactly these are set."`
	UnsafeWrites bool   `arg:"unsafe_writes" doc:"Overwrite the file in place if it cannot be replaced atomically."`

	// These are no options. Metadata, if set, is where Write starts from in place of the old
	// file's. With Rewrite, Write uses sys.NewRewrite. Changes, if set, learns which attributes Write set.
	// Pieces, if they are the content that Write gets, spare reading that back.
	Metadata sys.Metadata
	Rewrite  bool
	Changes  *AttributeDiff
	Pieces   []string

	staged bool // they are applied to content that is not in its place yet
}

// AttributeDiff collects what Apply changes, for a result's diff. A nil one collects nothing.
type AttributeDiff struct{ Before, After map[string]any }

// Record notes one change.
func (d *AttributeDiff) Record(key string, before, after any) {
	if d == nil {
		return
	}
	if d.Before == nil {
		d.Before, d.After = map[string]any{}, map[string]any{}
	}
	d.Before[key], d.After[key] = before, after
}

// Value returns the diff in Ansible's shape, under a header unless that is empty.
func (d *AttributeDiff) Value(header string) map[string]any {
	diff := map[string]any{}
	if d.Before != nil {
		diff["before"], diff["after"] = d.Before, d.After
	}
	if header != "" {
		diff["before_header"], diff["after_header"] = header, header
	}
	return diff
}

// Write replaces the file at path atomically. The new content never shows under a wider mode
// or another owner than the options ask for. If validate is not nil, it gets the finished content
// and can refuse it. Write does not look at check mode, and Apply must follow, to set the flags.
func (o *FileOptions) Write(ctx context.Context, t *Task, path string, content io.Reader, validate func(*sys.Replacement) error) error {
	replacement, err := o.start(t, path)
	if errors.Is(err, fs.ErrPermission) {
		return Failf("Destination %s not writable: %s", sys.Dir(path), sys.ErrorText(err))
	} else if err != nil {
		return OSError(err)
	}
	defer replacement.Discard()
	if o.Metadata != nil {
		replacement.Metadata = o.Metadata
	}
	if _, err := sys.Copy(replacement, content); err != nil {
		return OSError(err)
	}
	return o.Commit(ctx, t, replacement, validate)
}

func (o *FileOptions) start(t *Task, path string) (*sys.Replacement, error) {
	if o.Rewrite {
		return t.Disk.NewRewrite(path)
	}
	return t.Disk.NewReplacement(path, o.MayOverwrite(t))
}

// MayOverwrite reports whether the option or the task's environment allows unsafe writes.
func (o *FileOptions) MayOverwrite(t *Task) bool {
	byEnvironment, _ := value.Bool(t.Environ.Get("ANSIBLE_UNSAFE_WRITES"))
	return o.UnsafeWrites || byEnvironment && !t.Given("unsafe_writes")
}

// Commit is the last step of Write, for a caller that fills the replacement itself.
func (o *FileOptions) Commit(ctx context.Context, t *Task, replacement *sys.Replacement, validate func(*sys.Replacement) error) error {
	t.guard(ctx, replacement, o.Pieces)
	return OSError(replacement.Commit(func(staged string) error {
		withoutFlags := *o
		withoutFlags.Attributes = "" // an immutable file cannot be renamed
		withoutFlags.staged = true
		if o.SetsAccess() {
			if _, err := withoutFlags.Apply(ctx, t, staged, o.Changes); err != nil {
				return err
			}
		}
		if validate == nil {
			return nil
		}
		return validate(replacement)
	}))
}

// SetsAccess reports whether a mode, an owner, a group or a label is given.
func (o *FileOptions) SetsAccess() bool {
	return o.Mode != nil || cmp.Or(o.Owner, o.Group, o.SEUser, o.SERole, o.SEType, o.SELevel) != ""
}

// Apply gives the file or link at path the label, owner, group, mode and flags that the options
// ask for, and reports whether any differed. In check mode it changes nothing, and a missing file
// counts as a change, as does a broken link that is given an owner, group, mode or flags. diff may be nil.
func (o *FileOptions) Apply(ctx context.Context, t *Task, path string, diff *AttributeDiff) (changed bool, err error) {
	info, err := t.Disk.Lstat(path)
	if t.Check && errors.Is(err, fs.ErrNotExist) {
		return true, nil
	} else if err != nil {
		return false, OSError(err)
	}
	isGiven := o.Mode != nil || cmp.Or(o.Owner, o.Group, o.Attributes) != ""
	if t.Check && isGiven && info.Mode()&fs.ModeSymlink != 0 && !t.Disk.Exists(path) {
		return true, nil
	}
	t.Over.RelyOn(path, o.given()|Pick(o.Mode != nil, overlay.Mode, 0))
	t.Over.Settle(path, o.given())
	file := fileUpdate{FileOptions: o, t: t, path: path, info: info, diff: diff}
	for _, step := range []func(context.Context) error{file.setLabel, file.setOwner, file.setMode, file.setFlags} {
		if err := step(ctx); err != nil {
			return file.changed, err
		}
	}
	return file.changed, nil
}

// ModeFor returns the permissions that the mode option gives a file that has current.
func (o *FileOptions) ModeFor(current uint32, isDir bool) (uint32, error) {
	if o.Mode == nil {
		return current, nil
	}
	number, isNumber := o.Mode.(int)
	if !isNumber {
		text := value.Str(o.Mode)
		octal, err := strconv.ParseInt(strings.TrimPrefix(strings.TrimSpace(text), "0o"), 8, 32)
		if err != nil {
			mode, err := sys.SymbolicMode(text, current, isDir)
			if err != nil {
				return 0, &modeError{details: err.Error()}
			}
			return mode, nil
		}
		number = int(octal)
	}
	if number&^0o7777 != 0 {
		return 0, Failf("Invalid mode supplied, only permission info is allowed")
	}
	return uint32(number), nil
}

// modeError is the refusal of a mode. A task that ends with one has its details.
type modeError struct{ details string }

func (*modeError) Error() string { return "mode must be in octal or symbolic form" }

func (e *modeError) describe(result Result) { result["details"] = e.details }

// OwnerIDs returns the numbers of the owner and group options, with -1 for one that is not given.
func (o *FileOptions) OwnerIDs(ctx context.Context, t *Task) (uid, gid int, err error) {
	uid, gid = -1, -1
	var found bool
	if o.Owner != "" {
		if uid, found = t.UID(ctx, o.Owner); !found {
			return 0, 0, fmt.Errorf("chown failed: %w", Failf("failed to look up user %s", o.Owner))
		}
	}
	if o.Group != "" {
		if gid, found = t.GID(ctx, o.Group); !found {
			return 0, 0, fmt.Errorf("chgrp failed: %w", Failf("failed to look up group %s", o.Group))
		}
	}
	return uid, gid, nil
}

// fileUpdate is one run of Apply.
type fileUpdate struct {
	*FileOptions
	t       *Task
	path    string
	info    fs.FileInfo
	diff    *AttributeDiff
	changed bool
}

// differs records a change if there is one.
func (f *fileUpdate) differs(key string, before, after any) bool {
	if before == after {
		return false
	}
	f.changed = true
	f.diff.Record(key, before, after)
	return true
}

func (f *fileUpdate) setLabel(context.Context) error {
	wanted := []string{f.SEUser, f.SERole, f.SEType, f.SELevel}
	if strings.Join(wanted, "") == "" || f.t.Over.IsBare() || !sys.SELinuxEnabled() || f.t.Over != nil && f.staged {
		return nil
	}
	label := sys.Label(f.path)
	if f.t.Over != nil && label == "" {
		label = sys.DefaultLabel(f.path)
	}
	before := strings.SplitN(f.t.Over.Recall(labels, f.path, label), ":", len(wanted))
	after := slices.Clone(before)
	var policy []string
	if slices.Contains(wanted, "_default") {
		policy = strings.SplitN(sys.DefaultLabel(f.path), ":", len(wanted))
	}
	for i := range after {
		if wanted[i] != "_default" && wanted[i] != "" {
			after[i] = wanted[i]
		} else if wanted[i] == "_default" && i < len(policy) && policy[i] != "" {
			after[i] = policy[i]
		}
	}
	if slices.Equal(before, after) {
		return nil
	}
	if f.foresee(labels, strings.Join(after, ":")); f.t.changesHost() {
		if err := sys.SetLabel(f.path, strings.Join(after, ":")); errors.Is(err, errors.ErrUnsupported) {
			return nil // NFS, FAT and the like have one label for the whole mount
		} else if err != nil {
			return Failf("invalid selinux context: %s", sys.ErrorText(err))
		}
	}
	f.changed = true
	f.diff.Record("secontext", before, after)
	return nil
}

func (f *fileUpdate) setOwner(ctx context.Context) error {
	uid, gid, err := f.OwnerIDs(ctx, f.t)
	if err != nil {
		return err
	}
	oldUID, oldGID := sys.Owner(f.info)
	if uid >= 0 && f.differs("owner", oldUID, uid) && !f.t.Check {
		if err := f.t.Disk.Lchown(f.path, uid, -1); err != nil {
			return Failf("chown failed: %s", sys.ErrorText(err))
		}
	}
	if gid >= 0 && f.differs("group", oldGID, gid) && !f.t.Check {
		if err := f.t.Disk.Lchown(f.path, -1, gid); err != nil {
			return Failf("chgrp failed: %s", sys.ErrorText(err))
		}
	}
	if f.changed && f.info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0 {
		f.info, err = f.t.Disk.Lstat(f.path) // a change of owner clears those bits
	}
	return OSError(err)
}

func (f *fileUpdate) setMode(context.Context) error {
	before := sys.Permissions(f.info)
	after, err := f.ModeFor(before, f.info.IsDir())
	if err != nil {
		return err
	}
	if f.info.Mode()&fs.ModeSymlink != 0 {
		// A link's mode cannot be set, which Ansible learns only by trying.
		if before != after {
			f.diff.Record("mode", OctalMode(before), OctalMode(after))
			f.changed = f.changed || f.t.Check
		}
		return nil
	}
	if before != after && f.differs("mode", OctalMode(before), OctalMode(after)) && !f.t.Check {
		if err := f.t.Disk.Chmod(f.path, after); err != nil {
			return Failf("chmod failed: %s", sys.ErrorText(err))
		}
	}
	return nil
}

func (f *fileUpdate) setFlags(ctx context.Context) error {
	if f.Attributes == "" {
		return nil
	}
	operator, flags := "=", f.Attributes
	if strings.ContainsAny(flags[:1], "+-=") {
		operator, flags = flags[:1], flags[1:]
	}
	_, before := f.t.FileFlags(f.path, false)
	before = f.t.Over.Recall(inodeFlags, f.path, before)
	if !flagsDiffer(before, operator, flags) || !f.differs("attributes", before, operator+flags) || f.t.Check {
		return nil
	}
	if f.t.Over != nil {
		f.foresee(inodeFlags, flagsAfter(before, operator, flags))
		return nil
	}
	chattr, err := f.t.Require("chattr")
	if err != nil {
		return err
	}
	outcome, err := f.t.Exec(ctx, chattr, operator+flags, Operand(f.path))
	if err == nil && (outcome.Status != 0 || outcome.Stderr != "") {
		return Failf("chattr failed: %s", strings.TrimSpace(outcome.Stdout+outcome.Stderr))
	}
	return err
}

// The kinds of setting in which an overlay keeps, for a path, what its files lack.
const (
	labels     overlay.Kind = "SELinux label"
	inodeFlags overlay.Kind = "flags"
)

func (f *fileUpdate) foresee(kind overlay.Kind, v string) {
	f.t.Over.Remember(kind, f.path, v)
	f.t.Over.Note(overlay.Effect{Kind: overlay.Settings, Name: string(kind) + " of " + f.path, Action: "set", Detail: v})
}

func flagsAfter(current, operator, flags string) string {
	kept := strings.Map(func(flag rune) rune { return Pick(operator == "=" || strings.ContainsRune(flags, flag), -1, flag) }, current)
	return kept + Pick(operator == "-", "", flags)
}

func flagsDiffer(current, operator, flags string) bool {
	if operator == "-" {
		return strings.ContainsAny(current, flags)
	}
	// The extents flag is the file system's to set, so = does not ask for its removal.
	return strings.Trim(flags, current) != "" || operator == "=" && strings.Trim(current, flags+"e") != ""
}

// FileFlags returns the letters that lsattr shows for a file and, if asked, its generation number.
// Both are empty where the file system has none or, as with Ansible, where lsattr is not installed.
func (t *Task) FileFlags(path string, withVersion bool) (version, flags string) {
	if t.Over.IsBare() {
		return "", ""
	}
	flags, generation, ok := sys.InodeFlags(path, withVersion)
	if !ok || t.Which("lsattr") == "" {
		return "", ""
	}
	if withVersion {
		version = fmt.Sprint(generation)
	}
	return version, flags
}

// Operand keeps a program from reading a path as an option.
func Operand(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

// OctalMode prints permissions as results show them: "0644", "02755".
func OctalMode(mode uint32) string { return fmt.Sprintf("0%03o", mode) }

// OSError rewords a system call's error as Python prints it. It keeps nil and other errors.
func OSError(err error) error {
	if !errors.As(err, new(syscall.Errno)) {
		return err
	}
	return errors.New(sys.ErrorText(err))
}
