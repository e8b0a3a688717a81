package filters

import (
	"crypto/sha1"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/blake2b"
	"golang.org/x/crypto/blake2s"
	"golang.org/x/text/encoding"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/lang/jinja"
)

func (l library) addEncodings() {
	l.AddFilter("b64encode", l.b64encode)
	l.AddFilter("b64decode", l.b64decode)
	l.AddFilter("hash", hashFilter, jinja.ChecksArguments, jinja.ChecksChoices)
	l.AddFilter("md5", digestFilter("md5"))
	l.AddFilter("sha1", digestFilter("sha1"))
	l.AddFilter("checksum", digestFilter("sha1"))
	l.AddFilter("to_uuid", toUUID, jinja.ChecksChoices)
}

type unknownCharset struct{ error }

func (l library) base64Arguments(c *jinja.Call, in any) (text string, charset encoding.Encoding, urlSafe bool, err error) {
	name := "utf-8"
	params := []any{"encoding?", (*jinja.OptionalString)(&name)}
	if l.level.URLSafeBase64 {
		params = append(params, "urlsafe?", &urlSafe)
	}
	if text, err = textOf(c, in, params...); err == nil {
		if charset, err = sys.Charset(name); err != nil {
			err = &unknownCharset{err}
		}
	}
	if strings.HasSuffix(strings.ToLower(name), "ascii") && value.ASCIIPrefix(text) < len(text) {
		err = fmt.Errorf("%s: the text is not ASCII", c.Name)
	}
	return text, charset, urlSafe, err
}

func (l library) b64encode(c *jinja.Call, in any) (any, error) {
	text, charset, urlSafe, err := l.base64Arguments(c, in)
	if err != nil {
		return nil, err
	}
	bytes, err := charset.NewEncoder().Bytes([]byte(text))
	if urlSafe {
		return base64.URLEncoding.EncodeToString(bytes), err
	}
	return base64.StdEncoding.EncodeToString(bytes), err
}

// b64decode ignores what is not of the alphabet, as Python does.
func (l library) b64decode(c *jinja.Call, in any) (any, error) {
	text, charset, urlSafe, err := l.base64Arguments(c, in)
	if _, unknown := errors.AsType[*unknownCharset](err); unknown && !strings.ContainsFunc(text, isBase64Digit) { // Python needs no codec to decode nothing
		return "", nil
	} else if err != nil {
		return nil, err
	}
	if urlSafe {
		text = strings.NewReplacer("-", "+", "_", "/").Replace(text)
	}
	digits := make([]byte, 0, len(text))
	padding := 0
	for i := 0; i < len(text) && (padding == 0 || (len(digits)+padding)%4 != 0); i++ {
		switch b := text[i]; {
		case b == '=' && len(digits)%4 >= 2:
			padding++
		case isBase64Digit(rune(b)):
			digits, padding = append(digits, b), 0
		}
	}
	bytes, err := base64.RawStdEncoding.AppendDecode(nil, digits)
	if err != nil || (len(digits)+padding)%4 != 0 {
		return nil, errors.New("b64decode: Incorrect padding")
	}
	decoded, err := jinja.Decode(charset, string(bytes))
	if err != nil {
		return decodeKeepingStrays(charset, string(bytes), err)
	}
	return decoded, nil
}

func isBase64Digit(r rune) bool {
	return r >= 'A' && r <= 'Z' || r >= 'a' && r <= 'z' || r >= '/' && r <= '9' || r == '+'
}

// decodeKeepingStrays decodes UTF-16 that failed so, and keeps the bytes that spell nothing unless one is ASCII.
func decodeKeepingStrays(charset encoding.Encoding, data string, failure error) (any, error) {
	const unit, pair = 2, 4
	var text strings.Builder
	for data != "" {
		size := min(unit, len(data))
		part, err := jinja.Decode(charset, data[:size])
		if err != nil && len(data) >= pair {
			if part, err = jinja.Decode(charset, data[:pair]); err == nil {
				size = pair
			}
		}
		if err != nil {
			if part = data[:size]; min(part[0], part[size-1]) < utf8.RuneSelf {
				return nil, failure
			}
		}
		text.WriteString(part)
		data = data[size:]
	}
	return text.String(), nil
}

func newHash(name string) (hash.Hash, error) {
	spelt := strings.NewReplacer("sha-", "sha", "-", "_").Replace(strings.ToLower(name))
	if h := sys.NewHash(spelt); h != nil {
		return h, nil
	}
	switch spelt { // which no module needs, so the agent is spared them
	case "sha512_224":
		return sha512.New512_224(), nil
	case "sha512_256":
		return sha512.New512_256(), nil
	case "sha3_224":
		return sha3.New224(), nil
	case "blake2b":
		return blake2b.New512(nil)
	case "blake2s":
		return blake2s.New256(nil)
	}
	return nil, fmt.Errorf("unsupported hash type %s", name)
}

func digest(algorithm, text string) (any, error) {
	h, err := newHash(algorithm)
	if err != nil {
		return nil, err
	}
	h.Write([]byte(text))
	return hex.EncodeToString(h.Sum(nil)), nil
}

func hashFilter(c *jinja.Call, in any) (any, error) {
	algorithm := jinja.String("sha1")
	text, err := textOf(c, in, "hashtype?", &algorithm)
	if _, unknown := newHash(string(algorithm)); unknown != nil && jinja.IsUndefined(in) {
		return nil, unknown
	} else if err != nil {
		return nil, err
	}
	return digest(string(algorithm), text)
}

func digestFilter(algorithm string) jinja.FilterFunc {
	return func(c *jinja.Call, in any) (any, error) {
		text, err := textOf(c, in)
		if err != nil {
			return nil, err
		}
		return digest(algorithm, text)
	}
}

// toUUID gives a version 5 UUID, by default in Ansible's namespace.
func toUUID(c *jinja.Call, in any) (any, error) {
	var namespace any = "361E6D51-FAEC-444A-9079-341386DA8E2E"
	text, err := textOf(c, in, "namespace?", &namespace)
	if err != nil && !jinja.IsUndefined(in) {
		return nil, err
	}
	digits, _ := value.Text(namespace)
	prefix, err := hex.DecodeString(strings.NewReplacer("urn:uuid:", "", "-", "", "{", "", "}", "").Replace(digits))
	if err != nil || len(prefix) != 16 {
		return nil, fmt.Errorf("Invalid value '%s' for 'namespace': it is not a UUID", value.Str(namespace))
	}
	id := sha1.Sum(append(prefix, text...))
	id[6], id[8] = id[6]&0x0f|0x50, id[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16]), nil
}
