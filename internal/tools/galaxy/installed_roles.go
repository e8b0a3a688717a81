package galaxy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/content/requirements"
)

// An InstalledRole is a folder with a meta/main.yml.
type InstalledRole struct{ Name, Version string }

// RolesIn lists the roles in a folder, or only the one that has a name.
func RolesIn(root, only string) (roles []InstalledRole, err error) {
	entries, err := os.ReadDir(root)
	for _, entry := range entries {
		folder := filepath.Join(root, entry.Name())
		if only == "" && requirements.MetaFile(folder, "main") != "" || entry.Name() == only && sys.IsDir(folder) {
			version, _ := installedVersion(folder)
			roles = append(roles, InstalledRole{entry.Name(), version})
		}
	}
	return roles, err
}

// RemoveRoles deletes roles from a folder. A folder with no meta/main.yml is no role, and stays.
func (t *Tool) RemoveRoles(root string, names []string) error {
	changes := t.newTransaction()
	var report []string
	for _, name := range names {
		folder := filepath.Join(root, name)
		if checkRoleName(name, true) != nil {
			return fmt.Errorf("'%s' is not the name of a role in %s", name, root)
		} else if _, err := os.Stat(folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		} else if requirements.MetaFile(folder, "main") == "" {
			report = append(report, "- "+name+" is not installed, skipping.")
			continue
		}
		nothing, err := changes.stage(root)
		if err != nil {
			return err
		}
		changes.put(move{nothing, folder})
		report = append(report, "- successfully removed "+name)
	}
	if err := changes.commit(); err != nil {
		return err
	}
	t.Output.Say(strings.Join(report, "\n"))
	return nil
}
