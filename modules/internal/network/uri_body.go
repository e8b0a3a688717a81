package network

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"math"
	"mime"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

const formType = "application/x-www-form-urlencoded"

func (args *uriArgs) encodeBody(t *kit.Task) (body []byte, contentType string, err error) {
	text, isText := args.Body.(string)
	switch {
	case args.BodyFormat == "form-multipart":
		return multipartBody(t, args.Body)
	case args.BodyFormat == "json":
		if !isText {
			text = value.JSON(args.Body, value.JSONStyle{ASCII: true})
		}
		return []byte(text), "application/json", nil
	case args.Body == nil && args.Src == "" && args.BodyFormat == "raw":
		return nil, "", nil
	case isText || args.Body == nil:
	case args.BodyFormat == "form-urlencoded":
		text, err = formBody(args.Body)
	default:
		err = kit.Failf("body is a %s: set body_format to say how it is encoded", value.TypeName(args.Body))
	}
	return []byte(text), formType, err
}

// formBody encodes a dictionary or a list of pairs. A list as a value repeats its name.
func formBody(body any) (string, error) {
	invalid := kit.Failf("failed to parse body as form_urlencoded: it must be a dictionary or a list of pairs")
	pairs, isList := value.Items(body)
	if fields, isDict := body.(*value.Dict); isDict {
		for _, field := range fields.Entries() {
			name, isText := field.Key.(string)
			if !isText { // Ansible's modules get their keys through JSON
				name = value.JSON(field.Key, value.JSONStyle{})
			}
			pairs = append(pairs, value.Tuple{name, field.Value})
		}
	} else if !isList {
		return "", invalid
	}
	var encoded []string
	for _, item := range pairs {
		pair, _ := value.Items(item)
		if len(pair) != 2 {
			return "", invalid
		}
		for _, v := range value.Strings(pair[1]) {
			encoded = append(encoded, url.QueryEscape(value.Str(pair[0]))+"="+url.QueryEscape(v))
		}
	}
	return strings.Join(encoded, "&"), nil
}

func multipartBody(t *kit.Task, body any) ([]byte, string, error) {
	fields, isDict := body.(*value.Dict)
	if !isDict {
		return nil, "", kit.Failf("body must be mapping, cannot be type %s", value.TypeName(body))
	}
	var encoded bytes.Buffer
	writer := multipart.NewWriter(&encoded)
	for _, name := range slices.Sorted(slices.Values(fields.Names())) {
		if err := writePart(t, writer, name, fields.Get(name)); err != nil {
			return nil, "", kit.Failf("failed to parse body as form-multipart: %s: %v", name, kit.OSError(err))
		}
	}
	err := writer.Close()
	return encoded.Bytes(), writer.FormDataContentType(), err
}

func writePart(t *kit.Task, writer *multipart.Writer, name string, field any) (err error) {
	part, isDict := field.(*value.Dict)
	if text, isText := field.(string); isText {
		part = value.DictOf("content", text, "mime_type", "text/plain")
	} else if !isDict || part.Text("filename") == "" && part.Text("content") == "" {
		return kit.Failf("a field must be text, or a dictionary with filename or content")
	}
	filename, content := part.Text("filename"), []byte(part.Text("content"))
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\r", "%0D", "\n", "%0A").Replace
	disposition := `form-data; name="` + quote(name) + `"`
	if filename != "" {
		disposition += `; filename="` + quote(filepath.Base(filename)) + `"`
	}
	guessed, _, _ := strings.Cut(mime.TypeByExtension(filepath.Ext(filename)), ";")
	header := textproto.MIMEHeader{
		"Content-Disposition": {disposition},
		"Content-Type":        {cmp.Or(part.Text("mime_type"), guessed, "application/octet-stream")},
	}
	if filename != "" && len(content) == 0 {
		if content, err = readPartFile(t, name, filename); err != nil {
			return err
		}
		switch encoding := cmp.Or(part.Text("multipart_encoding"), "base64"); encoding {
		case "base64":
			const lineLength = 76
			header.Set("Content-Transfer-Encoding", encoding)
			content = bytes.Join(slices.Collect(slices.Chunk(base64.StdEncoding.AppendEncode(nil, content), lineLength)), []byte("\r\n"))
		case "7or8bit":
		default:
			return kit.Failf("multipart_encoding must be one of: base64, 7or8bit")
		}
	}
	sink, err := writer.CreatePart(header)
	if err == nil {
		_, err = sink.Write(content)
	}
	return err
}

// readPartFile prefers what the controller sent for the field.
func readPartFile(t *kit.Task, field, filename string) ([]byte, error) {
	at := slices.IndexFunc(t.Files, func(file wire.File) bool { return file.Name == field })
	if at < 0 {
		return os.ReadFile(t.Path(filename))
	}
	return t.Files[at].Head(math.MaxInt64)
}
