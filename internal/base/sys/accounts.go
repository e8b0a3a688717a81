package sys

import (
	"context"
	"os"
	"os/user"
	"runtime"
	"strconv"
	"strings"
)

// User is an entry of the passwd database.
type User struct {
	Name, Password       string
	UID, GID             int
	Comment, Home, Shell string
}

// Group is an entry of the group database.
type Group struct {
	Name, Password string
	GID            int
	Members        []string
}

// The fields that identify an entry, in both databases.
const (
	nameField = 0
	idField   = 2
)

// Accounts finds the entry of the passwd or group database whose field has a key, or returns nil.
type Accounts func(ctx context.Context, database string, field int, key string) []string

// These are the methods of the same names, for the accounts of this machine.
var (
	LookupUser, LookupUID = Accounts(FindEntry).LookupUser, Accounts(FindEntry).LookupUID
	LookupGID             = Accounts(FindEntry).LookupGID
)

// LookupUser finds a user by name.
func (find Accounts) LookupUser(ctx context.Context, name string) (User, bool) {
	return userOf(find(ctx, "passwd", nameField, name))
}

// LookupUID finds a user by number.
func (find Accounts) LookupUID(ctx context.Context, uid int) (User, bool) {
	return userOf(find(ctx, "passwd", idField, strconv.Itoa(uid)))
}

// LookupGroup finds a group by name.
func (find Accounts) LookupGroup(ctx context.Context, name string) (Group, bool) {
	return groupOf(find(ctx, "group", nameField, name))
}

// LookupGID finds a group by number.
func (find Accounts) LookupGID(ctx context.Context, gid int) (Group, bool) {
	return groupOf(find(ctx, "group", idField, strconv.Itoa(gid)))
}

func userOf(fields []string) (User, bool) {
	if len(fields) < 7 {
		return User{}, false
	}
	uid, uidErr := strconv.Atoi(fields[2])
	gid, gidErr := strconv.Atoi(fields[3])
	return User{fields[0], fields[1], uid, gid, fields[4], fields[5], fields[6]}, uidErr == nil && gidErr == nil
}

func groupOf(fields []string) (Group, bool) {
	if len(fields) < 4 {
		return Group{}, false
	}
	gid, err := strconv.Atoi(fields[2])
	return Group{fields[0], fields[1], gid, strings.FieldsFunc(fields[3], func(r rune) bool { return r == ',' })}, err == nil
}

// FindEntry is the Accounts of this machine. It reads the files and then asks getent, which knows
// directory services, and remembers nothing: tasks add and remove accounts.
func FindEntry(ctx context.Context, database string, field int, key string) []string {
	if key == "" {
		return nil
	}
	text, _ := os.ReadFile("/etc/" + database) // a missing file leaves it to getent
	if fields := ScanEntries(string(text), field, key); fields != nil {
		return fields
	}
	if runtime.GOOS == "darwin" {
		return directoryEntry(database, field, key)
	}
	if strings.HasPrefix(key, "-") {
		return nil
	}
	outcome, err := Run(ctx, Command{Argv: []string{"getent", database, key}, Env: os.Environ()})
	if _, notNumber := strconv.Atoi(key); err == nil && outcome.Status == 0 && field == nameField && notNumber != nil {
		// A directory may answer under another spelling of the name.
		line, _, _ := strings.Cut(outcome.Stdout, "\n")
		return strings.Split(line, ":")
	}
	return ScanEntries(outcome.Stdout, field, key)
}

// ScanEntries is FindEntry in the text of a database.
func ScanEntries(text string, field int, key string) []string {
	for line := range strings.Lines(text) {
		if !strings.Contains(line, key) || strings.ContainsAny(line[:1], "#+-") {
			continue
		}
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), ":"); len(fields) > idField && fields[field] == key {
			return fields
		}
	}
	return nil
}

// directoryEntry asks macOS, which has no getent.
func directoryEntry(database string, field int, key string) []string {
	findUser, findGroup := user.Lookup, user.LookupGroup
	if field == idField {
		findUser, findGroup = user.LookupId, user.LookupGroupId
	}
	if database == "group" {
		if g, err := findGroup(key); err == nil {
			return []string{g.Name, "*", g.Gid, ""}
		}
	} else if u, err := findUser(key); err == nil {
		return []string{u.Username, "*", u.Uid, u.Gid, u.Name, u.HomeDir, ""}
	}
	return nil
}
