// Package pipelines runs mgvision's elements on files, as the mgvision tool does.
//
// Its functions register the elements themselves, and may run at the same time.
// An output appears whole or not at all, and never replaces its input. An error
// is one line that names the file, the cause and, where there is one, the way out.
package pipelines

import (
	"errors"
	"fmt"
	"os"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/files/pipe"
	"github.com/mgvision/mgvision/internal/gst/media"
)

// Progress says how far a job has come.
type Progress struct {
	// Done counts the frames of a video, the pages of a picture file or the
	// pictures of a folder. Train and Match count all of these together.
	Done int

	// Fraction runs from 0 to 1. It is negative while the length is unknown.
	Fraction float64

	_ struct{}
}

// job sends files through one element.
type job struct {
	filter       media.Element
	keepsSamples bool // the element draws nothing, so a TIFF need not become a picture
	encoding     media.Encoding
	reporter
}

// newJob registers the elements and checks the properties. Either function may be nil.
func newJob(factory string, properties map[string]string, progress func(Progress), notice func(string)) (job, error) {
	if err := elements.Register(); err != nil {
		return job{}, err
	}
	j := job{filter: media.Element{Factory: factory, Properties: properties}, reporter: newReporter(progress, notice)}
	return j, j.filter.Check()
}

// reporter tells the caller how the work goes.
type reporter struct {
	progress func(done int, fraction float64)
	notice   func(string)
}

func newReporter(progress func(Progress), notice func(string)) reporter {
	r := reporter{progress: func(int, float64) {}, notice: func(string) {}}
	if progress != nil {
		r.progress = func(done int, fraction float64) { progress(Progress{Done: done, Fraction: fraction}) }
	}
	if notice != nil {
		r.notice = notice
	}
	return r
}

func (r reporter) observer() media.Observer {
	return media.Observer{Progress: r.progress, Notice: r.notice}
}

func (r reporter) skip(path, reason string) { r.notice(fmt.Sprintf("%s: skipped, %s", path, reason)) }

// inputKind is what an input is, short of a look at its content.
type inputKind int

const (
	fileInput inputKind = iota
	folderInput
	streamInput // a URI or a pipe, which a look would use up
)

// examine returns an input's kind, and its path unless it is a remote URI.
func examine(in string) (string, inputKind, error) {
	path, local := media.LocalPath(in)
	if !local {
		return "", streamInput, nil
	}
	if path == pipe.Standard {
		return path, streamInput, nil
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", 0, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	case info.IsDir():
		return path, folderInput, nil
	case !info.Mode().IsRegular():
		return path, streamInput, nil
	case info.Size() == 0:
		return "", 0, fmt.Errorf("%s: the file is empty", path)
	}
	return path, fileInput, nil
}
