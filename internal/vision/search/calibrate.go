package search

import (
	"image"
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/clutter"
	"github.com/mgvision/mgvision/internal/vision/edges"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

// With these, no model of the public sequences or of six logos finds anything in the public cameras.
const (
	clutterPictures = 32
	safety          = 0.02 // how far a threshold stays under the least error of a picture without the thing
	heldOutSlack    = 0.1  // and how far it may pass the errors of pictures with it,
	lowestCap       = 0.5  // unless it stays under this: a few crops show less variety than a video has
	followQuantile  = 0.02 // the share of clutter that a lost thing could be followed onto
)

// evidence is a label's least error in each picture that was tried.
type evidence struct {
	heldOut             []float64 // that show it, and were not learned from
	clutter, background []float64
	clutterRobust       []float64 // the robust errors with which clutter would be followed
}

// minErrors returns each label's least error in a frame, whatever its threshold; 1 if it does not fit.
func (s *Searcher) minErrors(frame *compute.Frame, colors compute.Colorimetry, settings Settings) ([]float64, error) {
	settings.Threshold = 1
	if err := s.load(frame, colors, settings); err != nil {
		return nil, err
	}
	if err := s.scanner.run(s.pyramid, s.levels, s.pyramid.bounds); err != nil {
		return nil, err
	}
	s.collect()
	tried := s.cutBatch(batchSize)
	pictures, err := s.patches.fetch()
	if err != nil {
		return nil, err
	}
	minima := slices.Repeat([]float64{1}, len(s.labels))
	for label, places := range tried {
		for range places {
			f := s.fitter.align(s.labels[label].Target, pictures[0], pose{step: 1}, false, minima[label])
			minima[label], pictures = min(minima[label], f.error), pictures[1:]
		}
	}
	return minima, nil
}

// heldOutErrors searches pictures of a label that its eigenspaces were not made from: logos on new clutter, or runs of
// crops that are left out together, since a video's neighboring frames are alike. A single crop gives none.
func (t *Trainer) heldOutErrors(l eigen.Label, examples []*example, samples []sample) (all []float64, err error) {
	const logoTrials, maxFolds = 64, 6
	if l.Target.IsLogo() {
		return t.searchExamples(l, slices.Repeat(examples, compute.CeilDiv(logoTrials, len(examples))))
	}
	whole := l.Target
	for fold, folds := 0, min(len(examples), maxFolds); fold < folds && folds > 1; fold++ {
		first, end := fold*len(examples)/folds, (fold+1)*len(examples)/folds
		l.Target = learn(whole, slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return first <= s.example && s.example < end }))
		errors, err := t.searchExamples(l, examples[first:end])
		if err != nil {
			return nil, err
		}
		all = append(all, errors...)
	}
	return all, nil
}

func (t *Trainer) searchExamples(l eigen.Label, examples []*example) (errors []float64, err error) {
	const faintest = 0.4 // of a logo
	s, err := New([]eigen.Label{l}, t.device)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	for _, e := range examples {
		rendered, settings := e.render(t.sampler.random, faintest), Defaults()
		height := float64(e.gray.Rect.Dy()) / float64(rendered.Rect.Dy())
		settings.MinSize, settings.MaxSize = height/sizeStep, height*sizeStep
		settings.PixelShape, _ = e.placement(rendered, l.Target.Fine.Size())
		minima, err := t.minErrorsOfGray(s, rendered, settings)
		if err != nil {
			return nil, err
		}
		errors = append(errors, minima[0])
	}
	return errors, nil
}

func (t *Trainer) minErrorsOfGray(s *Searcher, picture *image.Gray, settings Settings) ([]float64, error) {
	frame, err := t.sampler.frames.Upload(picture)
	if err != nil {
		return nil, err
	}
	return s.minErrors(frame, compute.Colorimetry{}, settings)
}

// searchClutter tries each label on the same clutter, from the size at which a fine sample is a pixel to four times that.
// Those are as many places as a 1080p frame has for a thing of 50 pixels.
func (t *Trainer) searchClutter(proceed func() error) error {
	size := compute.Size{Width: 800, Height: 600}
	var pictures []*image.Gray
	for seed := range clutterPictures {
		pictures = append(pictures, clutter.Paint(size, seed))
	}
	for i := range t.labels {
		if err := proceed(); err != nil {
			return err
		}
		if err := t.searchClutterFor(t.labels[i:i+1], pictures, &t.evidence[i]); err != nil {
			return err
		}
	}
	return nil
}

func (t *Trainer) searchClutterFor(label []eigen.Label, pictures []*image.Gray, out *evidence) error {
	const places = 8 // a picture
	s, err := New(label, t.device)
	if err != nil {
		return err
	}
	defer s.Close()
	target, settings := label[0].Target, Defaults()
	template := edges.Picture{Size: target.Fine.Size(), Values: target.Fine.Component(0)}
	for _, picture := range pictures {
		width, height := float64(picture.Rect.Dx()), float64(picture.Rect.Dy())
		settings.MinSize = float64(target.Fine.Height) / height
		settings.MaxSize = 4 * settings.MinSize
		minima, err := t.minErrorsOfGray(s, picture, settings)
		if err != nil {
			return err
		}
		s.patches.begin()
		for i := range places {
			s.patches.cut(pose{x: width * float64(i+1) / (places + 1), y: height * float64(i%3+1) / 4, step: 2}, template.Size, reach)
		}
		patches, err := s.patches.fetch()
		if err != nil {
			return err
		}
		out.clutter = append(out.clutter, minima[0])
		for _, patch := range patches {
			f, _ := s.refit(0, patch, template)
			out.clutterRobust = append(out.clutterRobust, f.robust)
		}
	}
	return nil
}

// threshold stays just under the errors of pictures without the thing, and not far above those of pictures with it.
func (e *evidence) threshold(clutter, background []float64) float64 {
	const outliers = 0.005 // of a long background
	limit := slices.Min(clutter) - safety
	if len(background) > 0 {
		limit = min(limit, eigen.Quantile(background, outliers)-safety)
	}
	if len(e.heldOut) > 0 {
		limit = min(limit, max(eigen.Quantile(e.heldOut, 0.9)+heldOutSlack, lowestCap))
	}
	return max(limit, 0)
}

// calibrate sets a label's limits. Each half of the pictures without it is judged by a threshold from the other half.
func (e *evidence) calibrate(l *eigen.Label, backgrounds []string) eigen.Rates {
	l.Threshold = e.threshold(e.clutter, e.background)
	l.Target.Follow = max(eigen.Quantile(e.clutterRobust, followQuantile), l.Threshold)
	within := func(errors []float64, limit float64) (count int) {
		for _, e := range errors {
			if e <= limit {
				count++
			}
		}
		return count
	}
	crossCheck := func(errors []float64, threshold func(from []float64) float64) int {
		first, second := errors[:len(errors)/2], errors[len(errors)/2:]
		return within(first, threshold(second)) + within(second, threshold(first))
	}
	r := eigen.Rates{Label: l.Name, Logo: l.Target.IsLogo(), With: len(e.heldOut), Found: within(e.heldOut, l.Threshold), Without: len(e.clutter)}
	if len(e.background) == 0 {
		r.False = crossCheck(e.clutter, func(from []float64) float64 { return e.threshold(from, nil) })
		return r
	}
	r.Without, r.Closest = len(e.background), backgrounds[slices.Index(e.background, slices.Min(e.background))]
	r.False = crossCheck(e.background, func(from []float64) float64 { return e.threshold(e.clutter, from) })
	return r
}
