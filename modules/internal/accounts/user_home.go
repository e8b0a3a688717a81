package accounts

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type sshKeyArgs struct {
	GenerateKey   bool   `arg:"generate_ssh_key" doc:"Make an SSH key for the account if it has none."`
	KeyType       string `arg:"ssh_key_type,default=rsa" doc:"The key's algorithm."`
	KeyBits       int    `arg:"ssh_key_bits" doc:"The key's size; ssh-keygen's own by default."`
	KeyFile       string `arg:"ssh_key_file" doc:"Where the key goes, from the home if relative: .ssh/id_TYPE by default."`
	KeyComment    string `arg:"ssh_key_comment" doc:"The key's comment: \"ansible-generated on HOSTNAME\" by default."`
	KeyPassphrase string `arg:"ssh_key_passphrase,nolog" doc:"The passphrase that protects the key."`
}

// createHome makes the missing home of an account that exists, as useradd would have.
func createHome(t *kit.Task, account sys.User, skeleton, umask string) error {
	// Parents that only root could enter would lock the account out of its home.
	if err := cmp.Or(t.Disk.MkdirAll(filepath.Dir(filepath.Clean(account.Home)), 0o777), t.Disk.MkdirAll(account.Home, 0o700)); err != nil {
		return err
	}
	disk := t.Over.Quietly()
	skeleton = disk.RealPath(cmp.Or(skeleton, "/etc/skel"))
	if disk.IsDir(skeleton) {
		err := disk.Walk(skeleton, func(from string, info fs.FileInfo) error {
			if from == skeleton {
				return nil
			}
			to := account.Home + strings.TrimPrefix(from, skeleton)
			if err := copyEntry(disk, from, to, info); err != nil {
				return err
			}
			return disk.Lchown(to, account.UID, account.GID)
		})
		if err != nil {
			return err
		}
	}
	mode := homeMode(readDefaults(disk, "/etc/login.defs"), umask)
	// The account gets the folder last, so that it cannot plant links while it is filled.
	return errors.Join(t.Disk.Chmod(account.Home, mode), t.Disk.Lchown(account.Home, account.UID, account.GID))
}

func copyEntry(disk sys.Disk, from, to string, info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return disk.Mkdir(to, info.Mode().Perm())
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := disk.Readlink(from)
		if err != nil {
			return err
		}
		return disk.Symlink(target, to)
	}
	data, err := disk.ReadFile(from)
	if err != nil {
		return err
	}
	return disk.Overwrite(to, data, info.Mode().Perm())
}

// homeMode returns a new home's permissions from the settings of login.defs and the umask option.
func homeMode(settings map[string]string, umask string) uint32 {
	if mode, err := strconv.ParseUint(settings["HOME_MODE"], 8, 12); err == nil {
		return uint32(mode)
	}
	if mask, err := strconv.ParseUint(cmp.Or(umask, settings["UMASK"]), 8, 12); err == nil {
		return 0o777 &^ uint32(mask)
	}
	return 0o755
}

func ensureSSHKey(ctx context.Context, t *kit.Task, args *userArgs, account sys.User, result kit.Result) error {
	path := t.Environ.ExpandPath(cmp.Or(args.KeyFile, ".ssh/id_"+args.KeyType))
	if !filepath.IsAbs(path) && !t.Disk.Exists(account.Home) && !t.Check {
		return kit.Failf("User %s home directory does not exist", args.Name)
	}
	path = sys.Join(account.Home, path)
	if args.Force || !t.Disk.Exists(path) && !t.Disk.Exists(path+".pub") {
		if result["changed"] = true; !t.Check {
			if err := generateKey(ctx, t, &args.sshKeyArgs, account, path); err != nil {
				return err
			}
		}
	}
	result["ssh_key_file"], result["ssh_public_key"] = path, nil
	result["ssh_fingerprint"] = "SSH Key file " + path + " does not exist"
	if !t.Over.IsUntouched(path + ".pub") {
		result["ssh_public_key"], result["ssh_fingerprint"] = overlay.Unforeseen, overlay.Unforeseen
		t.Over.Guess(t.Over.Outcome())
	} else if public, err := t.Disk.ReadFile(path + ".pub"); err == nil {
		fingerprint, err := t.Ask(ctx, t.Tool, "ssh-keygen", "-l", "-f", path)
		result["ssh_public_key"] = strings.TrimSpace(string(public))
		result["ssh_fingerprint"] = strings.TrimSpace(fingerprint.Stdout + fingerprint.Stderr)
		return err
	}
	return nil
}

func generateKey(ctx context.Context, t *kit.Task, args *sshKeyArgs, account sys.User, path string) error {
	if folder := filepath.Dir(path); !t.Disk.Exists(folder) {
		if err := errors.Join(t.Disk.Mkdir(folder, 0o700), t.Disk.Lchown(folder, account.UID, account.GID)); err != nil {
			return kit.Failf("Failed to create %s: %v", folder, err)
		}
	}
	for _, old := range []string{path, path + ".pub"} {
		if err := t.Disk.Remove(old); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return kit.OSError(err)
		}
	}
	hostname, _ := os.Hostname()
	argv := kit.Argv{"ssh-keygen", "-t", args.KeyType, "-C", cmp.Or(args.KeyComment, "ansible-generated on "+hostname), "-f", path}.
		If(args.KeyBits > 0, "-b", strconv.Itoa(args.KeyBits))
	var err error
	switch {
	case t.Over != nil:
		err = foreseeKey(t, path)
	case args.KeyPassphrase == "":
		_, err = t.MustTool(ctx, argv.With("-N", "")...)
	default:
		// With no terminal ssh-keygen reads the passphrase from its input, which keeps it out of ps.
		t.Environ = t.Environ.With("SSH_ASKPASS_REQUIRE=never")
		_, err = t.MustFeedTool(ctx, strings.Repeat(args.KeyPassphrase+"\n", 2), argv...)
	}
	if err != nil {
		return err
	}
	return kit.OSError(errors.Join(t.Disk.Lchown(path, account.UID, account.GID), t.Disk.Lchown(path+".pub", account.UID, account.GID)))
}
