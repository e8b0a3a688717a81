package accounts

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type userArgs struct {
	Name      string   `arg:"name,required,aliases=user" doc:"The account."`
	State     string   `arg:"state,choices=absent|present,default=present" doc:"Whether the account exists."`
	UID       *int     `arg:"uid" doc:"The account's number."`
	UIDMin    *int     `arg:"uid_min" doc:"The lowest number that a new account may get."`
	UIDMax    *int     `arg:"uid_max" doc:"The highest number that a new account may get."`
	NonUnique bool     `arg:"non_unique" doc:"Allow a uid that another account has."`
	System    bool     `arg:"system" doc:"Make a new account a system account."`
	Comment   *string  `arg:"comment" doc:"The description, or GECOS field."`
	Shell     string   `arg:"shell" doc:"The login shell."`
	Group     string   `arg:"group" doc:"The primary group, by name or number."`
	Groups    []string `arg:"groups" doc:"The supplementary groups. An empty string stands for none."`
	Append    bool     `arg:"append" doc:"Keep the supplementary groups that groups does not list."`
	SEUser    string   `arg:"seuser" doc:"The SELinux user of a new account."`
	Expires   *float64 `arg:"expires" doc:"When the account expires, in seconds since 1970. A negative number means never."`
	Force     bool     `arg:"force" doc:"Remove the account even if it is in use; with generate_ssh_key, replace an existing key."`
	Remove    bool     `arg:"remove" doc:"Remove the home and mail spool along with the account."`
	Local     bool     `arg:"local" doc:"Use libuser's tools. Not implemented: true is refused."`

	Home       string `arg:"home" doc:"The home directory."`
	CreateHome bool   `arg:"create_home,aliases=createhome,default=true" doc:"Create the home if it is missing."`
	MoveHome   bool   `arg:"move_home" doc:"Move the old home's content when home changes."`
	Skeleton   string `arg:"skeleton" doc:"The folder that a new home is copied from."`
	Umask      string `arg:"umask" doc:"The umask with which a new home is made."`

	Password       *string `arg:"password,nolog" doc:"The password's hash, as /etc/shadow holds it."`
	UpdatePassword string  `arg:"update_password,choices=always|on_create,default=always" doc:"Whether password also applies to an account that exists."`
	PasswordLock   *bool   `arg:"password_lock" doc:"Whether logging in by password is barred."`
	ExpireMin      *int    `arg:"password_expire_min" doc:"Days that must pass between changes of password."`
	ExpireMax      *int    `arg:"password_expire_max" doc:"Days after which the password must be changed."`
	ExpireWarn     *int    `arg:"password_expire_warn" doc:"Days of warning before the password expires."`
	Inactive       *int    `arg:"password_expire_account_disable" doc:"Days after the password expires until the account is disabled."`

	sshKeyArgs

	Hidden        *bool  `arg:"hidden" doc:"For macOS; has no meaning on Linux."`
	LoginClass    string `arg:"login_class" doc:"For the BSDs; has no meaning on Linux."`
	Profile       string `arg:"profile" doc:"For Solaris; has no meaning on Linux."`
	Authorization string `arg:"authorization" doc:"For Solaris; has no meaning on Linux."`
	Role          string `arg:"role" doc:"For Solaris; has no meaning on Linux."`
}

func userModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.user", Summary: "Adds, changes and removes a user account, with the tools of shadow-utils.",
		Returns: kit.WithToolKeys("name", "state", "append", "comment", "create_home", "force", "group", "groups", "home",
			"move_home", "password", "remove", "shell", "ssh_fingerprint", "ssh_key_file", "ssh_public_key", "system", "uid"),
		Traits: spec.SelfContained | spec.Overlaid,
	}, user)
}

func user(ctx context.Context, t *kit.Task, args *userArgs) (kit.Result, error) {
	if args.Local {
		return nil, errLocal
	}
	if args.Append && !t.Given("groups") {
		t.Warnf("'append' is set, but no 'groups' are specified. Use 'groups' for appending new groups.")
	}
	if args.Password != nil && !looksHashed(*args.Password) {
		t.Warnf("The input password appears not to have been hashed. The 'password' argument must be encrypted for this module to work properly.")
	}
	args.Home, args.Shell = t.Environ.ExpandPath(args.Home), t.Environ.ExpandPath(args.Shell)
	account, exists := t.LookupUser(ctx, args.Name)
	if t.Check && exists != (args.State == "present") {
		return kit.Result{"changed": true}, nil
	}
	result := kit.Result{"name": args.Name, "state": args.State}
	var err error
	switch {
	case args.State == "present":
		err = ensureUser(ctx, t, args, account, exists, result)
	case exists:
		result["force"], result["remove"] = args.Force, args.Remove
		err = change(ctx, t, result, kit.Argv{"userdel"}.If(args.Force, "-f").If(args.Remove, "-r").With("--", args.Name))
	}
	if err != nil {
		return kit.Result{"name": args.Name}, err
	}
	return result, nil
}

func ensureUser(ctx context.Context, t *kit.Task, args *userArgs, account sys.User, exists bool, result kit.Result) error {
	var argv kit.Argv
	var err error
	if exists {
		result["append"], result["move_home"] = args.Append, args.MoveHome
		argv, err = usermodCommand(ctx, t, args, account)
	} else {
		result["system"], result["create_home"] = args.System, args.CreateHome
		argv, err = useraddCommand(ctx, t, args)
		if err == nil && args.CreateHome && args.Home != "" {
			err = kit.OSError(t.Disk.MkdirAll(filepath.Dir(filepath.Clean(args.Home)), 0o777))
		}
	}
	if err != nil {
		return err
	}
	if len(argv) > 1 {
		if err := change(ctx, t, result, argv.With("--", args.Name)); err != nil {
			return err
		}
		if account, exists = t.LookupUser(ctx, args.Name); !exists {
			return kit.Failf("failed to look up user name: %s", args.Name)
		}
	}
	result["uid"], result["group"], result["comment"] = shownNumber(t, "UID", account.UID), shownNumber(t, "GID", account.GID), account.Comment
	result["home"], result["shell"] = account.Home, account.Shell
	if args.Password != nil {
		result["password"] = "NOT_LOGGING_PASSWORD"
	}
	if t.Given("groups") {
		result["groups"] = strings.Join(args.Groups, ",")
	}
	account.Home = cmp.Or(args.Home, account.Home)
	if args.CreateHome && !t.Disk.Exists(account.Home) {
		if result["changed"] = true; !t.Check {
			if err := createHome(t, account, args.Skeleton, args.Umask); err != nil {
				return kit.OSError(err)
			}
		}
	}
	if args.GenerateKey {
		if err := ensureSSHKey(ctx, t, args, account, result); err != nil {
			return err
		}
	}
	return setPasswordAges(ctx, t, args, result)
}

func useraddCommand(ctx context.Context, t *kit.Task, args *userArgs) (kit.Argv, error) {
	argv := kit.Argv{"useradd"}.Option("-u", args.UID).If(args.UID != nil && args.NonUnique, "-o").Option("-Z", args.SEUser)
	if args.Group != "" {
		if _, err := findGroup(ctx, t, args.Group); err != nil {
			return nil, err
		}
		argv = argv.With("-g", args.Group)
	} else if _, taken := t.LookupGroup(ctx, args.Name); taken {
		argv = argv.With("-N") // useradd would fail to make a group of the user's name
	}
	groups, err := groupNames(ctx, t, args.Groups)
	argv = argv.Option("-G", strings.Join(groups, ",")).Option("-c", args.Comment).Option("-d", args.Home).
		Option("-s", args.Shell).Option("-f", args.Inactive).If(args.System, "-r").
		With(loginDefault("UID_MIN", args.UIDMin)...).With(loginDefault("UID_MAX", args.UIDMax)...)
	if args.Expires != nil {
		argv = argv.With("-e", expiryDate(*args.Expires))
	}
	if args.Password != nil {
		argv = argv.With("-p", args.storedPassword())
	}
	if !args.CreateHome {
		return argv.With("-M"), err
	}
	return argv.With("-m").Option("-k", args.Skeleton).If(args.Umask != "", "-K", "UMASK="+args.Umask), err
}

// usermodCommand returns a command with no options if nothing differs.
func usermodCommand(ctx context.Context, t *kit.Task, args *userArgs, account sys.User) (kit.Argv, error) {
	argv := kit.Argv{"usermod"}
	if args.UID != nil && *args.UID != account.UID {
		argv = argv.Option("-u", args.UID).If(args.NonUnique, "-o")
	}
	if args.Group != "" {
		primary, err := findGroup(ctx, t, args.Group)
		if err != nil {
			return nil, err
		}
		argv = argv.If(primary.GID != account.GID, "-g", strconv.Itoa(primary.GID))
	}
	if t.Given("groups") {
		options, err := membershipOptions(ctx, t, args)
		if err != nil {
			return nil, err
		}
		argv = argv.With(options...)
	}
	if args.Comment != nil && *args.Comment != account.Comment {
		argv = argv.With("-c", *args.Comment)
	}
	if args.Home != "" && args.Home != account.Home {
		argv = argv.With("-d", args.Home).If(args.MoveHome, "-m")
	}
	argv = argv.If(args.Shell != "" && args.Shell != account.Shell, "-s", args.Shell)
	if args.Expires == nil && args.Inactive == nil && args.Password == nil && args.PasswordLock == nil {
		return argv, nil
	}
	shadow, err := readShadow(ctx, t, args.Name)
	return argv.With(shadowOptions(args, shadow)...), err
}

func membershipOptions(ctx context.Context, t *kit.Task, args *userArgs) ([]string, error) {
	wanted, err := groupNames(ctx, t, args.Groups)
	if err != nil {
		return nil, err
	}
	database, err := allGroups(ctx, t)
	if err != nil {
		return nil, err
	}
	var current []string
	for line := range strings.Lines(database) {
		fields := strings.Split(strings.TrimSpace(line), ":")
		if len(fields) == 4 && slices.Contains(strings.Split(fields[3], ","), args.Name) {
			current = append(current, fields[0])
		}
	}
	slices.Sort(current)
	missing := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return slices.Contains(current, name) })
	if args.Append {
		return kit.Argv{}.If(len(missing) > 0, "-a", "-G", strings.Join(missing, ",")), nil
	}
	return kit.Argv{}.If(!slices.Equal(slices.Compact(current), wanted), "-G", strings.Join(wanted, ",")), nil
}

// allGroups returns the group database. Directory services add to its file, which an overlay may have changed.
func allGroups(ctx context.Context, t *kit.Task) (string, error) {
	if !t.Over.IsUntouched("/etc/group") {
		text, err := t.Over.Quietly().ReadFile("/etc/group")
		return string(text), kit.OSError(err)
	}
	outcome, err := t.Ask(ctx, t.Tool, "getent", "group")
	return outcome.Stdout, cmp.Or(err, kit.ToolFailure([]string{"getent", "group"}, outcome))
}

// groupNames returns the sorted names of groups given by name or number.
func groupNames(ctx context.Context, t *kit.Task, keys []string) ([]string, error) {
	var names []string
	for _, key := range kit.SplitAtCommas(keys) {
		found, err := findGroup(ctx, t, key)
		if err != nil {
			return nil, err
		}
		names = append(names, found.Name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// expiryDate words a time for useradd, to which an empty date means never.
func expiryDate(seconds float64) string {
	if seconds < 0 {
		return ""
	}
	return time.Unix(int64(seconds), 0).UTC().Format(time.DateOnly)
}
