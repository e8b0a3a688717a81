package accounts

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/httpclient"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type authorizedKeyArgs struct {
	User          string  `arg:"user,required" doc:"The account that the keys log in to."`
	Key           string  `arg:"key,required" doc:"Public keys, one a line; or the http, https or file URL of such a list."`
	State         string  `arg:"state,choices=absent|present,default=present" doc:"Whether the keys are in the file."`
	Path          *string `arg:"path" doc:"The file; .ssh/authorized_keys in the account's home by default."`
	ManageDir     bool    `arg:"manage_dir,default=true" doc:"Create the file's folder, give it to the account and close it to others."`
	KeyOptions    *string `arg:"key_options" doc:"The options that go before each key, such as no-pty."`
	Comment       *string `arg:"comment" doc:"The comment that goes after each key, in place of its own."`
	Exclusive     bool    `arg:"exclusive" doc:"Remove every other key."`
	Follow        bool    `arg:"follow" doc:"If the file is a link, change what it leads to rather than replace it."`
	ValidateCerts bool    `arg:"validate_certs,default=true" doc:"Check the certificate of the keys' server."`
}

func authorizedKeyModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.posix.authorized_key", Summary: "Adds or removes SSH keys that may log in to an account.",
		Returns:   kit.WithPathKeys("user", "key", "path", "keyfile", "manage_dir", "key_options", "comment", "exclusive", "follow", "validate_certs"),
		Traits:    spec.Overlaid,
		Imitation: spec.AsKeys,
	}, authorizedKey)
}

// keyLine is an entry of authorized_keys.
type keyLine struct {
	options             []string
	kind, blob, comment string
}

// splitUnquoted splits at separators outside double quotes, and drops empty parts.
func splitUnquoted(text, separators string) []string {
	quoted, escaped := false, false
	return strings.FieldsFunc(text, func(r rune) bool {
		quoted, escaped = quoted != (r == '"' && !escaped), r == '\\' && !escaped
		return !quoted && strings.ContainsRune(separators, r)
	})
}

func parseKeyLine(line string) (keyLine, bool) {
	isKind := func(word string) bool {
		return strings.HasPrefix(word, "ssh-") || strings.HasPrefix(word, "ecdsa-") || strings.HasPrefix(word, "sk-") || strings.HasPrefix(word, "rsa-sha2-")
	}
	var key keyLine
	if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
		return key, false
	}
	if first := splitUnquoted(line, " \t")[0]; !isKind(first) {
		key.options, line = splitUnquoted(first, ","), line[len(first):]
	}
	words := strings.Fields(line)
	if len(words) < 2 || !isKind(words[0]) {
		return key, false
	}
	key.kind, key.blob, key.comment = words[0], words[1], strings.Join(words[2:], " ")
	return key, true
}

func (k keyLine) String() string {
	return strings.TrimLeft(strings.Join([]string{strings.Join(k.options, ","), k.kind, k.blob, k.comment}, " "), " ")
}

func (k keyLine) equal(other keyLine) bool {
	k.options, other.options = slices.Sorted(slices.Values(k.options)), slices.Sorted(slices.Values(other.options))
	return k.String() == other.String()
}

func (args *authorizedKeyArgs) keys(ctx context.Context, t *kit.Task) ([]keyLine, error) {
	text := args.Key
	if strings.HasPrefix(text, "http") || strings.HasPrefix(text, "file://") {
		if t.Over.IsBare() {
			return nil, kit.Failf("Error getting key from: %s: there is no host to ask from", text)
		}
		body, err := httpclient.Get(ctx, t, text, args.ValidateCerts)
		if err != nil {
			return nil, kit.Failf("Error getting key from: %s: %w", text, err)
		}
		defer body.Close()
		data, err := io.ReadAll(body)
		if text = string(data); err != nil {
			return nil, err
		}
	}
	var keys []keyLine
	for _, line := range kit.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		key, ok := parseKeyLine(line)
		if !ok {
			return nil, kit.Failf("invalid key specified: %s", line)
		}
		if args.KeyOptions != nil {
			key.options = splitUnquoted(*args.KeyOptions, ",")
		}
		if args.Comment != nil {
			key.comment = *args.Comment
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// editKeys leaves the lines that are right as they are written. A key that changes moves to the end.
// Of a key that is there or given twice the last counts, and if two given ones differ the key has changed.
func editKeys(lines []string, given []keyLine, present, exclusive bool) []string {
	var keys []keyLine
	var kept, settled, rewritten []string
	for _, key := range given {
		if i := slices.IndexFunc(keys, func(earlier keyLine) bool { return earlier.blob == key.blob }); i < 0 {
			keys = append(keys, key)
		} else if !keys[i].equal(key) {
			keys, rewritten = append(slices.Delete(keys, i, i+1), key), append(rewritten, key.blob)
		}
	}
	last := map[string]keyLine{}
	for _, line := range lines {
		old, _ := parseKeyLine(line)
		last[old.blob] = old
	}
	for _, line := range lines {
		old, isKey := parseKeyLine(line)
		i := slices.IndexFunc(keys, func(key keyLine) bool { return isKey && key.blob == old.blob })
		if i >= 0 && present && last[old.blob].equal(keys[i]) && !slices.Contains(rewritten, old.blob) {
			kept, settled = append(kept, line), append(settled, old.blob)
		} else if i < 0 && !(present && exclusive) {
			kept = append(kept, line)
		}
	}
	for _, key := range keys {
		if present && !slices.Contains(settled, key.blob) {
			kept, settled = append(kept, key.String()), append(settled, key.blob)
		}
	}
	return kept
}

func authorizedKey(ctx context.Context, t *kit.Task, args *authorizedKeyArgs) (kit.Result, error) {
	keys, err := args.keys(ctx, t)
	if err != nil {
		return nil, err
	}
	account, exists := t.LookupUser(ctx, args.User)
	switch {
	case !exists && t.Check && args.Path == nil:
		return nil, kit.Failf("Either user must exist or you must provide full path to key file in check mode")
	case !exists && !t.Check:
		return nil, kit.Failf("Failed to lookup user %s: \"getpwnam(): name not found: '%s'\"", args.User, args.User)
	}
	path := sys.Join(account.Home, ".ssh/authorized_keys")
	if args.Path != nil {
		path = t.Path(*args.Path)
	}
	result := kit.Result{
		"user": args.User, "key": args.Key, "state": args.State, "path": args.Path, "keyfile": path, "manage_dir": args.ManageDir,
		"key_options": args.KeyOptions, "comment": args.Comment, "exclusive": args.Exclusive, "follow": args.Follow, "validate_certs": args.ValidateCerts,
	}
	given := path
	if args.Follow {
		path = t.Disk.RealPath(path)
	}
	before, err := t.ReadUnlessFolder(ctx, path)
	if err != nil {
		return nil, err
	}
	lines := kit.Lines(before)
	if t.Disk.IsLink(path) { // the account may have aimed it at a secret, which must not be copied into its file
		lines = slices.DeleteFunc(lines, func(line string) bool {
			_, isKey := parseKeyLine(line)
			return !isKey
		})
	}
	if after := editKeys(lines, keys, args.State == "present", args.Exclusive); !slices.Equal(after, lines) {
		if !t.Check {
			if err := writeKeys(ctx, t, args, account, filepath.Dir(given), path, kit.JoinLines(after)); err != nil {
				return nil, kit.OSError(err)
			}
		}
		result["changed"], result["diff"] = true, kit.TextDiff(given, before, kit.JoinLines(after))
	}
	if args.Path != nil {
		t.DescribePath(ctx, result, given)
	}
	return result, nil
}

// writeKeys manages folder, which is that of the link if path is where one leads.
func writeKeys(ctx context.Context, t *kit.Task, args *authorizedKeyArgs, account sys.User, folder, path, text string) error {
	if err := t.Disk.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	// The account can make its .ssh a link, and must not get to own what that leads to.
	if args.ManageDir && (args.Follow || !t.Disk.IsLink(folder)) {
		if err := errors.Join(t.Disk.Lchown(t.Disk.RealPath(folder), account.UID, account.GID), t.Disk.Chmod(folder, 0o700)); err != nil {
			return err
		}
		t.Disk.RestoreLabel(folder) // under SELinux, sshd may read only folders of the policy's type for keys
	}
	options := kit.FileOptions{Mode: "0600"}
	if t.Disk.Account().UID == 0 {
		options.Owner, options.Group = strconv.Itoa(account.UID), strconv.Itoa(account.GID)
	}
	return options.Write(ctx, t, path, strings.NewReader(text), nil)
}
