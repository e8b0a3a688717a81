package files

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// tarUnpacker drives GNU tar, since extra_opts may hold any of its options.
type tarUnpacker struct {
	*unarchiveArgs
	t             *kit.Task
	archive       *os.File
	root, program string
	compression   compression
	listed        []string
	foreseen      map[string]sys.Outcome // by operation; see readOnce
}

// tarBlockSize is the size of a tar file's header, which is enough to tell the formats apart.
const tarBlockSize = 512

type compression struct{ magic, option, handler string }

func compressionOf(head []byte) compression {
	for _, c := range []compression{
		{"\x1f\x8b", "--gzip", "TgzArchive"},
		{"BZh", "--bzip2", "TarArchive"},
		{"\xfd7zXZ\x00", "--xz", "TarArchive"},
		{"\x28\xb5\x2f\xfd", "--use-compress-program=zstd", "TarArchive"},
		{"LZIP", "--lzip", "TarArchive"},
		{"\x5d\x00\x00", "--lzma", "TarArchive"},
		{"\x1f\x9d", "--compress", "TarArchive"},
	} {
		if bytes.HasPrefix(head, []byte(c.magic)) {
			return c
		}
	}
	return compression{handler: "TarArchive"}
}

func newTarUnpacker(t *kit.Task, args *unarchiveArgs, archive *os.File, head []byte, root string) (unpacker, error) {
	u := &tarUnpacker{args, t, archive, root, cmp.Or(t.Which("gtar"), t.Which("tar")), compressionOf(head), nil, nil}
	if u.program == "" {
		return nil, u.noHandler("Unable to find required 'gtar' or 'tar' binary in the path")
	}
	for i, glob := range args.Exclude {
		args.Exclude[i] = strings.TrimRight(glob, "/") // with the slash, tar would match nothing
	}
	if root != "/" && (slices.Contains(args.ExtraOpts, "-P") || slices.Contains(args.ExtraOpts, "--absolute-names")) {
		return nil, kit.Failf("extra_opts: --absolute-names would let the archive write outside dest")
	}
	return u, nil
}

func (u *tarUnpacker) handler() string { return u.compression.handler }

func (u *tarUnpacker) noHandler(reason string) error {
	return kit.Failf("Failed to find handler for \"%s\". Make sure the required command to extract the file is installed.\n%s", u.Src, reason)
}

// command gives tar the archive as its input, which may have no name.
func (u *tarUnpacker) command(operation ...string) sys.Command {
	dir := kit.Pick(u.t.Over == nil || sys.IsDir(u.root), u.root, "/") // in an overlay, dest may be yet to be made
	argv := slices.Concat([]string{u.program}, operation, []string{"-C", dir, "--show-transformed-names"})
	if u.compression.option != "" {
		argv = append(argv, u.compression.option)
	}
	argv = append(argv, u.ExtraOpts...)
	for _, glob := range u.Exclude {
		argv = append(argv, "--exclude="+glob)
	}
	return sys.Command{
		Argv: slices.Concat(argv, []string{"-f", "-", "--"}, u.Include),
		Env:  u.t.Environ.With("LC_ALL=C", "LANGUAGE=C"), Dir: dir, Stdin: u.archive,
	}
}

func (u *tarUnpacker) run(ctx context.Context, operation ...string) (sys.Command, sys.Outcome, error) {
	command := u.command(operation...)
	if outcome, known := u.foreseen[operation[0]]; known {
		return command, outcome, nil
	}
	if _, err := u.archive.Seek(0, io.SeekStart); err != nil {
		return command, sys.Outcome{}, err
	}
	outcome, err := sys.Run(ctx, command)
	return command, outcome, err
}

func (u *tarUnpacker) members(ctx context.Context) (members []string, err error) {
	listing := []string{"--list", "--quoting-style=escape"}
	if u.compression.option == "--gzip" && u.hasPlainOptions() && sys.IsDir(u.root) {
		if u.t.Over == nil && !u.t.Diff && isEmptyFolder(u.root) {
			u.readOnce(ctx, listing)
		} else {
			u.readOnce(ctx, listing, []string{"--diff"})
		}
	}
	_, outcome, err := u.run(ctx, listing...)
	if err != nil {
		return nil, err
	}
	if outcome.Status != 0 {
		if version, _ := u.t.Exec(ctx, u.program, "--version"); !strings.Contains(version.Stdout, "GNU tar") {
			return nil, u.noHandler("Command \"" + u.program + "\" is not GNU tar. GNU tar required.")
		}
		return nil, u.noHandler("Command \"" + u.program + "\" could not handle archive: Unable to list files in the archive: " + outcome.Stderr)
	}
	for line := range strings.Lines(outcome.Stdout) {
		name := strings.TrimPrefix(unescape(strings.TrimSuffix(line, "\n")), "/")
		if !matchesAny(name, u.Exclude) {
			members = append(members, name)
		}
	}
	if len(members) == 0 {
		return nil, u.noHandler("Command \"" + u.program + "\" found no files in archive. Empty archive files are not supported.")
	}
	u.listed = members
	return members, nil
}

func isEmptyFolder(path string) bool {
	folder, err := os.Open(path)
	if err != nil {
		return false
	}
	defer folder.Close()
	_, err = folder.Readdirnames(1)
	return errors.Is(err, io.EOF)
}

func matchesAny(name string, globs []string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return re.Fnmatch(name, glob) })
}

// differences leaves out what unpacking would not mend, and what the task's attributes overrule.
func (u *tarUnpacker) differences(ctx context.Context, _ []string) (string, error) {
	// Unless they are shown, one difference is as good as all, and a missing member saves reading the archive.
	if !u.t.Diff && u.t.Over == nil && u.hasPlainOptions() && u.lacksLastMembers() {
		return "a member is missing", nil
	}
	_, outcome, err := u.run(ctx, "--diff")
	isRoot := os.Geteuid() == 0 && !slices.Contains(u.ExtraOpts, "--no-same-owner")
	counts := map[string]bool{
		"Uid differs": isRoot && u.Owner == "", "Gid differs": isRoot && u.Group == "", "Mode differs": u.Mode == nil,
		"Mod time differs": true, "Size differs": true, "Contents differ": true, "Symlink differs": true,
		"File type differs": true, "No such file or directory": true, "Not a directory": true,
	}
	var found strings.Builder
	for line := range strings.Lines(outcome.Stdout + outcome.Stderr) {
		// --strip-components leaves a folder that it strips whole with no name, which tar cannot find.
		nameless := strings.Contains(line, ": : ")
		if !nameless && counts[strings.TrimSpace(line[strings.LastIndex(line, ":")+1:])] {
			found.WriteString(line)
		}
	}
	return found.String(), err
}

// lacksLastMembers looks at two, as one may be a volume label, for which there is never a file.
func (u *tarUnpacker) lacksLastMembers() bool {
	for _, member := range u.listed[max(len(u.listed)-2, 0):] {
		if _, err := os.Lstat(filepath.Join(u.root, member)); !errors.Is(err, fs.ErrNotExist) {
			return false
		}
	}
	return true
}

func (u *tarUnpacker) extract(ctx context.Context, paths []string, result kit.Result) error {
	if _, _, err := u.OwnerIDs(ctx, u.t); err != nil {
		return err
	}
	operation := []string{"--extract"}
	if u.KeepNewer {
		operation = append(operation, "--keep-newer-files")
	}
	before, err := keepFiles(u.root, paths)
	if err != nil {
		return kit.Failf("failed to unpack %s to %s: %s", u.Src, u.Dest, sys.ErrorText(err))
	}
	defer before.discard()
	command, outcome, err := u.run(ctx, operation...)
	if err != nil || cutShort(outcome) {
		err = errors.Join(err, before.restore())
	}
	result["extract_results"] = map[string]any{"cmd": command.Argv, "rc": outcome.Status, "out": outcome.Stdout, "err": outcome.Stderr}
	if err == nil && outcome.Status != 0 {
		return kit.Failf("failed to unpack %s to %s: %s", u.Src, u.Dest, strings.TrimSpace(outcome.Stderr))
	}
	return err
}

// cutShort reports whether tar may have left a file incomplete. After its other complaints, such as
// that of a file which it was told to keep, what it did unpack is whole and playbooks go on to use it.
func cutShort(outcome sys.Outcome) bool {
	const finished, complained = 0, 2
	if outcome.Status != complained {
		return outcome.Status != finished
	}
	return slices.ContainsFunc([]string{
		"Cannot write", "Wrote only", "Cannot close", "No space left", "quota exceeded", "Input/output error", "not recoverable",
	}, func(trouble string) bool { return strings.Contains(outcome.Stderr, trouble) })
}

// readOnce runs several of tar's operations on one unzipping of the archive, which is most of the time on a
// host that is set up. After any trouble it keeps no outcome, and each is run by itself.
func (u *tarUnpacker) readOnce(ctx context.Context, operations ...[]string) {
	unzipped, err := gzip.NewReader(bufio.NewReaderSize(io.NewSectionReader(u.archive, 0, math.MaxInt64), 1<<16))
	if err != nil {
		return
	}
	plain := *u
	plain.compression = compression{}
	outcomes, failures := make([]sys.Outcome, len(operations)), make([]error, len(operations))
	var inputs []io.Writer
	var running sync.WaitGroup
	for i, operation := range operations {
		reader, writer := io.Pipe()
		command := plain.command(operation...)
		command.Stdin, inputs = reader, append(inputs, writer)
		running.Go(func() {
			outcomes[i], failures[i] = sys.Run(ctx, command)
			_, _ = io.Copy(io.Discard, reader) // tar may stop before the end
		})
	}
	_, err = io.Copy(io.MultiWriter(inputs...), unzipped)
	for _, input := range inputs {
		input.(io.Closer).Close()
	}
	if running.Wait(); errors.Join(append(failures, err)...) == nil {
		u.foreseen = map[string]sys.Outcome{}
		for i, operation := range operations {
			u.foreseen[operation[0]] = outcomes[i]
		}
	}
}
