package transport

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

// ContainerKind is a connection that enters its host through a program on this machine, by its name in Ansible.
type ContainerKind string

// The kinds.
const (
	Docker  ContainerKind = "community.docker.docker"
	Podman  ContainerKind = "containers.podman.podman"
	Buildah ContainerKind = "containers.podman.buildah"
	Kubectl ContainerKind = "kubernetes.core.kubectl"
	Chroot  ContainerKind = "community.general.chroot"
	Incus   ContainerKind = "community.general.incus"
	LXD     ContainerKind = "community.general.lxd"
)

// IsFolder reports whether the host is only files on this machine, which a task here may unmount or pack.
func (k ContainerKind) IsFolder() bool { return k == Chroot || k == Buildah }

// MakesImages reports whether the host's files commonly become an image, in which nothing of gplay's belongs.
func (k ContainerKind) MakesImages() bool { return k.IsFolder() || k == Docker || k == Podman }

// Container says how to enter one. Login.Address names it, and Login.User is the account in it.
// Login.Password and Login.Key repeat the secrets among its flags, so that they are never shown.
type Container struct {
	Kind    ContainerKind // empty for a host that is no container
	Program string
	// Flags come before the program's subcommand, and ExecFlags after it.
	Flags, ExecFlags Words
	Environ          Words // NAME=value, for the program itself
	// Through is a command in the container that runs the rest: as words, or as one if it ends in -c.
	Through    Words
	Shell      string
	Kubeconfig string        // the text of one, for kubectl
	NeedsRoot  bool          // on this machine
	Limit      time.Duration // on each call; zero means none
}

// Words is a list in a form that can be compared.
type Words string

// Add appends words, in which a command line allows no NUL.
func (w *Words) Add(words ...string) {
	for _, word := range words {
		*w += Words(word + "\x00")
	}
}

// AddFlag appends a flag and its value, unless that is empty.
func (w *Words) AddFlag(flag, value string) {
	if value != "" {
		w.Add(flag, value)
	}
}

// List returns the words.
func (w Words) List() []string {
	words := strings.Split(string(w), "\x00")
	return words[:len(words)-1]
}

// Entry returns the command that runs, in the container, the words that are added to it.
func (l Login) Entry() ([]string, error) {
	c := l.Container
	if l.Address == "" || strings.HasPrefix(l.Address, "-") {
		return nil, fmt.Errorf("%q is not a name that %s can be given", l.Address, c.Program)
	}
	program, flags := append([]string{c.Program}, c.Flags.List()...), c.ExecFlags.List()
	if l.User != "" && (c.Kind == Docker || c.Kind == Podman || c.Kind == Buildah) {
		flags = append(flags, "--user", l.User)
	}
	switch c.Kind {
	case Docker:
		return slices.Concat(program, []string{"exec", "-i"}, flags, []string{l.Address}), nil
	case Podman: // which watches for those keys even with no terminal
		return slices.Concat(program, []string{"exec", "-i", "--detach-keys="}, flags, []string{l.Address}), nil
	case Buildah:
		return slices.Concat(program, []string{"run"}, flags, []string{"--", l.Address}), nil
	case Kubectl:
		return slices.Concat(program, []string{"exec", "-i", l.Address}, flags, []string{"--"}), nil
	case Incus, LXD:
		return append(program, "exec", l.Address, "--"), nil
	}
	return append(program, l.Address), nil
}

// entered is a container's first line of output. Without it, the program's own failure would pass for the command's.
const entered = "gplay-entered"

// enterWait is added to the timeout for connecting, as a busy engine takes long to start a process.
const enterWait = time.Minute

// container runs its program once for each command, which means once for each agent. As in Ansible, it gives no terminal.
type container struct {
	login            Login
	entry            []string
	env              sys.Environ
	removeKubeconfig func() // nil if none was written
}

// Enter returns the connection to a container. An error is a fault of this machine or of the
// settings, as the container is first tried by Start.
func Enter(to Endpoint) (Conn, error) {
	c := &container{login: to.Login, env: to.Environ.OrProcess().With(to.Container.Environ.List()...)}
	settings := &c.login.Container
	if settings.NeedsRoot && os.Geteuid() != 0 {
		return nil, errors.New("the chroot connection needs gplay to run as root, unless ansible_chroot_disable_root_check is set")
	}
	if settings.Program = c.env.LookPath(settings.Program, "/usr/sbin", "/sbin"); settings.Program == "" {
		return nil, fmt.Errorf("%s command not found in PATH", to.Container.Program)
	}
	if settings.Kubeconfig != "" {
		path, remove, err := sys.WriteProgram("kubeconfig", strings.NewReader(settings.Kubeconfig))
		if err != nil {
			return nil, err
		}
		c.removeKubeconfig = remove
		settings.Flags.Add("--kubeconfig", path)
	}
	var err error
	if c.entry, err = c.login.Entry(); err != nil {
		c.Close()
		return nil, err
	}
	shown := slices.Clone(c.entry)
	for i, word := range shown {
		if word != "" && (word == to.Password || word == to.Key) {
			shown[i] = "********"
		}
	}
	to.trace("entering with %s", shlex.Join(shown))
	return c, nil
}

func (*container) Alive(context.Context) bool { return true }

func (c *container) Close() {
	if c.removeKubeconfig != nil {
		c.removeKubeconfig()
	}
}

func (c *container) Start(ctx context.Context, command Command) (*Process, error) {
	// The command has a line of its own, so that the mark is printed even if the shell cannot parse it.
	shell := []string{c.login.Container.Shell, "-c", "echo " + entered + "\n" + command.Line}
	through := c.login.Container.Through.List()
	if len(through) > 0 && through[len(through)-1] == "-c" {
		shell = []string{"exec " + shlex.Join(shell)}
	}
	cmd := exec.Command(c.entry[0], slices.Concat(c.entry[1:], through, shell)...)
	said := &Tail{}
	cmd.Env, cmd.Stderr = c.env, io.MultiWriter(said, command.Stderr)
	// With no terminal, the program is spared the user's first Ctrl-C, and sudo in a chroot cannot ask there.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	process, err := startPiped(cmd)
	if err != nil {
		return nil, err
	}
	if err := c.awaitEntry(ctx, process, said); err != nil {
		process.Close()
		return nil, err
	}
	return process, nil
}

// awaitEntry reads the process's output as far as the mark.
func (c *container) awaitEntry(ctx context.Context, process *Process, said *Tail) error {
	stdout := bufio.NewReader(process.Stdout)
	process.Stdout = stdout
	outcome := make(chan error, 1)
	go func() {
		for {
			line, err := stdout.ReadString('\n')
			if strings.HasSuffix(line, entered+"\n") {
				outcome <- nil
				return
			}
			if _, _ = io.WriteString(said, line); err != nil {
				status, _ := process.Wait()
				outcome <- fmt.Errorf("it ended with status %d: %s", status, said)
				return
			}
		}
	}()
	limit := c.login.Timeout + enterWait
	select {
	case err := <-outcome:
		return err
	case <-time.After(limit):
		return errors.New(strings.TrimSpace(fmt.Sprintf("it started nothing within %v. %s", limit, said)))
	case <-ctx.Done():
		return ctx.Err()
	}
}
