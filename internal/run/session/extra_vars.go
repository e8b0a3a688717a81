package session

import (
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/textfile"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/content/playbook"
)

// extraVars reads each -e: @file, JSON or YAML, or key=value pairs.
func (p *Session) extraVars() (*value.Dict, error) {
	const source = "--extra-vars"
	var all *value.Dict
	for i, argument := range p.ExtraVars {
		var more *value.Dict
		var err error
		switch {
		case argument == "":
		case argument[0] == '@':
			more, err = p.extraVarsFile(i, argument[1:])
		case argument[0] == '/' || argument[0] == '.':
			err = &diag.Error{Kind: diag.Options, Msg: "Please prepend extra_vars filename '" + argument + "' with '@'"}
		case argument[0] == '{' || argument[0] == '[':
			var raw any
			raw, err = p.Files.YAML.Load([]byte(argument), source)
			if more, _ = raw.(*value.Dict); more == nil && err == nil {
				err = &diag.Error{Kind: diag.Options, Msg: "Invalid extra vars data supplied: it could not be made into a dictionary"}
			}
		default:
			at := diag.Pos{File: source}
			if pasted := textfile.InPairs.Find(argument, at); pasted != nil {
				p.Warn(pasted)
			}
			if more, err = playbook.ParseKeyValues(value.Trusted(argument, at), false, at); more.Has(spec.RawParams) {
				p.Warn(diag.Errorf(at, "a word that is no key=value pair sets nothing").WithHint("Quote a value that has blanks, and put @ before a file's name."))
			}
		}
		if err != nil {
			return nil, err
		}
		all = p.Files.Combine(all, more)
	}
	for name, v := range all.All() {
		if secret.IsNamed(name, v) {
			p.Files.Secrets.AddValue(v)
		}
	}
	return all, nil
}

func (p *Session) extraVarsFile(index int, name string) (_ *value.Dict, err error) {
	path := loader.Resolve("", name)
	data, isKept := p.Piped[index]
	switch {
	case isKept:
	case p.Piped == nil || !loader.IsPipe(name):
		return p.Files.LoadVars(path)
	default:
		if data, err = loader.ReadRaw(path); err != nil {
			return nil, err
		}
		p.Piped[index] = data
	}
	return p.Files.ParseVars(path, data)
}
