package wire

import (
	"bytes"
	"io"
	"sync"
)

// A line that grows past this is sent in parts, so that output with no line ends takes constant memory.
const maxLine = 8 << 10

// The first byte of each line on a call's Output says which stream it came from.
const (
	stdoutMark = '1'
	stderrMark = '2'
)

// lineSplitter passes on what is written to it a line at a time.
type lineSplitter struct {
	ends    string
	limit   int
	emit    func(line []byte)
	pending []byte
	afterCR bool
}

func (s *lineSplitter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if s.afterCR && rest[0] == '\n' {
			rest = rest[1:]
		}
		part := rest[:min(len(rest), s.limit-len(s.pending))]
		if end := bytes.IndexAny(part, s.ends); end >= 0 {
			s.pending, s.afterCR, rest = append(s.pending, part[:end]...), part[end] == '\r', rest[end+1:]
			s.flush()
		} else if s.pending, s.afterCR, rest = append(s.pending, part...), false, rest[len(part):]; len(s.pending) == s.limit {
			s.flush()
		}
	}
	return len(p), nil
}

func (s *lineSplitter) flush() {
	s.emit(s.pending)
	s.pending = s.pending[:0]
}

// SendLines returns writers for a program's two streams, which pass its lines to a call's Output.
// finish sends what is left of a last line with no end.
func SendLines(output io.Writer) (stdout, stderr io.Writer, finish func()) {
	var mu sync.Mutex
	out, err := newLineSender(output, &mu, stdoutMark), newLineSender(output, &mu, stderrMark)
	return out, err, func() {
		for _, s := range []*lineSender{out, err} {
			if len(s.splitter.pending) > 0 {
				s.splitter.flush()
				s.send()
			}
		}
	}
}

// lineSender sends the lines of each write together.
type lineSender struct {
	splitter lineSplitter
	lines    []byte
	output   io.Writer
	turn     *sync.Mutex // at the output
}

func newLineSender(output io.Writer, turn *sync.Mutex, mark byte) *lineSender {
	s := &lineSender{output: output, turn: turn}
	s.splitter = lineSplitter{ends: "\r\n", limit: maxLine, emit: func(line []byte) {
		s.lines = append(s.lines, mark)
		s.lines = append(append(s.lines, line...), '\n')
	}}
	return s
}

func (s *lineSender) Write(p []byte) (int, error) {
	defer s.send()
	return s.splitter.Write(p)
}

func (s *lineSender) send() {
	if len(s.lines) == 0 {
		return
	}
	s.turn.Lock()
	defer s.turn.Unlock()
	_, _ = s.output.Write(s.lines) // the result holds it all anyway
	s.lines = s.lines[:0]
}

// ReceiveLines returns the Output for a call whose module uses SendLines.
func ReceiveLines(receive func(line string, isStderr bool)) io.Writer {
	return &lineSplitter{ends: "\n", limit: maxLine + len("1\n"), emit: func(line []byte) {
		if len(line) > 0 {
			receive(string(line[1:]), line[0] == stderrMark)
		}
	}}
}
