package journal

import (
	"cmp"
	"crypto/cipher"
	"os"
	"sync"
	"time"
)

const (
	// Records that nothing waits for are written once there are this many bytes of them.
	flushSize = 1 << 20
	// A run that is over sooner, and has succeeded, is spared the cost of making its key last.
	keepKeyAfter = time.Second
)

// log is the writing end of a journal. Its file is made with the first write, so a run that reaches no host and
// succeeds makes none. A nil one writes nothing. It is safe for concurrent use.
type log struct {
	store *Store
	entry Entry
	seal  func(key []byte) ([]byte, error) // by the vault password; nil if there is none
	warn  func(error)

	mu      sync.Mutex
	frames  framer
	file    *os.File
	key     []byte
	aead    cipher.AEAD
	offset  int64
	over    bool // closed, or broken
	keyKept bool
	keeping *time.Timer
}

// add keeps a record for the next flush.
func (l *log) add(r *record) { l.write(false, r) }

// commit hands records, and all before them, to the kernel in one frame. They then outlast the process.
func (l *log) commit(records ...*record) { l.write(true, records...) }

func (l *log) write(now bool, records ...*record) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.over {
		return
	}
	var err error
	for _, r := range records {
		err = cmp.Or(err, l.frames.add(r))
	}
	if err == nil && (now || len(l.frames.frame) >= flushSize) {
		err = l.flush()
	}
	if err != nil { // a resume from what is there would do things twice
		l.discard()
		l.warn(err)
	}
}

func (l *log) flush() (err error) {
	if l.file == nil {
		if l.file, l.key, l.offset, err = l.store.create(&l.entry, l.seal != nil); err != nil {
			return err
		}
		if l.aead, err = newCipher(l.key); err != nil {
			return err
		}
	}
	if l.keeping == nil {
		l.keeping = time.AfterFunc(keepKeyAfter, func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.keepKey()
		})
	}
	frame, err := l.frames.seal(l.aead, l.offset)
	if err != nil {
		return err
	}
	_, err = l.file.WriteAt(frame, l.offset)
	l.offset += int64(len(frame))
	return err
}

// keepKey lets the key outlast a logout and, with a vault password, a reboot.
func (l *log) keepKey() {
	if l.over || l.keyKept {
		return
	}
	l.keyKept = true
	keepInKeyring(l.entry.ID, l.key)
	if l.seal == nil {
		return
	}
	sealed, err := l.seal(l.key)
	if err == nil {
		err = os.WriteFile(l.store.sealedKeyPath(l.entry.ID), sealed, 0o600)
	}
	if err != nil && !isInMemory(l.entry.ID) {
		l.discard()
		l.warn(err)
	}
}

// id returns the name of the journal, or nothing if there is none to resume from.
func (l *log) id() string {
	if l == nil {
		return ""
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.over || l.file == nil {
		return ""
	}
	return l.entry.ID
}

// close ends the writing, and removes the journal unless it is to be kept.
func (l *log) close(keep bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if keep && l.file != nil {
		l.keepKey()
	}
	if l.over {
		return
	}
	if !keep {
		l.discard()
		return
	}
	if l.seal != nil && l.file != nil {
		_ = l.file.Sync() // only then can it be opened after a power cut
	}
	l.release()
}

func (l *log) discard() {
	if l.file != nil {
		l.store.remove(l.entry.ID) // while it is locked, so that no resume can take it
	}
	l.release()
}

func (l *log) release() {
	if l.over = true; l.keeping != nil {
		l.keeping.Stop()
	}
	if l.file != nil {
		l.file.Close()
	}
}
