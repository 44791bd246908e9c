// Package atomicfile writes an output that appears whole or not at all, and
// that never replaces its input.
package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/mgvision/mgvision/internal/files/pipe"
)

// File is an output that is still hidden, under a temporary name beside its
// final one.
type File struct {
	*os.File // pass its errors through Explain

	path string
	done bool
}

// Create starts the output path. It fails if path is one of the inputs, under
// any name or link. Defer Discard, and call Commit when the content is whole.
func Create(path string, inputs ...string) (*File, error) {
	if err := checkReplaceable(path, inputs); err != nil {
		return nil, err
	}
	old, err := os.Stat(path)
	if errors.Is(err, syscall.ENAMETOOLONG) {
		return nil, Explain(path, err)
	}
	file, err := claim(path, inputs, func(name string) (*os.File, error) {
		return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	})
	if err != nil {
		return nil, Explain(path, err)
	}
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // not every file system has permissions
	}
	return &File{File: file, path: path}, nil
}

func checkReplaceable(path string, inputs []string) error {
	if err := CheckDistinct(path, inputs...); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s: a folder or a device has that name; name a file for the output", path)
	}
	return nil
}

// CheckDistinct fails if path is the same file or folder as one of the inputs.
// Inputs that do not exist, such as URIs, differ from everything.
func CheckDistinct(path string, inputs ...string) error {
	if output, err := os.Stat(path); err == nil {
		for _, name := range inputs {
			input, err := os.Stat(name)
			if name == pipe.Standard { // which a shell may have opened on a file
				input, err = os.Stdin.Stat()
			}
			if err == nil && os.SameFile(input, output) {
				return fmt.Errorf("%s: the output would replace the input %s; choose another name", path, name)
			}
		}
	}
	return nil
}

// Path returns the output's final name. Name returns the hidden one.
func (f *File) Path() string { return f.path }

// Commit syncs the file and gives it its final name, unless ctx has ended.
func (f *File) Commit(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := f.Sync(); err != nil {
		return Explain(f.path, err)
	}
	if err := os.Rename(f.Name(), f.path); err != nil {
		return Explain(f.path, err)
	}
	f.done = true
	return Explain(f.path, f.Close())
}

// Discard removes the file. After a successful Commit it does nothing.
func (f *File) Discard() {
	if !f.done {
		f.done = true
		_, _ = os.Remove(f.Name()), f.Close() // the failure that led here is the one to report
	}
}

// Explain words an error met while writing path: it names path in place of the
// temporary file, and adds the way out. It returns nil for nil.
func Explain(path string, err error) error {
	if err == nil {
		return nil
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno
	}
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		return fmt.Errorf("%s: %w; free some space or write to another disk", path, err)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: %w; create its folder first", path, err)
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return fmt.Errorf("%s: %w; choose a folder that you can write to", path, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}
