package atomicfile

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
)

// Batch is many outputs in one folder. They wait in a hidden folder there, and
// none appears until all are whole.
type Batch struct {
	hidden *os.File
	inputs []string
	paths  []string
}

// NewBatch starts outputs in the folder of path, which errors name. None may
// be one of the inputs. Defer Discard, and call Commit after the last Add.
func NewBatch(path string, inputs ...string) (*Batch, error) {
	hidden, err := claim(path, inputs, func(name string) (*os.File, error) {
		if err := os.Mkdir(name, 0o700); err != nil {
			return nil, err
		}
		return os.Open(name)
	})
	if err != nil {
		return nil, Explain(path, err)
	}
	return &Batch{hidden: hidden, inputs: inputs}, nil
}

// Add makes the output path, with the content that write gives it.
func (b *Batch) Add(path string, write func(io.Writer) error) error {
	if err := checkReplaceable(path, b.inputs); err != nil {
		return err
	}
	file, err := os.Create(b.tempPath(path))
	if err != nil {
		return Explain(path, err)
	}
	b.paths = append(b.paths, path)
	return Explain(path, cmp.Or(write(file), file.Sync(), file.Close()))
}

// tempPath does not clean its result, for the reason that claim gives.
func (b *Batch) tempPath(path string) string { return b.hidden.Name() + "/" + filepath.Base(path) }

// Commit gives the outputs their names and returns them, unless ctx has ended.
// If one cannot be renamed, those before it are removed.
func (b *Batch) Commit(ctx context.Context) ([]string, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for i, path := range b.paths {
		if err := os.Rename(b.tempPath(path), path); err != nil {
			for _, renamed := range b.paths[:i] {
				_ = os.Remove(renamed) // the failure that led here is the one to report
			}
			return nil, Explain(path, err)
		}
	}
	return b.paths, nil
}

// Discard removes the hidden folder, and whatever has not been committed.
func (b *Batch) Discard() {
	_, _ = os.RemoveAll(b.hidden.Name()), b.hidden.Close() // as in File.Discard
}
