// Package pyindex finds and downloads Python wheels where pip would, with no Python.
package pyindex

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/textfile"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/configparser"
)

const publicIndex = "https://pypi.org/simple"

// Settings are those of pip's that say where packages come from.
type Settings struct {
	Indexes      []string // empty under no-index
	FindLinks    []string
	TrustedHosts []string
	Cert         string // a file or a folder of authorities, in place of the system's
	ClientCert   string
	Proxy        string
	Netrc        string
	Timeout      time.Duration
	Retries      int
}

// ReadSettings reads pip.conf and the PIP_* variables as 'pip install' does.
func ReadSettings(env sys.Environ) (Settings, error) {
	options, err := readOptions(env)
	if err != nil {
		return Settings{}, err
	}
	s := Settings{
		FindLinks: value.Map(strings.Fields(options["find-links"].text), env.ExpandUser), TrustedHosts: strings.Fields(options["trusted-host"].text),
		Cert:       env.ExpandUser(cmp.Or(options["cert"].text, env.Get("REQUESTS_CA_BUNDLE"), env.Get("CURL_CA_BUNDLE"))),
		ClientCert: env.ExpandUser(options["client-cert"].text), Proxy: options["proxy"].text,
		Netrc: env.ExpandUser(cmp.Or(env.Get("NETRC"), "~/.netrc")),
	}
	noIndex, isBool := value.Bool(cmp.Or(options["no-index"].text, "no"))
	if !isBool {
		return s, options["no-index"].invalid("true or false")
	} else if !noIndex {
		s.Indexes = append([]string{cmp.Or(options["index-url"].text, publicIndex)}, strings.Fields(options["extra-index-url"].text)...)
	}
	seconds, err := strconv.ParseFloat(cmp.Or(options["timeout"].text, "15"), 64)
	if s.Timeout = time.Duration(seconds * float64(time.Second)); err != nil || s.Timeout <= 0 {
		return s, options["timeout"].invalid("a number of seconds")
	}
	if s.Retries, err = strconv.Atoi(cmp.Or(options["retries"].text, "5")); err != nil || s.Retries < 0 {
		return s, options["retries"].invalid("a whole number")
	}
	return s, nil
}

// An option is one of pip's settings, as it was written.
type option struct {
	name, text string
	at         diag.Pos
}

func (o option) invalid(wanted string) error {
	return diag.Errorf(o.at, "pip's setting %s must be %s, not %q", o.name, wanted, o.text)
}

var otherNames = map[string]string{"default-timeout": "timeout", "pypi-url": "index-url"}

// readOptions ranks a variable over any file's [install], and that over any file's [global].
func readOptions(env sys.Environ) (map[string]option, error) {
	files, err := value.TryMap(configFiles(env), readConfig)
	if err != nil {
		return nil, err
	}
	options := map[string]option{}
	set := func(key string, given option) {
		if key = strings.TrimPrefix(strings.ReplaceAll(strings.ToLower(key), "_", "-"), "--"); given.text != "" {
			options[cmp.Or(otherNames[key], key)] = given
		}
	}
	for _, name := range []string{"global", "install"} {
		for _, sections := range files {
			section := sections.Dict(name)
			for _, key := range section.Names() {
				set(key, option{key, strings.TrimSpace(section.Text(key)), section.Pos(key)})
			}
		}
	}
	for _, pair := range env {
		name, text, _ := strings.Cut(pair, "=")
		if key, isPips := strings.CutPrefix(name, "PIP_"); isPips {
			set(key, option{name: name, text: strings.TrimSpace(text)})
		}
	}
	return options, nil
}

// configFiles lists pip's files, the weakest first.
func configFiles(env sys.Environ) (paths []string) {
	named := env.Get("PIP_CONFIG_FILE")
	if named == os.DevNull {
		return nil
	}
	for _, folder := range filepath.SplitList(cmp.Or(env.Get("XDG_CONFIG_DIRS"), "/etc/xdg")) {
		paths = append(paths, filepath.Join(folder, "pip", "pip.conf"))
	}
	paths = append(paths, "/etc/pip.conf")
	if !sys.Exists(named) {
		paths = append(paths, env.ExpandUser("~/.pip/pip.conf"), env.ExpandUser(cmp.Or(env.Get("XDG_CONFIG_HOME"), "~/.config")+"/pip/pip.conf"))
	}
	if active := env.Get("VIRTUAL_ENV"); active != "" {
		paths = append(paths, filepath.Join(active, "pip.conf"))
	}
	return append(paths, named)
}

func readConfig(path string) (*value.Dict, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		// To go on would be to ask the public index for what the file sends elsewhere.
		return nil, fmt.Errorf("cannot read pip's settings: %w", err)
	}
	if data, err = textfile.Decode(data, path); err != nil {
		return nil, err
	}
	sections, problem := configparser.Dialect{Repeats: configparser.Refused}.Parse(strings.Join(textfile.Lines(string(data)), "\n"), path)
	if problem != nil {
		return nil, problem
	}
	for _, name := range sections.Names() {
		configparser.Inherit(sections.Dict(name), sections.Dict(configparser.Default))
	}
	return sections, nil
}
