package sys

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/gplay-project/gplay/internal/base/abandon"
	"github.com/gplay-project/gplay/internal/base/value"
)

// ReadInput reads a file whose content becomes text or data on the controller. It refuses one that is
// too long for that, and stops waiting for a pipe or a device when ctx ends.
func ReadInput(ctx context.Context, path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil || info.IsDir() || info.Mode().IsRegular() && info.Size() > 0 && info.Size() <= value.MaxTextSize:
		return os.ReadFile(path)
	case info.Size() > value.MaxTextSize:
		return nil, &fs.PathError{Op: "read", Path: path, Err: value.ErrTooLong}
	}
	return abandon.Run(ctx, func() ([]byte, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		data, err := ReadAllInput(file)
		if errors.Is(err, value.ErrTooLong) {
			err = &fs.PathError{Op: "read", Path: path, Err: err}
		}
		return data, err
	})
}

// ReadAllInput is io.ReadAll with the same limit.
func ReadAllInput(source io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(source, value.MaxTextSize+1))
	if err = cmp.Or(err, value.CheckLength(len(data))); err != nil {
		return nil, err
	}
	return data, nil
}
