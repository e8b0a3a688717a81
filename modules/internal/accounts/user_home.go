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
func createHome(account sys.User, skeleton, umask string) error {
	// Parents that only root could enter would lock the account out of its home.
	if err := cmp.Or(os.MkdirAll(filepath.Dir(filepath.Clean(account.Home)), 0o777), os.MkdirAll(account.Home, 0o700)); err != nil {
		return err
	}
	skeleton = sys.RealPath(cmp.Or(skeleton, "/etc/skel"))
	if sys.IsDir(skeleton) {
		err := filepath.WalkDir(skeleton, func(from string, entry fs.DirEntry, err error) error {
			if err != nil || from == skeleton {
				return err
			}
			to := account.Home + strings.TrimPrefix(from, skeleton)
			if err := copyEntry(from, to, entry); err != nil {
				return err
			}
			return os.Lchown(to, account.UID, account.GID)
		})
		if err != nil {
			return err
		}
	}
	definitions, _ := kit.ReadConfig("/etc/login.defs")
	// The account gets the folder last, so that it cannot plant links while it is filled.
	return errors.Join(sys.Chmod(account.Home, homeMode(definitions, umask)), os.Chown(account.Home, account.UID, account.GID))
}

func copyEntry(from, to string, entry fs.DirEntry) error {
	info, err := entry.Info()
	switch {
	case err != nil:
		return err
	case entry.IsDir():
		return os.Mkdir(to, info.Mode().Perm())
	case entry.Type() == fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, info.Mode().Perm())
}

// homeMode returns a new home's permissions from the text of login.defs and the umask option.
func homeMode(definitions, umask string) uint32 {
	settings := map[string]string{}
	for line := range strings.Lines(definitions) {
		if fields := strings.Fields(line); len(fields) == 2 {
			settings[fields[0]] = fields[1]
		}
	}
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
	if !filepath.IsAbs(path) && !sys.Exists(account.Home) && !t.Check {
		return kit.Failf("User %s home directory does not exist", args.Name)
	}
	path = sys.Join(account.Home, path)
	if args.Force || !sys.Exists(path) && !sys.Exists(path+".pub") {
		if result["changed"] = true; !t.Check {
			if err := generateKey(ctx, t, &args.sshKeyArgs, account, path); err != nil {
				return err
			}
		}
	}
	result["ssh_key_file"], result["ssh_public_key"] = path, nil
	result["ssh_fingerprint"] = "SSH Key file " + path + " does not exist"
	if public, err := os.ReadFile(path + ".pub"); err == nil {
		fingerprint, err := t.Tool(ctx, "ssh-keygen", "-l", "-f", path)
		result["ssh_public_key"] = strings.TrimSpace(string(public))
		result["ssh_fingerprint"] = strings.TrimSpace(fingerprint.Stdout + fingerprint.Stderr)
		return err
	}
	return nil
}

func generateKey(ctx context.Context, t *kit.Task, args *sshKeyArgs, account sys.User, path string) error {
	if folder := filepath.Dir(path); !sys.Exists(folder) {
		if err := errors.Join(os.Mkdir(folder, 0o700), os.Lchown(folder, account.UID, account.GID)); err != nil {
			return kit.Failf("Failed to create %s: %v", folder, err)
		}
	}
	for _, old := range []string{path, path + ".pub"} {
		if err := os.Remove(old); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return kit.OSError(err)
		}
	}
	hostname, _ := os.Hostname()
	argv := kit.Argv{"ssh-keygen", "-t", args.KeyType, "-C", cmp.Or(args.KeyComment, "ansible-generated on "+hostname), "-f", path}.
		If(args.KeyBits > 0, "-b", strconv.Itoa(args.KeyBits))
	var err error
	if args.KeyPassphrase == "" {
		_, err = t.MustTool(ctx, argv.With("-N", "")...)
	} else {
		// With no terminal ssh-keygen reads the passphrase from its input, which keeps it out of ps.
		t.Environ = t.Environ.With("SSH_ASKPASS_REQUIRE=never")
		_, err = t.MustFeedTool(ctx, strings.Repeat(args.KeyPassphrase+"\n", 2), argv...)
	}
	if err != nil {
		return err
	}
	return kit.OSError(errors.Join(os.Lchown(path, account.UID, account.GID), os.Lchown(path+".pub", account.UID, account.GID)))
}
