package files

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/text/encoding"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type findArgs struct {
	Paths         []string `arg:"paths,required,aliases=name|path" doc:"The folders to look in."`
	Patterns      []string `arg:"patterns,aliases=pattern" doc:"A name must match one of these globs."`
	Excludes      []string `arg:"excludes,aliases=exclude" doc:"A name must match none of these globs."`
	UseRegex      bool     `arg:"use_regex" doc:"patterns and excludes are regular expressions, which match from the start of a name."`
	FileType      string   `arg:"file_type,choices=any|directory|file|link,default=file" doc:"The kind of file to find."`
	Contains      *string  `arg:"contains" doc:"A regular expression that must match from the start of one of the file's lines."`
	ReadWholeFile bool     `arg:"read_whole_file" doc:"contains may match anywhere in the file."`
	Encoding      string   `arg:"encoding" doc:"The encoding of the files, for contains; UTF-8 if not given. A file that is not valid in it ends the search of its path."`
	Age           *string  `arg:"age" doc:"The least age, or if negative the greatest, in s, m, h, d or w."`
	AgeStamp      string   `arg:"age_stamp,choices=atime|ctime|mtime,default=mtime" doc:"The time that age is counted from."`
	Size          *string  `arg:"size" doc:"The least size, or if negative the greatest, in b, k, m, g or t. It does not apply to directories."`
	Mode          any      `arg:"mode" doc:"The permissions that a file must have, as octal text or in symbolic form."`
	ExactMode     bool     `arg:"exact_mode,default=true" doc:"The permissions must equal mode. Otherwise one bit in common is enough."`
	Recurse       bool     `arg:"recurse" doc:"Look in the folders below, too."`
	Depth         int      `arg:"depth" doc:"How many levels to look in."`
	Follow        bool     `arg:"follow" doc:"Enter links to folders."`
	Hidden        bool     `arg:"hidden" doc:"Also find names that start with a dot."`
	Limit         *int     `arg:"limit" doc:"Stop after this many matches."`
	GetChecksum   bool     `arg:"get_checksum" doc:"Return the checksum of each regular file."`
	checksumOption
}

func findModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:    "ansible.builtin.find",
		Summary: "Lists the files that meet some conditions.",
		Returns: []string{"files", "matched", "examined", "skipped_paths"},
		Traits:  spec.ReadOnly | spec.SelfContained | spec.Overlaid,
	}, runFind)
}

// search is one run of the find module.
type search struct {
	*findArgs
	t                  *kit.Task
	patterns, excludes []namePattern
	contains           *re.Regexp
	charset            encoding.Encoding
	age, size          float64
	mode               uint32

	found    []any
	examined int
	skipped  map[string]any
}

func runFind(ctx context.Context, t *kit.Task, args *findArgs) (kit.Result, error) {
	s := &search{findArgs: args, t: t, skipped: map[string]any{}}
	if err := s.parseConditions(); err != nil {
		return nil, err
	}
	msg := "All paths examined"
	for _, path := range args.Paths {
		if path = t.Path(path); !s.t.Disk.IsDir(path) {
			s.skip(path, "'"+path+"' is not a directory")
		} else if err := s.walk(ctx, path, s.deepest(path), nil); errors.As(err, new(endOfPath)) {
			s.skip(path, err.Error())
		} else if err != nil {
			return nil, err
		}
	}
	if len(s.skipped) > 0 {
		msg = "Not all paths examined, check warnings for details"
	} else if s.full() {
		msg = "Limit of matches reached"
	}
	return kit.Result{"files": s.found, "matched": len(s.found), "examined": s.examined, "skipped_paths": s.skipped, "msg": msg}, nil
}

func (s *search) parseConditions() (err error) {
	var ok bool
	if s.age, ok = parseQuantity(s.Age, "smhdw", 1, 60, 3600, 86400, 604800); !ok {
		return kit.Failf("failed to process age")
	}
	if s.size, ok = parseQuantity(s.Size, "bkmgt", 1, 1<<10, 1<<20, 1<<30, 1<<40); !ok {
		return kit.Failf("failed to process size")
	}
	if s.Limit != nil && *s.Limit <= 0 {
		return kit.Failf("limit cannot be %d (use None for unlimited)", *s.Limit)
	}
	if !value.Truthy(s.Mode) {
		s.Mode = nil
	}
	if _, isText := s.Mode.(string); s.Mode != nil && !isText {
		return kit.Failf("argument 'mode' is not a string and conversion is not allowed")
	}
	if s.mode, err = (&kit.FileOptions{Mode: s.Mode}).ModeFor(0, false); err != nil {
		return err
	}
	if s.Contains != nil {
		if s.contains, err = compileOption("contains", *s.Contains, 0); err != nil {
			return err
		}
	}
	s.patterns, s.excludes = s.compileNames(s.Patterns), s.compileNames(s.Excludes)
	if s.charset, err = sys.Charset(cmp.Or(s.Encoding, "utf-8")); err != nil && s.contains != nil {
		return kit.Unimplementedf("gplay does not implement the encoding %s", s.Encoding)
	}
	return nil
}

// endOfPath is an error that ends the search of one path with a warning, and not the task.
type endOfPath struct{ error }

// namePattern is one of patterns or excludes. One that is not valid matters only once it is tried.
type namePattern struct {
	expr *re.Regexp
	err  error
}

func (s *search) compileNames(patterns []string) (compiled []namePattern) {
	for _, pattern := range patterns {
		if !s.UseRegex {
			pattern = re.TranslateGlob(pattern)
		}
		expr, err := re.Compile(pattern, 0)
		compiled = append(compiled, namePattern{expr, err})
	}
	return compiled
}

func matchName(patterns []namePattern, name string) (bool, error) {
	for _, pattern := range patterns {
		if pattern.err != nil || pattern.expr.Match(name) != nil {
			return pattern.err == nil, pattern.err
		}
	}
	return false, nil
}

// parseQuantity reads a whole number with perhaps one of units, each worth the factor in its place.
// Empty text is refused: as no condition, it would have a clean-up find every file.
func parseQuantity(given *string, units string, factors ...float64) (float64, bool) {
	if given == nil || *given == "" {
		return 0, given == nil
	}
	text, factor := *given, 1.0
	if unit := strings.Index(units, strings.ToLower(text[len(text)-1:])); unit >= 0 {
		text, factor = text[:len(text)-1], factors[unit]
	}
	number, err := strconv.ParseFloat(text, 64)
	return number * factor, err == nil && strings.Trim(strings.TrimPrefix(text, "-"), "0123456789") == ""
}

// reaches reports whether amount is at least bound, or at most -bound if that is negative.
func reaches(amount, bound float64) bool {
	return bound >= 0 && amount >= bound || bound < 0 && amount <= -bound
}

func (s *search) full() bool { return s.Limit != nil && len(s.found) >= *s.Limit }

func (s *search) skip(path, reason string) {
	s.skipped[s.t.AsGiven(path)] = reason
	s.t.Warnf("Skipped '%s' path due to this access issue: %s", path, reason)
}

// deepest returns how many slashes a match below top may have. Ansible counts those of top as it
// is written and those of a match once it is cleaned, so "./a" reaches one level further than "a".
func (s *search) deepest(top string) int {
	if s.Depth == 0 {
		return math.MaxInt
	}
	return strings.Count(strings.TrimRight(s.t.AsGiven(top), "/"), "/") + s.Depth
}

// walk looks in folder. above holds the folders that lead to it, which a link may lead back to.
func (s *search) walk(ctx context.Context, folder string, deepest int, above []os.FileInfo) error {
	info, err := s.t.Disk.Stat(folder)
	if s.full() || ctx.Err() != nil || err == nil && slices.ContainsFunc(above, func(a os.FileInfo) bool { return sys.SameFile(a, info) }) {
		return ctx.Err()
	}
	entries, err := s.t.Disk.ReadDir(folder)
	if err != nil {
		s.skip(folder, sys.ErrorText(err))
		return nil
	}
	s.examined += len(entries)
	given := s.t.AsGiven(folder)
	if strings.Count(filepath.Join(given, "name"), "/") > deepest {
		return nil
	}
	var files, folders []string
	for _, entry := range entries {
		if entry.IsDir() || s.Follow && s.t.Disk.IsDir(sys.Join(folder, entry.Name())) {
			folders = append(folders, entry.Name())
		} else {
			files = append(files, entry.Name())
		}
	}
	for _, name := range append(files, folders...) {
		if wanted, badPattern := s.wantsName(name); !s.full() && (wanted || badPattern != nil) {
			if err := s.consider(ctx, s.t.Abs(filepath.Join(given, name)), badPattern); err != nil {
				return err
			}
		}
	}
	if !s.Recurse {
		return nil
	}
	above = append(above, info)
	for _, name := range folders {
		if err := s.walk(ctx, sys.Join(folder, name), deepest, above); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) wantsName(name string) (bool, error) {
	if !s.Hidden && name[0] == '.' {
		return false, nil
	}
	if matches, err := matchName(s.patterns, name); !matches && len(s.patterns) > 0 {
		return false, err
	}
	excluded, err := matchName(s.excludes, name)
	return !excluded && err == nil, err
}

func (s *search) consider(ctx context.Context, path string, badPattern error) error {
	s.t.Over.RelyOn(path, kit.Pick(s.Size != nil, overlay.Content, 0)|kit.Pick(s.Mode != nil, overlay.Mode, 0))
	stat, err := s.t.Disk.Status(path, false)
	if err != nil {
		s.skip(path, sys.ErrorText(err))
		return nil
	}
	if badPattern != nil && s.wantsKind(&stat) {
		return endOfPath{badPattern}
	} else if !s.wantsStat(&stat) {
		return nil
	}
	if s.contains != nil && s.FileType == "file" {
		if found, err := s.hasContent(path); errors.Is(err, encoding.ErrInvalidUTF8) {
			charset := cmp.Or(s.Encoding, `None (default determined by the Python built-in function "open")`)
			return endOfPath{kit.Failf("Failed to read the file %s due to an encoding error. current encoding: %s", path, charset)}
		} else if err != nil {
			s.skip(path, sys.ErrorText(err))
			return nil
		} else if !found {
			return nil
		}
	}
	facts := statFacts(ctx, s.t, path, &stat)
	if s.GetChecksum && facts["isreg"] == true {
		sum, err := s.t.Disk.Digest(path, sys.NewHash(s.ChecksumAlgorithm))
		if err != nil {
			s.skip(path, sys.ErrorText(err))
			return nil
		}
		facts["checksum"] = sum
	}
	if s.t.Over != nil {
		markGuesses(s.t, facts, s.t.Over.Peek(path, false))
	}
	s.found = append(s.found, facts)
	return nil
}

func (s *search) wantsKind(stat *unix.Stat_t) bool {
	kind := uint32(stat.Mode) & unix.S_IFMT //nolint:unconvert // narrower on macOS
	return s.FileType == "any" || kind == map[string]uint32{"file": unix.S_IFREG, "directory": unix.S_IFDIR, "link": unix.S_IFLNK}[s.FileType]
}

func (s *search) wantsStat(stat *unix.Stat_t) bool {
	mode := uint32(stat.Mode) //nolint:unconvert // narrower on macOS
	kind, permissions := mode&unix.S_IFMT, mode&0o7777
	stamp := map[string]unix.Timespec{"atime": stat.Atim, "ctime": stat.Ctim, "mtime": stat.Mtim}[s.AgeStamp]
	switch {
	case !s.wantsKind(stat):
	case s.Age != nil && !reaches(time.Since(time.Unix(stamp.Unix())).Seconds(), s.age):
	case kind == unix.S_IFREG && !reaches(float64(stat.Size), s.size):
	case s.Mode != nil && (s.ExactMode && permissions != s.mode || !s.ExactMode && permissions&s.mode == 0):
	default:
		return true
	}
	return false
}
