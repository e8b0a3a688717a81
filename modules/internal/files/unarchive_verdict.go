package files

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// To learn that an archive is unpacked already takes as long as to unpack it, so the host remembers that it is.
// The answer is the archive's path, its format and its members.

// question is one that is never answered, if the verdict would rest on more than the archive and its members.
func (args *unarchiveArgs) question(t *kit.Task, root string) kit.Question {
	if t.Check || strings.Contains(args.Src, "://") || !args.hasPlainOptions() {
		return kit.Question{}
	}
	source := t.Path(args.Src)
	if len(t.Files) == 1 {
		source = t.Files[0].SHA1
	}
	return t.Question("unarchive", value.Repr(t.Args), t.Env, t.Dir, t.Level.String(), source, root)
}

// hasPlainOptions reports whether extra_opts leave no doubt about where members go and what they are compared with.
func (args *unarchiveArgs) hasPlainOptions() bool {
	return !slices.ContainsFunc(args.ExtraOpts, func(option string) bool {
		option = strings.TrimRight(option, "0123456789= ")
		return !slices.Contains([]string{"", "--strip", "--strip-components", "--no-same-owner", "-j", "-o", "-q"}, option)
	})
}

// comparison is an unpacker that keeps a verdict when it finds no difference.
type comparison struct {
	unpacker
	t        *kit.Task
	question kit.Question
	src      string
	listed   []string
}

func (c *comparison) members(ctx context.Context) (_ []string, err error) {
	c.listed, err = c.unpacker.members(ctx)
	return c.listed, err
}

func (c *comparison) differences(ctx context.Context, paths []string) (string, error) {
	differences, err := c.unpacker.differences(ctx, paths)
	if differences != "" || err != nil || ctx.Err() != nil {
		return differences, err
	}
	files := slices.Clone(paths)
	if len(c.t.Files) == 0 {
		files = append(files, c.src)
	}
	files = append(files, "/etc/passwd", "/etc/group") // an archive has its owners by name
	c.question.Keep(kit.Verdict{Answer: append([]string{c.src, c.handler()}, c.listed...), Files: files})
	return "", nil
}

// unpacked stands for an archive of which such a verdict holds.
type unpacked struct {
	format string
	listed []string
}

func (u unpacked) handler() string                                       { return u.format }
func (u unpacked) members(context.Context) ([]string, error)             { return u.listed, nil }
func (u unpacked) differences(context.Context, []string) (string, error) { return "", nil }

func (u unpacked) extract(context.Context, []string, kit.Result) error { return errors.ErrUnsupported }
