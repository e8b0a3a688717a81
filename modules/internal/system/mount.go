package system

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/fstab"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type mountArgs struct {
	Path      string `arg:"path,required,aliases=name" doc:"The mount point."`
	State     string `arg:"state,required,choices=absent|absent_from_fstab|mounted|present|unmounted|remounted|ephemeral" doc:"present and absent_from_fstab change only the table; ephemeral, unmounted and remounted only what is mounted; mounted and absent both."`
	Src       string `arg:"src" doc:"The device or share."`
	FSType    string `arg:"fstype" doc:"The type of file system."`
	Opts      string `arg:"opts" doc:"The mount options, separated by commas."`
	OptsNoLog bool   `arg:"opts_no_log" doc:"Keep opts out of the result."`
	Dump      string `arg:"dump,default=0" doc:"The table's fifth field."`
	Passno    string `arg:"passno,default=0" doc:"The table's sixth field: the order of checks at boot."`
	Boot      bool   `arg:"boot,default=true" doc:"Mount at boot. If false, noauto is added to the options."`
	Fstab     string `arg:"fstab,default=/etc/fstab" doc:"The table to edit."`
	Backup    bool   `arg:"backup" doc:"Keep a dated copy of the table before changing it."`
}

func mountModule() *kit.Module {
	needs := []string{"src", "fstype"}
	return kit.Define(kit.Info{
		Name: "ansible.posix.mount", Summary: "Mounts file systems and keeps them in fstab.",
		Returns:   []string{"name", "src", "fstype", "opts", "dump", "passno", "fstab", "boot", "backup_file"},
		Secret:    spec.SecretIf("opts", "opts_no_log", true),
		Imitation: spec.AsMount,
		RequiredIf: []kit.RequiredIf{
			{Option: "state", Is: "mounted", Needs: needs}, {Option: "state", Is: "present", Needs: needs},
			{Option: "state", Is: "ephemeral", Needs: needs},
		},
	}, mount)
}

// mounter is one task's work on a mount point.
type mounter struct {
	*kit.Task
	args   *mountArgs
	entry  fstab.Entry
	table  string // the path of fstab
	result kit.Result
}

func mount(ctx context.Context, t *kit.Task, args *mountArgs) (kit.Result, error) {
	if args.OptsNoLog {
		t.Hide(args.Opts)
	}
	entry := fstab.Entry{
		Source: t.Environ.ExpandPath(args.Src), Path: t.Environ.ExpandPath(args.Path), Type: args.FSType,
		Options: cmp.Or(args.Opts, "defaults"), Dump: args.Dump, Pass: args.Passno,
	}
	result := kit.Result{"name": entry.Path, "dump": entry.Dump, "passno": entry.Pass, "fstab": args.Fstab, "boot": "yes", "backup_file": ""}
	if !args.Boot {
		entry.Options, result["boot"] = entry.Options+",noauto", "no"
	}
	for key, text := range map[string]string{"src": entry.Source, "fstype": entry.Type, "opts": entry.Options} {
		if text != "" {
			result[key] = text
		}
	}
	m := &mounter{t, args, entry, t.Path(args.Fstab), result}
	var changed bool
	var err error
	if args.State != "ephemeral" && !t.Check && !sys.Exists(m.table) {
		if err := m.createTable(); err != nil {
			return nil, kit.OSError(err)
		}
	}
	switch args.State {
	case "present", "absent_from_fstab":
		changed, err = m.editTable(ctx, args.State == "present")
	case "absent":
		if changed, err = m.editTable(ctx, false); changed && err == nil && !t.Check {
			err = m.dismantle(ctx)
		}
	case "unmounted":
		if changed = m.mounted() != nil; changed && !t.Check {
			err = m.run(ctx, "unmounting", "umount", entry.Path)
		}
	case "remounted":
		if changed = true; !t.Check {
			err = m.remount(ctx)
		}
	default:
		changed, err = m.ensureMounted(ctx)
	}
	if err != nil {
		return nil, err
	}
	result["changed"] = changed
	return result, nil
}

func (m *mounter) editTable(ctx context.Context, present bool) (bool, error) {
	before, err := m.ReadToEdit(ctx, m.table)
	after, changed := editFstab(before, m.entry, present)
	if err != nil || !changed {
		return false, err
	}
	if m.Check {
		return true, nil
	}
	if m.args.Backup {
		backup, err := sys.Backup(m.table)
		if err != nil {
			return false, kit.OSError(err)
		}
		m.result["backup_file"] = kit.Pick(present, backup, "")
	}
	return true, m.WriteConfig(ctx, m.table, after)
}

func (m *mounter) createTable() error {
	if err := os.MkdirAll(filepath.Dir(m.table), 0o777); err != nil {
		return err
	}
	return sys.Fill(m.table, 0, 0o666, strings.NewReader(""))
}

// editFstab sets or removes a mount point's line, and leaves every other line as it is written.
func editFstab(text string, wanted fstab.Entry, present bool) (string, bool) {
	var edited strings.Builder
	found, changed := false, false
	for line := range strings.Lines(unixText(text)) {
		entry, ok := fstab.ParseLine(line)
		// Swap areas share the mount point "none", so their sources tell them apart.
		otherSwap := entry.Path == "none" && entry.Type == "swap" && wanted.Source != "" && entry.Source != wanted.Source
		switch {
		case !ok || entry.Path != wanted.Path || otherSwap:
		case present:
			if found, changed = true, changed || entry != wanted; changed {
				line = wanted.String()
			}
		case entry.Pass != "" && len(strings.Fields(line)) == 6: // Ansible removes only a line of six fields, with no comment
			changed = true
			continue
		}
		edited.WriteString(line + kit.Pick(present && !strings.HasSuffix(line, "\n"), "\n", ""))
	}
	if present && !found {
		return edited.String() + wanted.String() + "\n", true
	}
	return edited.String(), changed
}

// mountAt returns the topmost mount at a path, or nil.
func mountAt(path string) *fstab.Mount {
	text, _ := kit.ReadConfig("/proc/self/mountinfo")
	path = sys.RealPath(path)
	for _, found := range slices.Backward(fstab.ParseMountInfo(text)) {
		if found.Path == path {
			return &found
		}
	}
	return nil
}

func (m *mounter) mounted() *fstab.Mount { return mountAt(m.Abs(m.entry.Path)) }

func (m *mounter) run(ctx context.Context, doing string, argv ...string) error {
	outcome, err := m.Tool(ctx, argv...)
	if err == nil && outcome.Status != 0 {
		return kit.Failf("Error %s %s: %s", doing, m.entry.Path, outcome.Stdout+outcome.Stderr)
	}
	return err
}

// operands tells mount what to mount: everything, or the line of the table to look up.
func (m *mounter) operands() kit.Argv {
	if m.args.State == "ephemeral" {
		return kit.Argv{"-t", m.entry.Type}.If(m.entry.Options != "defaults", "-o", m.entry.Options).With(m.entry.Source, m.entry.Path)
	}
	return kit.Argv{}.If(m.table != "/etc/fstab", "-T", m.table).With(m.entry.Path)
}

func (m *mounter) mount(ctx context.Context) error {
	return m.run(ctx, "mounting", kit.Argv{"mount"}.With(m.operands()...)...)
}

func (m *mounter) remount(ctx context.Context) error {
	ownOptions := m.args.State == "remounted" && m.entry.Options != "defaults"
	argv := kit.Argv{"mount", "-o", "remount"}.If(ownOptions, "-o", m.entry.Options).With(m.operands()...)
	err := m.run(ctx, "remounting", argv...)
	if err == nil || ownOptions { // mounting afresh would take the table's options, not the task's
		return err
	}
	if err := m.run(ctx, "remounting", "umount", m.entry.Path); err != nil {
		return err
	}
	return m.mount(ctx)
}

func (m *mounter) dismantle(ctx context.Context) error {
	if m.mounted() != nil {
		if err := m.run(ctx, "unmounting", "umount", m.entry.Path); err != nil {
			return err
		}
	}
	if path := m.Abs(m.entry.Path); sys.IsDir(path) {
		if err := os.Remove(path); err != nil {
			return kit.Failf("Error rmdir %s: %s", m.entry.Path, sys.ErrorText(err))
		}
	}
	return nil
}

// ensureMounted undoes its changes if the mount fails, since a bad line in fstab can stop the next boot.
func (m *mounter) ensureMounted(ctx context.Context) (changed bool, err error) {
	ephemeral, current := m.args.State == "ephemeral", m.mounted()
	if ephemeral && current != nil && !m.isSource(current) {
		return false, kit.Failf("Ephemeral mount point is already mounted with a different source than the specified one. " +
			"Failing in order to prevent an unwanted unmount or override operation. Try replacing this command with " +
			"a \"state: unmounted\" followed by a \"state: ephemeral\", or use a different destination path.")
	}
	var before string
	if !ephemeral {
		if before, err = m.ReadToEdit(ctx, m.table); err != nil {
			return false, err
		}
		changed, err = m.editTable(ctx, true)
	}
	needed := changed || ephemeral || current == nil
	if err != nil || m.Check || !needed {
		return needed, err
	}
	created, err := makeFolders(m.Abs(m.entry.Path))
	switch {
	case err != nil:
		err = kit.Failf("Error making dir %s: %s", m.entry.Path, sys.ErrorText(err))
	case current != nil:
		err = m.remount(ctx)
	default:
		err = m.mount(ctx)
	}
	if err != nil {
		for _, folder := range created {
			_ = os.Remove(folder) // one that is in use stays
		}
		if changed {
			err = errors.Join(err, m.WriteConfig(context.WithoutCancel(ctx), m.table, before))
		}
	}
	return true, err
}

// isSource reports whether a mount is of the task's source, as a device, an image or a bound folder.
func (m *mounter) isSource(current *fstab.Mount) bool {
	source, sourceErr := os.Stat(m.Abs(m.entry.Source))
	point, pointErr := os.Stat(current.Path)
	image, _ := kit.ReadConfig("/sys/block/" + filepath.Base(current.Source) + "/loop/backing_file")
	real := sys.RealPath(m.Abs(m.entry.Source))
	return current.Source == m.entry.Source || current.Source == real || image == real+"\n" ||
		sourceErr == nil && pointErr == nil && os.SameFile(source, point)
}

// makeFolders is MkdirAll that returns what it made, the deepest first.
func makeFolders(path string) (created []string, err error) {
	for folder := filepath.Clean(path); ; folder = filepath.Dir(folder) {
		if _, err := os.Lstat(folder); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		created = append(created, folder)
	}
	if len(created) == 0 {
		return nil, nil
	}
	return created, os.MkdirAll(path, 0o777)
}
