package network

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/httpclient"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type uriArgs struct {
	URL             string `arg:"url,required" doc:"An http, https or file address."`
	Method          string `arg:"method,default=GET" doc:"The request's method."`
	Body            any    `arg:"body" doc:"The request's body: text, or data that body_format turns into text."`
	BodyFormat      string `arg:"body_format,choices=form-urlencoded|json|raw|form-multipart,default=raw" doc:"How body is encoded. It also sets Content-Type, unless headers does."`
	Src             string `arg:"src" doc:"A file to send as the body."`
	RemoteSrc       bool   `arg:"remote_src" doc:"src and the files of a multipart body are on the host and not on the controller."`
	StatusCode      []int  `arg:"status_code,default=200" doc:"The statuses that count as success. -1 is no reply."`
	ReturnContent   bool   `arg:"return_content" doc:"Return the reply's body as content. A JSON reply is returned as json in any case."`
	Dest            string `arg:"dest" doc:"A file or folder to save the reply's body in."`
	Force           bool   `arg:"force" doc:"Ask for a reply that is not from a cache."`
	FollowRedirects string `arg:"follow_redirects,choices=all|no|none|safe|urllib2|yes,default=safe" doc:"Which redirects to follow. safe means those of GET and HEAD."`
	Creates         string `arg:"creates" doc:"Do nothing if this path exists."`
	Removes         string `arg:"removes" doc:"Do nothing unless this path exists."`
	Timeout         int    `arg:"timeout,default=30" doc:"How many seconds the server may stay silent."`
	CAPath          string `arg:"ca_path" doc:"A PEM file of the authorities to trust, in place of the system's."`
	UnixSocket      string `arg:"unix_socket" doc:"A socket to connect to, in place of the address's host."`
	httpclient.Options
	kit.FileOptions
}

func uriModule() *kit.Module {
	// Returns stays nil, as every header of the reply becomes a key.
	return kit.Define(kit.Info{
		Name:              "ansible.builtin.uri",
		Summary:           "Makes an HTTP request and returns the reply.",
		MutuallyExclusive: [][]string{{"body", "src"}},
		Traits:            spec.NoCheckMode | spec.Isolated | spec.TalksToDaemons,
	}, runURI)
}

func runURI(ctx context.Context, t *kit.Task, args *uriArgs) (kit.Result, error) {
	if creates := t.Path(args.Creates); creates != "" && sys.Exists(creates) {
		return kit.Result{"stdout": "skipped, since '" + creates + "' exists"}, nil
	}
	if removes := t.Path(args.Removes); removes != "" && !sys.Exists(removes) {
		return kit.Result{"stdout": "skipped, since '" + removes + "' does not exist"}, nil
	}
	request, done, err := args.request(t)
	if err != nil {
		return kit.Result{"status": noReply}, kit.OSError(err)
	}
	defer done()
	start := time.Now()
	reply, err := request.Do(ctx, t)
	if errors.As(err, new(*spec.Refusal)) {
		return nil, err
	} else if err != nil {
		reply = &httpclient.Reply{Status: noReply, Msg: err.Error(), URL: args.URL, Body: http.NoBody}
	}
	defer reply.Body.Close()
	result := replyKeys(reply)
	result["elapsed"], result["redirected"] = secondsSince(start), reply.URL != args.URL
	if err := args.takeBody(ctx, t, reply, result); err != nil {
		return result, err
	}
	if !slices.Contains(args.StatusCode, reply.Status) {
		return result, kit.Failf("Status code was %d and not %s: %s", reply.Status, value.Repr(value.From(args.StatusCode)), reply.Msg)
	}
	return result, nil
}

// request builds the request. done releases its body.
func (args *uriArgs) request(t *kit.Task) (request httpclient.Request, done func(), err error) {
	request = httpclient.Request{
		Options: args.Options, URL: args.URL, Method: strings.ToUpper(args.Method), NoCache: args.Force,
		Timeout: seconds(args.Timeout), FollowRedirects: args.FollowRedirects,
		CAPath: args.CAPath, UnixSocket: args.UnixSocket,
	}
	if request.Method == "" || strings.Trim(request.Method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return request, nil, kit.Failf("Parameter 'method' needs to be a single word in uppercase, like GET or POST.")
	}
	if info, err := os.Stat(t.Path(args.Dest)); err == nil && !info.IsDir() {
		request.ModifiedSince = info.ModTime()
	}
	var body []byte
	if body, request.ContentType, err = args.encodeBody(t); err != nil {
		return request, nil, err
	}
	if args.Src == "" {
		request.Body = io.NewSectionReader(bytes.NewReader(body), 0, int64(len(body)))
		return request, func() {}, nil
	}
	file, err := args.openSrc(t)
	if err != nil {
		return request, nil, kit.Failf("Unable to open source file %s: %s", args.Src, sys.Strerror(err))
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		file.Close()
		return request, nil, err
	}
	request.Body = io.NewSectionReader(file, 0, size)
	return request, func() { file.Close() }, nil
}

// openSrc spools a file from the controller, since a challenge or a redirect needs it again.
func (args *uriArgs) openSrc(t *kit.Task) (*os.File, error) {
	if len(t.Files) == 0 {
		return os.Open(t.Path(args.Src))
	}
	content, err := t.Files[0].Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return t.Spool(content)
}

func replyKeys(reply *httpclient.Reply) kit.Result {
	result := kit.Result{}
	for name, values := range reply.Header {
		// A server must not decide the task's outcome or set facts.
		key := strings.ToLower(strings.ReplaceAll(name, "-", "_"))
		if !slices.Contains([]string{"failed", "changed", "skipped", "unreachable", "rc", "warnings", "diff"}, key) &&
			!strings.HasPrefix(strings.TrimLeft(key, "_"), "ansible_") {
			result[key] = strings.Join(values, ", ")
		}
	}
	result["status"], result["msg"], result["url"] = reply.Status, reply.Msg, reply.URL
	if reply.Status != noReply {
		cookies, pairs := value.NewDict(0), []string{}
		for _, cookie := range reply.Cookies {
			cookies.Set(cookie.Name, cookie.Value)
		}
		for name, v := range cookies.All() {
			pairs = append(pairs, name+"="+value.Str(v))
		}
		result["cookies"], result["cookies_string"] = cookies, strings.Join(pairs, "; ")
	}
	return result
}

// takeBody saves the reply's body or returns it. It holds the body in memory only to return it.
func (args *uriArgs) takeBody(ctx context.Context, t *kit.Task, reply *httpclient.Reply, result kit.Result) (err error) {
	mediaType, parameters, _ := mime.ParseMediaType(reply.Header.Get("Content-Type"))
	isJSON := strings.Contains(mediaType, "json") || strings.HasSuffix(mediaType, "javascript")
	// Ansible keeps the text of any other status than 2xx as body, unless it is asked for otherwise.
	asBody := reply.Status >= http.StatusMultipleChoices && slices.Contains(args.StatusCode, reply.Status) && !isJSON && !args.ReturnContent
	body := io.Reader(reply.Body)
	if isJSON || args.ReturnContent || asBody {
		content, err := io.ReadAll(body)
		if err != nil {
			return kit.Failf("HTTP Error while fetching %s: %s", args.URL, sys.ErrorText(err))
		}
		body = bytes.NewReader(content)
		text := string(content)
		if charset, err := sys.Charset(parameters["charset"]); err == nil {
			text, _ = charset.NewDecoder().String(text)
		}
		if args.ReturnContent {
			result["content"] = text
		} else if asBody {
			result["body"] = text
		}
		if parsed, err := value.ParseJSON(text); isJSON && err == nil {
			result["json"] = t.MaskKeys(parsed)
		}
	}
	if args.Dest == "" {
		return nil
	}
	dest := t.Path(args.Dest)
	if sys.IsDir(dest) {
		dest = sys.Join(dest, reply.FileName())
	}
	if slices.Contains(args.StatusCode, reply.Status) && reply.Status != http.StatusNotModified && reply.Status != noReply {
		if err = args.Write(ctx, t, dest, body, nil); err == nil {
			result["changed"] = true
			_, err = args.Apply(ctx, t, dest, nil)
		} else if !t.Level.UnsavedRepliesShown {
			clear(result)
			return err
		}
	}
	result["path"] = dest
	t.DescribePath(ctx, result, dest)
	return err
}
