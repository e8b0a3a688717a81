package action

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
)

func runTemplate(ctx context.Context, t *Task) (*value.Dict, error) {
	if t.Args.Get("state") != nil {
		return nil, errors.New("'state' cannot be specified on a template")
	}
	if t.Args.Text("src") == "" || t.Args.Text("dest") == "" {
		return nil, errors.New("src and dest are required")
	}
	if t.Args.Get("newline_sequence") != nil {
		newline := strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(t.Args.Text("newline_sequence"))
		if newline != "\n" && newline != "\r" && newline != "\r\n" {
			return nil, errors.New(`newline_sequence needs to be one of: \n, \r or \r\n`)
		}
		t.Args.Set("newline_sequence", newline)
	}
	path, err := t.findSource("templates")
	if err != nil {
		return nil, err
	}
	text, err := t.RenderFile(path, t.Args)
	if err != nil {
		return nil, err
	}
	if name := t.Args.Text("output_encoding"); name != "" {
		charset, err := sys.Charset(name)
		if err != nil {
			return nil, err
		}
		if text, err = encodeKeepingBytes(charset, text); err != nil {
			return nil, fmt.Errorf("%s renders characters that %s does not have", path, name)
		}
	}
	if t.Args.Get("mode") == "preserve" {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		t.Args.Set("_modes", value.NewList(int(sys.Permissions(info))))
	}
	t.Args.Set("src", path)
	return t.sendWith(ctx, wire.FileOf(filepath.Base(path), []byte(text)))
}

// encodeKeepingBytes passes on the bytes that are no UTF-8 if the encoding has one byte to a character.
// A template that is saved as Latin-1 can thus be written as that.
func encodeKeepingBytes(charset encoding.Encoding, text string) (string, error) {
	table, isSingleByte := charset.(*charmap.Charmap)
	if !isSingleByte {
		return charset.NewEncoder().String(text)
	}
	encoded := make([]byte, 0, len(text))
	for i, r := range text {
		b, known := table.EncodeRune(r)
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], string(r)) {
			b = text[i]
		} else if !known {
			return "", fmt.Errorf("%s lacks %q", table, r)
		}
		encoded = append(encoded, b)
	}
	return string(encoded), nil
}
