package pipelines

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"time"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

// MatchOptions tunes Match. The zero value asks for the defaults. Its functions
// are called on the goroutine that called Match.
type MatchOptions struct {
	// Properties are eigenmatch's, but for model, as text: {"threshold": "0.2", "hold-time": "1.5s"}.
	// Only videos heed interval and hold-time.
	Properties map[string]string

	// Out, if set, names a picture or a video to write: the only input, with each result's box and label drawn on it.
	Out string

	// Progress, if set, is called as the work advances.
	Progress func(Progress)

	// Notice, if set, gets one line for each warning, such as damage within a video.
	Notice func(string)

	_ struct{} // keeps literals keyed, so that fields can be added
}

// MatchResult is what a picture, or a stretch of a video, was taken for.
type MatchResult struct {
	// File is the input as it was given, less any password.
	File string

	// Page counts from 1 in a TIFF stack, and is otherwise zero.
	Page int

	// Start and End bound a stretch of a video. Both are zero for a picture.
	Start, End time.Duration

	// Match is, for a stretch, that of the frame with its labels that has the least error.
	elements.Match

	_ struct{}
}

// Match sends each input through eigenmatch with that model, and calls found
// with the results in order: one for a picture, and for a video one for each
// label, or set of finds, that lasts hold-time. A video's stretches leave no gaps.
//
// Inputs are recognized by their content, and a video may be a URI. One that
// fails does not stop the others, and the error then joins one error for each,
// as [errors.Join] does. An error from found, or the end of ctx, does stop them.
func Match(ctx context.Context, model string, inputs []string, options MatchOptions, found func(MatchResult) error) error {
	j, err := newJob("eigenmatch", options.Properties, options.Progress, options.Notice)
	if err != nil {
		return err
	}
	if options.Out != "" {
		if err := checkDrawing(inputs, options.Out); err != nil {
			return err
		}
	}
	// While it is held here, every instance of the element shares this copy.
	held, err := eigen.Load(model)
	if err != nil {
		return err
	}
	defer held.Release()

	m := matchJob{job: j, found: found}
	m.filter.Properties = map[string]string{}
	maps.Copy(m.filter.Properties, options.Properties)
	m.filter.Properties["model"] = model
	hold, err := m.filter.Value("hold-time")
	if err != nil {
		return err
	}
	m.hold = time.Duration(min(hold.(uint64), math.MaxInt64))

	each := media.Element{Factory: m.filter.Factory, Properties: maps.Clone(m.filter.Properties)}
	each.Properties["interval"] = "1"
	if m.stills, err = media.NewFilter(ctx, "", each); err != nil {
		return err
	}
	defer m.stills.Close()

	var failures []error
	for i, in := range inputs {
		advance := func(part float64) { m.progress(m.done, (float64(i)+part)/float64(len(inputs))) }
		err := m.input(ctx, in, advance)
		if ctx.Err() != nil {
			return errors.Join(append(failures, ctx.Err())...)
		}
		if failures = append(failures, err); m.broken != nil {
			break
		}
		advance(1)
	}
	if options.Out != "" && errors.Join(failures...) == nil {
		m.filter.Properties["output"] = "boxes"
		return m.draw(ctx, inputs[0], options.Out)
	}
	return errors.Join(failures...)
}

// matchJob is one call of Match.
type matchJob struct {
	job
	found  func(MatchResult) error
	hold   time.Duration
	stills *media.Filter // serves every picture

	done   int   // pictures and frames
	broken error // a failure that is not an input's, after which none can succeed
}

func (m *matchJob) input(ctx context.Context, in string, advance func(part float64)) error {
	path, kind, err := examine(in)
	switch {
	case err != nil:
		return err
	case kind == folderInput:
		return fmt.Errorf("%s: a folder; give the files in it, with * in a shell", path)
	case kind == streamInput || isAnimated(path):
		return m.video(ctx, in, advance)
	}
	m.stills.Restart()
	err = eachPage(path, func(page int, p *picture.Picture) error {
		m.broken = m.stills.Visit(ctx, p.Flatten(), func(frame media.Frame) error {
			match, err := elements.ReadMatch(frame.Buffer)
			if err != nil {
				return err
			}
			m.done++
			return m.found(MatchResult{File: in, Page: page, Match: *match})
		})
		return m.broken
	})
	if errors.Is(err, picture.ErrNotPicture) && !picture.HasExtension(path) {
		return m.video(ctx, in, advance)
	}
	return err
}

func (m *matchJob) video(ctx context.Context, in string, advance func(part float64)) error {
	line, name := timeline{hold: m.hold}, in
	if _, local := media.LocalPath(in); !local {
		name = media.Name(in)
	}
	report := func(stretch MatchResult) error {
		stretch.File = name
		m.broken = m.found(stretch)
		return m.broken
	}
	observer := media.Observer{Notice: m.notice, Progress: func(_ int, part float64) {
		if part < 0 {
			m.progress(m.done, part)
		} else {
			advance(part)
		}
	}}
	err := media.EachFrame(ctx, in, []media.Branch{{Elements: []media.Element{m.filter}}}, observer, func(frames []media.Frame) error {
		match, err := elements.ReadMatch(frames[0].Buffer)
		if err != nil {
			return err
		}
		m.done++
		if stretch, ended := line.add(match, frames[0].Time, frames[0].End); ended {
			return report(stretch)
		}
		return nil
	})
	// What came before a failure, or before the interruption of a live stream, still holds.
	if stretch, begun := line.last(); begun && m.broken == nil {
		return errors.Join(err, report(stretch))
	}
	return err
}
