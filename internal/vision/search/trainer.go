package search

import (
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/clutter"
	"github.com/mgvision/mgvision/internal/vision/edges"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

// maxExamples is the most that a label keeps. Beyond it every second one goes, then every fourth stays, and so on.
const maxExamples = 128

// Trainer makes a model from crops and logos that come label by label, and then from backgrounds.
type Trainer struct {
	device  compute.Device
	region  area.Rect
	sampler sampler

	label        string
	examples     []*example
	seen, stride int

	labels      []eigen.Label
	evidence    []evidence // by label
	searcher    *Searcher  // of all labels, once they are complete
	backgrounds []string
}

// UnfitError says why an example cannot be learned. The trainer can go on.
type UnfitError struct{ error }

// ShapeError names two examples of a label that are too unlike. It comes once the label is complete.
type ShapeError struct{ error }

// NewTrainer returns a trainer that crops every example to a region. Close releases its memory.
func NewTrainer(device compute.Device, region area.Rect) *Trainer {
	return &Trainer{device: device, region: region, sampler: sampler{frames: clutter.NewFrames(device), patches: newPatches(newPyramid(device))}}
}

// Close releases the trainer's memory.
func (t *Trainer) Close() {
	if t.searcher != nil {
		t.searcher.Close()
	}
	t.sampler.frames.Close()
	t.sampler.patches.memory.Release()
	t.sampler.patches.pyramid.close()
}

// Add learns one picture, whose name a find reports as its view. A label's pictures come together.
func (t *Trainer) Add(label, view string, picture image.Image, pixelShape float64) error {
	if label != t.label || label == "" {
		if err := t.openLabel(label); err != nil {
			return err
		}
	}
	if t.seen++; (t.seen-1)%t.stride != 0 {
		return nil
	}
	bounds := picture.Bounds()
	part := t.region.Pixels(bounds.Dx(), bounds.Dy()).Add(bounds.Min)
	e, err := newExample(strings.ToValidUTF8(view, "\uFFFD"), picture, part, pixelShape)
	if err != nil {
		return UnfitError{err}
	}
	if flat, err := t.sampler.isFlat(e); err != nil {
		return err
	} else if flat {
		return UnfitError{errors.New("it is too flat to search for; crop it wider, so that the thing's outline is inside")}
	}
	if t.examples = append(t.examples, e); len(t.examples) > maxExamples {
		for i := range maxExamples/2 + 1 {
			t.examples[i] = t.examples[2*i]
		}
		t.examples, t.stride = t.examples[:maxExamples/2+1], 2*t.stride
	}
	return nil
}

func (t *Trainer) openLabel(label string) error {
	if err := eigen.CheckName(label); err != nil {
		return err
	}
	if err := t.closeLabel(); err != nil {
		return err
	}
	if slices.ContainsFunc(t.labels, func(l eigen.Label) bool { return l.Name == label }) {
		return fmt.Errorf("the label %q comes twice; rename it", label)
	}
	t.label, t.seen, t.stride, t.sampler.random = label, 0, 1, rand.New(rand.NewPCG(1, 16))
	return nil
}

// closeLabel turns the examples into a target.
func (t *Trainer) closeLabel() error {
	examples := t.examples
	if t.examples = nil; len(examples) == 0 {
		return nil
	}
	shape, err := newTarget(examples)
	if err != nil {
		return ShapeError{err}
	}
	samples, err := t.sampler.samples(shape, examples)
	if err != nil {
		return err
	}
	l := eigen.Label{Name: t.label, Target: learn(shape, samples)}
	for i, e := range examples {
		l.Views = append(l.Views, e.name)
		for k := range l.Target.Fine.Components {
			l.Target.Views = append(l.Target.Views, edges.Dot(samples[i].fine, l.Target.Fine.Component(k)))
		}
	}
	heldOut, err := t.heldOutErrors(l, examples, samples)
	t.labels, t.evidence = append(t.labels, l), append(t.evidence, evidence{heldOut: heldOut})
	return err
}

// closeLabels readies the searcher.
func (t *Trainer) closeLabels() (err error) {
	if t.searcher != nil {
		return nil
	}
	if err := t.closeLabel(); err != nil {
		return err
	}
	if len(t.labels) == 0 {
		return errors.New("there is no picture to learn from")
	}
	t.searcher, err = New(t.labels, t.device)
	return err
}

// AddBackground searches a whole picture that shows none of the things.
func (t *Trainer) AddBackground(name string, frame *compute.Frame, colors compute.Colorimetry, pixelShape float64) error {
	if err := t.closeLabels(); err != nil {
		return err
	}
	settings := Defaults()
	settings.PixelShape = pixelShape
	minima, err := t.searcher.minErrors(frame, colors, settings)
	if err != nil {
		return err
	}
	t.backgrounds = append(t.backgrounds, name)
	for i, e := range minima {
		t.evidence[i].background = append(t.evidence[i].background, e)
	}
	return nil
}

// Finish returns the model, which the caller must Release, and how well each label does. It calls proceed between
// steps, and ends with its error.
func (t *Trainer) Finish(proceed func() error) (*eigen.Model, eigen.Report, error) {
	if err := t.closeLabels(); err != nil {
		return nil, eigen.Report{}, err
	}
	if err := t.searchClutter(proceed); err != nil {
		return nil, eigen.Report{}, err
	}
	var report eigen.Report
	for i := range t.labels {
		report.Rates = append(report.Rates, t.evidence[i].calibrate(&t.labels[i], t.backgrounds))
	}
	model, err := eigen.NewSearchModel(t.labels)
	return model, report, err
}
