// Package agent runs module calls on the machine that it is on.
//
// The agent is a long-lived process for one account. It serves frames on its standard input
// and output, and exits when that input and the calls under way have ended.
package agent

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// The first argument of a process that is to be an agent.
const (
	// ServeFlag is followed by a greeting. The agent prints that and its own CRC-32 in hex
	// on one line, and then serves frames. Given the public half of a wire.Seal after the greeting,
	// it adds its own to the line, and the frames are encrypted.
	ServeFlag = "--gplay-agent"
	// VisitFlag is ServeFlag for an agent that removes its own file, and the folder that was made for it.
	VisitFlag = "--gplay-agent-visit"
	childFlag = "--gplay-agent-child" // serves one isolated call
	localFlag = "--gplay-agent-local" // serves the local connection, as the controller's own account
	jobFlag   = "--gplay-agent-job"   // serves one call, and outlives its parent to finish it
)

// RunIfInvoked serves as the agent and exits, if the process was started to be one.
// A program that uses package remote calls it first in main, and its tests in TestMain.
func RunIfInvoked() {
	if len(os.Args) < 2 {
		return
	}
	var err error
	switch mode := os.Args[1]; {
	case mode == ServeFlag && len(os.Args) >= 3:
		err = serveAccount(os.Args[2], os.Args[3:])
	case mode == VisitFlag && len(os.Args) >= 3:
		err = visit(os.Args[2], os.Args[3:])
	case mode == childFlag:
		err = serve(&wire.Server{Handle: new(Host).runHere})
	case mode == localFlag:
		host := new(Host)
		err = serve(&wire.Server{Handle: host.Run})
		host.Close()
	case mode == jobFlag:
		err = serveJob()
	default:
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "gplay's agent:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// visit removes the file at once, as a task may make an image of the container. With no /proc,
// the agent needs it to start its children.
func visit(greeting string, peer []string) error {
	leave := func() {
		_ = os.Remove(os.Args[0])
		_ = os.Remove(filepath.Dir(os.Args[0]))
	}
	if executable() == os.Args[0] {
		defer leave()
	} else {
		leave()
	}
	return serveAccount(greeting, peer)
}

func serveAccount(greeting string, peer []string) error {
	// An unprivileged become user often may not enter the login user's home.
	for _, dir := range []string{".", os.Getenv("HOME"), os.TempDir(), "/"} {
		if usableDir(dir) && os.Chdir(dir) == nil {
			break
		}
	}
	host, settings := new(Host), watchLogin()
	defer host.Close()
	sys.StartedOnTerminal = term.IsTerminal(unix.Stdin)
	if err := greet(greeting, peer); err != nil {
		return err
	}
	return serve(&wire.Server{Handle: host.Run, Stale: settings.changed, Watch: func(paths []string) func() bool {
		return watchPaths(paths).changed
	}})
}

// The streams that carry frames.
var (
	input  io.Reader = os.Stdin
	output io.Writer = os.Stdout
)

func greet(greeting string, peer []string) error {
	line := greeting + " " + ownChecksum()
	if len(peer) > 0 {
		seal, err := wire.NewSeal()
		if err != nil {
			return err
		}
		if input, output, err = seal.Wrap(peer[0], input, output); err != nil {
			return err
		}
		line += " " + seal.Public()
	}
	fmt.Println(line)
	return nil
}

func usableDir(dir string) bool { return unix.Access(dir, unix.R_OK|unix.X_OK) == nil }

func serve(server *wire.Server) error {
	// These signals are caught rather than ignored, as programs would inherit the ignoring.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE, syscall.SIGINT)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return server.Serve(ctx, input, output)
}

// executable returns a path to this program, which on Linux holds even if its file is replaced.
func executable() string {
	const self = "/proc/self/exe"
	if _, err := os.Stat(self); err == nil && runtime.GOOS == "linux" {
		return self
	}
	if path, err := os.Executable(); err == nil {
		return path
	}
	return os.Args[0]
}

// ownChecksum lets the controller notice a damaged cache, at a fraction of the cost of sha256sum.
// Mapping the file takes a third of the time of reading it. A failure gives a wrong sum, as it should.
func ownChecksum() string {
	var sum uint32
	if file, err := os.Open(executable()); err == nil {
		defer file.Close()
		size, _ := file.Seek(0, io.SeekEnd)
		if program, err := unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ, unix.MAP_PRIVATE); err == nil {
			sum = crc32.ChecksumIEEE(program)
			_ = unix.Munmap(program)
		}
	}
	return fmt.Sprintf("%08x", sum)
}
