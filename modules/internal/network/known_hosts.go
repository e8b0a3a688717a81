package network

import (
	"context"
	"crypto/rand"
	"crypto/sha1"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sshpattern"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type knownHostsArgs struct {
	Name     string  `arg:"name,required,aliases=host" doc:"The host, as [host]:port if the port is not 22."`
	Key      *string `arg:"key" doc:"The whole line, with the host at its start. With state absent and no key, all the host's keys go."`
	Path     string  `arg:"path,default=~/.ssh/known_hosts" doc:"The file. Its folder must exist."`
	HashHost bool    `arg:"hash_host" doc:"Write the host's name as a hash."`
	State    string  `arg:"state,choices=absent|present,default=present" doc:"Whether the key must be there."`
}

func knownHostsModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:    "ansible.builtin.known_hosts",
		Summary: "Adds or removes a host's key in an SSH known_hosts file.",
		Returns: kit.WithPathKeys("name", "key", "path", "hash_host", "host"),
		Traits:  spec.Overlaid,
	}, runKnownHosts)
}

// hostKey is a line of known_hosts, without its comment.
type hostKey struct{ marker, hosts, kind, key string }

func parseHostKey(line string) (k hostKey, ok bool) {
	fields := strings.Fields(line)
	if len(fields) > 0 && strings.HasPrefix(fields[0], "@") {
		k.marker, fields = fields[0], fields[1:]
	}
	if len(fields) < 3 || strings.HasPrefix(fields[0], "#") {
		return k, false
	}
	k.hosts, k.kind, k.key = fields[0], fields[1], fields[2]
	return k, true
}

func (k hostKey) hashed() bool { return strings.HasPrefix(k.hosts, sshpattern.HashedPrefix) }

func runKnownHosts(ctx context.Context, t *kit.Task, args *knownHostsArgs) (kit.Result, error) {
	path := t.Path(args.Path)
	before, err := t.ReadUnlessFolder(ctx, path)
	if err != nil {
		return nil, kit.Failf("Failed to read %s: %s", path, sys.ErrorText(err))
	}
	before = strings.ReplaceAll(before, "\r\n", "\n")
	lines, err := args.edit(slices.Collect(strings.Lines(before)))
	if err != nil {
		return nil, err
	}
	after := strings.Join(lines, "")
	result := kit.Result{"changed": after != before, "diff": kit.TextDiff(kit.Pick(t.Disk.Exists(path), path, os.DevNull), before, after)}
	t.KeepDiff()
	if keyIsGone := args.State == "absent" && args.Key != nil && after == before; t.Check && !keyIsGone {
		return result, nil
	}
	if after != before {
		if err := t.ReplaceConfig(ctx, path, after); err != nil {
			return nil, kit.Failf("Failed to write to file %s: %s", path, sys.ErrorText(err))
		}
	}
	maps.Copy(result, kit.Result{"name": args.Name, "key": args.Key, "path": path, "hash_host": args.HashHost, "state": args.State})
	if t.Args.Has("host") {
		result["host"] = args.Name
	}
	return t.DescribePath(ctx, result, path), nil
}

func (args *knownHostsArgs) edit(lines []string) ([]string, error) {
	host := strings.ToLower(args.Name)
	if strings.Contains(host, ",") {
		return nil, kit.Failf("Comma separated list of names is not supported. Please pass a single name to lookup in the known_hosts file.")
	}
	where := func(test func(hostKey) bool) func(string) bool {
		return func(line string) bool {
			k, ok := parseHostKey(line)
			return ok && sshpattern.Names(k.hosts, host) && test(k)
		}
	}
	if args.Key == nil || *args.Key == "" {
		if args.State == "present" {
			return nil, kit.Failf("No key specified when adding a host")
		}
		return slices.DeleteFunc(lines, where(func(k hostKey) bool { return k.marker == "" })), nil
	}
	// The key may be all that ssh-keyscan printed: several keys, with comments between.
	given, namesHost := strings.Split(*args.Key, "\n"), where(func(hostKey) bool { return true })
	if !slices.ContainsFunc(given, namesHost) {
		return nil, kit.Failf("Host parameter does not match hashed host field in supplied key")
	}
	add := func(line string) {
		if last := len(lines) - 1; last >= 0 && !strings.HasSuffix(lines[last], "\n") {
			lines[last] += "\n"
		}
		lines = append(lines, line+"\n")
	}
	adds := args.State == "present" // other hosts' keys come along, until a key of this one is found in place
	for _, line := range given {
		wanted, isKey := parseHostKey(line)
		if !namesHost(line) {
			if isKey && adds && !slices.Contains(lines, line+"\n") {
				add(line)
			}
			continue
		}
		sameKey := func(k hostKey) bool { return k.marker == wanted.marker && k.kind == wanted.kind && k.key == wanted.key }
		hashed := args.HashHost || wanted.hashed()
		isWanted := where(func(k hostKey) bool {
			return sameKey(k) && (hashed && k.hashed() || !hashed && k.hosts == wanted.hosts)
		})
		isRival := where(func(k hostKey) bool { return k.marker == "" && wanted.marker == "" && k.kind == wanted.kind })
		// Only the first line of the key's kind counts, and only that one is replaced or removed.
		if at := slices.IndexFunc(lines, func(line string) bool { return isWanted(line) || isRival(line) }); at >= 0 {
			if isWanted(lines[at]) && args.State == "present" {
				adds = false
				continue
			}
			lines = slices.Delete(lines, at, at+1)
		}
		if args.State == "absent" {
			continue
		}
		if args.HashHost && !wanted.hashed() {
			salt := make([]byte, sha1.Size)
			rand.Read(salt)
			fields := strings.Fields(line)
			fields[slices.Index(fields, wanted.hosts)] = sshpattern.Hash(host, salt)
			line = strings.Join(fields, " ")
		}
		add(line)
	}
	return lines, nil
}
