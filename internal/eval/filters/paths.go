package filters

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
	"github.com/gplay-project/gplay/internal/py/re"
)

func (l library) addPaths() {
	l.AddFilter("basename", onString(func(p string) string { return p[strings.LastIndexByte(p, '/')+1:] }))
	l.AddFilter("dirname", onString(func(p string) string { return dirname(p, "/") }))
	l.AddFilter("normpath", onString(normpath))
	l.AddFilter("splitext", onString(splitext))
	l.AddFilter("path_join", pathJoin, jinja.Selective) // text is handed on as it is
	l.AddFilter("commonpath", commonpath)
	l.AddFilter("relpath", relpath)
	l.AddFilter("realpath", impure(onString(sys.RealPath)))
	l.AddFilter("expanduser", onString(func(p string) string { return l.environ.OrProcess().ExpandUser(p) }))
	l.AddFilter("expandvars", onString(func(p string) string { return l.environ.OrProcess().ExpandVars(p) }))
	l.AddFilter("fileglob", impure(onString(func(glob string) any {
		return value.From(slices.DeleteFunc(re.Glob(glob), func(p string) bool { return !sys.IsFile(p) }))
	})))
	l.AddFilter("win_splitdrive", onString(func(p string) value.Tuple {
		drive, rest := splitDrive(p)
		return value.Tuple{drive, rest}
	}))
	l.AddFilter("win_basename", onString(func(p string) string {
		_, rest := splitDrive(p)
		return rest[strings.LastIndexAny(rest, `\/`)+1:]
	}))
	l.AddFilter("win_dirname", onString(func(p string) string {
		drive, rest := splitDrive(p)
		return drive + dirname(rest, `\/`)
	}))

	l.addTest("abs is_abs", pathTest(path.IsAbs))
	l.addTest("directory is_dir", pathTest(sys.IsDir))
	l.addTest("file is_file", pathTest(sys.IsFile))
	l.addTest("link is_link", pathTest(sys.IsLink))
	l.addTest("mount is_mount", pathTest(isMount))
	l.addTest("exists", pathTest(sys.Exists))
	l.addTest("link_exists", pathTest(func(p string) bool { return sys.IsLink(p) || sys.Exists(p) }))
	l.addTest("same_file is_same_file", sameFile, jinja.LazyArguments)
}

func dirname(p, separators string) string {
	head := p[:strings.LastIndexAny(p, separators)+1]
	if trimmed := strings.TrimRight(head, separators); trimmed != "" {
		return trimmed
	}
	return head
}

func normpath(p string) string {
	if strings.HasPrefix(p, "//") && !strings.HasPrefix(p, "///") { // POSIX lets two slashes mean something.
		return "/" + path.Clean(p)
	}
	return path.Clean(p)
}

func splitext(p string) value.Tuple {
	extension := path.Ext(strings.TrimLeft(p[strings.LastIndexByte(p, '/')+1:], "."))
	return value.Tuple{strings.TrimSuffix(p, extension), extension}
}

func splitDrive(p string) (drive, rest string) {
	const pattern = `[\\/]{2}[^\\/]*(?:[\\/][^\\/]*)?|[^\\/]:|`
	drive = re.MustCompile(pattern, 0).Match(p).Group(0)
	return drive, p[len(drive):]
}

func pathsOf(c *jinja.Call, in any) ([]string, error) {
	items, isList := value.Items(in)
	if !isList || len(items) == 0 || c.IsDictView() {
		return nil, jinja.Mismatch(fmt.Errorf("%s expects string or sequence of paths, got %s instead", c.Name, value.TypeName(in)))
	}
	for _, item := range items {
		if _, ok := item.(string); !ok {
			return nil, jinja.WrongType(c, "strings", item)
		}
	}
	return value.Strings(in), c.Bind()
}

func pathJoin(c *jinja.Call, in any) (any, error) {
	if _, ok := in.(string); ok {
		return in, c.Bind()
	}
	items, _ := value.Items(in)
	if err := c.CheckItems(items...); err != nil {
		return nil, err
	}
	parts, err := pathsOf(c, in)
	joined := ""
	for _, part := range parts {
		joined = sys.Join(joined, part)
	}
	return joined, err
}

func commonpath(c *jinja.Call, in any) (any, error) {
	paths, err := pathsOf(c, in)
	if err != nil {
		return nil, err
	}
	components := func(p string) []string {
		return slices.DeleteFunc(strings.Split(p, "/"), func(name string) bool { return name == "" || name == "." })
	}
	common := components(paths[0])
	for _, p := range paths {
		if path.IsAbs(p) != path.IsAbs(paths[0]) {
			return nil, errors.New("Can't mix absolute and relative paths")
		}
		for other := components(p); len(common) > len(other) || !slices.Equal(common, other[:len(common)]); {
			common = common[:len(common)-1]
		}
	}
	if path.IsAbs(paths[0]) {
		return "/" + strings.Join(common, "/"), nil
	}
	return strings.Join(common, "/"), nil
}

func relpath(c *jinja.Call, in any) (any, error) {
	start := "."
	target, err := stringOf(c, in, "start?", (*jinja.OptionalString)(&start))
	if err == nil && target == "" {
		err = errors.New("relpath: no path specified")
	}
	if err != nil {
		return nil, err
	}
	if start, err = sys.Abs(start); err != nil {
		return nil, err
	}
	if target, err = sys.Abs(target); err != nil {
		return nil, err
	}
	return filepath.Rel(start, target)
}

func pathTest(holds func(string) bool) jinja.TestFunc {
	return func(c *jinja.Call, in any) (bool, error) {
		markImpure(c)
		p, err := stringOf(c, in)
		if err != nil {
			return false, err
		}
		if plan, mayForesee := c.Env().(interface{ AwaitedFile(string, bool) error }); mayForesee && !strings.HasSuffix(c.Name, "abs") {
			if err := plan.AwaitedFile(p, !sys.Exists(p)); err != nil {
				return false, err
			}
		}
		verdict, err := input.Read(c.Env(), input.Source{
			Name:     c.Name + " " + p,
			Read:     func() (any, error) { return holds(p), nil },
			IsMended: func(_ any, edited func(string) bool) bool { return edited(p) },
		})
		return verdict == true, err
	}
}

func isMount(p string) bool {
	var self, parent syscall.Stat_t
	return !sys.IsLink(p) && syscall.Stat(p, &self) == nil && syscall.Stat(p+"/..", &parent) == nil &&
		(self.Dev != parent.Dev || self.Ino == parent.Ino)
}

func sameFile(c *jinja.Call, in any) (bool, error) {
	markImpure(c)
	var other any
	p, err := stringOf(c, in, "f2!", &other)
	if err != nil {
		return false, err
	}
	a, err := os.Stat(p)
	if err != nil {
		return false, err
	}
	name, err := jinja.Text(other)
	if err != nil {
		return false, err
	}
	b, err := os.Stat(name)
	return os.SameFile(a, b), err
}
