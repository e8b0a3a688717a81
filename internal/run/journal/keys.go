package journal

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/fnv"

	"github.com/gplay-project/gplay/internal/base/diag"
)

// Task is a task as a journal knows it.
type Task struct {
	taskID
	Title   string
	At      diag.Pos
	Handler bool
	// Once says that one host runs it for all.
	Once bool
}

type taskID struct {
	hash  uint64
	index int
}

// Task returns the task of an identity, for the caller to describe.
func (j *Journal) Task(identity string) *Task {
	j.mu.Lock()
	defer j.mu.Unlock()
	id, known := j.tasks[identity]
	if !known {
		sum := sha256.Sum256([]byte(identity))
		id = taskID{binary.BigEndian.Uint64(sum[:]), len(j.tasks)}
		j.tasks[identity] = id
	}
	return &Task{taskID: id}
}

// turns counts how often a host has come to each task.
type turns struct {
	byIndex []uint32
	// Each item of a looped include counts by itself, as the order of items depends on the other hosts in the play.
	within Within
	byHash map[uint64]uint32
}

// next returns the key of the next job at a task.
func (c *turns) next(t *Task) jobKey {
	switch {
	case c.within != 0:
		return jobKey{t.hash ^ uint64(c.within), c.byHash[t.hash]}
	case t.index >= len(c.byIndex):
		return jobKey{Task: t.hash}
	}
	return jobKey{t.hash, c.byIndex[t.index]}
}

func (c *turns) count(t *Task) {
	if c.within != 0 {
		c.byHash[t.hash]++
		return
	}
	if t.index >= len(c.byIndex) {
		c.byIndex = append(c.byIndex, make([]uint32, t.index+1-len(c.byIndex))...)
	}
	c.byIndex[t.index]++
}

// PassBy counts a turn for hosts that leave a task to another, so that it has one key whoever runs it.
func (j *Journal) PassBy(t *Task, hosts []string) {
	for _, name := range hosts {
		j.host(name).count(t)
	}
}

// Within names an item of a looped include.
type Within uint64

// Item returns the name of an item of a host's latest job.
func (j *Journal) Item(name string, index int) Within {
	key, sum := j.host(name).page.key, fnv.New64a()
	_ = binary.Write(sum, binary.BigEndian, []uint64{key.Task, uint64(key.Turn), uint64(index)})
	return Within(sum.Sum64() | 1)
}

// Enter says that a host goes through the tasks of an item, until it calls leave.
func (j *Journal) Enter(name string, item Within) (leave func()) {
	h := j.host(name)
	outer := h.turns
	h.turns = turns{within: item, byHash: map[uint64]uint32{}}
	return func() { h.turns = outer }
}
