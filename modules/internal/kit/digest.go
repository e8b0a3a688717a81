package kit

import (
	"github.com/gplay-project/gplay/internal/base/sys"
)

// LargeFile is the size from which a file's digests are worth a verdict.
const LargeFile = 4 << 20

// Digest returns a file's hash by one of sys.NewHash's algorithms. It is for deciding whether the file needs to be
// written, and that of a large one is remembered. A module that reports on files reads them each time.
func (t *Task) Digest(path, algorithm string) (string, error) {
	var question Question
	if info, err := t.Disk.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() >= LargeFile {
		question = t.Question("digest", algorithm, path).WorthKeeping()
	}
	if answer, known := question.Recall(); known {
		return answer[0], nil
	}
	// One that has the file mapped may change it and leave its change time as it is.
	isAtRest := question.keeps && sys.HasNoWriter(path)
	sum, err := t.Disk.Digest(path, sys.NewHash(algorithm))
	if err == nil && isAtRest {
		question.Keep(Verdict{Answer: []string{sum}, Files: []string{path}})
	}
	return sum, err
}
