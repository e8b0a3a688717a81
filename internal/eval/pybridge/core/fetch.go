package core

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/eval/pybridge/pyindex"
)

// Options says what to fetch, and from where.
type Options struct {
	Level compat.Level
	// Pin, unless it is zero, is the only wheel that will do, whatever the level.
	Pin Pin
	// Upgrade asks the index even if the cache has a release for the level.
	Upgrade bool
	// Wheels, if it is set, is a folder that Bundle has filled. It takes the place of every source in pip's settings.
	Wheels  string
	Environ sys.Environ       // nil means the process's
	Warn    func(*diag.Error) // may be nil
}

func (o Options) warn(format string, args ...any) {
	if o.Warn != nil {
		o.Warn(diag.Errorf(diag.Pos{}, format, args...))
	}
}

func (o Options) client() (*pyindex.Client, error) {
	if o.Wheels != "" {
		return pyindex.NewClient(pyindex.Settings{FindLinks: []string{o.Wheels}})
	}
	settings, err := pyindex.ReadSettings(o.Environ.OrProcess())
	if err != nil {
		return nil, err
	}
	return pyindex.NewClient(settings)
}

// Fetch returns the release that the options ask for. It downloads and unpacks one that the cache lacks.
func Fetch(ctx context.Context, o Options) (*Release, error) {
	if cached := Find(o.Environ, o.Level, o.Pin); cached != nil && (!o.Upgrade || o.Pin.Version != "") {
		return cached, nil
	}
	release, err := fetch(ctx, o)
	if err != nil {
		return nil, fmt.Errorf("cannot fetch ansible-core %s: %w", cmp.Or(o.Pin.Version, Line(o.Level)), err)
	}
	return release, nil
}

func fetch(ctx context.Context, o Options) (*Release, error) {
	cache, err := cacheFolder(o.Environ.OrProcess())
	if err != nil {
		return nil, err
	}
	client, err := o.client()
	if err != nil {
		return nil, err
	}
	defer client.Close()
	wheel, err := choose(ctx, client, o)
	if err != nil {
		return nil, err
	}
	wanted := Pin{wheel.Version.Text, cmp.Or(o.Pin.SHA256, wheel.Hashes["sha256"])}
	if cached := Find(o.Environ, o.Level, wanted); cached != nil && wanted.SHA256 != "" {
		return cached, nil
	}
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return nil, err
	}
	staged, err := os.MkdirTemp(cache, ".new-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(staged)
	r := &Release{Pin: Pin{Version: wanted.Version}, File: wheel.Name, folder: staged, version: wheel.Version, Fresh: true}
	if r.SHA256, err = client.Download(ctx, wheel, r.Wheel()); err != nil {
		return nil, err
	} else if !wanted.admits(r.Pin) {
		return nil, fmt.Errorf("%s has the hash %s, but is pinned to %s", wheel.Name, r.SHA256, wanted.SHA256)
	}
	if err := r.unpack(); err != nil {
		return nil, err
	}
	return r.publish(ctx, cache)
}

// choose picks a wheel as pip does: one that is yanked only if it is asked for by its version.
func choose(ctx context.Context, client *pyindex.Client, o Options) (pyindex.Wheel, error) {
	offered, failure := client.Wheels(ctx, project)
	fitting := slices.DeleteFunc(slices.Clone(offered), func(w pyindex.Wheel) bool {
		if o.Pin.Version != "" {
			return w.Version.Text != o.Pin.Version
		}
		return w.Yanked || !Serves(w.Version.Text, o.Level)
	})
	if len(fitting) == 0 {
		return pyindex.Wheel{}, cmp.Or(failure, noneFits(client, offered))
	} else if failure != nil {
		o.warn("Not every source of Python packages was read: %w", failure)
	}
	// Several sources may have one version.
	merit := func(w pyindex.Wheel) int {
		switch {
		case o.Pin.SHA256 == "":
		case strings.EqualFold(w.Hashes["sha256"], o.Pin.SHA256):
			return 1
		case w.Hashes["sha256"] != "":
			return -1
		}
		return 0
	}
	best := slices.MaxFunc(fitting, func(a, b pyindex.Wheel) int {
		return cmp.Or(preference(o.Level, a.Version, b.Version), cmp.Compare(merit(a), merit(b)))
	})
	if best.Yanked {
		o.warn("ansible-core %s is pinned, but its index has withdrawn it: %s", best.Version.Text, cmp.Or(best.YankedBecause, "no reason is given"))
	}
	return best, nil
}

func noneFits(client *pyindex.Client, offered []pyindex.Wheel) error {
	sources := client.Sources()
	if len(sources) == 0 {
		return errors.New("pip's settings turn the index off, and name no folder of wheels (PIP_FIND_LINKS)")
	}
	offered = slices.DeleteFunc(offered, func(w pyindex.Wheel) bool { return w.Yanked })
	message := "there is no wheel of it in " + strings.Join(sources, " or ")
	if len(offered) > 0 {
		newest := slices.MaxFunc(offered, func(a, b pyindex.Wheel) int { return a.Version.Compare(b.Version) })
		message += ", where the newest is " + newest.Version.Text
	}
	return errors.New(message)
}

func (r *Release) unpack() error {
	metadata, err := pyindex.ReadMetadata(r.Wheel())
	if err != nil {
		return err
	} else if metadata.Name != project || metadata.Version != r.Version {
		return fmt.Errorf("%s says that it is %q, version %q", r.File, metadata.Name, metadata.Version)
	}
	r.RequiresPython = metadata.RequiresPython
	if err := pyindex.Unpack(r.Wheel(), r.Site(), func(name string) bool { return !strings.HasPrefix(name, "ansible_test/") }); err != nil {
		return err
	} else if !IsIn(r.Site()) {
		return fmt.Errorf("%s has no ansible/module_utils", r.File)
	}
	record, _ := json.Marshal(r)
	return os.WriteFile(filepath.Join(r.folder, recordName), record, 0o644)
}

// publish moves a staged release into the cache in one step, unless another process has just done so.
func (r *Release) publish(ctx context.Context, cache string) (*Release, error) {
	const hashDigits = 16
	name := r.Version + "-" + r.SHA256[:hashDigits]
	lock, err := takeLock(ctx, cache, name)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	staged := r.folder
	r.folder = filepath.Join(cache, name)
	if existing := readRelease(r.folder); existing != nil {
		return existing, nil
	}
	return r, cmp.Or(os.Chmod(staged, 0o755), os.RemoveAll(r.folder), os.Rename(staged, r.folder))
}

func takeLock(ctx context.Context, folder, name string) (*sys.Lock, error) {
	const patience = 10 * time.Minute
	lock := sys.NewLock(folder, name)
	if taken, err := lock.Take(ctx, patience); !taken {
		lock.Close()
		return nil, cmp.Or(err, fmt.Errorf("another process is still writing %s", filepath.Join(folder, name)))
	}
	return lock, nil
}
