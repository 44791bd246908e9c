// Package atomicfile writes an output that appears whole or not at all, and
// that never replaces its input.
package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

// File is an output that is still hidden, under a temporary name beside its
// final one.
type File struct {
	path    string
	pending *renameio.PendingFile
}

// Create starts the output path. It fails if path is one of the inputs, under
// any name or link. Defer Discard, and call Commit when the content is whole.
func Create(path string, inputs ...string) (*File, error) {
	if err := checkReplaceable(path, inputs); err != nil {
		return nil, err
	}
	// The folder is not cleaned, since link/.. need not be the folder that holds link.
	dir, _ := filepath.Split(path)
	dir, err := filepath.EvalSymlinks(dir + ".")
	if err != nil {
		return nil, Explain(path, err)
	}
	pending, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(dir), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return nil, Explain(path, err)
	}
	return &File{path: path, pending: pending}, nil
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
			if input, err := os.Stat(name); err == nil && os.SameFile(input, output) {
				return fmt.Errorf("%s: the output would replace the input %s; choose another name", path, name)
			}
		}
	}
	return nil
}

// Path returns the output's final name.
func (f *File) Path() string { return f.path }

// TempPath returns the hidden name, for a writer that opens the file itself.
func (f *File) TempPath() string { return f.pending.Name() }

// Write appends to the file. Pass its error through Explain.
func (f *File) Write(p []byte) (int, error) { return f.pending.Write(p) }

// WriteAt writes at an offset. Pass its error through Explain.
func (f *File) WriteAt(p []byte, offset int64) (int, error) { return f.pending.WriteAt(p, offset) }

// Commit syncs the file and gives it its final name, unless ctx has ended.
func (f *File) Commit(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return Explain(f.path, f.pending.CloseAtomicallyReplace())
}

// Discard removes the file. After a successful Commit it does nothing.
func (f *File) Discard() {
	_ = f.pending.Cleanup() // the failure that led here is the one to report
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
