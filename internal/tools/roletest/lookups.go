package roletest

import (
	"errors"
	"os"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/lookups"
)

// guardLookup answers a lookup from the mocks, and lets an unmocked one run only if it just reads.
func (t *trial) guardLookup(name string, terms []any, options *value.Dict) (results []any, handled bool, err error) {
	for _, m := range t.Mocks {
		if playbook.ShortName(m.Lookup) != name || !m.answersIn(t.phase) || m.Term != nil && (len(terms) == 0 || m.Term.unmet(terms[0], sameArgument) != "") {
			continue
		}
		t.mu.Lock()
		t.countCall(m, "")
		t.mu.Unlock()
		if m.Fail != "" {
			return nil, true, errors.New(m.Fail)
		}
		return literal{value.Copy(m.Value.value), true}.parts(), true, nil
	}
	switch {
	case lookups.OnlyReads(name):
		return nil, false, nil
	case name == "password" && t.project != nil:
		results, err = t.unsavedPasswords(terms, options)
		return results, true, err
	}
	t.wantMock(value.DictOf("lookup", name, "value", placeholder))
	return nil, true, t.refuse(diag.Errorf(t.at, "the content uses the lookup '%s', which a test does not run", name).
		WithHint("Give it a mock, such as {lookup: " + name + ", value: TEXT}."))
}

// unsavedPasswords makes each password from its file's name, so that it is the same in every run and no file is needed.
func (t *trial) unsavedPasswords(terms []any, options *value.Dict) (passwords []any, err error) {
	unguarded := lookups.New(lookups.Config{Level: t.project.Level})
	scope := t.project.Vars.Detached(t.project.BaseDir, "", value.NewDict(0))
	for _, term := range terms {
		file, inline, _ := strings.Cut(value.Str(term), " ")
		own, err := playbook.ParseKeyValues(inline, false, diag.Pos{})
		if err != nil {
			return nil, err
		}
		// Words that are no options belong to the file's name, which must not reach the lookup.
		file += own.Text(spec.RawParams)
		own.Delete(spec.RawParams)
		if file == os.DevNull && t.phase == secondRun { // nothing has kept it
			file += string(t.phase)
		}
		for _, folder := range []string{t.project.BaseDir, t.root, t.folder()} { // which differ between checkouts
			if rest, isBelow := strings.CutPrefix(file, folder); isBelow {
				file = rest
				break
			}
		}
		seeded := value.DictOf("seed", file).With(options.With(own))
		made, err := unguarded.Run(scope, "password", []any{os.DevNull}, seeded)
		if err != nil {
			return nil, err
		}
		passwords = append(passwords, made...)
	}
	return passwords, nil
}
