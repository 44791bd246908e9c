// Package trainset makes a throwaway model from pictures in memory, by way of
// the folders that mgvision train takes.
package trainset

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mgvision/mgvision/internal/files/atomicfile"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/pipelines"
)

// Set is labelled pictures in a temporary folder.
type Set struct {
	folder string
	count  int
}

// New returns an empty set. Close it once its model is no longer needed.
func New() (*Set, error) {
	folder, err := os.MkdirTemp("", "mgvision-labels-")
	return &Set{folder: folder}, atomicfile.Explain(os.TempDir(), err)
}

// Add gives a label another picture.
func (s *Set) Add(label string, p *picture.Picture) error {
	s.count++
	path := filepath.Join(s.folder, label, fmt.Sprintf("%06d.ppm", s.count))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return atomicfile.Explain(path, err)
	}
	file, err := os.Create(path)
	if err == nil {
		err = cmp.Or(picture.Encode(file, path, p), file.Close())
	}
	return atomicfile.Explain(path, err)
}

// Train returns an eigenmatch that knows the labels.
func (s *Set) Train(ctx context.Context, options pipelines.TrainOptions) (media.Element, error) {
	model := filepath.Join(s.folder, "model.eigen")
	_, err := pipelines.Train(ctx, s.folder, model, options)
	return media.Element{Factory: "eigenmatch", Properties: map[string]string{"model": model}}, err
}

// Close removes the pictures and the model.
func (s *Set) Close() { _ = os.RemoveAll(s.folder) }
