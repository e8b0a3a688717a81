package remote

import (
	"context"
	"strings"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/transport"
)

// Ansible runs a raw command on a terminal, whose hang-up would kill it. gplay gives the same
// output with none, and asks for one only where sudo insists.
const (
	// askBourneShell prints "bourne" only in a shell that understands the prefixes below.
	askBourneShell = `echo "${0:+bour}ne"`
	mergeOutput    = "exec 2>&1; "
	onTerminal     = sys.SafeTerminal + " -onlcr; exec </dev/null; "
)

// hasBourneShell is false for csh and fish, and for what is no Unix. A host is asked once.
func (h *host) hasBourneShell(ctx context.Context) (bool, error) {
	if known := h.bourneShell.Load(); known != nil {
		return *known, nil
	}
	link, err := h.connectInTurn(ctx)
	if err != nil {
		return false, err
	}
	defer h.disconnect(link)
	answer, err := h.runPlainly(ctx, link, transport.Command{Line: askBourneShell})
	if err != nil && ctx.Err() != nil {
		return false, ctx.Err()
	} else if err != nil {
		h.reset()
		return false, nil // the command itself will show what is wrong
	}
	bourne := strings.Contains(answer.Stdout, "bourne")
	if h.bourneShell.Store(&bourne); !bourne {
		h.reset() // a network device may hang up after one command
	}
	return bourne, nil
}

// sudoNeedsTerminal reports whether a raw command may run a sudo that has requiretty.
func (h *host) sudoNeedsTerminal(ctx context.Context, link transport.Conn, command string) bool {
	if !sys.MentionsSudo(command) {
		return false
	}
	answer, err := h.runPlainly(ctx, link, transport.Command{Line: sys.AskRequireTTY}) // a task may have changed sudoers
	return err == nil && answer.Status == 0
}

// asOnTerminal returns output as a terminal gives it.
func (r RawResult) asOnTerminal() RawResult {
	return RawResult{Stdout: strings.ReplaceAll(r.Stderr+r.Stdout, "\n", "\r\n"), Status: r.Status}
}
