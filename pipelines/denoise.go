// Package pipelines runs mgvision's elements on files, as the mgvision tool does.
//
// Its functions register the elements themselves, and may run at the same time.
// An output appears whole or not at all, and never replaces its input. An error
// is one line that names the file, the cause and, where there is one, the way out.
package pipelines

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/media"
	"github.com/mgvision/mgvision/internal/picture"
)

// DenoiseOptions tunes Denoise. The zero value asks for the defaults. Its
// functions are called on the goroutine that called Denoise.
type DenoiseOptions struct {
	// Properties are mgdenoise's, as text: {"strength": "1.5", "preset": "best"}.
	Properties map[string]string

	// Progress, if set, is called as the work advances.
	Progress func(Progress)

	// Notice, if set, gets one line for each thing that is skipped or that the
	// output cannot keep, such as bit depth.
	Notice func(string)

	_ struct{} // keeps literals keyed, so that fields can be added
}

// Progress says how far a job has come.
type Progress struct {
	// Done counts the frames of a video, the pages of a picture file or the
	// pictures of a folder.
	Done int

	// Fraction runs from 0 to 1. It is negative while the length is unknown.
	Fraction float64

	_ struct{}
}

// Denoise sends in through mgdenoise and writes out, in the format that out's
// extension names. The input is recognised by its content, and is one of these:
//
//   - A picture or a TIFF stack. It keeps its depth, alpha and colour profile.
//   - A video, as a path or a URI. It keeps its depth and its sound tracks.
//   - A folder. Each picture in it is denoised on its own into the folder out,
//     which is created. One that fails does not stop the others, and the error
//     then joins one error for each, as [errors.Join] does.
//
// If ctx ends first, the unfinished file is removed and the error wraps ctx's.
func Denoise(ctx context.Context, in, out string, options DenoiseOptions) error {
	if err := elements.Register(); err != nil {
		return err
	}
	j := job{
		filter:   media.Element{Factory: "mgdenoise", Properties: options.Properties},
		progress: func(int, float64) {},
		notice:   func(string) {},
	}
	if options.Progress != nil {
		j.progress = func(done int, fraction float64) { options.Progress(Progress{Done: done, Fraction: fraction}) }
	}
	if options.Notice != nil {
		j.notice = options.Notice
	}
	if err := j.filter.Check(); err != nil {
		return err
	}
	return j.run(ctx, in, out)
}

// job sends files through one element.
type job struct {
	filter   media.Element
	progress func(done int, fraction float64)
	notice   func(string)
}

func (j job) run(ctx context.Context, in, out string) error {
	if in == "" || out == "" {
		return errors.New("the input and the output each need a name")
	}
	path, local := media.LocalPath(in)
	if !local {
		return j.video(ctx, in, out)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	case info.IsDir():
		return j.folder(ctx, path, out)
	case !info.Mode().IsRegular():
		return j.video(ctx, in, out) // a look at a pipe's content would use it up
	case info.Size() == 0:
		return fmt.Errorf("%s: the file is empty", path)
	}
	err = j.picture(ctx, path, out)
	switch {
	case !errors.Is(err, picture.ErrNotPicture):
		return err
	case !picture.CanWrite(out):
		return j.video(ctx, in, out)
	case picture.HasExtension(path):
		return err
	}
	return fmt.Errorf("%w; if it is a video, end the output's name in %s", err, media.Extensions)
}

func (j job) video(ctx context.Context, in, out string) error {
	return media.Transcode(ctx, in, out, j.filter, media.Observer{Progress: j.progress, Notice: j.notice})
}
