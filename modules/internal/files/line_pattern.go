package files

import (
	"golang.org/x/text/encoding/charmap"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// linePattern is a regular expression of lineinfile or blockinfile. Where those edit bytes and not
// text, a dot is one byte and \w is ASCII, so each byte is matched as a character of its own.
type linePattern struct {
	re      *re.Regexp
	onBytes bool
}

func compileLinePattern(t *kit.Task, option, pattern string) (p *linePattern, err error) {
	p = &linePattern{onBytes: !t.Level.EditsAsText && !t.Given("encoding")}
	p.re, err = compileOption(option, p.widen(pattern), kit.Pick(p.onBytes, re.ASCII, 0))
	return p, err
}

// widen returns text as the expression sees it.
func (p *linePattern) widen(text string) string {
	if !p.onBytes || value.ASCIIPrefix(text) == len(text) {
		return text
	}
	wide, _ := charmap.ISO8859_1.NewDecoder().String(text) // every byte is a character
	return wide
}

func (p *linePattern) matches(line string) bool { return p.re.Search(p.widen(line)) != nil }

// expand fills a template with the groups of a line that matches.
func (p *linePattern) expand(template, line string) (string, error) {
	replacement, err := p.re.Replacement(p.widen(template))
	if err != nil {
		return "", err
	}
	expanded := replacement.Expand(p.re.Search(p.widen(line)))
	if p.onBytes {
		return charmap.ISO8859_1.NewEncoder().String(expanded)
	}
	return expanded, nil
}
