package galaxy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/requirements"
	"github.com/gplay-project/gplay/internal/eval/filters"
	"github.com/gplay-project/gplay/internal/tools/galaxy/api"
	"github.com/gplay-project/gplay/internal/tools/galaxy/archive"
)

var errOffline = errors.New("it is not installed, and --offline asks no server")

// localPath returns the file or repository on this machine that a role's source names, or "".
func (r *role) localPath() string {
	if path, isFile := strings.CutPrefix(r.asked.Src, "file://"); isFile {
		return path
	}
	path := requirements.LocalPath(r.asked.Src, r.asked.At)
	if r.asked.SCM == "" && sys.IsFile(path) || r.asked.SCM != "" && sys.Exists(path) {
		return path
	}
	return ""
}

func (r *role) isOnServer() bool {
	return r.asked.SCM == "" && !strings.Contains(r.asked.Src, "://") && r.localPath() == ""
}

// fetchRole gets a role's archive. A version or a commit that is known already is the one that it gets.
func (in *installer) fetchRole(r *role) (err error) {
	r.Version = cmp.Or(r.Version, r.Requested)
	address, isForeign := r.asked.Src, r.parent != nil && r.parent.localPath() == ""
	switch local := r.localPath(); {
	case local != "" && isForeign:
		return errLocalDependency
	case r.asked.SCM != "":
		return in.exportRole(r, &checkout{
			tool: in.Tool, scm: r.asked.SCM, address: cmp.Or(local, address), revision: cmp.Or(r.Commit, r.Version),
			isForeign: isForeign, wholeHistory: in.KeepSCM,
		})
	case local != "":
		r.file = local
		return nil
	case r.isOnServer():
		if address, err = in.findRole(r); err != nil {
			return err
		}
	}
	r.file, _, err = in.download(in.web, r.Name, address)
	return err
}

func (in *installer) exportRole(r *role, c *checkout) (err error) {
	if err := c.fetch(); err != nil {
		return err
	}
	if r.file, err = in.scratchPath(); err != nil {
		return err
	}
	if r.Commit = c.commit; in.KeepSCM {
		return archive.PackRole(c.folder, r.file)
	}
	return c.export(r.file)
}

// findRole settles a role's version, and returns the address of its archive.
func (in *installer) findRole(r *role) (string, error) {
	if in.Offline {
		return "", errOffline
	}
	found, err := in.roleServer().Role(in.ctx, r.asked.Src)
	if err != nil {
		return "", err
	}
	versions := value.Map(found.Versions, func(version api.RoleVersion) string { return version.Name })
	switch {
	case r.Version == "" && len(versions) == 0:
		r.Version = found.Branch
	case r.Version == "":
		if r.Version, err = latestTag(versions); err != nil {
			return "", err
		}
	case len(versions) > 0 && !slices.Contains(versions, r.Version) && r.Version != "master" && r.Version != found.Branch:
		problem := diag.Errorf(diag.Pos{}, "version %s was not found in the list of available versions (%s)", r.Version, strings.Join(versions, ", "))
		if strings.ContainsAny(r.Version, "<>=*") {
			problem.Hint = "A role takes one version. Only a collection takes a range."
		}
		return "", problem
	}
	return found.Archive(r.Version)
}

// latestTag compares tags part by part, as they need not be semantic versions.
func latestTag(tags []string) (latest string, err error) {
	latest = slices.MaxFunc(tags, func(a, b string) int {
		order, unordered := filters.CompareVersions("loose", strings.TrimPrefix(a, "v"), strings.TrimPrefix(b, "v"))
		if unordered != nil {
			err = fmt.Errorf("it is not clear whether %s or %s is the later version: ask for one", a, b)
		}
		return order
	})
	return latest, err
}
