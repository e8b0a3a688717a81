package files

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"io"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// largestDiff is the size of the largest file whose content a diff shows.
const largestDiff = 104448

// writeOptions are the options of the modules that replace a file's content.
type writeOptions struct {
	Backup   bool   `arg:"backup" doc:"Keep the old file beside the new one, under a name with the time in it."`
	Validate string `arg:"validate" doc:"A command that must accept the new content before it is put in place. %s stands for the file. No shell reads it."`
	kit.FileOptions
}

// replace backs up the file at backupOf, validates content, and puts it at path. It returns the
// backup's name, and adds a refusing validator's output to result.
func (o *writeOptions) replace(ctx context.Context, t *kit.Task, path, backupOf string, content io.Reader, result kit.Result) (backup string, err error) {
	err = o.Write(ctx, t, path, content, func(replacement *sys.Replacement) error {
		if o.Backup {
			if backup, err = t.Backup(backupOf); err != nil {
				return kit.Failf("Could not make backup of %s: %s", backupOf, sys.ErrorText(err))
			}
		}
		if o.Validate == "" || t.Over != nil { // no program can see an overlay's file
			return o.checkValidator()
		}
		staged, err := replacement.Staged()
		if err == nil {
			_, err = o.validate(ctx, t, staged, result)
		}
		return err
	})
	return backup, err
}

func (o *writeOptions) checkValidator() error {
	if o.Validate != "" && !strings.Contains(o.Validate, "%s") {
		return kit.Failf("validate must contain %%s: %s", o.Validate)
	}
	return nil
}

func (o *writeOptions) validate(ctx context.Context, t *kit.Task, staged string, result kit.Result) (outcome sys.Outcome, err error) {
	if err := o.checkValidator(); err != nil {
		return outcome, err
	}
	argv, err := shlex.Split(o.Validate)
	if err != nil || len(argv) == 0 {
		return outcome, kit.Failf("validate is not a command line: %v", err)
	}
	for i, word := range argv {
		// The path goes in after the splitting, so that blanks and quotes in it do no harm.
		argv[i] = strings.NewReplacer("%s", staged, "%%", "%").Replace(t.Environ.ExpandPath(word))
	}
	if outcome, err = t.Exec(ctx, argv...); err != nil || outcome.Status == 0 {
		return outcome, err
	}
	result["exit_status"], result["stdout"], result["stderr"] = outcome.Status, outcome.Stdout, outcome.Stderr
	return outcome, kit.Failf("failed to validate: rc:%d error:%s", outcome.Status, outcome.Stderr)
}

// validatorKeys are the result keys that a refusing validator or a bad mode adds.
func validatorKeys(keys ...string) []string {
	return append(keys, "details", "exit_status", "stdout", "stderr", "stdout_lines", "stderr_lines")
}

// holds reports whether path is a regular file with the content of source.
func holds(t *kit.Task, path string, source wire.File) bool {
	t.Over.RelyOn(path, overlay.Content)
	if info, err := t.Disk.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() != source.Size {
		return false
	}
	sum, _ := sha1Of(t, path) // a file that cannot be read is replaced
	return sum == source.SHA1
}

// install streams source to path, and adds md5sum and backup_file to result.
func (o *writeOptions) install(ctx context.Context, t *kit.Task, path string, source wire.File, result kit.Result) error {
	content, err := source.Open()
	if err != nil {
		return kit.OSError(err)
	}
	defer content.Close()
	md5sum := md5.New()
	var backup string
	write := func(hasher io.Writer) (err error) {
		backup, err = o.replace(ctx, t, path, path, io.TeeReader(verified(content, source.SHA1), hasher), result)
		return err
	}
	if source.Size < kit.LargeFile {
		err = write(md5sum)
	} else {
		err = writeBeside(md5sum, write)
	}
	if err != nil {
		return err
	}
	if result["md5sum"] = hex.EncodeToString(md5sum.Sum(nil)); backup != "" {
		result["backup_file"] = backup
	}
	return nil
}

// md5Of reads a source that has not been installed.
func md5Of(t *kit.Task, source wire.File) (string, error) {
	if !t.Over.Keeps(source.Size) {
		t.Over.Guess("the MD5 sum of a large file")
		return overlay.Unforeseen, nil
	}
	var question kit.Question
	if source.Size >= kit.LargeFile {
		question = t.Question("md5", source.SHA1, source.Size).WorthKeeping()
	}
	if answer, known := question.Recall(); known {
		return answer[0], nil
	}
	content, err := source.Open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	md5sum, identity := md5.New(), sha1.New()
	_, err = sys.Copy(io.MultiWriter(md5sum, identity), content)
	sum := hex.EncodeToString(md5sum.Sum(nil))
	if err == nil && hex.EncodeToString(identity.Sum(nil)) == source.SHA1 {
		question.Keep(kit.Verdict{Answer: []string{sum}})
	}
	return sum, err
}

type readerFunc func([]byte) (int, error)

func (read readerFunc) Read(buffer []byte) (int, error) { return read(buffer) }

// verified fails at the end of content unless that has the given SHA-1.
func verified(content io.Reader, expected string) io.Reader {
	sum := sha1.New()
	return readerFunc(func(buffer []byte) (int, error) {
		n, err := content.Read(buffer)
		sum.Write(buffer[:n])
		if errors.Is(err, io.EOF) && hex.EncodeToString(sum.Sum(nil)) != expected {
			err = kit.Failf("Copied file does not match the expected checksum. Transfer failed.")
		}
		return n, err
	})
}

// hostFile presents a file on this host as content to install.
func (c *copyRun) hostFile(path string) (wire.File, error) {
	t := c.t
	if t.Over != nil {
		c.origin = t.Over.Peek(path, true)
	}
	info, err := t.Disk.Stat(path)
	if err != nil {
		return wire.File{}, err
	}
	if info.Size() == 0 {
		// Files in /proc have no size, and may read differently each time.
		content, err := t.Disk.ReadFile(path)
		return wire.FileOf(info.Name(), content), err
	}
	sum, err := sha1Of(t, path)
	return wire.File{Name: info.Name(), Size: info.Size(), SHA1: sum, Open: func() (io.ReadCloser, error) { return t.Disk.Open(path) }}, err
}

// contentDiff compares the file at path with source. It also returns the source to use from
// then on, since content from the controller may be opened only once.
func contentDiff(t *kit.Task, path string, source wire.File, header string) (map[string]any, wire.File, error) {
	diff := map[string]any{}
	if info, err := t.Disk.Stat(path); err == nil && info.IsDir() {
		diff["before_header"] = path // with no before, nothing is shown
	} else if err != nil || !info.Mode().IsRegular() {
		diff["before"] = ""
	} else if info.Size() > largestDiff {
		diff["dst_larger"] = largestDiff
	} else if before, _ := t.Disk.ReadFile(path); bytes.IndexByte(before, 0) >= 0 {
		diff["dst_binary"] = 1
	} else {
		diff["before_header"], diff["before"] = path, string(before)
	}
	if source.Size > largestDiff {
		diff["src_larger"] = largestDiff
		return diff, source, nil
	}
	content, err := source.Open()
	if err != nil {
		return nil, source, err
	}
	defer content.Close()
	after, err := io.ReadAll(content)
	if bytes.IndexByte(after, 0) >= 0 {
		diff["src_binary"] = 1
	} else {
		diff["after_header"], diff["after"] = header, string(after)
	}
	source.Open = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(after)), nil }
	return diff, source, err
}
