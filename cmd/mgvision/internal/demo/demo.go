// Package demo shows the elements side by side, on a synthetic noisy scene or on
// the user's video.
package demo

import (
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"

	"github.com/mgvision/mgvision/cmd/mgvision/internal/trainset"
	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/files/atomicfile"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/scene"
)

const (
	sceneFrames = 100
	inputFrames = 300 // the most that are taken from the user's video
	stillFrame  = 40  // the one shown in the picture, if the video gets that far
)

// Options says what to show and where.
type Options struct {
	Input    string // a path or a URI; empty for the synthetic scene
	Folder   string // created if need be
	Frames   int    // the most to show; zero for the default
	Observer media.Observer
}

// Score is the mean, over the frames, of a comparison of one panel with the clean scene.
type Score struct {
	Panel, Measure string
	Value          float64
	Text           string // the value with its unit
}

// Result is what Run made.
type Result struct {
	Picture, Video string
	Frames         int
	Learned        string  // what eigenmatch was trained on
	Scores         []Score // none for the user's video, which has no clean original
}

// Run writes a labelled side-by-side picture and video.
func Run(ctx context.Context, options Options) (Result, error) {
	if err := elements.Register(); err != nil {
		return Result{}, err
	}
	r := &run{Options: options}
	if r.Input == "" {
		scratch, err := os.MkdirTemp("", "mgvision-demo-")
		if err != nil {
			return Result{}, atomicfile.Explain(os.TempDir(), err)
		}
		defer func() { _ = os.RemoveAll(scratch) }()
		r.Input = filepath.Join(scratch, "scene.y4m")
		if r.Frames == 0 {
			r.Frames = sceneFrames
		}
		if r.truth, err = filmScene(ctx, r.Input, r.Frames); err != nil {
			return Result{}, err
		}
	} else if r.Frames == 0 {
		r.Frames = inputFrames
	}
	set, err := trainset.New()
	if err != nil {
		return Result{}, err
	}
	defer set.Close()
	matcher, err := r.train(ctx, set)
	if err != nil {
		return Result{}, err
	}
	r.panels = newPanels(matcher)
	r.sums = make([]float64, len(r.panels))
	defer r.close()
	return r.show(ctx)
}

// run is a demo under way.
type run struct {
	Options
	truth  *scene.Scene // nil for the user's video
	panels []panel

	result  Result
	sums    []float64 // of each panel's measure
	layout  *layout
	remaker remaker
	video   *media.Writer
	still   *atomicfile.File
	views   []view // for the picture
}

func (r *run) show(ctx context.Context) (Result, error) {
	branches := make([]media.Branch, len(r.panels))
	for i, p := range r.panels {
		branches[i] = media.Branch{Elements: p.elements, Format: picture.RGB, Color: p.draws}
	}
	observer := r.Observer
	if report := observer.Progress; report != nil {
		observer.Progress = func(frames int, fraction float64) { report(frames, max(fraction, float64(frames)/float64(r.Frames))) }
	}
	if err := media.EachFrame(ctx, r.Input, branches, observer, func(frames []media.Frame) error { return r.add(ctx, frames) }); err != nil {
		return Result{}, err
	}
	if err := r.writeStill(); err != nil {
		return Result{}, atomicfile.Explain(r.result.Picture, err)
	}
	if err := r.video.Commit(ctx); err != nil {
		return Result{}, err
	}
	for i, p := range r.panels {
		if m := p.measure; m != nil && r.truth != nil && r.result.Frames > m.first {
			mean := r.sums[i] / float64(r.result.Frames-m.first)
			r.result.Scores = append(r.result.Scores, Score{Panel: p.title, Measure: m.name, Value: mean, Text: fmt.Sprintf(m.format, mean)})
		}
	}
	return r.result, r.still.Commit(ctx)
}

// open starts the outputs, once the input has proved to be a video.
func (r *run) open(info media.VideoInfo) (err error) {
	if err := os.MkdirAll(r.Folder, 0o777); err != nil {
		return atomicfile.Explain(r.Folder, err)
	}
	input, _ := media.LocalPath(r.Input)
	r.result.Picture = filepath.Join(r.Folder, "side-by-side.png")
	if r.still, err = atomicfile.Create(r.result.Picture, input); err != nil {
		return err
	}
	r.result.Video = filepath.Join(r.Folder, "side-by-side"+media.UsualExtension())
	if r.video, err = media.NewWriter(r.result.Video, info.Rate, media.Ratio{Num: 1, Den: 1}, input); err != nil {
		return err
	}
	r.layout, err = newLayout(image.Pt(info.Width*info.PixelShape.Num/info.PixelShape.Den, info.Height))
	return err
}

func (r *run) add(ctx context.Context, frames []media.Frame) error {
	if r.result.Frames == r.Frames {
		if r.Observer.Notice != nil {
			r.Observer.Notice(fmt.Sprintf("the demo stops after %d frames; mgvision denoise and mgvision flow take the whole video", r.Frames))
		}
		return media.ErrEnough
	}
	if r.result.Frames == 0 {
		if err := r.open(frames[0].Info); err != nil {
			return err
		}
	}
	views, err := r.look(ctx, frames)
	if err != nil {
		return err
	}
	if r.result.Frames <= stillFrame {
		r.views = views
	}
	r.result.Frames++
	sheet, err := r.layout.compose(views)
	if err != nil {
		return err
	}
	return r.video.Write(ctx, sheet)
}

// look turns each panel's frame into a captioned view, and keeps the scores.
func (r *run) look(ctx context.Context, frames []media.Frame) ([]view, error) {
	var clean *picture.Picture
	if r.truth != nil {
		clean = r.truth.Frame(r.result.Frames)
	}
	views := make([]view, len(r.panels))
	for i, p := range r.panels {
		shown, err := frames[i].Picture()
		if err == nil && p.remade {
			shown, err = r.remaker.next(ctx, r.result.Frames, shown)
		}
		if err != nil {
			return nil, err
		}
		views[i] = view{image: toRGBA(shown), caption: p.title}
		if m := p.measure; m != nil && clean != nil && r.result.Frames >= m.first {
			value, err := m.of(sample{frame: frames[i], shown: shown, clean: clean, truth: r.truth, n: r.result.Frames})
			if err != nil {
				return nil, err
			}
			r.sums[i] += value
			if !m.meanOnly {
				views[i].caption += "   " + fmt.Sprintf(m.format, value)
			}
		}
		if p.remark != nil {
			if views[i].remarks, err = p.remark(frames[i]); err != nil {
				return nil, err
			}
		}
	}
	return views, nil
}

// writeStill draws the panels, and below them a magnified part of some.
func (r *run) writeStill() error {
	views := r.views
	for i, p := range r.panels {
		if p.magnified {
			views = append(views, r.views[i].magnified(p.title))
		}
	}
	sheet, err := r.layout.compose(views)
	if err != nil {
		return err
	}
	return picture.Encode(r.still.File, r.result.Picture, sheet)
}

func (r *run) close() {
	r.remaker.close()
	if r.video != nil {
		r.video.Close()
	}
	if r.still != nil {
		r.still.Discard()
	}
}
