package inventory

import (
	"context"
	"errors"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/textfile"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/re"
)

// SplitPattern separates the terms of a host pattern, at commas or, failing those, at colons.
func SplitPattern(pattern string) []string {
	terms := strings.Split(pattern, ",")
	if len(terms) == 1 {
		if _, err := netip.ParseAddr(strings.TrimLeft(pattern, "!&")); err != nil {
			terms = nil
			for _, part := range splitOutsideBrackets(pattern, ':') {
				terms = append(terms, strings.Fields(part)...)
			}
		}
	}
	return slices.DeleteFunc(value.Map(terms, strings.TrimSpace), func(term string) bool { return term == "" })
}

// LimitTerms splits a --limit, reading the hosts of each @file.
func LimitTerms(limit string) ([]string, error) {
	var terms []string
	for _, term := range SplitPattern(limit) {
		path, isFile := strings.CutPrefix(term, "@")
		if !isFile {
			terms = append(terms, term)
			continue
		}
		if sys.IsDir(path) {
			return nil, diag.Errorf(diag.Pos{}, "Limit starting with \"@\" must be a file, not a directory: %s", path)
		}
		data, err := sys.ReadInput(context.Background(), path)
		if errors.Is(err, value.ErrTooLong) {
			return nil, err
		} else if err != nil {
			return nil, diag.Errorf(diag.Pos{}, "Unable to find limit file %s", path)
		}
		if data, err = textfile.Decode(data, path); err != nil {
			return nil, err
		}
		terms = append(terms, strings.Fields(string(data))...)
	}
	return terms, nil
}

// Select returns the hosts that the terms match: the plain terms' union, cut down by those that
// start with & and !.
func (inv *Inventory) Select(terms []string) ([]*Host, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.selectHosts(terms)
}

func (inv *Inventory) selectHosts(terms []string) ([]*Host, error) {
	narrows := func(term string) bool { return term[0] == '&' || term[0] == '!' }
	plain := slices.DeleteFunc(slices.Clone(terms), narrows)
	if len(plain) == 0 && len(terms) > 0 {
		plain = []string{"all"}
	}
	var hosts []*Host
	for _, term := range plain {
		matched, err := inv.match(term, false)
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, matched...)
	}
	hosts = distinct(hosts)
	for _, term := range terms {
		if !narrows(term) {
			continue
		}
		matched, err := inv.match(term[1:], true)
		if err != nil {
			return nil, err
		}
		selected := SetOf(matched)
		hosts = slices.DeleteFunc(hosts, func(host *Host) bool { return selected.Has(host) == (term[0] == '!') })
	}
	return hosts, nil
}

// SelectLater returns a function that gives what Select would now, if each term is the name of a group. Otherwise it
// returns nil. Such terms lose no host until the inventory is reloaded.
func (inv *Inventory) SelectLater(terms []string) func() []*Host {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	var lists [][]*Host
	for _, term := range terms {
		if inv.groups[term] == nil || inv.hosts[term] != nil || strings.ContainsAny(term, "&!~?*[") {
			return nil
		}
		lists = append(lists, inv.groups[term].hostLists()...)
	}
	return sync.OnceValue(func() []*Host { return distinct(slices.Concat(lists...)) })
}

// Match returns the names that a pattern selects. Every host may ask for the same, so the latest answers are kept.
func (inv *Inventory) Match(pattern string) (*value.List, error) {
	const mostKept = 16
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if known := inv.derived.matches[pattern]; known != nil {
		return known, nil
	}
	hosts, err := inv.selectHosts(SplitPattern(pattern))
	if err != nil {
		return value.NewList(), err
	} else if len(inv.derived.matches) == mostKept {
		clear(inv.derived.matches)
	}
	inv.derived.matches[pattern] = NameList(hosts)
	return inv.derived.matches[pattern], nil
}

// Set holds some of one inventory's hosts, by their numbers.
type Set []bool

// SetOf returns the hosts as a set.
func SetOf(hosts []*Host) (set Set) {
	for _, host := range hosts {
		set.add(host)
	}
	return set
}

func (s *Set) add(host *Host) {
	if host.number >= len(*s) {
		*s = append(*s, make(Set, host.number+1)...)
	}
	(*s)[host.number] = true
}

// Has reports whether a host is in the set.
func (s Set) Has(host *Host) bool { return host.number < len(s) && s[host.number] }

// match takes the name of both a host and a group for the host's, unless the term narrows a selection.
func (inv *Inventory) match(term string, narrows bool) ([]*Host, error) {
	if host, listed := inv.hosts[term]; listed && (!narrows || inv.groups[term] == nil) {
		return []*Host{host}, nil
	}
	written := term
	term, pick := cutSubscript(term)
	matches := func(name string) bool { return name == term }
	if expression, isRegexp := strings.CutPrefix(term, "~"); isRegexp {
		expr, err := re.Compile(expression, 0)
		if err != nil {
			return nil, diag.Errorf(diag.Pos{}, "Invalid host list pattern: %s: %w", term, err)
		}
		matches = func(name string) bool { return expr.Match(name) != nil }
	} else if re.HasGlob(term) {
		matches = func(name string) bool { return re.Fnmatch(name, term) }
	}
	var hosts []*Host
	isGroup := false
	for _, group := range inv.order {
		if matches(group.Name) {
			hosts, isGroup = append(hosts, inv.members(group)...), true
		}
	}
	if !isGroup || strings.ContainsAny(term, "~.?*[") {
		for _, host := range inv.hostOrder {
			if matches(host.Name) {
				hosts = append(hosts, host)
			}
		}
	}
	if len(hosts) == 0 && IsLocalhost(term) {
		hosts = []*Host{inv.host(term)}
	}
	if len(hosts) == 0 && !isGroup {
		return nil, inv.mismatch(term)
	}
	picked, inRange := pick(hosts)
	if !inRange {
		return nil, diag.Errorf(diag.Pos{}, "No hosts matched the subscripted pattern '%s'", written)
	}
	return picked, nil
}

func (inv *Inventory) mismatch(term string) error {
	problem := &diag.Error{
		Msg:  "Could not match supplied host pattern, ignoring: " + term,
		Hint: diag.DidYouMean(term, slices.AppendSeq(Names(inv.hostOrder), maps.Keys(inv.groups))),
	}
	switch inv.options.Settings.PatternMismatch {
	case "error":
		return problem
	case "warning":
		inv.options.Warn(problem)
	}
	return nil
}

// cutSubscript takes [1], [-1], [0:2] or [1:] off a term. A range includes its end.
func cutSubscript(term string) (string, func([]*Host) (picked []*Host, inRange bool)) {
	whole := func(hosts []*Host) ([]*Host, bool) { return hosts, true }
	open := strings.LastIndexByte(term, '[')
	if open <= 0 || term[0] == '~' || !strings.HasSuffix(term, "]") {
		return term, whole
	}
	subscript := term[open+1 : len(term)-1]
	if index, err := strconv.Atoi(subscript); err == nil {
		return term[:open], func(hosts []*Host) ([]*Host, bool) {
			if index >= len(hosts) || index < -len(hosts) {
				return nil, len(hosts) == 0
			}
			return []*Host{hosts[(index+len(hosts))%len(hosts)]}, true
		}
	}
	from, to, _ := strings.Cut(strings.Replace(subscript, "-", ":", 1), ":")
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(to)
	if firstErr != nil || lastErr != nil && to != "" || first < 0 || last < 0 {
		return term, whole
	}
	return term[:open], func(hosts []*Host) ([]*Host, bool) {
		end := len(hosts)
		if to != "" && last < end {
			end = last + 1
		}
		return hosts[min(first, end):end], true
	}
}
