package solver

import (
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRanges(t *testing.T) {
	for text, allowed := range map[string]string{
		"": "1.0.0 1.2.0-rc.1 1.2.0 1.10.0", "*": "1.0.0 1.2.0-rc.1 1.2.0 1.10.0", "1.2": "1.2.0", "==1": "1.0.0", "=1.2.0-rc.1": "1.2.0-rc.1",
		">1.2.0": "1.10.0", ">= 1.1, <1.2.0": "1.2.0-rc.1", "!=1.2.0,<=1.10": "1.0.0 1.2.0-rc.1 1.10.0", "1.0.0+build": "1.0.0",
	} {
		r, err := ParseRange(text)
		require.NoError(t, err)
		got := slices.DeleteFunc(strings.Fields("1.0.0 1.2.0-rc.1 1.2.0 1.10.0"), func(version string) bool { return !r.Allows(version) })
		assert.Equal(t, allowed, strings.Join(got, " "), text)
	}
	for _, text := range []string{"~1.0", "1.*", "latest", ">=", "1.0,", "=>1.0"} {
		_, err := ParseRange(text)
		assert.Error(t, err, text)
	}
}

// table has, for each collection and version, needs such as "b >=2".
type table map[string]map[string][]string

func needsIn(lines []string, by, version string) (needs []Need) {
	for _, line := range lines {
		name, text, _ := strings.Cut(line, " ")
		versions, _ := ParseRange(text)
		needs = append(needs, Need{Name: name, Range: versions, By: by, ByVersion: version})
	}
	return needs
}

func (t table) Versions(name string, needs []Need) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for _, version := range slices.Backward(slices.SortedFunc(maps.Keys(t[name]), Compare)) {
			if Meets(version, needs) && !yield(version, nil) {
				return
			}
		}
	}
}

func (t table) Dependencies(name, version string) ([]Need, error) {
	return needsIn(t[name][version], name, version), nil
}

func (t table) solve(asked ...string) (map[string]string, error) {
	choices, err := Solve(t, needsIn(asked, "", ""))
	chosen := map[string]string{}
	for _, choice := range choices {
		chosen[choice.Name] = choice.Version
	}
	return chosen, err
}

func TestADependentGetsItsLatestWhateverTheOrder(t *testing.T) {
	catalog := table{"app": {"1": nil, "2": {"lib <2"}}, "lib": {"1": nil, "2": nil}}
	for _, asked := range [][]string{{"app", "lib"}, {"lib", "app"}} {
		chosen, err := catalog.solve(asked...)
		require.NoError(t, err)
		assert.Equal(t, map[string]string{"app": "2", "lib": "1"}, chosen)
	}
}

func TestADeadEndSkipsUnrelatedChoices(t *testing.T) {
	catalog, asked := table{"first": {"1": nil, "2": {"last <2"}}, "last": {"2": nil}}, []string{"first"}
	for i := range 40 {
		name := fmt.Sprint("other", i)
		catalog[name], asked = map[string][]string{"1": nil, "2": nil, "3": nil}, append(asked, name)
	}
	chosen, err := catalog.solve(asked...)
	require.NoError(t, err)
	assert.Equal(t, "1", chosen["first"])
}

func TestAgreesWithTryingEverything(t *testing.T) {
	random, names := rand.New(rand.NewPCG(1, 2)), strings.Fields("a b c d e")
	someNeeds := func(most int) (lines []string) {
		for range random.IntN(most + 1) {
			lines = append(lines, fmt.Sprintf("%s %s%d", names[random.IntN(5)], []string{">=", "<=", "==", "!="}[random.IntN(4)], 1+random.IntN(3)))
		}
		return lines
	}
	for range 500 {
		catalog, asked := table{}, someNeeds(3)
		for _, name := range names {
			catalog[name] = map[string][]string{"1": someNeeds(2), "2": someNeeds(2), "3": someNeeds(2)}
		}
		fits := func(chosen map[string]string) bool {
			lines := slices.Clone(asked)
			for name, version := range chosen {
				lines = append(lines, catalog[name][version]...)
			}
			return !slices.ContainsFunc(needsIn(lines, "", ""), func(need Need) bool { return chosen[need.Name] == "" || !need.Range.Allows(chosen[need.Name]) })
		}
		chosen, err := catalog.solve(asked...)
		if err == nil {
			require.True(t, fits(chosen), "%v for %v in %v", chosen, asked, catalog)
			continue
		}
		require.ErrorAs(t, err, new(*Conflict))
		for code := range 1 << 10 {
			for i, name := range names {
				chosen[name] = []string{"", "1", "2", "3"}[code>>(2*i)&3]
			}
			if fits(chosen) {
				t.Fatalf("missed %v for %v in %v", chosen, asked, catalog)
			}
		}
	}
}
