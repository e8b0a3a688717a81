package remote

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/host/agent"
	"github.com/gplay-project/gplay/internal/host/agentbin"
	"github.com/gplay-project/gplay/internal/host/transport"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

// uploadWait is generous, as keep-alives notice a dead link long before.
const uploadWait = 20 * time.Minute

//go:embed bootstrap.sh
var bootstrapSource string

var bootstrapLine = sync.OnceValue(func() string {
	var statements []string
	for line := range strings.Lines(bootstrapSource) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			statements = append(statements, line)
		}
	}
	return strings.Join(statements, " ")
})

// bootstrap is the starting of one agent, over as many attempts as it takes.
type bootstrap struct {
	login    Login
	mark     string
	seal     *wire.Seal // nil if the stream passes through no become program
	fresh    bool       // the cached copy did not work
	noZstd   bool       // an upload failed with it, and its earliest releases read another format
	skip     []string   // the numbers of the places where an upload did not work
	problems []string

	// Of the current attempt.
	program  *agentbin.Agent
	upload   *upload
	uploadTo string
}

// errRetry says that an attempt failed in a way that the next one will avoid.
var errRetry = errors.New("try again")

func (h *host) startAgent(ctx context.Context, link transport.Conn, become Become) (*shell, error) {
	b := &bootstrap{login: h.login}
	if become.Method != "" {
		var err error
		if b.seal, err = wire.NewSeal(); err != nil {
			return nil, err
		}
	}
	for {
		b.mark, b.program, b.upload, b.uploadTo = newMark(), nil, nil, ""
		sh, err := h.startShell(ctx, link, become, b.mark, b.script, io.Discard)
		if err != nil {
			return nil, err
		}
		if err = b.converse(ctx, sh); err == nil {
			return sh, nil
		}
		sh.Close()
		if !errors.Is(err, errRetry) {
			return nil, err
		}
	}
}

func (b *bootstrap) script(tty bool) string {
	var s strings.Builder
	fmt.Fprintf(&s, `m=%s; installed=%s; skip="%s"; fresh=`, b.mark, installedAgents, strings.Join(b.skip, " "))
	if b.fresh {
		s.WriteString("yes")
	}
	if s.WriteString("; visit="); b.login.Container.Kind.MakesImages() {
		s.WriteString(agent.VisitFlag)
	}
	more := ""
	if b.seal != nil {
		more = " " + b.seal.Public()
	}
	if s.WriteString("; "); tty {
		s.WriteString("stty raw -echo -iexten; ")
		more += " 2>/dev/null" // it would land among the frames
	}
	fmt.Fprintf(&s, `echo "${m}:begin"; run() { exec "${1}" "${2:-%s}" "${m}:ready"%s; }; `, agent.ServeFlag, more)
	if self, err := os.Executable(); err == nil && b.login.Local && !b.fresh {
		fmt.Fprintf(&s, `[ -x %[1]s ] && run %[1]s; `, shlex.Quote(self))
	}
	s.WriteString(`known() { case "${1}" in `)
	for _, machine := range agentbin.Machines {
		if program := agentbin.Embedded(machine.Platform); program != nil && !b.login.Local {
			fmt.Fprintf(&s, `"%s") echo %s ;; `, machine.Uname, program.Hash)
		}
	}
	s.WriteString(`*) ;; esac; }; set -- "${HOME}" `)
	if tmp := b.login.RemoteTmp; strings.HasPrefix(tmp, "/") {
		s.WriteString(shlex.Quote(tmp) + " ")
	}
	if b.login.SystemTmp == "" {
		s.WriteString(`/var/tmp "${TMPDIR:-/tmp}"`)
	} else {
		s.WriteString(shlex.Join(strings.Split(b.login.SystemTmp, "\n")))
	}
	s.WriteString(` "${XDG_RUNTIME_DIR}" /dev/shm /run /var/lib; `)
	return s.String() + bootstrapLine()
}

// converse follows the script until the agent is ready.
func (b *bootstrap) converse(ctx context.Context, sh *shell) error {
	const longestConversation = 4 // apart from the upload
	for turns := 0; turns < longestConversation; turns++ {
		words, err := sh.next(ctx)
		if ended, hasEnded := errors.AsType[*endedError](err); hasEnded {
			return b.failed(ended.Error())
		} else if err != nil {
			return err
		}
		switch words[0] {
		case "which":
			if err = b.choose(words[1:]); err == nil {
				_, _ = io.WriteString(sh.Stdin, b.program.Hash+"\n") // a failure shows as the end of the output
			}
		case "cached":
			err = b.choose(words[1:])
		case "send":
			if err = b.choose(words[3:]); err == nil {
				b.startUpload(sh, words[1], strings.Split(words[2], ","))
			}
		case "more":
			if b.upload != nil && b.upload.sendPart(sh.Stdin, "") {
				turns--
			}
		case "ready":
			if b.program != nil && words[1] != b.program.CRC() {
				return b.failed("its file is damaged")
			}
			return b.openStream(sh, words[2])
		case "denied":
			return b.giveUp(policyAdvice(words[1]))
		case "nowhere":
			return b.giveUp("no directory there can hold a program for this user. Make the home directory or /var/tmp " +
				"writable and executable, or set ansible_remote_tmp to a directory that is")
		}
		if err != nil {
			return err
		}
	}
	return b.giveUp("the host's answers make no sense")
}

// openStream prepares the shell's streams for frames, given the agent's half of the seal.
func (b *bootstrap) openStream(sh *shell, peer string) error {
	if b.seal == nil {
		sh.frames = sh.Stdin
		return nil
	}
	in, out, err := b.seal.Wrap(peer, sh.stdout, sh.Stdin)
	if err != nil {
		return b.failed("its greeting has no key")
	}
	sh.stdout, sh.frames = bufio.NewReader(in), out
	return nil
}

func (b *bootstrap) startUpload(sh *shell, place string, tools []string) {
	if b.noZstd {
		tools = slices.DeleteFunc(tools, func(tool string) bool { return tool == "zstd" })
	}
	b.upload, b.uploadTo, sh.wait = newUpload(b.program, tools), place, uploadWait
	b.upload.sendPart(sh.Stdin, fmt.Sprintln(b.program.Size(), b.upload.unpacker))
}

// choose finds the agent for the words of "uname -sm".
func (b *bootstrap) choose(words []string) (err error) {
	if b.login.Local {
		b.program, err = agentbin.Self()
		return err
	}
	uname := strings.TrimSpace(strings.Join(words, " "))
	for _, machine := range agentbin.Machines {
		if machine.Uname == uname {
			b.program, err = agentbin.For(machine.Platform)
			return err
		}
	}
	return fmt.Errorf("gplay has no agent for the host's platform, %q, so only raw tasks can run there", uname)
}

// failed decides what the next attempt does differently.
func (b *bootstrap) failed(problem string) error {
	const maxPlaces = 8
	b.problems = append(b.problems, problem)
	switch {
	case b.upload != nil && strings.HasPrefix(b.upload.unpacker, "zstd"):
		b.noZstd = true
	case b.uploadTo != "" && len(b.skip) < maxPlaces && strings.Trim(b.uploadTo, "0123456789") == "":
		b.skip = append(b.skip, b.uploadTo)
	case !b.fresh:
		b.fresh = true
	default:
		return b.giveUp("it does not run")
	}
	return errRetry
}

func (b *bootstrap) giveUp(reason string) error {
	if len(b.problems) > 0 {
		reason += ". At the first attempt, " + b.problems[0]
	}
	return &UnreachableError{errors.New("Failed to start gplay's agent on the host: " + reason)}
}

// installedAgents is where a host's administrator may put the agent, which is then not uploaded.
const installedAgents = "/usr/local/libexec/gplay"

// policyAdvice words fapolicyd's refusal. Its stock rules let root run a new program, but nobody else.
func policyAdvice(hash string) string {
	return fmt.Sprintf("fapolicyd is running there, and does not let this user run a program that it does not trust. "+
		"Run one task with become, which leaves the agent in root's ~/.gplay. Then the host's administrator can trust it: "+
		"install -D -m 755 ~root/.gplay/agent-%[1]s %[2]s/agent-%[1]s && "+
		"fapolicyd-cli --file add %[2]s/agent-%[1]s --trust-file gplay && fapolicyd-cli --update", hash, installedAgents)
}
