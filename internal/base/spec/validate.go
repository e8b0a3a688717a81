package spec

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
)

// Reason says why arguments are refused.
type Reason int

// The reasons.
const (
	UnknownOption Reason = iota + 1
	MissingOption
	BadValue
	Conflict
	Unimplemented // Ansible's module could do it, and gplay's cannot
)

// Refusal is the error for arguments that a module does not take.
type Refusal struct {
	Reason Reason
	Option string // the one at fault, if there is one
	Msg    string
}

func (r *Refusal) Error() string { return r.Msg }

// Refusef returns a Refusal.
func Refusef(reason Reason, option, format string, args ...any) *Refusal {
	return &Refusal{reason, option, fmt.Sprintf(format, args...)}
}

// Unknown stands for an argument that only a run can tell. It may come out as any value, or be omitted.
const Unknown = "\x00unknown"

// RequiredIf demands all of Needs, or with Any one of them, when Option equals Is.
type RequiredIf struct {
	Option string
	Is     any
	Needs  []string
	Any    bool
}

// Validate returns what Decode would refuse in args.
func (s *Spec) Validate(args *value.Dict, level compat.Level) *Refusal {
	_, _, refusal := s.Decode(args, level)
	return refusal
}

// Decode fills a new argument struct. It also returns the given options under their main names.
func (s *Spec) Decode(raw *value.Dict, level compat.Level) (args any, given *value.Dict, refusal *Refusal) {
	if given, refusal = s.canonical(raw, level); refusal != nil {
		return nil, nil, refusal
	}
	target, options := reflect.New(s.argsType), s.Options()
	var effective *value.Dict
	if len(s.RequiredOneOf)+len(s.RequiredTogether)+len(s.RequiredIf) > 0 {
		effective = value.NewDict(len(options))
	}
	var missing []string
	for i := range options {
		option := &options[i]
		v, field := given.Get(option.Name), target.Elem().FieldByIndex(option.field)
		isPreset := v == nil && option.preset.IsValid()
		if v == nil && option.hasDefault {
			v = option.boxedDefault
		}
		if v == nil {
			if option.Required && !(option.Conditions && raw.Has(option.Name)) { // None is a condition
				missing = append(missing, option.Name)
			}
			continue
		}
		if isPreset {
			field.Set(option.preset)
		} else if v != Unknown {
			if refusal := option.assign(field, v); refusal != nil {
				return nil, nil, option.worded(refusal)
			}
		}
		if effective != nil && v == Unknown {
			effective.Set(option.Name, v)
		} else if effective != nil {
			effective.Set(option.Name, value.From(field.Interface()))
		}
	}
	if len(missing) > 0 {
		slices.Sort(missing)
		return nil, nil, s.Option(missing[0]).worded(Refusef(MissingOption, "", "missing required arguments: %s", strings.Join(missing, ", ")))
	}
	if breaches := s.Breaches(given, effective); len(breaches) > 0 {
		return nil, nil, breaches[0]
	}
	if s.Check != nil {
		refusal = s.Check(raw)
	}
	return target.Interface(), given, refusal
}

// worded gives a refusal the option's own message, if it has one.
func (o *Option) worded(refusal *Refusal) *Refusal {
	refusal.Msg = cmp.Or(o.refusal, refusal.Msg)
	return refusal
}

// canonical renames aliases, drops None and refuses unknown options.
func (s *Spec) canonical(raw *value.Dict, level compat.Level) (*value.Dict, *Refusal) {
	var given *value.Dict // most of set_fact's tasks give no option
	var unknown []string
	for name, v := range raw.All() {
		if option := s.Option(name); option != nil && v != nil && option.takes(raw, name) {
			if given == nil {
				given = value.NewDict(raw.Len())
			}
			given.Set(option.Name, v)
		} else if option == nil && !s.Accepts(name) {
			unknown = append(unknown, name)
		}
	}
	if len(unknown) > 0 {
		slices.Sort(unknown)
		known := s.OptionNames()
		if s.Traits.Has(TerseRefusals) {
			return nil, &Refusal{UnknownOption, unknown[0], strings.TrimSpace(fmt.Sprintf(
				"Invalid options for %s: %s %s", path.Ext(s.Name)[1:], strings.Join(unknown, ","), diag.DidYouMean(unknown[0], known)))}
		}
		return nil, &Refusal{UnknownOption, unknown[0], strings.TrimSpace(fmt.Sprintf(
			"Unsupported parameters for (%s) module: %s. Supported parameters include: %s. %s",
			s.Name, strings.Join(unknown, ", "), strings.Join(known, ", "), diag.DidYouMean(unknown[0], known)))}
	}
	for _, gone := range s.Withdrawn {
		if isCertain(given, gone.Option) && (gone.Unless == nil || !gone.Unless(level)) {
			return nil, &Refusal{UnknownOption, gone.Option, gone.Message}
		}
	}
	return given, nil
}

func isCertain(args *value.Dict, name string) bool {
	return args.Has(name) && args.Get(name) != Unknown
}

// Breaches lists the rules between options that arguments break. effective has the defaults too.
func (info *Info) Breaches(given, effective *value.Dict) (breaches []*Refusal) {
	report := func(reason Reason, format string, args ...any) {
		breaches = append(breaches, Refusef(reason, "", format, args...))
	}
	certain := func(args *value.Dict, names []string) (count int) {
		for _, name := range names {
			if isCertain(args, name) {
				count++
			}
		}
		return count
	}
	absent := func(names []string) []string { return slices.DeleteFunc(slices.Clone(names), effective.Has) }
	for _, names := range info.MutuallyExclusive {
		if certain(given, names) > 1 {
			report(Conflict, "parameters are mutually exclusive: %s", strings.Join(names, "|"))
		}
	}
	for _, names := range info.RequiredTogether {
		if certain(effective, names) > 0 && len(absent(names)) > 0 {
			report(MissingOption, "parameters are required together: %s", strings.Join(names, ", "))
		}
	}
	for _, names := range info.RequiredOneOf {
		if len(absent(names)) == len(names) {
			report(MissingOption, "one of the following is required: %s", strings.Join(names, ", "))
		}
	}
	for _, rule := range info.RequiredIf {
		missing, howMany := absent(rule.Needs), "all"
		if rule.Any {
			howMany = "any"
		}
		applies := isCertain(effective, rule.Option) && value.Equal(effective.Get(rule.Option), rule.Is)
		if applies && len(missing) > 0 && (!rule.Any || len(missing) == len(rule.Needs)) {
			report(MissingOption, "%s is %s but %s of the following are missing: %s", rule.Option, value.Str(rule.Is), howMany, strings.Join(missing, ", "))
			break // Ansible names only the first
		}
	}
	return breaches
}
