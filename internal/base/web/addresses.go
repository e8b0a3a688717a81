package web

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/gplay-project/gplay/internal/base/lazy"
)

var (
	loginInAddress = lazy.Regexp(`(?i)\b(https?://)[^/\s]*@`)
	queryInAddress = lazy.Regexp(`(?i)\b(https?://[^\s?]*)\?[^\s'"]*`)
)

// WithoutLogin takes the user and password out of each web address in a text. A token may stand as either.
func WithoutLogin(text string) string { return loginInAddress().ReplaceAllString(text, "$1") }

// Quoted returns what a program has said, with each web address in it as Shown gives it.
func Quoted(text string) string { return queryInAddress().ReplaceAllString(WithoutLogin(text), "$1") }

// Shown returns an address without its login or its query, which may be a signature that grants access.
func Shown(address string) string {
	shown, _, _ := strings.Cut(WithoutLogin(address), "?")
	return shown
}

// Recorded returns an address for a file that others read. A digest stands for its query, which may tell it from another.
func Recorded(address string) string {
	if _, query, hasQuery := strings.Cut(address, "?"); hasQuery {
		return fmt.Sprintf("%s?%.6x", Shown(address), sha256.Sum256([]byte(query)))
	}
	return Shown(address)
}
