package accounts

import (
	"context"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// shadowEntry is an account's line of /etc/shadow. An empty field reads as -1.
type shadowEntry struct {
	hash                                          string
	minAge, maxAge, warning, inactive, expiresDay int
	missing                                       bool // the account has no line
}

func readShadow(ctx context.Context, t *kit.Task, name string) (shadowEntry, error) {
	text, err := t.ReadConfig("/etc/shadow")
	entry := parseShadow(text, name)
	if entry.missing && err == nil {
		outcome, _ := t.Ask(ctx, t.Tool, "getent", "shadow", name)
		entry = parseShadow(outcome.Stdout, name)
	}
	return entry, err
}

func parseShadow(text, name string) shadowEntry {
	fields := sys.ScanEntries(text, 0, name)
	if len(fields) < 8 {
		return shadowEntry{"", -1, -1, -1, -1, -1, true}
	}
	days := func(i int) int {
		if n, err := strconv.Atoi(fields[i]); err == nil {
			return n
		}
		return -1
	}
	return shadowEntry{fields[1], days(3), days(4), days(5), days(6), days(7), false}
}

func (args *userArgs) storedPassword() string {
	return kit.Pick(args.PasswordLock != nil && *args.PasswordLock, "!", "") + *args.Password
}

// shadowOptions returns usermod's options for what differs from an account's shadow entry.
func shadowOptions(args *userArgs, current shadowEntry) kit.Argv {
	var argv kit.Argv
	if args.Expires != nil {
		const secondsPerDay = 24 * 60 * 60
		day := kit.Pick(*args.Expires < 0, -1, int(*args.Expires)/secondsPerDay)
		argv = argv.If(day != current.expiresDay || current.missing, "-e", expiryDate(*args.Expires))
	}
	if args.Inactive != nil && *args.Inactive != current.inactive {
		argv = argv.Option("-f", args.Inactive)
	}
	unlocked := func(hash string) string { return strings.TrimLeft(hash, "!") }
	switch locked := strings.HasPrefix(current.hash, "!"); {
	case args.Password != nil && args.UpdatePassword == "always" && unlocked(*args.Password) != unlocked(current.hash):
		return argv.With("-p", args.storedPassword()) // usermod refuses -p beside -L or -U
	case args.PasswordLock == nil || *args.PasswordLock == locked:
		return argv
	case locked:
		return argv.With("-U")
	}
	return argv.With("-L")
}

func setPasswordAges(ctx context.Context, t *kit.Task, args *userArgs, result kit.Result) error {
	if args.ExpireMin == nil && args.ExpireMax == nil && args.ExpireWarn == nil {
		return nil
	}
	current, err := readShadow(ctx, t, args.Name)
	differs := func(wanted *int, days int) bool { return wanted != nil && *wanted != days }
	if err != nil || !differs(args.ExpireMin, current.minAge) && !differs(args.ExpireMax, current.maxAge) && !differs(args.ExpireWarn, current.warning) {
		return err
	}
	argv := kit.Argv{"chage"}.Option("-m", args.ExpireMin).Option("-M", args.ExpireMax).Option("-W", args.ExpireWarn)
	return change(ctx, t, result, argv.With("--", args.Name))
}

// looksHashed reports whether text is a hash as crypt(5) describes, or one of the marks that disable a password.
func looksHashed(text string) bool {
	if strings.Trim(text, "*!") == "" {
		return true
	}
	fields := strings.Split(text, "$")
	if len(fields) < 4 || strings.ContainsAny(text, ":*!") {
		return false
	}
	digest := fields[len(fields)-1]
	length, fixed := map[string]int{"1": 22, "5": 43, "6": 86}[fields[1]]
	const alphabet = "./=0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	return strings.Trim(digest, alphabet) == "" && (!fixed || len(digest) == length)
}
