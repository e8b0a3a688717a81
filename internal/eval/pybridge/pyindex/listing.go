package pyindex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/gplay-project/gplay/internal/base/lazy"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/web"
	"github.com/gplay-project/gplay/internal/py/pep440"
)

// The forms of the simple API.
const (
	JSONForm = "application/vnd.pypi.simple.v1+json"
	accepted = JSONForm + ", application/vnd.pypi.simple.v1+html; q=0.1, text/html; q=0.01"
)

// Wheel is a file that a source offers.
type Wheel struct {
	Name           string // of the file
	Version        pep440.Version
	Hashes         map[string]string // in hexadecimal, by algorithm; the source may give none
	RequiresPython string
	Yanked         bool
	YankedBecause  string

	address *url.URL
	source  *url.URL // the configured place that led to it, whose credentials it may share
}

var separators = lazy.Regexp(`[-_.]+`)

// Normalize gives a project's name as an index knows it.
func Normalize(project string) string {
	return separators().ReplaceAllString(strings.ToLower(project), "-")
}

// Wheels lists a project's wheels that run on any platform, from the links and then the indexes.
// As with pip, a source that fails does not hide the others: the error tells of it, beside what they have.
func (c *Client) Wheels(ctx context.Context, project string) (wheels []Wheel, err error) {
	project = Normalize(project)
	for i, place := range slices.Concat(c.settings.FindLinks, c.settings.Indexes) {
		below := ""
		if i >= len(c.settings.FindLinks) {
			below = project + "/"
		}
		offered, failure := c.offeredAt(ctx, place, below)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if failure != nil && (below == "" || !errors.Is(failure, fs.ErrNotExist) && !web.HasStatus(failure, http.StatusNotFound)) {
			err = errors.Join(err, failure)
		}
		for _, wheel := range offered {
			if version, isOurs := pureWheelOf(project, wheel.Name); isOurs {
				wheel.Version = version
				wheels = append(wheels, wheel)
			}
		}
	}
	return wheels, err
}

// Sources names the places that Wheels asks, without their credentials.
func (c *Client) Sources() (names []string) {
	for _, place := range slices.Concat(c.settings.FindLinks, c.settings.Indexes) {
		if address, err := addressOf(place); err == nil {
			names = append(names, shown(address))
		}
	}
	return names
}

// pureWheelOf reads a name such as ansible_core-2.20.3-py3-none-any.whl.
func pureWheelOf(project, name string) (pep440.Version, bool) {
	stem, isPure := strings.CutSuffix(name, "-none-any.whl")
	parts := strings.Split(stem, "-")
	if !isPure || len(parts) < 3 || len(parts) > 4 || strings.Contains(name, "/") || Normalize(parts[0]) != project {
		return pep440.Version{}, false
	}
	version, isVersion := pep440.Parse(parts[1])
	return version, isVersion && slices.Contains(strings.Split(parts[len(parts)-1], "."), "py3")
}

// addressOf reads a URL or a path.
func addressOf(place string) (*url.URL, error) {
	if !strings.Contains(place, "://") && !strings.HasPrefix(place, "file:") {
		absolute, err := filepath.Abs(place)
		return &url.URL{Scheme: "file", Path: absolute}, err
	}
	address, err := url.Parse(place)
	if err != nil {
		return nil, errors.New("an address in pip's settings is not valid: " + web.ParseProblem(place, err))
	}
	return address, nil
}

// shown leaves out the user too, which is where a token goes.
func shown(address *url.URL) string {
	if address.Scheme == "file" {
		return address.Path
	}
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

// offeredAt lists the files of a page, or of a folder, or the one file that place is.
func (c *Client) offeredAt(ctx context.Context, place, below string) (offered []Wheel, err error) {
	source, err := addressOf(place)
	if err != nil {
		return nil, err
	}
	page := source
	if below != "" {
		page = source.JoinPath(below)
	}
	isFolder := page.Scheme == "file" && sys.IsDir(page.Path)
	switch {
	case strings.HasSuffix(page.Path, ".whl"):
		offered = []Wheel{linked(page)}
	case isFolder && below == "":
		offered, err = inFolder(page)
	case isFolder:
		offered, err = c.onPage(ctx, page.JoinPath("index.html"), source)
	default:
		offered, err = c.onPage(ctx, page, source)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list wheels: %w", err)
	}
	for i := range offered {
		offered[i].source = source
	}
	return offered, nil
}

func inFolder(folder *url.URL) (offered []Wheel, err error) {
	entries, err := os.ReadDir(folder.Path)
	for _, entry := range entries {
		offered = append(offered, linked(&url.URL{Scheme: "file", Path: filepath.Join(folder.Path, entry.Name())}))
	}
	return offered, err
}

// linked describes a file by its address, whose fragment may hold a hash.
func linked(address *url.URL) Wheel {
	wheel := Wheel{Name: path.Base(address.Path), address: address}
	if algorithm, digest, hasHash := strings.Cut(address.Fragment, "="); hasHash {
		wheel.Hashes = map[string]string{algorithm: digest}
	}
	return wheel
}

func (c *Client) onPage(ctx context.Context, address, source *url.URL) (offered []Wheel, err error) {
	if address.Scheme == "file" {
		text, err := sys.ReadInput(ctx, address.Path)
		return parseHTML(string(text), address), err
	}
	page, err := c.reaching(source).Page(ctx, web.Call{Address: address.String(), Accept: accepted})
	if form, _, _ := mime.ParseMediaType(page.ContentType); err == nil && form == JSONForm {
		offered, err = parseJSON([]byte(page.Text), page.Address)
	} else if err == nil {
		offered = parseHTML(page.Text, page.Address)
	}
	// A server must not name this machine's files.
	return slices.DeleteFunc(offered, func(w Wheel) bool { return w.address.Scheme == "file" }), err
}

func parseHTML(text string, base *url.URL) (offered []Wheel) {
	tokens := html.NewTokenizer(strings.NewReader(text))
	for tokens.Next() != html.ErrorToken {
		tag, attributes := tokens.Token(), map[string]string{}
		for _, attribute := range tag.Attr {
			attributes[attribute.Key] = attribute.Val
		}
		address, err := base.Parse(strings.TrimSpace(attributes["href"]))
		switch {
		case err != nil || attributes["href"] == "":
		case tag.Data == "base":
			base = address
		case tag.Data == "a":
			wheel := linked(address)
			wheel.RequiresPython = attributes["data-requires-python"]
			wheel.YankedBecause, wheel.Yanked = attributes["data-yanked"]
			offered = append(offered, wheel)
		}
	}
	return offered
}

func parseJSON(text []byte, base *url.URL) (offered []Wheel, err error) {
	var page struct {
		Files []struct {
			Filename, URL  string
			Hashes         map[string]string
			RequiresPython string `json:"requires-python"`
			Yanked         any    // a boolean, or the reason
		}
	}
	if err := json.Unmarshal(text, &page); err != nil {
		return nil, fmt.Errorf("%s: the answer is not a list of files: %w", shown(base), err)
	}
	for _, file := range page.Files {
		if address, err := base.Parse(file.URL); err == nil {
			reason, _ := file.Yanked.(string)
			offered = append(offered, Wheel{
				Name: file.Filename, Hashes: file.Hashes, RequiresPython: file.RequiresPython,
				Yanked: file.Yanked == true || reason != "", YankedBecause: reason, address: address,
			})
		}
	}
	return offered, nil
}
