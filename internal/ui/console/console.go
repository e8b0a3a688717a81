// Package console is the terminal: colours, the log file, problems and the live status. All that gplay prints goes through it.
package console

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/user"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
	"golang.org/x/text/width"

	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/content/config"
)

// Color is an ANSI colour, as Ansible uses them. The empty one is the terminal's own.
type Color string

// The colours.
const (
	Plain     Color = ""
	Bold      Color = "1"
	Red       Color = "0;31"
	BrightRed Color = "1;31"
	Green     Color = "0;32"
	Yellow    Color = "0;33"
	Blue      Color = "0;34"
	Purple    Color = "1;35"
	Cyan      Color = "0;36"
	Gray      Color = "1;30"
)

const (
	// MinColumns is the width of Ansible's banners where there is no terminal.
	MinColumns = 79
	// Standard output is gathered for this long, so that a burst of results costs one write.
	flushDelay = 20 * time.Millisecond
)

// Console is standard output, standard error and the log file. It is safe for concurrent use.
type Console struct {
	Columns int
	// LeveledLog gives each line of the log file a level.
	LeveledLog bool
	// AnsiblePlaces words the place of a fatal error as Ansible does, for the programs that read it.
	AnsiblePlaces bool
	// Redact takes out of all that is printed or logged the secrets that Ansible's own output would not show.
	// Hide takes every known secret out of gplay's own: problems, the live status and the files of a run.
	Redact, Hide func(string) string
	// AroundProblem, if set, is given the printing of each "warning" and "error" to call.
	AroundProblem func(kind string, show func())

	mu                 sync.Mutex
	out                *bufio.Writer
	err                io.Writer
	log                *os.File
	logPrefix          string
	outColor, errColor bool
	flushPending       bool
	onClosed           func()

	screen                 *os.File // standard output, if it is a terminal that can move its cursor
	status                 []Span
	statusDrawn, suspended bool
}

// New writes to the two streams, in colour where they are terminals or the settings force it.
func New(stdout, stderr io.Writer, s *config.Settings) *Console {
	c := &Console{Columns: MinColumns, out: bufio.NewWriterSize(stdout, 64<<10), err: stderr}
	c.Mask(&secret.Registry{})
	terminal := func(stream io.Writer) (columns int, is bool) {
		file, isFile := stream.(*os.File)
		if !isFile || !term.IsTerminal(int(file.Fd())) {
			return 0, false
		}
		columns, _, _ = term.GetSize(int(file.Fd()))
		return columns, true
	}
	columns, outIsTerminal := terminal(stdout)
	_, errIsTerminal := terminal(stderr)
	c.Columns = max(c.Columns, columns-1)
	allowed := !s.NoColor && os.Getenv("TERM") != "dumb"
	c.outColor, c.errColor = s.ForceColor || outIsTerminal && allowed, s.ForceColor || errIsTerminal && allowed
	if outIsTerminal && os.Getenv("TERM") != "dumb" {
		c.screen = stdout.(*os.File)
	}
	c.OpenLog(s.LogPath)
	return c
}

// Mask says which secrets to keep out of the output from now on.
func (c *Console) Mask(secrets *secret.Registry) {
	c.Redact, c.Hide = secrets.Redactor.Text, secrets.Hide
}

// OpenLog copies the output to a file from now on, unless path is empty or there is a log already.
func (c *Console) OpenLog(path string) {
	if path == "" || c.log != nil {
		return
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		c.Errorln(Purple, "[WARNING]: cannot write the log file: "+err.Error())
		return
	}
	name := os.Getenv("USER")
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	c.log, c.logPrefix = file, fmt.Sprintf(" p=%d u=%s n=ansible ", os.Getpid(), name)
}

// Span is text in one colour.
type Span struct {
	Color Color
	Text  string
}

func (s Span) render(colored bool) string {
	text := Inert(s.Text)
	if !colored || s.Color == Plain {
		return text
	}
	on, off := "\033["+string(s.Color)+"m", "\033[0m"
	return on + strings.ReplaceAll(text, "\n", off+"\n"+on) + off
}

// Println writes text and a newline to standard output.
func (c *Console) Println(color Color, text string) { c.Print(Span{color, text}) }

// Print writes spans as one line of standard output.
func (c *Console) Print(spans ...Span) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.eraseStatus()
	c.write(c.out, c.outColor, spans)
	c.flushSoon()
}

// Write passes data to standard output as it is, and keeps it out of the log file.
func (c *Console) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if n, err := c.out.Write(data); err != nil {
		return n, err
	}
	return len(data), c.out.Flush()
}

// Control writes escape sequences to standard output, for a program that reads it.
func (c *Console) Control(sequences string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = c.out.WriteString(sequences)
	c.flushSoon()
}

// Relay passes on what a plugin has printed, with its colours. The plugin writes the log file itself.
func (c *Console) Relay(text string, toStderr bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.eraseStatus()
	if toStderr {
		c.flush()
		_, _ = io.WriteString(c.err, c.Redact(text))
	} else {
		_, _ = c.out.WriteString(c.Redact(text))
	}
	c.flushSoon()
}

// HasColor reports whether standard output is in colour.
func (c *Console) HasColor() bool { return c.outColor }

func (c *Console) flushSoon() {
	if !c.flushPending {
		c.flushPending = true
		time.AfterFunc(flushDelay, c.Flush)
	}
}

// Errorln writes text and a newline to standard error, after all that standard output holds.
func (c *Console) Errorln(color Color, text string) { c.PrintError(Span{color, text}) }

// PrintError is Print for standard error.
func (c *Console) PrintError(spans ...Span) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.eraseStatus()
	if c.flush(); len(c.status) > 0 {
		c.flushSoon()
	}
	var line strings.Builder
	c.write(&line, c.errColor, spans)
	_, _ = io.WriteString(c.err, line.String())
}

// Prompt writes a question, with no newline, to standard output at once.
func (c *Console) Prompt(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = c.out.WriteString(Inert(c.Redact(text)))
	c.flush()
}

func (c *Console) write(to io.StringWriter, colored bool, spans []Span) {
	for _, span := range spans {
		span.Text = c.Redact(span.Text)
		_, _ = to.WriteString(span.render(colored))
	}
	if _, _ = to.WriteString("\n"); c.log != nil {
		c.record(spans)
	}
}

func (c *Console) record(spans []Span) {
	var line strings.Builder
	for _, span := range spans {
		span.Text = c.Redact(span.Text)
		line.WriteString(span.render(false))
	}
	text, level := strings.TrimLeft(line.String(), "\n"), ""
	switch {
	case text == "":
		return
	case !c.LeveledLog:
	case strings.HasPrefix(text, "[WARNING]"):
		level = "WARNING"
	case strings.HasPrefix(text, "[ERROR]"), strings.HasPrefix(text, "ERROR!"):
		level = "ERROR"
	default:
		level = "INFO"
	}
	_, _ = c.log.WriteString(time.Now().Format("2006-01-02 15:04:05,000") + c.logPrefix + level + "| " + text + "\n")
}

// Flush writes out what standard output holds.
func (c *Console) Flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drawStatus()
	c.flush()
}

func (c *Console) flush() {
	c.flushPending = false
	if err := c.out.Flush(); err != nil && c.onClosed != nil {
		c.onClosed()
		c.onClosed = nil
	}
}

// OnClosed has f called once if standard output can no longer be written to. f must not print.
func (c *Console) OnClosed(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.onClosed = f
}

// Finish writes out what standard output holds, and reports whether any of it was lost, as on a
// full disk. A reader that has gone away wants no more, so that is no error.
func (c *Console) Finish() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.out.Flush(); err != nil && !errors.Is(err, syscall.EPIPE) {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}

// Banner prints a heading, filled with stars.
func (c *Console) Banner(text string) {
	c.Println(Plain, "\n"+c.Starred(c.Redact(strings.TrimSpace(text))))
}

// Starred fills the rest of the line after text with stars.
func (c *Console) Starred(text string) string {
	return text + " " + strings.Repeat("*", max(c.Columns-textWidth(text), 3))
}

func textWidth(text string) (columns int) {
	for _, r := range text {
		if r <= unicode.MaxASCII {
			columns++
		} else if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns += 2
		} else if !unicode.Is(unicode.Mn, r) {
			columns++
		}
	}
	return columns
}

// Inert spells out control characters, so that text from a host cannot drive the user's terminal.
// Bytes that are not UTF-8, among which a terminal may see more of them, become U+FFFD.
func Inert(text string) string {
	isControl := func(r rune) bool { return r != '\n' && r != '\t' && unicode.IsControl(r) }
	if !strings.ContainsFunc(text, isControl) && utf8.ValidString(text) {
		return text
	}
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if isControl(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
