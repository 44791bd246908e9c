// Package pipe reads and writes pipes so that a stalled one does not outlast a context.
package pipe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// Standard is the name of standard input or output.
const Standard = "-"

// Is reports whether path can be read only once, from start to end.
func Is(path string) bool {
	info, err := os.Stat(path)
	return path == Standard || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// Name returns what messages call an input.
func Name(path string) string {
	if path == Standard {
		return "standard input"
	}
	return path
}

// Open returns a reader of path. A failure to open it, like the end of ctx, is the error of a read.
func Open(ctx context.Context, path string) io.ReadCloser {
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		w.CloseWithError(copyFrom(w, path))
	}()
	return r
}

func copyFrom(w io.Writer, path string) (err error) {
	file := os.Stdin
	if path != Standard {
		if file, err = os.Open(path); err != nil {
			return err
		}
		defer file.Close()
	}
	_, err = io.Copy(w, file)
	return err
}

// Spool copies what is left of a pipe to a file that has no name, and so goes when it is closed.
func Spool(content io.Reader) (*os.File, error) {
	file, err := os.CreateTemp("", "mgvision")
	if err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a folder that can hold the input", err)
	}
	if err = os.Remove(file.Name()); err == nil {
		_, err = io.Copy(file, content)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Writer writes to standard output.
type Writer struct {
	*io.PipeWriter
	done chan error
}

// NewWriter returns a Writer whose writes fail once ctx has ended. Close it after use.
func NewWriter(ctx context.Context) *Writer {
	r, w := io.Pipe()
	done := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { r.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(os.Stdout, r)
		r.CloseWithError(err)
		done <- err
	}()
	return &Writer{w, done}
}

// Finish waits until all that was written has been taken.
func (w *Writer) Finish(ctx context.Context) error {
	_ = w.Close() // it never fails
	select {
	case err := <-w.done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
