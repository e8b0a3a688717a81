package journal

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/input"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/wire"
)

var update = flag.Bool("update", false, "write the stored journal of a new version")

// machines answers each call with the identity of the machine at its address.
type machines struct {
	remote.Runner
	identities map[string]string
}

func (m machines) Run(_ context.Context, to remote.Target, call *wire.Call) (*value.Dict, error) {
	if m.identities[to.Address] == "" {
		return nil, &remote.UnreachableError{Err: errors.New("no route")}
	}
	if !call.Identifies {
		return value.NewDict(0), nil
	}
	return value.DictOf(wire.MachineKey, m.identities[to.Address]), nil
}

func target(host string) remote.Target { return remote.Target{Login: remote.Login{Address: host}} }

func unsealed(key []byte) ([]byte, error) { return key, nil }

func options(t *testing.T) Options {
	return Options{Command: Command{Playbooks: []string{"site.yml"}, Flags: []string{"-b"}}, Seal: unsealed, Warn: func(err error) { t.Error(err) }}
}

func sampleResult() *value.Dict {
	return value.DictOf("stdout", "caf\xe9", "rc", 0, "list", value.NewList(nil, true, 1.5))
}

// play takes a host through two tasks as the executor would, and returns those that it had to run.
func play(t *testing.T, j *Journal, runner machines, host string, failing string) (ran []string) {
	for _, title := range []string{"first", "second"} {
		task := j.Task(title)
		task.Title = title
		page := j.Begin(task, &inventory.Host{Name: host})
		page.Reaches(host, target(host))
		drawn, _ := page.Record(input.Source{Name: "seed", Read: func() (any, error) { return "drawn for " + failing, nil }})
		call, failed := Call{Digest: Digest(drawn), On: host}, title == failing
		if past := page.Recall(); past != nil {
			assert.Equal(t, call, past.Call)
			assert.Equal(t, sampleResult(), DecodeDict(past.Result))
		} else if page.Admit(call) == Run {
			page.Sent(call)
			if _, err := page.Run(t.Context(), runner, host, target(host), &wire.Call{}); err != nil {
				return append(ran, err.Error())
			}
			page.Answered(&Answer{Result: EncodeDict(sampleResult())})
			ran = append(ran, title)
		}
		if failed {
			page.ItemFailed()
		}
		if page.End(Ending{Failed: failed}); failed {
			j.Fails(host)
			j.Lost(host)
			break
		}
	}
	return ran
}

var original = machines{identities: map[string]string{"a": "1", "b": "2"}}

func failedRun(t *testing.T, store *Store) {
	j := store.Begin("/project", options(t))
	for _, host := range []string{"a", "b"} {
		play(t, j, original, host, "second")
	}
	id := j.Unfinished(nil)
	require.NotEmpty(t, id)
	j.Close(false)
	t.Cleanup(func() { dropKey(id) })
}

func resume(t *testing.T, store *Store, runner machines) (*Journal, []Place) {
	return resumeBy(t, store, runner, func(j *Journal) {
		for _, host := range []string{"a", "b"} {
			play(t, j, runner, host, "second")
		}
	})
}

func resumeBy(t *testing.T, store *Store, runner machines, pass func(*Journal)) (*Journal, []Place) {
	stored, err := store.Open(store.List()[0], unsealed)
	require.NoError(t, err)
	rehearsal := stored.Rehearse(func(string) bool { return false })
	pass(rehearsal.Journal)
	rehearsal.CheckMachines(t.Context(), runner, compat.Level{}, 2)
	places, _ := rehearsal.Places()
	j, err := rehearsal.Continue(options(t))
	require.NoError(t, err)
	t.Cleanup(func() { j.Close(true) })
	return j, places
}

func TestAReplacedHostStartsFromTheTop(t *testing.T) {
	store := &Store{t.TempDir()}
	failedRun(t, store)
	replaced := machines{identities: map[string]string{"a": "1", "b": "new"}}
	j, places := resume(t, store, replaced)
	assert.Equal(t, []Reason{Failed, Replaced}, []Reason{places[0].Reason, places[1].Reason})
	assert.Equal(t, []string{"second"}, play(t, j, replaced, "a", ""))
	assert.Equal(t, []string{"first", "second"}, play(t, j, replaced, "b", ""))
}

func TestAHostThatComesBackAsAnotherIsNotCarriedOn(t *testing.T) {
	store := &Store{t.TempDir()}
	failedRun(t, store)
	j, _ := resume(t, store, machines{})
	replaced := machines{identities: map[string]string{"a": "1", "b": "new"}}
	assert.Equal(t, []string{"second"}, play(t, j, replaced, "a", ""))
	assert.Contains(t, play(t, j, replaced, "b", "")[0], "b has been reinstalled or replaced")
}

// send makes one call of a host's, unless the journal answers for it, and reports whether it did.
func send(t *testing.T, j *Journal, runner machines, title string, once bool, host, on string) (sent bool) {
	task := j.Task(title)
	task.Once = once
	page, call := j.Begin(task, &inventory.Host{Name: host}), Call{On: on}
	defer page.End(Ending{})
	if page.Reaches(on, target(on)); page.Recall() != nil || page.Admit(call) != Run {
		return false
	}
	page.Sent(call)
	_, err := page.Run(t.Context(), runner, on, target(on), &wire.Call{})
	require.NoError(t, err)
	page.Answered(&Answer{})
	return true
}

func TestAReplacedHostDoesNotRepeatWhatItRanElsewhereForAll(t *testing.T) {
	replaced := machines{identities: map[string]string{"a": "new", "b": "2"}}
	pass := func(j *Journal, runner machines) []bool {
		return []bool{send(t, j, runner, "own", true, "a", "a"), send(t, j, runner, "once", true, "a", "b"), send(t, j, runner, "each", false, "a", "b")}
	}
	j, _ := resumeAfter(t, replaced, func(j *Journal) { pass(j, original) })
	assert.Equal(t, []bool{true, false, true}, pass(j, replaced))
}

func TestAHostThatTheRunHasGivenANewIdentityIsTheSame(t *testing.T) {
	renamed := machines{identities: map[string]string{"a": "new"}}
	_, places := resumeAfter(t, renamed, func(j *Journal) {
		send(t, j, original, "look", false, "a", "a")
		send(t, j, renamed, "rename", false, "a", "a")
	})
	assert.Equal(t, AfterLast, places[0].Reason)
}

// resumeAfter stops a run after a pass, and resumes it on other machines.
func resumeAfter(t *testing.T, now machines, pass func(*Journal)) (*Journal, []Place) {
	store := &Store{t.TempDir()}
	first := store.Begin("/project", options(t))
	pass(first)
	first.Close(false)
	return resumeBy(t, store, now, pass)
}

func TestOneResumeAtATime(t *testing.T) {
	store := &Store{t.TempDir()}
	failedRun(t, store)
	entry := store.List()[0]
	j, _ := resume(t, store, original)
	_, err := store.Open(entry, unsealed)
	require.ErrorIs(t, err, ErrBusy)
	j.Close(true)
	_, err = store.Open(entry, unsealed)
	require.ErrorIs(t, err, ErrGone)
	assert.Nil(t, keyFromMemory(entry.ID))
}

func TestOldJournalsExpire(t *testing.T) {
	store := &Store{t.TempDir()}
	for range maxPerFolder + 2 {
		failedRun(t, store)
	}
	entries := store.List()
	require.Len(t, entries, maxPerFolder)
	longAgo := time.Now().Add(-Lifetime - time.Hour)
	require.NoError(t, os.Chtimes(store.path(entries[0].ID), longAgo, longAgo))
	assert.Len(t, store.List(), maxPerFolder-1)
	assert.Nil(t, keyFromMemory(entries[0].ID))
}

// The stored journal is never written again: it is what a release has left on users' disks.
func TestVersion1StillOpens(t *testing.T) {
	const kept = "testdata/version1"
	if *update {
		folder, _ := filepath.Abs(kept)
		failedRun(t, &Store{folder})
	}
	store := &Store{filepath.Join(t.TempDir(), "runs")}
	require.NoError(t, os.CopyFS(store.folder, os.DirFS(kept)))
	j, places := resume(t, store, original)
	assert.Equal(t, "second", places[0].Task.Title)
	assert.Equal(t, []string{"second"}, play(t, j, original, "a", ""))
}
