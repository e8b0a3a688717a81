package remote

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/transport"
)

const (
	maxRawOutput = 256 << 20
	// Once a command has ended, its output is awaited until it pauses this long: a daemon may hold it open.
	orphanedOutputWait = time.Second
)

// Raw implements Runner.
func (p *Pool) Raw(ctx context.Context, to Target, command string) (RawResult, error) {
	to = to.normalized()
	h := p.host(to.Login)
	if err := h.takeTurn(ctx); err != nil {
		return RawResult{}, explainStop(err, stoppedBeforeTask)
	}
	link, err := h.connect(ctx)
	h.endTurn()
	if err != nil {
		return RawResult{}, explainStop(err, stoppedBeforeTask)
	}
	defer h.disconnect(link)
	if p.options.OnRoundTrip != nil {
		p.options.OnRoundTrip()
	}

	var stderr capture
	if to.Become.Method == "" {
		process, err := link.Start(ctx, transport.Command{Line: command, Stderr: &stderr})
		if err != nil {
			return RawResult{}, explainStop(connectFailure(ctx, err), stoppedDuringTask)
		}
		process.Stdin.Close()
		return collect(ctx, process, process.Stdout, &stderr)
	}
	mark := newMark()
	script := func(tty bool) string {
		if tty {
			return fmt.Sprintf("stty -onlcr; exec </dev/null; m=%s; echo ${m}:begin; %s", mark, command)
		}
		return fmt.Sprintf("exec </dev/null; m=%s; echo ${m}:begin; echo ${m}: >&2; %s", mark, command)
	}
	sh, err := h.startShell(ctx, link, to.Become, mark, script, &stderr)
	if err != nil {
		return RawResult{}, explainStop(err, stoppedDuringTask)
	}
	result, err := collect(ctx, sh.Process, sh.stdout, &stderr)
	_, result.Stderr, _ = strings.Cut(result.Stderr, mark+":\n") // what came before is the become program's
	return result, err
}

func collect(ctx context.Context, process *transport.Process, output io.Reader, stderr *capture) (RawResult, error) {
	defer process.Close()
	var stdout capture
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		_, _ = io.Copy(&stdout, output) // Wait reports a broken connection
	}()
	select {
	case <-process.Exited():
	case <-ctx.Done():
		return RawResult{}, explainStop(ctx.Err(), stoppedDuringTask)
	}
	for size := -1; size != stdout.size(); {
		if size = stdout.size(); within(orphanedOutputWait, copied) {
			break
		}
	}
	status, err := process.Wait()
	if err != nil {
		return RawResult{}, lostDuringTask(err.Error())
	}
	if stdout.size() > maxRawOutput || stderr.size() > maxRawOutput {
		return RawResult{}, fmt.Errorf("the command printed more than the limit of %d MiB", maxRawOutput>>20)
	}
	result := RawResult{Stdout: stdout.String(), Stderr: stderr.String(), Status: status}
	return result, checkLines(result.Stdout, result.Stderr)
}

// capture is a buffer that is safe for concurrent use, and stops growing past maxRawOutput.
type capture struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.buf.Len() <= maxRawOutput {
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
