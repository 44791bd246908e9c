package pipelines

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/mgvision/mgvision/internal/files/atomicfile"
	"github.com/mgvision/mgvision/internal/files/picture"
)

// folder sends each picture in the folder in through its own instance of the element.
func (j job) folder(ctx context.Context, in, out string) error {
	if err := atomicfile.CheckDistinct(out, in); err != nil {
		return err
	}
	if _, err := os.Stat(out); err != nil && namedLikeMedia(out) {
		return fmt.Errorf("%s: a folder's pictures are denoised one by one, into a folder; name one for the output", out)
	}
	names, err := j.picturesIn(in)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o777); errors.Is(err, syscall.ENOTDIR) {
		return fmt.Errorf("%s: a file is in the way; name a folder for a folder's output", out)
	} else if err != nil {
		return atomicfile.Explain(out, err)
	}

	each := j
	each.progress = func(int, float64) {}
	var failures []error
	for i, name := range names {
		err := each.picture(ctx, filepath.Join(in, name), filepath.Join(out, outputName(name, names)))
		failures = append(failures, err)
		if ctx.Err() != nil {
			return errors.Join(append(failures[:i], ctx.Err())...)
		}
		if errors.Is(err, syscall.ENOSPC) {
			break // the rest would only say the same
		}
		j.progress(i+1, float64(i+1)/float64(len(names)))
	}
	return errors.Join(failures...)
}

// picturesIn returns the sorted names of a folder's pictures, and says what it skips.
func (j job) picturesIn(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, errors.Unwrap(err))
	}
	var names []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if reason := strayBecause(path); reason != "" {
			j.skip(path, reason)
		} else {
			names = append(names, entry.Name())
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s: no pictures in this folder; videos and subfolders go one at a time", dir)
	}
	return names, nil
}

// strayBecause returns why path is not one of its folder's pictures, or "". A
// file that is only named like a picture is no stray: it fails as a bad one.
func strayBecause(path string) string {
	info, err := os.Stat(path)
	switch {
	case strings.HasPrefix(filepath.Base(path), "."):
		return "hidden"
	case err == nil && info.IsDir():
		return "a folder"
	case err == nil && !info.Mode().IsRegular():
		return "not a file"
	case picture.HasExtension(path):
		return ""
	}
	reader, err := picture.Open(path)
	if err == nil {
		reader.Close()
	} else if errors.Is(err, picture.ErrNotPicture) || errors.Is(err, os.ErrNotExist) {
		return "not a picture"
	}
	return ""
}

// outputName returns name if its format can be written. Otherwise it adds an
// extension, so that the result differs from all the sorted names.
func outputName(name string, names []string) string {
	if picture.CanWrite(name) {
		return name
	}
	for taken := true; taken; _, taken = slices.BinarySearch(names, name) {
		name += ".png"
	}
	return name
}
