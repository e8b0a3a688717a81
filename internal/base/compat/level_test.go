package compat

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{"2.17": "2.17.14", " 2.17.6\n": "2.17.6", "2.9": "2.9.27", "2.20.0": "2.20.0"} {
		level, err := Parse(text)
		require.NoError(t, err)
		assert.Equal(t, want, level.String())
		assert.False(t, level.Unpinned)
	}
	for _, text := range []string{"", "2", "3.17", "2.8", "2.99", "2.x", "2.17.", "2.17.-1", "2.17.1.1", "2.17.0rc1"} {
		_, err := Parse(text)
		assert.ErrorContains(t, err, "is not a compatibility level", text)
	}
}

func TestEveryLineBetweenTheLimitsIsALevel(t *testing.T) {
	for minor := OldestMinor; minor <= NewestMinor; minor++ {
		assert.Equal(t, minor, MustParse(fmt.Sprintf("2.%d", minor)).Minor)
	}
}

func TestTheDefaultHasRecordedValuesAndTheNewestSyntax(t *testing.T) {
	level, recorded := Default(), MustParse(fmt.Sprintf("2.%d", RecordedMinor))
	assert.True(t, level.Unpinned)
	assert.True(t, level.RegisterProjections && level.SecretFilters)
	assert.False(t, recorded.RegisterProjections || recorded.SecretFilters)
	level.RegisterProjections, level.SecretFilters = false, false
	assert.Equal(t, recorded.Behaviours, level.Behaviours)
}

func TestTemplatesBecomeNativeAt219(t *testing.T) {
	assert.False(t, MustParse("2.18.12").NativeTemplates)
	assert.True(t, MustParse("2.19.0").NativeTemplates)
}

// A behaviour that behavioursAt forgets would be off at every level.
func TestEveryBehaviourTellsLevelsApart(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Behaviours]()) {
		seen := map[bool]bool{}
		for minor := OldestMinor; minor <= NewestMinor; minor++ {
			seen[reflect.ValueOf(behavioursAt(minor)).FieldByIndex(field.Index).Bool()] = true
		}
		assert.Len(t, seen, 2, field.Name)
	}
}
