package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const (
	maxRangeSize = 1_000_000
	letters      = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

var errRangeTooLarge = fmt.Errorf("gives more than %d hosts", maxRangeSize)

// SplitPort separates "host:22" and "[::1]:22". The port is zero if there is none.
func SplitPort(entry string) (host string, port int) {
	i := strings.LastIndexByte(entry, ':')
	port, err := strconv.Atoi(entry[i+1:])
	if i <= 0 || err != nil || port <= 0 {
		return entry, 0
	}
	host = entry[:i]
	if inner := strings.TrimSuffix(host[1:], "]"); host[0] == '[' && len(inner) == len(host)-2 && strings.Count(inner, ":") != 1 {
		return inner, port
	}
	if len(splitOutsideBrackets(host, ':')) > 1 { // an IPv6 address
		return entry, 0
	}
	return host, port
}

func splitOutsideBrackets(text string, separator byte) []string {
	var parts []string
	depth, start := 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '[':
			depth++
		case c == ']':
			depth--
		case c == separator && depth <= 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

// expandRanges writes out web[01:03], db-[a:c] and node[0:8:2].
func expandRanges(pattern string) ([]string, error) {
	head, rest, opened := strings.Cut(pattern, "[")
	bounds, tail, closed := strings.Cut(rest, "]")
	if !opened || !closed {
		return []string{pattern}, nil
	}
	steps, err := rangeSteps(strings.Split(bounds, ":"))
	if err != nil {
		return nil, fmt.Errorf("the host range [%s] %w", bounds, err)
	}
	tails, err := expandRanges(tail)
	if err != nil {
		return nil, err
	}
	if len(steps)*len(tails) > maxRangeSize {
		return nil, fmt.Errorf("the host range in '%s' gives more than %d hosts", pattern, maxRangeSize)
	}
	var names []string
	for _, step := range steps {
		for _, tail := range tails {
			names = append(names, head+step+tail)
		}
	}
	return names, nil
}

func rangeSteps(bounds []string) ([]string, error) {
	malformed := errors.New("must be begin:end or begin:end:step")
	if len(bounds) == 2 {
		bounds = append(bounds, "1")
	}
	if len(bounds) != 3 || bounds[1] == "" {
		return nil, malformed
	}
	begin, end := cmp.Or(bounds[0], "0"), bounds[1]
	first, firstErr := strconv.Atoi(begin)
	last, lastErr := strconv.Atoi(end)
	stride, strideErr := strconv.Atoi(bounds[2])
	format := strconv.Itoa
	switch {
	case len(begin) == 1 && len(end) == 1 && strings.Contains(letters, begin) && strings.Contains(letters, end):
		if first, last = strings.Index(letters, begin), strings.Index(letters, end); first > last {
			return nil, errors.New("must have begin <= end")
		}
		format = func(i int) string { return letters[i : i+1] }
	case firstErr != nil || lastErr != nil:
		return nil, malformed
	case begin[0] == '0' && len(begin) > 1:
		if len(begin) != len(end) {
			return nil, errors.New("must specify equal-length begin and end formats")
		}
		format = func(i int) string { return fmt.Sprintf("%0*d", len(begin), i) }
	}
	if strideErr != nil || stride <= 0 || stride > maxRangeSize || first < 0 {
		return nil, malformed
	}
	if last > first && (last-first)/stride > maxRangeSize {
		return nil, errRangeTooLarge
	}
	var steps []string
	for i := first; i <= last && i >= first; i += stride {
		steps = append(steps, format(i))
	}
	return steps, nil
}
