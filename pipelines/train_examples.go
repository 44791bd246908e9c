package pipelines

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
)

// example is a file to learn from.
type example struct {
	label string // empty for a background
	path  string
	name  string // its path within the training folder
	bytes int64
}

const notMedia = "not a picture or a video that can be read"

// examplesIn lists a training folder label by label, and says what it skips.
func (r reporter) examplesIn(dir string) ([]example, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, errors.Unwrap(err))
	}
	const layout = "give a folder that has a folder for each label, as in slates/bars/1.png"
	if !info.IsDir() {
		return nil, fmt.Errorf("%s: not a folder; %s", dir, layout)
	}
	w := walker{reporter: r, root: strings.TrimSuffix(dir, "/") + "/"}
	if err := w.walk("", []os.FileInfo{info}); err != nil {
		return nil, err
	}
	if len(w.examples) == 0 {
		return nil, fmt.Errorf("%s: no folder in it holds a picture or a video; %s", dir, layout)
	}
	for _, path := range w.loose {
		r.skip(path, "not in a label's folder")
	}
	return w.examples, nil
}

// backgroundsIn lists a folder of backgrounds, or one, without the files that are also examples.
func (r reporter) backgroundsIn(path string, examples []example) ([]example, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	w := walker{reporter: r, root: strings.TrimSuffix(path, "/") + "/", unlabeled: true}
	if !info.IsDir() {
		w.examples = []example{{path: path, name: path, bytes: info.Size()}}
	} else if err := w.walk("", []os.FileInfo{info}); err != nil {
		return nil, err
	}
	if len(w.examples) == 0 {
		return nil, fmt.Errorf("%s: the background holds no picture or video; add some that show no label, or leave it out", path)
	}
	absolute := func(e example) string {
		path, _ := filepath.Abs(e.path) // it fails only where both would
		return path
	}
	labels := map[string]string{}
	for _, e := range examples {
		labels[absolute(e)] = e.label
	}
	for _, e := range w.examples {
		if label, both := labels[absolute(e)]; both {
			return nil, fmt.Errorf("%s: it is both a background and an example of %q; keep the background apart from the labels' folders", e.path, label)
		}
	}
	return w.examples, nil
}

// walker collects the files of a training folder. It follows links.
type walker struct {
	reporter
	root      string // ends in a slash
	unlabeled bool   // it holds backgrounds
	examples  []example
	loose     []string // files beside the labels
}

// walk lists the folder of that name under the root. Its trail ends with the folder itself.
func (w *walker) walk(folder string, trail []os.FileInfo) error {
	entries, err := os.ReadDir(w.root + folder)
	if err != nil {
		return fmt.Errorf("%s: %w", w.root+folder, errors.Unwrap(err))
	}
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		path := w.root + name
		info, err := os.Stat(path)
		switch {
		case strings.HasPrefix(entry.Name(), "."):
			w.skip(path, "hidden")
		case err != nil:
			w.skip(path, errors.Unwrap(err).Error())
		case slices.ContainsFunc(trail, func(above os.FileInfo) bool { return os.SameFile(above, info) }):
			w.skip(path, "a link to a folder that holds it")
		case info.IsDir():
			before := len(w.examples)
			if err := w.walk(name, append(trail, info)); err != nil {
				return err
			}
			if folder == "" && !w.unlabeled && len(w.examples) == before {
				w.skip(path, emptyLabel)
			}
		case folder == "" && !w.unlabeled:
			w.loose = append(w.loose, path)
		case !info.Mode().IsRegular(), !namedLikeMedia(path) && isText(path) && !isPicture(path):
			w.skip(path, notMedia)
		case w.unlabeled:
			w.examples = append(w.examples, example{path: path, name: path, bytes: info.Size()})
		default:
			label, _, _ := strings.Cut(name, "/")
			w.examples = append(w.examples, example{label: label, path: path, name: name, bytes: info.Size()})
		}
	}
	return nil
}

const emptyLabel = "a label with no picture or video"

func namedLikeMedia(path string) bool { return picture.HasExtension(path) || media.HasExtension(path) }

// isText reports whether a file starts like text. GStreamer is slow to refuse
// thousands of annotations, and would follow a playlist out of the folder.
func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var start [512]byte
	n, _ := file.Read(start[:]) // an empty file counts as text
	return !bytes.ContainsFunc(start[:n], func(r rune) bool { return r < '\t' })
}
