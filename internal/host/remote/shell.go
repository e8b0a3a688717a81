package remote

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/transport"
)

// answerWait limits each step of starting a script, beyond the time allowed for connecting.
const answerWait = time.Minute

// newMark returns the start of our scripts' lines, which tells them from what login scripts print.
func newMark() string { return "gplay-" + rand.Text()[:10] }

// shell is a script of ours that runs on a host, perhaps as another user.
type shell struct {
	*transport.Process
	host   *host
	stdout *bufio.Reader
	frames io.Writer // the way to an agent that is ready
	dialog *dialog
	mark   string
	tty    bool
	wait   time.Duration
}

// sharedInput lets the upload, the calls and the final Close use one stream from their own
// goroutines, which an SSH channel does not allow. Closing the process frees a blocked Write.
type sharedInput struct {
	mu     sync.Mutex
	stream io.WriteCloser
}

func (s *sharedInput) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stream.Write(p)
}

func (s *sharedInput) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stream.Close()
}

// endedError says that a script ended before the line that was awaited.
type endedError struct {
	status int
	said   string
}

func (e *endedError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("it ended with status %d: %s", e.status, e.said), ": ")
}

// startShell runs a script, which must first print "<mark>:begin", and waits for that.
// It asks for a terminal only if the become program insists on one.
func (h *host) startShell(ctx context.Context, link transport.Conn, become Become, mark string, script func(tty bool) string, stderr io.Writer) (*shell, error) {
	h.mu.Lock()
	tty := h.needsTTY[become.Method] || become.needsTerminal()
	h.mu.Unlock()
	line, err := become.wrap(script(tty))
	if err != nil {
		return nil, err
	}
	sh := &shell{host: h, mark: mark, tty: tty, wait: h.login.Timeout + answerWait, dialog: newDialog(become)}
	if sh.Process, err = link.Start(ctx, transport.Command{Line: line, TTY: tty, Stderr: io.MultiWriter(sh.dialog, stderr)}); err != nil {
		return nil, h.connectFailure(ctx, err)
	}
	sh.stdout, sh.Stdin = bufio.NewReader(sh.Stdout), &sharedInput{stream: sh.Stdin}
	if _, err = sh.next(ctx); err == nil {
		sh.dialog.finish()
		return sh, nil
	}
	sh.Close()
	var ended *endedError
	switch {
	case !errors.As(err, &ended):
		return nil, err
	case become.Method == "":
		return nil, &UnreachableError{fmt.Errorf("The login shell did not run gplay's command: %w", err)}
	case !tty && wantsTerminal(ended.said):
		h.mu.Lock()
		h.needsTTY[become.Method] = true
		h.mu.Unlock()
		return h.startShell(ctx, link, become, mark, script, stderr)
	}
	return nil, become.failure(ended.status, ended.said, sh.dialog.sentPassword)
}

// next returns the words of the script's next marked line, and answers password prompts on the
// way. After an error the shell must be closed.
func (s *shell) next(ctx context.Context) ([]string, error) {
	lines := make(chan []string, 1)
	go func() { lines <- s.readMarked() }()
	timeout := time.After(s.wait)
	for {
		select {
		case words := <-lines:
			if words == nil {
				return nil, s.ended(ctx)
			}
			return words, nil
		case <-s.dialog.prompts:
			if err := s.dialog.answer(s.Stdin); err != nil {
				return nil, err
			}
		case <-timeout:
			return nil, &UnreachableError{fmt.Errorf("The host did not answer within %v of starting a command%s", s.wait, s.dialog.aside())}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// readMarked returns nil at the end of the output.
func (s *shell) readMarked() []string {
	const maxLine = 4096
	var line []byte
	for {
		c, err := s.stdout.ReadByte()
		if err != nil {
			s.dialog.hear(line)
			return nil
		}
		line = append(line, c)
		if c == '\n' {
			if _, rest, marked := strings.Cut(string(line), s.mark+":"); marked {
				return append(strings.Fields(rest), "", "")
			}
		}
		// A prompt has no line break, so it is whatever is left when the output pauses.
		if c == '\n' || s.stdout.Buffered() == 0 && s.dialog.become.isPrompt(string(line)) {
			s.dialog.hear(line)
			line = line[:0]
		} else if len(line) >= maxLine { // its end is kept, as the mark may have begun there
			s.dialog.hear(line[:maxLine/2])
			line = append(line[:0], line[maxLine/2:]...)
		}
	}
}

func (s *shell) ended(ctx context.Context) error {
	if !sys.Await(exitWait, s.Exited()) {
		return &endedError{status: -1, said: s.dialog.said()}
	}
	status, err := s.Wait()
	if err != nil {
		return s.host.connectFailure(ctx, err)
	}
	return &endedError{status: status, said: s.dialog.said()}
}

// dialog takes everything that a script's surroundings print, and spots requests for the password.
type dialog struct {
	become       Become
	prompts      chan struct{}
	sentPassword bool

	mu       sync.Mutex
	tail     transport.Tail
	lastLine string
	finished bool
}

func newDialog(become Become) *dialog {
	return &dialog{become: become, prompts: make(chan struct{}, 1)}
}

func (d *dialog) Write(p []byte) (int, error) {
	d.hear(p)
	return len(p), nil
}

func (d *dialog) hear(p []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	_, _ = d.tail.Write(p)
	if d.finished {
		return
	}
	const longestPrompt = 256
	d.lastLine += string(p)
	d.lastLine = d.lastLine[max(strings.LastIndexByte(d.lastLine, '\n')+1, len(d.lastLine)-longestPrompt):]
	if d.become.isPrompt(d.lastLine) {
		d.lastLine = ""
		select {
		case d.prompts <- struct{}{}:
		default:
		}
	}
}

// answer gives the password once, since a second prompt means that it was wrong.
func (d *dialog) answer(stdin io.Writer) error {
	if d.sentPassword || d.become.Password == "" {
		return d.become.passwordError(d.sentPassword)
	}
	d.sentPassword = true
	_, _ = io.WriteString(stdin, d.become.Password+"\n") // a failure shows as the end of the output
	return nil
}

// finish stops looking for prompts.
func (d *dialog) finish() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.finished = true
	select {
	case <-d.prompts:
	default:
	}
}

func (d *dialog) said() string {
	said := strings.TrimSpace(strings.ReplaceAll(d.tail.String(), sudoPrompt, ""))
	if d.become.Password != "" {
		said = strings.ReplaceAll(said, d.become.Password, "********") // a terminal may have echoed it
	}
	return said
}

// aside returns what was said in brackets, or nothing.
func (d *dialog) aside() string {
	if said := d.said(); said != "" {
		return " (" + said + ")"
	}
	return ""
}
