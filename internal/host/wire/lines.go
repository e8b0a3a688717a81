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
	stream := func(mark byte) *lineSplitter {
		return &lineSplitter{ends: "\r\n", limit: maxLine, emit: func(line []byte) {
			mu.Lock()
			defer mu.Unlock()
			_, _ = output.Write(append(append([]byte{mark}, line...), '\n')) // the result holds it all anyway
		}}
	}
	out, err := stream(stdoutMark), stream(stderrMark)
	return out, err, func() {
		for _, s := range []*lineSplitter{out, err} {
			if len(s.pending) > 0 {
				s.flush()
			}
		}
	}
}

// ReceiveLines returns the Output for a call whose module uses SendLines.
func ReceiveLines(receive func(line string, isStderr bool)) io.Writer {
	return &lineSplitter{ends: "\n", limit: maxLine + len("1\n"), emit: func(line []byte) {
		if len(line) > 0 {
			receive(string(line[1:]), line[0] == stderrMark)
		}
	}}
}
