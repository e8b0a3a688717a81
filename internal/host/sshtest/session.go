package sshtest

import (
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/crypto/ssh"

	"github.com/gplay-project/gplay/internal/base/sys"
)

func (s *Server) session(offer ssh.NewChannel) {
	channel, requests, err := offer.Accept()
	if err != nil {
		return
	}
	env, terminal := sys.Environ{"PATH=" + os.Getenv("PATH"), "HOME=" + s.Home}.With(s.options.Env...), false
	hangUp := func() {}
	defer func() { hangUp() }()
	for request := range requests {
		var text struct{ First string }
		var pair struct{ Name, Value string }
		ok := true
		switch {
		case request.Type == "pty-req":
			terminal = true
		case request.Type == "env" && ssh.Unmarshal(request.Payload, &pair) == nil:
			env = env.With(pair.Name + "=" + pair.Value)
		case request.Type == "exec" && ssh.Unmarshal(request.Payload, &text) == nil:
			s.Commands.Add(1)
			_ = request.Reply(true, nil)
			cmd := exec.Command("/bin/sh", "-c", s.options.LoginScript+"\n"+text.First)
			cmd.Dir, cmd.Env = s.Home, env
			hangUp = s.run(cmd, channel, terminal)
			continue
		default:
			ok = false
		}
		_ = request.Reply(ok, nil)
	}
}

// run starts a command. As with sshd, hanging up closes its streams and kills nothing.
func (s *Server) run(cmd *exec.Cmd, channel ssh.Channel, terminal bool) (hangUp func()) {
	var (
		stdin          io.WriteCloser
		stdout, stderr io.ReadCloser
		err            error
	)
	if terminal {
		var master *os.File
		master, err = pty.Start(cmd)
		stdin, stdout = master, master
	} else {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		stdin, _ = cmd.StdinPipe()
		stdout, _ = cmd.StdoutPipe()
		stderr, _ = cmd.StderrPipe()
		err = cmd.Start()
	}
	if err != nil {
		channel.Close()
		return func() {}
	}
	go func() {
		if _, _ = io.Copy(stdin, channel); !terminal {
			stdin.Close()
		}
	}()
	var copying sync.WaitGroup
	copying.Go(func() { _, _ = io.Copy(channel, stdout) })
	if stderr != nil {
		copying.Go(func() { _, _ = io.Copy(channel.Stderr(), stderr) })
	}
	s.running.Go(func() {
		defer channel.Close()
		if state, err := cmd.Process.Wait(); err == nil {
			_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{uint32(uint8(state.ExitCode()))}))
		}
		copying.Wait()
	})
	return func() {
		if terminal {
			_ = cmd.Process.Signal(syscall.SIGHUP) // a blocked read keeps the terminal from closing
		} else {
			stderr.Close()
		}
		stdin.Close()
		stdout.Close()
	}
}
