package remote

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/transport"
	"github.com/gplay-project/gplay/internal/host/wire"
)

// Once a command has ended, its output is awaited until it pauses this long: a daemon may hold it open.
const orphanedOutputWait = time.Second

// Raw implements Runner.
func (p *Pool) Raw(ctx context.Context, to Target, command string) (RawResult, error) {
	p.leaveFolders(to.Login)
	return withinLimit(ctx, to.Login, func(ctx context.Context) (RawResult, error) { return p.raw(ctx, to.normalized(), command) })
}

func (p *Pool) raw(ctx context.Context, to Target, command string) (result RawResult, err error) {
	h := p.host(to.Login)
	merges := to.UseTTY
	if merges && to.Become.Method == "" {
		if merges, err = h.hasBourneShell(ctx); err != nil {
			return RawResult{}, explainStop(err, stoppedBeforeTask)
		}
	}
	link, err := h.connectInTurn(ctx)
	if err != nil {
		return RawResult{}, explainStop(err, stoppedBeforeTask)
	}
	defer h.disconnect(link)
	if p.options.OnRoundTrip != nil {
		p.options.OnRoundTrip()
	}
	if merges {
		command = mergeOutput + command
	}
	tty := merges && to.Become.Method == "" && h.sudoNeedsTerminal(ctx, link, command)
	switch {
	case ctx.Err() != nil:
		return RawResult{}, explainStop(ctx.Err(), stoppedBeforeTask)
	case to.Become.Method != "":
		result, err = h.runBecoming(ctx, link, to.Become, command)
	case tty:
		result, err = h.runPlainly(ctx, link, transport.Command{Line: onTerminal + command, TTY: true})
	default:
		result, err = h.runPlainly(ctx, link, transport.Command{Line: command})
	}
	if to.UseTTY {
		result = result.asOnTerminal()
	}
	return result, err
}

func (h *host) connectInTurn(ctx context.Context) (*connection, error) {
	if err := h.takeTurn(ctx); err != nil {
		return nil, err
	}
	defer h.endTurn()
	return h.connect(ctx)
}

func (h *host) runPlainly(ctx context.Context, link transport.Conn, command transport.Command) (RawResult, error) {
	var stderr capture
	command.Stderr = &stderr
	process, err := link.Start(ctx, command)
	if err != nil {
		return RawResult{}, explainStop(h.connectFailure(ctx, err), stoppedDuringTask)
	}
	if !command.TTY {
		process.Stdin.Close()
	}
	return collect(ctx, process, process.Stdout, &stderr)
}

func (h *host) runBecoming(ctx context.Context, link transport.Conn, become Become, command string) (RawResult, error) {
	mark := newMark()
	script := func(tty bool) string {
		if tty {
			return fmt.Sprintf("%sm=%s; echo ${m}:begin; %s", onTerminal, mark, command)
		}
		return fmt.Sprintf("exec </dev/null; m=%s; echo ${m}:begin; echo ${m}: >&2; %s", mark, command)
	}
	var stderr capture
	sh, err := h.startShell(ctx, link, become, mark, script, &stderr)
	if err != nil {
		return RawResult{}, explainStop(err, stoppedDuringTask)
	}
	result, err := collect(ctx, sh.Process, sh.stdout, &stderr)
	_, result.Stderr, _ = strings.Cut(result.Stderr, mark+":\n") // what came before is the become program's
	return result, err
}

func collect(ctx context.Context, process *transport.Process, output io.Reader, stderr *capture) (RawResult, error) {
	var stdout capture
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		_, _ = io.Copy(&stdout, output) // Wait reports a broken connection
	}()
	select {
	case <-process.Exited():
		defer process.Close()
	case <-ctx.Done():
		if !wire.Stops(ctx) {
			go func() { <-process.Exited(); process.Close() }()
			return RawResult{}, wire.ErrLeftRunning
		}
		process.Close()
		return RawResult{}, explainStop(ctx.Err(), stoppedDuringTask)
	}
	for size := -1; size != stdout.size(); {
		if size = stdout.size(); sys.Await(orphanedOutputWait, copied) {
			break
		}
	}
	status, err := process.Wait()
	if err != nil {
		return RawResult{}, lostDuringTask(err.Error())
	}
	if stdout.size() > sys.MaxOutput || stderr.size() > sys.MaxOutput {
		return RawResult{}, sys.ErrTooMuchOutput
	}
	result := RawResult{Stdout: stdout.String(), Stderr: stderr.String(), Status: status}
	return result, checkLines(result.Stdout, result.Stderr)
}

// capture is a buffer that is safe for concurrent use, and stops growing past sys.MaxOutput.
type capture struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.buf.Len() <= sys.MaxOutput {
		c.buf.Write(p)
	}
	return len(p), nil
}

func (c *capture) size() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.buf.Len()
}

func (c *capture) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.buf.String()
}
