package requirements

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

// filesOf returns the requirements files of the playbooks in a folder, the nearest first. Playbooks are often one
// folder below the project's root, and AWX has a file in roles/ and another in collections/.
func filesOf(playbookDir string) (files []string) {
	if playbookDir == "" {
		return nil
	}
	for _, folder := range []string{playbookDir, filepath.Dir(playbookDir)} {
		files = slices.Concat(files, filesIn(folder, ""), filesIn(folder, "collections", "roles"))
	}
	return files
}

func filesIn(folder string, subfolders ...string) (files []string) {
	for _, subfolder := range subfolders {
		for _, name := range []string{"requirements.yml", "requirements.yaml"} {
			if path := filepath.Join(folder, subfolder, name); sys.IsFile(path) {
				files = append(files, path)
			}
		}
	}
	return files
}

// Usual returns the requirements file at a project's root, or else those in its folders for collections and roles.
func Usual(root string) []string {
	if files := filesIn(root, ""); len(files) > 0 {
		return files[:1]
	}
	return filesIn(root, "collections", "roles")
}

// CoreOf returns the ansible-core that is locked for the playbooks in a folder. It is zero if none is.
func CoreOf(playbookDir string) LockedCore {
	for _, file := range filesOf(playbookDir) {
		// A fault in a lock file is for gplay galaxy to report.
		if lock, _ := ReadLock(LockPath(file)); lock != nil && lock.Core.Version != "" {
			return lock.Core
		}
	}
	return LockedCore{}
}

// RoleAdvice says how to install a role that the playbooks in a folder lack, and whether a requirements file lists it.
// The advice is "" for an unlisted name that no server could have.
func RoleAdvice(playbookDir, name string) (_ string, isListed bool) {
	if collection := collectionOf(name); collection != "" {
		return collectionAdvice(playbookDir, collection)
	}
	text, isListed := advice(playbookDir, "role", name, func(f *File) bool {
		return slices.ContainsFunc(f.Roles, func(r Role) bool { return r.Name == name })
	})
	if !isListed && (!strings.Contains(name, ".") || strings.Contains(name, "/")) {
		return "", false
	}
	return text, isListed
}

// CollectionAdvice says how to install a collection that the playbooks in a folder lack. It has the same words for
// all that one file lists.
func CollectionAdvice(playbookDir, name string) string {
	text, _ := collectionAdvice(playbookDir, name)
	return text
}

func collectionAdvice(playbookDir, name string) (_ string, isListed bool) {
	return advice(playbookDir, "collection", name, func(f *File) bool {
		return slices.ContainsFunc(f.Collections, func(c Collection) bool { return c.Name == name })
	})
}

func advice(playbookDir, kind, name string, lists func(*File) bool) (_ string, isListed bool) {
	files := filesOf(playbookDir)
	for _, path := range files {
		if file, err := Read(path, nil); err == nil && lists(file) {
			return installCommand(path), true
		}
	}
	if len(files) > 0 && sys.Within(playbookDir, files[0]) { // It may come with something that is listed.
		return installCommand(files[0]) + ", and if that does not bring " + name + ", add it there", false
	}
	return "run 'gplay galaxy " + kind + " install " + shlex.Quote(name) + "'", false
}

func installCommand(file string) string {
	here, _ := sys.Abs(".")
	if relative, err := filepath.Rel(here, file); err == nil && len(relative) < len(file) {
		file = relative
	}
	return "run 'gplay galaxy install -r " + shlex.Quote(file) + "'"
}
