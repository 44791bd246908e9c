package pipelines

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/files/atomicfile"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

// TrainOptions tunes Train. The zero value asks for the defaults. Its functions
// are called on the goroutine that called Train.
type TrainOptions struct {
	// Width and Height are what every picture is scaled to; zero for 32 by 32.
	Width, Height int

	// Components is the most eigen-images a label; nil for 16.
	Components *int

	// Region is the part of each picture to learn, as two corners in fractions
	// of it: "0.8,0 1,0.2". Empty is all of it.
	Region string

	// Search makes a model that finds its labels at any place and size. Each picture, or its
	// Region, is then a tight crop or a logo with alpha, and the size and components stay unset.
	Search bool

	// Background, if set, names a folder of pictures and videos, or one of them, that show
	// no label. The model's limits are set to refuse them.
	Background string

	// Preview, if set, names a picture to write, of each label's mean and eigen-images.
	Preview string

	// Progress, if set, is called as the work advances.
	Progress func(Progress)

	// Notice, if set, gets one line for each thing that is skipped.
	Notice func(string)

	_ struct{} // keeps literals keyed, so that fields can be added
}

// TrainResult is what Train learned from, and how well the model does.
type TrainResult struct {
	Labels []string

	// Pictures counts all that were read, with each frame of a video.
	Pictures int

	// HeldOut pictures, up to 500, were each matched without being part of
	// their label; a label's only picture cannot be. For Nearest of them their
	// own label was the best, and for Accepted it was also a match.
	HeldOut, Nearest, Accepted int

	// Confusions has the most easily confused labels first.
	Confusions []Confusion

	// Rates are given for each label with Search or Background, and for an only label.
	Rates []Rates

	_ struct{}
}

// Rates say how often a label was found in pictures that it was not learned from.
type Rates struct {
	Label string

	// Of the pictures With it, it was Found in that many. They are its own, held out in turn, or
	// for a Logo the logo on synthetic clutter, at 40 to 100% opacity. A single crop gives none.
	With, Found int
	Logo        bool

	// Of the pictures Without it, each half was judged by limits from the other half,
	// and in False of them it was found.
	Without, False int

	// Closest names the background picture that is most like it. Without a
	// Background it is empty, and the pictures were synthetic clutter.
	Closest string

	_ struct{}
}

// Confusion is a label, and another that comes close to taking its pictures.
type Confusion struct {
	Label, With string

	// Mistakes counts the pictures of Label that were taken for With.
	Mistakes int

	// Margin is the least by which With's error was above Label's.
	Margin float64

	_ struct{}
}

// Train writes a model for eigenmatch to out. Each folder in dir is a label,
// and holds pictures or videos at any depth. Other files are skipped. If a
// picture or a video is damaged, nothing is written, and the error joins one
// error for each, as [errors.Join] does.
//
// If ctx ends first, nothing is written and the error wraps ctx's.
func Train(ctx context.Context, dir, out string, options TrainOptions) (TrainResult, error) {
	settings, err := options.settings()
	if err != nil {
		return TrainResult{}, err
	}
	if dir == "" || out == "" {
		return TrainResult{}, errors.New("the folder and the model each need a name")
	}
	if picture.HasExtension(out) || media.HasExtension(out) {
		return TrainResult{}, fmt.Errorf("%s: a model is neither a picture nor a video; end the name in .eigen", out)
	}
	if err := elements.Register(); err != nil { // starts GStreamer
		return TrainResult{}, err
	}
	l := learner{reporter: newReporter(options.Progress, options.Notice)}
	examples, err := l.examplesIn(dir)
	if err != nil {
		return TrainResult{}, err
	}
	if options.Background != "" {
		backgrounds, err := l.backgroundsIn(options.Background, examples)
		if err != nil {
			return TrainResult{}, err
		}
		examples = append(examples, backgrounds...)
	}
	inputs := make([]string, len(examples))
	for i, e := range examples {
		inputs[i] = e.path
	}
	file, err := atomicfile.Create(out, inputs...)
	if err != nil {
		return TrainResult{}, err
	}
	defer file.Discard()
	var preview *atomicfile.File
	if options.Preview != "" {
		if preview, err = atomicfile.Create(options.Preview, inputs...); err != nil {
			return TrainResult{}, err
		}
		defer preview.Discard()
	}

	if l.trainer, err = newTrainer(settings, options.Search); err != nil {
		return TrainResult{}, err
	}
	defer l.trainer.Close()
	if err := l.learn(ctx, examples); err != nil {
		return TrainResult{}, err
	}
	model, report, err := l.trainer.finish(ctx)
	if err != nil {
		return TrainResult{}, fmt.Errorf("%s: %w", dir, err)
	}
	defer model.Release()

	if _, err := model.WriteTo(file); err != nil {
		return TrainResult{}, atomicfile.Explain(out, err)
	}
	if preview != nil {
		if err := l.writePreview(ctx, preview, model); err != nil {
			return TrainResult{}, err
		}
	}
	if err := file.Commit(ctx); err != nil {
		return TrainResult{}, err
	}
	l.progress(l.pictures, 1)
	return newTrainResult(model, report, l.pictures), nil
}

// settings checks the options, and returns the trainer's.
func (o TrainOptions) settings() (s eigen.Options, err error) {
	s = eigen.DefaultOptions()
	if o.Search && (o.Width != 0 || o.Height != 0 || o.Components != nil) {
		return s, errors.New("a search chooses its own size and components; leave them out")
	}
	if o.Width != 0 || o.Height != 0 {
		s.Size = compute.Size{Width: o.Width, Height: o.Height}
	}
	if o.Components != nil {
		s.Components = *o.Components
	}
	if o.Region != "" {
		if s.Region, err = area.ParseRect(o.Region); err != nil {
			return s, fmt.Errorf("region %q: %w", o.Region, err)
		}
	}
	if o.Preview != "" && !picture.CanWrite(o.Preview) {
		return s, fmt.Errorf("%s: the extension names no picture format; end the name in %s", o.Preview, picture.Extensions)
	}
	if strings.EqualFold(filepath.Ext(o.Preview), ".gif") {
		return s, fmt.Errorf("%s: a GIF is written only from a GIF; end the name in %s", o.Preview, picture.Extensions)
	}
	return s, s.Check()
}

func newTrainResult(model *eigen.Model, report eigen.Report, pictures int) TrainResult {
	result := TrainResult{Pictures: pictures, HeldOut: report.Pictures, Nearest: report.Nearest, Accepted: report.Accepted}
	for _, label := range model.Labels {
		result.Labels = append(result.Labels, label.Name)
	}
	for _, c := range report.Confusions {
		result.Confusions = append(result.Confusions, Confusion{Label: c.Label, With: c.With, Mistakes: c.Mistakes, Margin: c.Margin})
	}
	for _, r := range report.Rates {
		result.Rates = append(result.Rates, Rates{
			Label: r.Label, With: r.With, Found: r.Found, Logo: r.Logo, Without: r.Without, False: r.False, Closest: r.Closest,
		})
	}
	return result
}
