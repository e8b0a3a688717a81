package jinja

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/value"
)

func addMarkupFilters(l *Library) {
	l.AddFilter("escape", onText(func(c *Call, s string) (any, error) {
		if c.escaped {
			return s, c.Bind()
		}
		return html.EscapeString(s), c.Bind()
	}))
	l.Alias(Filter, "escape", "e")
	l.Alias(Filter, "string", "safe")
	l.AddFilter("forceescape", mapText(html.EscapeString))
	l.AddFilter("striptags", mapText(func(s string) string {
		return html.UnescapeString(strings.Join(strings.Fields(htmlTag().ReplaceAllString(s, "")), " "))
	}))
	l.AddFilter("tojson", toJSON, LazyArguments)
	l.AddFilter("urlencode", withoutArguments(urlEncode))
	l.AddFilter("urlize", onText(urlize), LazyArguments)
	l.AddFilter("xmlattr", xmlAttributes, Selective)
}

var (
	htmlTag      = lazy.Regexp(`(?s)<!--.*?-->|<.*?>`)
	wordParts    = lazy.Regexp(`^((?:[(<]|&lt;)*)(.*?)((?:[)>.,]|&gt;)*)$`)
	schemePrefix = lazy.Regexp(`^[\w.+-]{2,}:/{0,2}$`)
	nonSpace     = lazy.Regexp(`\S+`)
	mailAddress  = lazy.Regexp(`^\S+@\w[\w.-]*\.\w+$`)
	webAddress   = lazy.Regexp(`(?i)^((https?://|www\.)([\w%-]+\.)*[a-z]{2,63}|([\w%-]{2,63}\.)+(com|net|int|edu|gov|org|info|mil)|` +
		`https?://(\d{1,3}(\.\d{1,3}){3}|\[[\da-f:]+\]))(:\d{1,5})?([/?#]\S*)?$`)
)

func toJSON(c *Call, in any) (any, error) {
	var indent any
	err := c.Bind("indent??", &indent)
	if value.Is[string](in) { // which Python writes at once
		c.Unused("indent", true)
		indent = nil
	}
	var margin string
	if err == nil && indent != nil {
		margin, err = marginOf(indent)
	}
	style := value.JSONStyle{SortKeys: true, ASCII: true, Multiline: indent != nil, Indent: margin}
	if err == nil {
		in, err = Plain(in)
	}
	if err = cmp.Or(err, CheckKeysSort(in)); err != nil {
		return nil, err
	}
	return strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`).Replace(value.JSON(in, style)), nil
}

func urlEncode(in any) (any, error) {
	pairs, isSequence := value.Items(in)
	if IsMapping(in) {
		list, err := entryList(in, entryPair)
		if err != nil {
			return nil, err
		}
		pairs = list.Items
	} else if !isSequence {
		return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(value.Str(in))), nil
	}
	fields := make([]string, len(pairs))
	for i, item := range pairs {
		pair, err := Iterate(item)
		if err != nil {
			return nil, err
		} else if len(pair) != 2 {
			return nil, fmt.Errorf("urlencode needs pairs, and item %d is not one", i)
		}
		fields[i] = url.QueryEscape(value.Str(pair[0])) + "=" + url.QueryEscape(value.Str(pair[1]))
	}
	return strings.Join(fields, "&"), nil
}

func urlize(c *Call, s string) (any, error) {
	longest, noFollow := math.MaxInt, false
	var window, relation, schemes any
	if err := c.Bind("trim_url_limit??", (*limit)(&longest), "nofollow?", &noFollow, "target?", &window, "rel?", &relation, "extra_schemes?", &schemes); err != nil {
		return nil, err
	}
	rel, isText := relation.(string)
	if !isText && value.Truthy(relation) {
		return nil, WrongType(c, "a string for rel", relation)
	}
	trims := false
	defer func() { c.Unused("trim_url_limit", !trims) }()
	for _, scheme := range value.Strings(schemes) {
		if !schemePrefix().MatchString(scheme) {
			return nil, fmt.Errorf("'%s' is not a valid URI scheme prefix", scheme)
		}
	}
	relations := append(strings.Fields(rel), "noopener")
	if noFollow {
		relations = append(relations, "nofollow")
	}
	slices.Sort(relations)
	attributes := ` rel="` + html.EscapeString(strings.Join(slices.Compact(relations), " ")) + `"`
	if value.Truthy(window) {
		attributes += ` target="` + html.EscapeString(value.Str(window)) + `"`
	}
	if words := len(s)/2 + 1; words > maxTextSize/len(attributes) {
		return nil, errTooLong
	}
	return nonSpace().ReplaceAllStringFunc(html.EscapeString(s), func(word string) string {
		if c.state.stopped() != nil {
			return ""
		}
		parts := wordParts().FindStringSubmatch(word)
		text, address := parts[2], strings.TrimPrefix(parts[2], "mailto:")
		switch {
		case webAddress().MatchString(text):
			if !strings.Contains(text, "://") {
				address = "https://" + text
			}
			if trims = true; value.TextLength(text) > longest {
				head, _ := sliceOf(text, nil, longest, nil)
				text = value.Str(head) + "..."
			}
			text = `<a href="` + address + `"` + attributes + ">" + text + "</a>"
		case mailAddress().MatchString(address) && !strings.Contains(address, ":"):
			text = `<a href="mailto:` + address + `">` + address + "</a>"
		case slices.ContainsFunc(value.Strings(schemes), func(scheme string) bool { return text != scheme && strings.HasPrefix(text, scheme) }):
			text = `<a href="` + text + `"` + attributes + ">" + text + "</a>"
		}
		return parts[1] + text + parts[3]
	}), nil
}

func xmlAttributes(c *Call, in any) (any, error) {
	leadingSpace := true
	if err := c.Bind("autospace?", &leadingSpace); err != nil {
		return nil, err
	}
	d, err := AsDict(in)
	if err = cmp.Or(err, c.CheckEntries(d)); err != nil {
		return nil, err
	}
	text := ""
	for name, v := range d.All() {
		if u := asUndefined(v); v == nil || u != nil && !IsUnforeseen(u) && !c.state.isUnknown(u) && !c.state.PropagateUndefined {
			continue
		} else if !d.Has(name) || strings.ContainsAny(name, " \t\n\r\f\v/>=") {
			return nil, fmt.Errorf("Invalid character in attribute name: %s", value.Repr(name))
		}
		shown, err := Text(v)
		if err != nil {
			return nil, err
		}
		text += " " + html.EscapeString(name) + `="` + html.EscapeString(shown) + `"`
	}
	if !leadingSpace {
		text = strings.TrimPrefix(text, " ")
	}
	return text, nil
}
