package files

import (
	"bufio"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

// decodedAhead is how much of a file Python decodes before it hands out the first line.
const decodedAhead = 8192

// hasContent reads a file as Python reads text, in which every kind of line ending is \n.
func (s *search) hasContent(path string) (bool, error) {
	file, err := s.t.Disk.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	var decoder transform.Transformer = s.charset.NewDecoder()
	if s.charset == encoding.Nop && s.t.Level.FindDecodes {
		decoder = encoding.UTF8Validator
	}
	reader := bufio.NewReaderSize(transform.NewReader(file, decoder), decodedAhead)
	if s.ReadWholeFile {
		text, err := io.ReadAll(reader)
		return s.contains.Search(withUnixNewlines(string(text))) != nil, err
	}
	if _, err := reader.Peek(decodedAhead); err != nil && err != io.EOF {
		return false, err
	}
	for {
		text, err := reader.ReadString('\n')
		if err != nil && err != io.EOF {
			return false, err
		}
		for line := range strings.Lines(withUnixNewlines(text)) {
			if s.contains.Match(line) != nil {
				return true, nil
			}
		}
		if err == io.EOF {
			return false, nil
		}
	}
}
