package journal

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gplay-project/gplay/internal/base/sys"
)

const (
	// Lifetime is how long a journal is kept after its last record.
	Lifetime = 7 * 24 * time.Hour
	// maxPerFolder keeps a job that fails every few minutes from filling the disk.
	maxPerFolder = 20

	version = 1
	suffix  = ".journal"
)

// The reasons for which a journal cannot be opened.
var (
	ErrBusy = errors.New("another gplay is at work on it")
	ErrGone = errors.New("it has just been finished")
	// ErrKeyLost is wrapped together with the vault's error, if the key was sealed.
	ErrKeyLost = errors.New("its key was in memory, and has been lost in a reboot or a logout")
)

// Store is the folder that holds a user's journals.
type Store struct{ folder string }

// UserStore returns the store of the user whose environment this is.
func UserStore(env sys.Environ) *Store {
	base := env.Get("XDG_STATE_HOME")
	if !filepath.IsAbs(base) {
		base = env.ExpandUser("~/.local/state")
	}
	return &Store{filepath.Join(base, "gplay", "runs")}
}

// Entry is a journal's heading: its first line, and all of it that is not encrypted.
type Entry struct {
	Version   int       `json:"gplay_journal"`
	Folder    string    `json:"folder"` // from which the run was started
	Playbooks []string  `json:"playbooks"`
	Started   time.Time `json:"started"`

	ID      string    `json:"-"`
	Changed time.Time `json:"-"`
}

func (s *Store) path(id string) string          { return filepath.Join(s.folder, id+suffix) }
func (s *Store) sealedKeyPath(id string) string { return filepath.Join(s.folder, id+".key") }

// create makes a journal that holds only its heading, and returns it locked.
func (s *Store) create(entry *Entry, canSeal bool) (file *os.File, key []byte, size int64, err error) {
	if !filepath.IsAbs(s.folder) {
		return nil, nil, 0, errors.New("there is no home folder for it: set HOME or XDG_STATE_HOME")
	}
	random := make([]byte, keySize+4)
	rand.Read(random)
	key, entry.ID, entry.Version = random[:keySize], hex.EncodeToString(random[keySize:]), version
	heading, err := json.Marshal(entry)
	if err == nil {
		err = os.MkdirAll(s.folder, 0o700)
	}
	if err == nil {
		file, err = os.OpenFile(s.path(entry.ID), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err != nil {
		return nil, nil, 0, err
	}
	if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err == nil {
		_, err = file.Write(append(heading, '\n'))
	}
	if err == nil && !keepInMemory(entry.ID, key) && !canSeal {
		err = errNoMemory
	}
	return file, key, int64(len(heading) + 1), err
}

func (s *Store) remove(id string) {
	os.Remove(s.path(id))
	os.Remove(s.sealedKeyPath(id))
	dropKey(id)
}

// lock opens a journal for this process alone.
func (s *Store) lock(id string) (*os.File, error) {
	file, err := os.OpenFile(s.path(id), os.O_RDWR, 0)
	if errors.Is(err, os.ErrNotExist) {
		return nil, ErrGone
	} else if err != nil {
		return nil, err
	}
	// A listing holds the lock for an instant.
	const tries, pause = 10, 5 * time.Millisecond
	for try := 1; ; try++ {
		if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); !errors.Is(err, syscall.EWOULDBLOCK) {
			break
		} else if try == tries {
			err = ErrBusy
			break
		}
		time.Sleep(pause)
	}
	if err == nil && !sys.Exists(file.Name()) {
		err = ErrGone
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// IsBusy reports whether a run or a resume is at work on a journal.
func (s *Store) IsBusy(id string) bool {
	file, err := os.Open(s.path(id))
	if err != nil {
		return false
	}
	defer file.Close()
	return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// HasKey reports whether a journal's key is in memory, and whether a vault password has sealed it.
func (s *Store) HasKey(id string) (inMemory, sealed bool) {
	return isInMemory(id), sys.Exists(s.sealedKeyPath(id))
}

// List removes the journals that have expired, and returns the others, the latest first.
func (s *Store) List() (entries []Entry) {
	files, _ := os.ReadDir(s.folder)
	for _, file := range files {
		id, isJournal := strings.CutSuffix(file.Name(), suffix)
		info, err := file.Info()
		if !isJournal || err != nil {
			continue
		}
		if time.Since(info.ModTime()) > Lifetime && !s.IsBusy(id) {
			s.remove(id)
		} else if entry, err := s.heading(id); err == nil {
			entry.Changed = info.ModTime()
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(b.Started.Compare(a.Started), cmp.Compare(a.ID, b.ID)) })
	return entries
}

func (s *Store) heading(id string) (Entry, error) {
	entry := Entry{ID: id}
	file, err := os.Open(s.path(id))
	if err != nil {
		return entry, err
	}
	defer file.Close()
	line, err := bufio.NewReader(file).ReadBytes('\n')
	if err != nil {
		return entry, err
	}
	return entry, json.Unmarshal(line, &entry)
}

// Open locks and reads a journal. unseal opens vaulted data, and is called only if the key is not in memory.
func (s *Store) Open(entry Entry, unseal func([]byte) ([]byte, error)) (stored *Stored, err error) {
	if entry.Version != version {
		return nil, fmt.Errorf("its format is version %d, and this gplay reads version %d", entry.Version, version)
	}
	file, err := s.lock(entry.ID)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			file.Close()
		}
	}()
	l := &log{store: s, entry: entry, file: file, key: keyFromMemory(entry.ID)}
	rebooted := l.key == nil
	if rebooted {
		if l.key, err = s.unsealKey(entry.ID, unseal); err != nil {
			return nil, err
		}
	}
	if l.aead, err = newCipher(l.key); err != nil {
		return nil, err
	}
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	past := newHistory()
	end, err := readFrames(l.aead, data, bytes.IndexByte(data, '\n')+1, past.apply)
	if err == nil && past.command == nil {
		err = errors.New("it holds no record")
	}
	if err != nil {
		return nil, err
	}
	l.offset = int64(end)
	past.settle()
	return &Stored{Command: *past.command, MayLackRecords: rebooted && !past.ended, Overtaken: past.overtaken, log: l, past: past}, nil
}

func (s *Store) unsealKey(id string, unseal func([]byte) ([]byte, error)) ([]byte, error) {
	sealed, err := os.ReadFile(s.sealedKeyPath(id))
	if errors.Is(err, os.ErrNotExist) {
		return nil, ErrKeyLost
	} else if err != nil {
		return nil, err
	}
	key, err := unseal(sealed)
	if err != nil {
		return nil, fmt.Errorf("%w, and the copy that the run's vault password sealed cannot be opened: %w", ErrKeyLost, err)
	}
	return key, nil
}

// supersede removes the journals of earlier runs of a command that has now succeeded. Those that ran the same
// playbooks in another way, as without --limit, are told which of their unfinished hosts it has been through.
func (s *Store) supersede(by Entry, command *Command, hosts []string) {
	for _, entry := range s.List() {
		if entry.Folder != by.Folder || !slices.Equal(entry.Playbooks, by.Playbooks) || entry.Changed.After(by.Started) || s.IsBusy(entry.ID) {
			continue
		}
		stored, err := s.Open(entry, func([]byte) ([]byte, error) { return nil, ErrKeyLost })
		if err != nil {
			continue
		}
		past := stored.past
		isSame := command.isLike(past.first) || command.isLike(past.command)
		overtaken := slices.DeleteFunc(slices.Clone(hosts), func(host string) bool { return past.hosts[host] == nil || !past.hasWorkLeft(host) })
		if stored.log.warn = func(error) {}; !isSame && len(overtaken) > 0 {
			stored.log.commit(&record{Kind: kindOvertaken, Hosts: overtaken})
		}
		stored.log.close(!isSame)
	}
}

// prune removes all but the latest journals of a folder.
func (s *Store) prune(folder string) {
	kept := 0
	for _, entry := range s.List() {
		if entry.Folder != folder {
			continue
		}
		if kept++; kept > maxPerFolder && !s.IsBusy(entry.ID) {
			s.remove(entry.ID)
		}
	}
	expireKeys()
}
