// Package packages holds the modules that install software and say where it comes from.
package packages

import (
	"reflect"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/py/shlex"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

const autoremoveLeftOut = "With update_cache and no package, the task only refreshes the cache, as in Ansible. Give autoremove or autoclean a task of its own."

var aptOnly, dnfAndKin = []string{"apt"}, []string{"dnf", "dnf5", "yum", "tdnf"}

// Modules lists this family's modules.
func Modules() []*kit.Module {
	return []*kit.Module{
		packageModule(), packageFactsModule(),
		aptModule(), aptKeyModule(), aptRepositoryModule(), deb822Module(), debconfModule(), dpkgSelectionsModule(),
		dnfModule("dnf"), dnfModule("dnf5"), dnfModule("yum"), rpmKeyModule(), yumRepositoryModule(), zypperModule(),
		helmModule(), helmRepositoryModule(), pipModule(), subversionModule(),
	}
}

// givenOptions returns the options of an argument struct that have a value, by name.
func givenOptions(args any) map[string]any {
	given, fields := map[string]any{}, reflect.ValueOf(args)
	for i := range fields.NumField() {
		if field := fields.Field(i); !field.IsZero() {
			name, _, _ := strings.Cut(fields.Type().Field(i).Tag.Get("arg"), ",")
			given[name] = value.From(field.Interface())
		}
	}
	return given
}

// splitOption splits an option that holds command-line words.
func splitOption(name, text string) ([]string, error) {
	words, err := shlex.Split(text)
	if err != nil {
		return nil, kit.Failf("cannot split %s into words: %v", name, err)
	}
	return words, nil
}

// splitVersion takes [epoch:]version[-release] apart, for dpkg and rpm alike. No epoch is the epoch 0.
func splitVersion(text string) (epoch, version, release string) {
	epoch, version, found := strings.Cut(text, ":")
	if !found {
		epoch, version = "0", text
	}
	if at := strings.LastIndexByte(version, '-'); at >= 0 {
		return epoch, version[:at], version[at+1:]
	}
	return epoch, version, ""
}
