package files

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type synchronizeArgs struct {
	Src           string   `arg:"src,required" doc:"What to copy. With a trailing slash, a directory's contents are copied without it."`
	Dest          string   `arg:"dest,required" doc:"Where it goes."`
	Mode          string   `arg:"mode,choices=pull|push,default=push" doc:"push copies from the controller, or the delegate, to the host; pull the other way."`
	Archive       bool     `arg:"archive,default=true" doc:"Turn on recursive, links, perms, times, owner and group, and copy devices."`
	Recursive     *bool    `arg:"recursive" doc:"Enter directories. The default is archive."`
	Links         *bool    `arg:"links" doc:"Copy links as links. The default is archive."`
	Perms         *bool    `arg:"perms" doc:"Keep permissions. The default is archive."`
	Times         *bool    `arg:"times" doc:"Keep modification times. The default is archive."`
	Owner         *bool    `arg:"owner" doc:"Keep owners. The default is archive."`
	Group         *bool    `arg:"group" doc:"Keep groups. The default is archive."`
	CopyLinks     bool     `arg:"copy_links" doc:"Copy what links lead to."`
	Dirs          bool     `arg:"dirs" doc:"Copy directories without entering them."`
	Delete        bool     `arg:"delete" doc:"Afterwards, remove from dest what src does not have."`
	ExistingOnly  bool     `arg:"existing_only" doc:"Make no new files."`
	Checksum      bool     `arg:"checksum" doc:"Compare files by checksum and not by size and time."`
	Compress      bool     `arg:"compress,default=true" doc:"Compress on the way."`
	DelayUpdates  bool     `arg:"delay_updates,default=true" doc:"Put all the files in place at the end."`
	Partial       bool     `arg:"partial" doc:"Keep a file whose transfer was cut short."`
	LinkDest      []string `arg:"link_dest" doc:"Folders whose equal files are hard-linked and not copied."`
	RsyncOpts     []string `arg:"rsync_opts" doc:"More options for rsync, quoted as on a command line."`
	RsyncPath     string   `arg:"rsync_path" doc:"The rsync command on the other side. With become, the default runs it under sudo."`
	RsyncTimeout  int      `arg:"rsync_timeout" doc:"How many seconds of silence end the transfer."`
	DestPort      int      `arg:"dest_port" doc:"The SSH port. The default is the host's."`
	PrivateKey    string   `arg:"private_key" doc:"The SSH key. The default is the host's."`
	SetRemoteUser bool     `arg:"set_remote_user,default=true" doc:"Log in as the host's user, and do not leave that to the SSH configuration."`
	UseSSHArgs    bool     `arg:"use_ssh_args" doc:"Pass the host's ssh_args, ssh_common_args and ssh_extra_args to ssh."`
	Multiplexing  bool     `arg:"ssh_connection_multiplexing" doc:"Let ssh use a shared connection."`
	VerifyHost    bool     `arg:"verify_host" doc:"Check the host's key against the known_hosts of rsync's side. Otherwise the keys that the controller knows for it are used, if any."`

	Peer     string `arg:"_peer" doc:"[user@]host of the other side; empty if both paths are on this machine."`
	Shell    string `arg:"_shell" doc:"The command that takes the place of ssh, for a container."`
	SSHArgs  string `arg:"_ssh_args" doc:"The host's SSH arguments."`
	Password string `arg:"_password,nolog" doc:"The host's SSH password, which needs sshpass."`
	HostKeys string `arg:"_host_keys" doc:"The known_hosts lines for the other side."`
	Rsync    string `arg:"_local_rsync_path,default=rsync" doc:"The rsync program on this side."`
}

func synchronizeModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:      "ansible.posix.synchronize",
		Summary:   "Copies a tree with rsync, which both sides need.",
		Returns:   []string{"cmd", "rc", "stdout_lines"},
		Traits:    spec.WritesController,
		Imitation: spec.AsSync,
		LoggedAs:  "ansible.posix.synchronize",
	}, runSynchronize)
}

// itemMarker starts each line in which rsync reports a file.
const itemMarker = "<<CHANGED>>"

// actsInDryRun reports whether rsync's --dry-run would not hold everything back, as with "mkdir -p DIR && rsync".
func (args *synchronizeArgs) actsInDryRun() bool {
	options := strings.Join(args.RsyncOpts, " ")
	return len(shlex.Programs(args.RsyncPath)) > 1 || slices.ContainsFunc([]string{"--rsync-path", "--log-file", "write-batch"}, func(option string) bool {
		return strings.Contains(options, option)
	})
}

func runSynchronize(ctx context.Context, t *kit.Task, args *synchronizeArgs) (kit.Result, error) {
	if t.Over != nil && args.actsInDryRun() {
		t.Over.Decline()
		return kit.Result{"skipped": true}, nil
	}
	knownHosts := ""
	if args.HostKeys != "" {
		path, remove, err := sys.WriteProgram("known_hosts", strings.NewReader(args.HostKeys))
		if err != nil {
			return nil, err
		}
		defer remove()
		knownHosts = path
	}
	argv, err := args.commandLine(t, knownHosts)
	if err != nil {
		return nil, err
	}
	command := t.Command(argv...)
	if args.Password != "" {
		command.Env = command.Env.With("SSHPASS=" + args.Password)
	}
	outcome, err := sys.Run(ctx, command)
	if err != nil {
		return nil, kit.OSError(err)
	}
	result := kit.Result{"cmd": shlex.Join(argv), "rc": outcome.Status}
	if outcome.Status != 0 {
		return result, kit.Failf("%s", outcome.Stderr)
	}
	lines := strings.FieldsFunc(outcome.Stdout, func(r rune) bool { return r == '\n' })
	result["changed"] = slices.ContainsFunc(lines, func(line string) bool {
		// With link_dest, rsync also reports the files that it left alone, under a dot.
		return strings.HasPrefix(line, itemMarker) && (len(args.LinkDest) == 0 || !strings.HasPrefix(line, itemMarker+"."))
	})
	report := strings.ReplaceAll(outcome.Stdout, itemMarker, "")
	result["msg"], result["diff"] = report, map[string]any{"prepared": report}
	result["stdout_lines"] = strings.FieldsFunc(report, func(r rune) bool { return r == '\n' })
	return result, nil
}

func (args *synchronizeArgs) commandLine(t *kit.Task, knownHosts string) (argv []string, err error) {
	src, dest := args.Src, args.Dest
	here, there := &src, &dest
	if args.Mode == "pull" {
		here, there = there, here
	}
	*here = localOperand(t, *here)
	if args.Peer == "" || isRsyncURL(*there) {
		*there = localOperand(t, *there)
	} else {
		*there = args.Peer + ":" + *there
	}
	if strings.HasPrefix(args.Peer, "-") {
		return nil, kit.Failf("%q is not a host that rsync can be given", args.Peer)
	}
	rsync, err := t.Require(args.Rsync)
	if err != nil {
		return nil, err
	}
	argv = append([]string{rsync}, args.transferOptions(t)...)
	if !isRsyncURL(src) && !isRsyncURL(dest) && (args.Peer != "" || strings.Contains(src+dest, ":")) {
		shell, err := args.remoteShell(t, knownHosts)
		if err != nil {
			return nil, err
		}
		argv = append(argv, "--rsh="+shlex.Join(shell))
	}
	for _, folder := range args.LinkDest {
		if folder, err = filepath.Abs(t.Path(folder)); err != nil {
			return nil, err
		}
		if sys.Within(folder, filepath.Dir(dest)) {
			return nil, kit.Failf("Hardlinking into a subdirectory of the source would cause recursion. %s and %s", folder, dest)
		}
		argv = append(argv, "-H", "-vv", "--link-dest="+folder)
	}
	// The options are read as a command line, so one may hold several words, or quotes.
	options, err := shlex.Split(strings.Join(args.RsyncOpts, " "))
	if err != nil {
		return nil, kit.Failf("rsync_opts cannot be split into words: %v", err)
	}
	options = value.Map(options, t.Environ.ExpandPath)
	return slices.Concat(argv, options, []string{"--out-format=" + itemMarker + "%i %n%L", src, dest}), nil
}

func isRsyncURL(path string) bool { return strings.HasPrefix(path, "rsync://") }

// localOperand leaves alone what the task itself wrote as host:path.
func localOperand(t *kit.Task, path string) string {
	if host, _, found := strings.Cut(path, ":"); found && !strings.Contains(host, "/") {
		return kit.Operand(path)
	}
	return kit.Operand(t.Path(path))
}

func (args *synchronizeArgs) transferOptions(t *kit.Task) (options []string) {
	add := func(wanted bool, option ...string) {
		if wanted {
			options = append(options, option...)
		}
	}
	add(args.DelayUpdates, "--delay-updates", "-F")
	add(args.Compress, "--compress")
	add(args.RsyncTimeout > 0, "--timeout="+strconv.Itoa(args.RsyncTimeout))
	add(t.Check, "--dry-run")
	add(args.Delete, "--delete-after")
	add(args.ExistingOnly, "--existing")
	add(args.Checksum, "--checksum")
	add(args.Archive, "--archive")
	for i, given := range []*bool{args.Recursive, args.Links, args.Perms, args.Times, args.Owner, args.Group} {
		name := [...]string{"recursive", "links", "perms", "times", "owner", "group"}[i]
		add(given != nil && *given && !args.Archive, "--"+name)
		add(given != nil && !*given && args.Archive, "--no-"+name)
	}
	add(args.CopyLinks, "--copy-links")
	add(args.Dirs, "--dirs")
	add(args.Partial, "--partial")
	add(args.RsyncPath != "", "--rsync-path="+args.RsyncPath)
	return options
}

func (args *synchronizeArgs) remoteShell(t *kit.Task, knownHosts string) (shell []string, err error) {
	if args.Shell != "" {
		return shlex.Split(args.Shell)
	}
	if args.Password != "" {
		if shell = []string{t.Which("sshpass"), "-e"}; shell[0] == "" {
			return nil, kit.Failf("to use rsync connection with passwords, you must install the sshpass program")
		}
	}
	shell = append(shell, cmp.Or(t.Which("ssh"), "ssh"))
	if !args.Multiplexing {
		shell = append(shell, "-S", "none")
	}
	if args.PrivateKey != "" {
		shell = append(shell, "-i", t.Path(args.PrivateKey))
	}
	if args.DestPort != 0 {
		shell = append(shell, "-o", "Port="+strconv.Itoa(args.DestPort))
	}
	if knownHosts != "" {
		shell = append(shell, "-o", "StrictHostKeyChecking=yes", "-o", "UserKnownHostsFile="+knownHosts, "-o", "GlobalKnownHostsFile=/dev/null")
	} else if !args.VerifyHost {
		shell = append(shell, "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null")
	}
	more, err := shlex.Split(args.SSHArgs)
	return append(shell, more...), err
}
