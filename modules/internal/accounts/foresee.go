package accounts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// Over an overlay, this file stands in for the tools of shadow-utils. It edits the overlay's account files as they
// would, for the options that the modules give them.

// The fields of the account files that the tools' options set.
const (
	idField, primaryField, homeField = 2, 3, 5 // of passwd
	membersField                     = 3       // of group
	hashField, expiryField           = 1, 7    // of shadow
)

var (
	passwdFields = map[string]int{"-u": idField, "-c": 4, "-d": homeField, "-s": 6}
	shadowFields = map[string]int{"-p": hashField, "-f": 6}
	ageFields    = map[string]int{"-m": 3, "-M": 4, "-W": 5}
	// switches are the options of each tool that take no value.
	switches = map[string]string{
		"useradd": "-o -N -r -M -m", "usermod": "-o -a -m -U -L", "userdel": "-f -r", "groupadd": "-o -r", "groupmod": "-o", "groupdel": "-f",
	}
	// optionWords say in a plan what an option changes.
	optionWords = map[string]string{
		"-u": "uid", "-g": "group", "-G": "groups", "-c": "comment", "-d": "home", "-s": "shell", "-e": "expiry",
		"-p": "password", "-U": "unlocked", "-L": "locked", "-f": "password ageing",
	}
)

// table is an account file, as its lines' fields.
type table [][]string

func (t table) find(field int, key string) []string {
	if i := slices.IndexFunc(t, func(row []string) bool { return len(row) > field && row[field] == key }); i >= 0 {
		return t[i]
	}
	return nil
}

func (t table) without(name string) table {
	return slices.DeleteFunc(t, func(row []string) bool { return row[0] == name })
}

// standIn is one run of a tool.
type standIn struct {
	t                      *kit.Task
	tool, name             string
	options                map[string]string
	given                  []string          // the options, in order
	defaults               map[string]string // from login.defs, /etc/default/useradd and -K
	passwd, groups, shadow table
}

// foresee does to the overlay what a command line would do to the host.
func foresee(t *kit.Task, argv kit.Argv) error {
	s := &standIn{t: t, tool: argv[0], name: argv[len(argv)-1], options: map[string]string{}}
	disk := t.Over.Quietly()
	s.defaults = readDefaults(disk, "/etc/login.defs", "/etc/default/useradd")
	if disk.Account().UID != 0 {
		return kit.Failf("%s: Permission denied.", s.tool)
	}
	s.parse(argv[1 : len(argv)-2])
	files := []struct {
		path   string
		fields int
		rows   *table
		text   string
	}{{path: "/etc/passwd", fields: 7, rows: &s.passwd}, {path: "/etc/group", fields: 4, rows: &s.groups}, {path: "/etc/shadow", fields: 9, rows: &s.shadow}}
	for i, file := range files {
		text, _ := disk.ReadFile(file.path) // a host may have no shadow file
		for _, line := range kit.Lines(string(text)) {
			row := strings.Split(line, ":")
			*file.rows = append(*file.rows, append(row, make([]string, max(file.fields-len(row), 0))...))
		}
		files[i].text = file.rows.text()
	}
	if err := s.run(); err != nil {
		return err
	}
	for _, file := range files {
		if text := file.rows.text(); text != file.text {
			if err := disk.Overwrite(file.path, []byte(text), 0o644); err != nil {
				return kit.OSError(err)
			}
		}
	}
	s.note()
	return nil
}

func (t table) text() string {
	return kit.JoinLines(value.Map(t, func(row []string) string { return strings.Join(row, ":") }))
}

// readDefaults reads the settings of shadow-utils, which are NAME VALUE or NAME=VALUE.
func readDefaults(disk sys.Disk, paths ...string) map[string]string {
	defaults := map[string]string{}
	for _, path := range paths {
		text, _ := disk.ReadFile(path)
		for line := range strings.Lines(string(text)) {
			if words := strings.Fields(strings.Replace(line, "=", " ", 1)); len(words) == 2 {
				defaults[words[0]] = words[1]
			}
		}
	}
	return defaults
}

func (s *standIn) parse(words []string) {
	for i := 0; i < len(words); i++ {
		option, v := words[i], ""
		if !slices.Contains(strings.Fields(switches[s.tool]), option) {
			i++
			v = words[i]
		}
		if name, setting, _ := strings.Cut(v, "="); option == "-K" {
			s.defaults[name] = setting
		}
		s.options[option], s.given = v, append(s.given, option)
	}
}

func (s *standIn) has(option string) bool { return slices.Contains(s.given, option) }

func (s *standIn) run() error {
	user, group := s.passwd.find(0, s.name), s.groups.find(0, s.name)
	switch s.tool {
	case "groupadd":
		return s.addGroup(s.options["-g"])
	case "useradd":
		return s.addUser()
	case "groupmod", "groupdel":
		if group == nil {
			return kit.Failf("%s: group '%s' does not exist in /etc/group", s.tool, s.name)
		}
		return s.changeGroup(group)
	}
	switch {
	case user == nil:
		return kit.Failf("%s: user '%s' does not exist in /etc/passwd", s.tool, s.name)
	case s.tool == "userdel":
		return s.removeUser(user)
	case s.tool == "chage":
		s.set(s.shadow.find(0, s.name), ageFields)
		return nil
	}
	if s.has("-u") || s.has("-g") || s.has("-m") { // the tool moves the home, or gives it to the new numbers
		s.t.Over.Blur(user[homeField])
	}
	if s.has("-m") {
		s.t.Over.Blur(s.options["-d"])
	}
	return s.changeUser(user)
}

// number returns the number for a new entry: the one that is asked for, or else the one that the tools would choose.
func (s *standIn) number(among table, asked, kind string) (string, error) {
	if asked != "" && !s.has("-o") && among.find(idField, asked) != nil {
		return "", kit.Failf("%s: %s %s is not unique", s.tool, kind, asked)
	} else if asked != "" {
		return asked, nil
	}
	limit := func(name string, otherwise int) int {
		n, _ := strconv.Atoi(s.defaults[name])
		return cmp.Or(n, otherwise)
	}
	lowest := limit(kind+"_MIN", 1000)
	next, step := lowest, 1
	if s.has("-r") {
		next, step = limit("SYS_"+kind+"_MAX", lowest-1), -1
	}
	for _, row := range among {
		if n, _ := strconv.Atoi(row[idField]); step > 0 && n >= next && n <= limit(kind+"_MAX", 60000) {
			next = n + 1
		}
	}
	for among.find(idField, strconv.Itoa(next)) != nil {
		next += step
	}
	if !s.t.Over.IsBare() { // a package may take it first
		s.t.Over.Remember(guessedNumbers, kind+strconv.Itoa(next), s.t.Over.Outcome())
	}
	return strconv.Itoa(next), nil
}

// guessedNumbers is the kind of setting that marks the UIDs and GIDs which a real run may choose otherwise.
const guessedNumbers overlay.Kind = "guessed number"

// shownNumber returns a UID or a GID for a result.
func shownNumber(t *kit.Task, kind string, id int) any {
	if cause := t.Over.Recall(guessedNumbers, kind+strconv.Itoa(id), ""); cause != "" {
		t.Over.Guess(cause)
		return overlay.Unforeseen
	}
	return id
}

func (s *standIn) addGroup(asked string) error {
	gid, err := s.number(s.groups, asked, "GID")
	s.groups = append(s.groups, []string{s.name, "x", gid, ""})
	s.t.Over.Remember(overlay.Groups, s.name, "present")
	return err
}

func (s *standIn) changeGroup(group []string) (err error) {
	old := group[idField]
	if s.tool == "groupdel" {
		if user := s.passwd.find(primaryField, old); user != nil && !s.has("-f") {
			return kit.Failf("groupdel: cannot remove the primary group of user '%s'", user[0])
		}
		s.groups = s.groups.without(s.name)
		return nil
	}
	group[idField], err = s.number(s.groups, s.options["-g"], "GID")
	for _, user := range s.passwd {
		if user[primaryField] == old {
			user[primaryField] = group[idField]
		}
	}
	return err
}

func (s *standIn) addUser() error {
	uid, err := s.number(s.passwd, s.options["-u"], "UID")
	if err != nil {
		return err
	}
	delete(s.options, "-u")
	gid := cmp.Or(s.defaults["GROUP"], "100")
	if !s.has("-g") && !s.has("-N") {
		if err := s.addGroup(kit.Pick(s.groups.find(idField, uid) == nil, uid, "")); err != nil {
			return err
		}
		if gid = s.groups[len(s.groups)-1][idField]; !s.has("-u") && !s.t.Over.IsBare() {
			s.t.Over.Remember(guessedNumbers, "GID"+gid, s.t.Over.Outcome())
		}
	}
	user := []string{s.name, "x", uid, gid, "", cmp.Or(s.defaults["HOME"], "/home") + "/" + s.name, cmp.Or(s.defaults["SHELL"], "/bin/sh")}
	shadow := []string{s.name, "!", days(time.Now()), "", "", "", "", "", ""}
	if !s.has("-r") {
		copy(shadow[3:], []string{s.defaults["PASS_MIN_DAYS"], s.defaults["PASS_MAX_DAYS"], s.defaults["PASS_WARN_AGE"]})
	}
	s.passwd, s.shadow = append(s.passwd, user), append(s.shadow, shadow)
	return s.changeUser(user)
}

func days(since1970 time.Time) string { return strconv.FormatInt(since1970.Unix()/(24*60*60), 10) }

// set copies the values of options into their fields of a row, which may be nil.
func (s *standIn) set(row []string, fields map[string]int) {
	for option, field := range fields {
		if v, given := s.options[option]; given && row != nil {
			row[field] = v
		}
	}
}

func (s *standIn) changeUser(user []string) error {
	if uid := s.options["-u"]; uid != "" {
		if _, err := s.number(s.passwd, uid, "UID"); err != nil {
			return err
		}
	}
	s.set(user, passwdFields)
	if group := s.groups.find(0, s.options["-g"]); s.has("-g") && group != nil {
		user[primaryField] = group[idField]
	} else if s.has("-g") {
		user[primaryField] = s.options["-g"]
	}
	if s.has("-G") {
		s.join(strings.Split(s.options["-G"], ","), s.has("-a"))
	}
	shadow := s.shadow.find(0, s.name)
	if s.set(shadow, shadowFields); shadow == nil {
		return nil
	}
	if s.has("-L") || s.has("-U") {
		shadow[hashField] = kit.Pick(s.has("-L"), "!", "") + strings.TrimPrefix(shadow[hashField], "!")
	}
	if date, err := time.Parse(time.DateOnly, s.options["-e"]); s.has("-e") {
		shadow[expiryField] = kit.Pick(err == nil, days(date), "")
	}
	return nil
}

// join makes the user a member of some groups, and of no others unless it keeps those.
func (s *standIn) join(names []string, keep bool) {
	for _, group := range s.groups {
		members := strings.FieldsFunc(group[membersField], func(r rune) bool { return r == ',' })
		switch is, wanted := slices.Contains(members, s.name), slices.Contains(names, group[0]); {
		case wanted && !is:
			members = append(members, s.name)
		case is && !wanted && !keep:
			members = slices.DeleteFunc(members, func(member string) bool { return member == s.name })
		}
		group[membersField] = strings.Join(members, ",")
	}
}

func (s *standIn) removeUser(user []string) error {
	s.passwd, s.shadow = s.passwd.without(s.name), s.shadow.without(s.name)
	s.join(nil, false)
	own := s.groups.find(0, s.name)
	if own != nil && own[idField] == user[primaryField] && own[membersField] == "" && s.passwd.find(primaryField, own[idField]) == nil {
		s.groups = s.groups.without(s.name)
		s.t.Over.Remember(overlay.Groups, s.name, "")
	}
	if !s.has("-r") {
		return nil
	}
	home, err := s.t.Disk.Lstat(user[homeField])
	if err != nil {
		return nil //nolint:nilerr // the tool only warns of a home that is missing
	}
	if uid, _ := sys.Owner(home); strconv.Itoa(uid) != user[idField] && !s.has("-f") {
		return kit.Failf("userdel: %s not owned by %s, not removing", user[homeField], s.name)
	}
	return kit.OSError(s.t.Disk.RemoveAll(user[homeField]))
}

func (s *standIn) note() {
	effect := overlay.Effect{Kind: kit.Pick(strings.HasPrefix(s.tool, "group"), overlay.Groups, overlay.Users), Name: s.name, Action: "change"}
	switch {
	case strings.HasSuffix(s.tool, "add"):
		effect.Action = "add"
	case strings.HasSuffix(s.tool, "del"):
		effect.Action = "remove"
	case s.tool == "groupmod":
		effect.Detail = "gid"
	case s.tool == "chage":
		effect.Detail = optionWords["-f"]
	default:
		var words kit.Argv
		for _, option := range s.given {
			words = words.If(optionWords[option] != "", optionWords[option])
		}
		effect.Detail = strings.Join(words, ", ")
	}
	s.t.Over.Remember(effect.Kind, s.name, kit.Pick(effect.Action == "remove", "", "present"))
	s.t.Over.Note(effect)
}

// foreseeKey leaves the files that ssh-keygen would make.
func foreseeKey(t *kit.Task, path string) error {
	if err := cmp.Or(t.Disk.Overwrite(path, nil, 0o600), t.Disk.Overwrite(path+".pub", nil, 0o644)); err != nil {
		return kit.OSError(err)
	}
	t.Over.Unsettle(path, overlay.Content, t.Over.Outcome())
	t.Over.Unsettle(path+".pub", overlay.Content, t.Over.Outcome())
	return nil
}
