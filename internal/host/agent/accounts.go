package agent

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// ownAccounts returns the names and ids of the agent's account, and of the one that has become it.
func ownAccounts() []string {
	loginID, _ := os.ReadFile("/proc/self/loginuid") // su sets no variable
	known := []string{strconv.Itoa(os.Getuid()), string(loginID), os.Getenv("USER"), os.Getenv("SUDO_USER"), os.Getenv("DOAS_USER")}
	return slices.DeleteFunc(known, func(account string) bool { return account == "" })
}

// accountWatch notices changes to some accounts and their groups. Those to any other need no new agent, which
// would cost each task that adds a user four more round trips.
type accountWatch struct {
	passwd, group string
	accounts      []string // names or ids

	mu      sync.Mutex
	files   watch
	entries []string
}

func watchAccounts(passwd, group string, accounts []string) *accountWatch {
	w := &accountWatch{passwd: passwd, group: group, accounts: accounts, files: watchPaths([]string{passwd, group})}
	w.entries = w.read()
	return w
}

func (w *accountWatch) changed() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.files.changed() {
		return false
	}
	files := watchPaths([]string{w.passwd, w.group})
	if !slices.Equal(w.read(), w.entries) {
		return true
	}
	w.files = files
	return false
}

// read returns the accounts' lines, and the name and id of each of their groups.
func (w *accountWatch) read() (entries []string) {
	const name, id, primaryGroup, members = 0, 2, 3, 3
	names, groups := slices.Clone(w.accounts), []string{strconv.Itoa(os.Getgid())}
	for _, user := range tableOf(w.passwd) {
		if slices.Contains(w.accounts, user[name]) || slices.Contains(w.accounts, user[id]) {
			names, groups = append(names, user[name]), append(groups, user[primaryGroup])
			entries = append(entries, strings.Join(user, ":"))
		}
	}
	for _, group := range tableOf(w.group) {
		ours := slices.DeleteFunc(strings.Split(group[members], ","), func(member string) bool { return !slices.Contains(names, member) })
		if len(ours) > 0 || slices.Contains(groups, group[id]) {
			entries = append(entries, group[name]+":"+group[id]+":"+strings.Join(ours, ","))
		}
	}
	return entries
}

// tableOf splits a file such as /etc/passwd into lines of four fields or more.
func tableOf(path string) (rows [][]string) {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) >= 4 {
			rows = append(rows, fields)
		}
	}
	return rows
}
