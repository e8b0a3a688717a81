package overlay

import (
	"cmp"
	"context"
	"hash/fnv"
	"strconv"
)

// assumed is the kind of setting that holds the name for each number that AssumeAccount has made up.
const assumed Kind = "assumed"

// AssumeAccount is for a user or group that is not there. If an earlier task may have made it,
// it raises a doubt and returns a number for it, which is the same each time.
func (v *View) AssumeAccount(kind Kind, name string) (id int, mayExist bool) {
	if !v.DoubtAbsence(kind, "whether the "+string(kind)+" "+name+" exists") {
		return 0, false
	}
	const unused = 1 << 30
	sum := fnv.New32a()
	sum.Write([]byte(name))
	id = unused + int(sum.Sum32()%unused)
	v.change(change{operation: remember, kind: assumed, path: strconv.Itoa(id), value: name})
	return id, true
}

// AssumedName returns the name for a number that AssumeAccount has made up, or nothing.
func (v *View) AssumedName(id int) string {
	if v == nil {
		return ""
	}
	return v.state.settings[key{assumed, strconv.Itoa(id)}].value
}

// NamesOf returns a node's user and group. One that has no name is given by its number.
func (v *View) NamesOf(n Node) (user, group string) {
	owners := [2]int{n.UID, n.GID}
	if _, known := v.names[owners]; !known {
		u, _ := v.Accounts().LookupUID(context.Background(), n.UID)
		g, _ := v.Accounts().LookupGID(context.Background(), n.GID)
		v.names[owners] = [2]string{cmp.Or(u.Name, v.AssumedName(n.UID), strconv.Itoa(n.UID)), cmp.Or(g.Name, v.AssumedName(n.GID), strconv.Itoa(n.GID))}
	}
	return v.names[owners][0], v.names[owners][1]
}
