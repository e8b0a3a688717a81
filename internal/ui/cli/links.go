package cli

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/ui/console"
)

const linksUsage = `Usage: gplay links [--remove] FOLDER

Makes links to gplay in FOLDER under the names of Ansible's programs, for the scripts and tools that call those.
It replaces no other program.`

func linksCommand(in *invocation, args []string) (int, error) {
	f := newFlagSet(linksUsage)
	remove := f.Bool("remove", false, "remove the links to gplay")
	if _, err := f.parse(in.console, args); err != nil {
		return 0, err
	} else if f.NArg() != 1 {
		return 0, usageError("expected one folder").WithHint("For example: gplay links ~/.local/bin")
	}
	program, err := ownPath(in.argv[0])
	if err != nil {
		return 0, err
	}
	var ours, others []string
	for _, c := range commands() {
		if path := filepath.Join(f.Arg(0), c.link); c.link == "" {
			continue
		} else if isFreeForLink(path, program) {
			ours = append(ours, path)
		} else {
			others = append(others, path)
		}
	}
	switch {
	case *remove:
		return 0, removeLinks(in.console, ours)
	case others != nil:
		return 0, &diag.Error{
			Msg:  "no link was made, as other programs have these names: " + strings.Join(others, ", "),
			Hint: "Uninstall Ansible first, or choose a folder that comes earlier on PATH.",
		}
	}
	return 0, makeLinks(in.console, ours, program)
}

// ownPath prefers the path by which the program was called: if that is a link, it outlasts an upgrade.
func ownPath(called string) (string, error) {
	running, err := os.Executable()
	if found, lookErr := exec.LookPath(called); err == nil && lookErr == nil && sameFile(found, running) {
		return filepath.Abs(found)
	}
	return running, err
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// isFreeForLink reports whether path is absent, or is a link to this gplay or to another.
func isFreeForLink(path, program string) bool {
	target, err := os.Readlink(path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && (filepath.Base(target) == "gplay" || sameFile(path, program))
}

func removeLinks(c *console.Console, links []string) error {
	for _, link := range links {
		if err := os.Remove(link); err == nil {
			c.Println(console.Plain, "removed "+link)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func makeLinks(c *console.Console, links []string, program string) error {
	folder := filepath.Dir(links[0])
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	target := program
	if sameFile(folder, filepath.Dir(program)) {
		target = filepath.Base(program) // so that the folder can be moved, as into an image
	}
	var hidden []string
	for _, link := range links {
		if err := os.Remove(link); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		} else if err := os.Symlink(target, link); err != nil {
			return err
		}
		c.Println(console.Plain, link+" -> "+target)
		if found, err := exec.LookPath(filepath.Base(link)); err == nil && !sameFile(found, program) {
			hidden = append(hidden, found)
		}
	}
	if hidden != nil {
		c.Warning(&diag.Error{Msg: "PATH still leads to " + strings.Join(hidden, ", "), Hint: "Put " + folder + " at the start of PATH."})
	} else if _, err := exec.LookPath(filepath.Base(links[0])); err != nil {
		c.Warning(&diag.Error{Msg: folder + " is not on PATH"})
	}
	return nil
}
