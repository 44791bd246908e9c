package eigen

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/clutter"
	"github.com/mgvision/mgvision/internal/vision/edges"
)

// Options say how to train.
type Options struct {
	Size       compute.Size // to which pictures are scaled
	Components int          // the most a label
	Region     area.Rect    // the part of each picture to learn
}

// DefaultOptions suit slates, logos, scenes and faces.
func DefaultOptions() Options {
	return Options{Size: compute.Size{Width: 32, Height: 32}, Components: 16, Region: area.Whole}
}

// Check returns an error that names the option that is out of range.
func (o Options) Check() error {
	if o.Components < 0 || o.Components > MaxComponents {
		return fmt.Errorf("a label has from 0 to %d components, not %d", MaxComponents, o.Components)
	}
	if !o.Region.Valid() {
		return fmt.Errorf("the region %v is empty or leaves the frame", o.Region)
	}
	return checkSize(o.Size)
}

// Trainer makes a model from pictures that come label by label. Its memory grows with the model,
// and not with the number of pictures.
type Trainer struct {
	options  Options
	shrinker shrinker
	picture  compute.Addr

	label   string
	gallery gallery

	index    index
	rows     [][]byte // by label, from allocate
	numbers  [][]float64
	bytes    int
	known    map[string]bool
	evidence evidence
}

// NewTrainer returns a trainer for frames on that device. Close releases its memory.
func NewTrainer(device compute.Device, o Options) (*Trainer, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	const galleryBytes, maxViews = 256 << 20, MaxComponents + 1
	arena, bytes := compute.NewArena(device), 2*rowLength(o.Size)
	t := &Trainer{
		options: o, shrinker: newShrinker(device, arena, o.Size), picture: arena.Bytes(bytes),
		gallery: gallery{capacity: min(galleryBytes/bytes, maxViews)}, known: map[string]bool{},
		index:    index{Width: o.Size.Width, Height: o.Size.Height, Region: [4]float64{o.Region.Left, o.Region.Top, o.Region.Right, o.Region.Bottom}},
		evidence: evidence{own: newTrials(bytes), clutter: newTrials(4 * bytes), background: newTrials(bytes)},
	}
	return t, arena.Err()
}

// Close releases the trainer's memory.
func (t *Trainer) Close() {
	t.shrinker.close()
	for _, rows := range t.rows {
		free(rows)
	}
	t.rows = nil
}

// Add learns one picture, whose name a match reports as its view. A label's pictures come together.
func (t *Trainer) Add(label, view string, frame *compute.Frame, colors compute.Colorimetry) error {
	if label != t.label || label == "" {
		if err := CheckName(label); err != nil {
			return err
		}
		if t.known[label] {
			return fmt.Errorf("the label %q comes twice; rename it", label)
		}
		if err := t.closeLabel(); err != nil {
			return err
		}
		t.label, t.known[label] = label, true
	}
	s, err := t.sample(view, frame, colors, t.options.Region)
	if err == nil {
		t.gallery.add(s)
	}
	return err
}

// AddBackground takes a picture whose region shows no label.
func (t *Trainer) AddBackground(name string, frame *compute.Frame, colors compute.Colorimetry) error {
	s, err := t.sample(name, frame, colors, t.options.Region)
	if err == nil {
		t.evidence.background.enter(s, noLabel)
	}
	return err
}

func (t *Trainer) addClutter() error {
	const pictures = 100
	frames := clutter.NewFrames(t.shrinker.device)
	defer frames.Close()
	for seed := range min(pictures, t.evidence.clutter.capacity) {
		frame, err := frames.Upload(clutter.Paint(compute.Size{Width: 128, Height: 128}, seed))
		if err != nil {
			return err
		}
		s, err := t.sample("", frame, compute.Colorimetry{}, area.Whole)
		if err != nil {
			return err
		}
		t.evidence.clutter.enter(s, noLabel)
	}
	return nil
}

func (t *Trainer) sample(name string, frame *compute.Frame, colors compute.Colorimetry, part area.Rect) (sample, error) {
	colors, err := t.shrinker.meter.Correct(frame, colors)
	if err := cmp.Or(err, t.checkRoom(0), t.shrinker.shrink(t.picture, frame, colors, part)); err != nil {
		return sample{}, err
	}
	picture, filtered := make([]int16, t.options.Size.Area()), edges.Picture{}
	t.shrinker.device.Download(compute.AsBytes(picture), t.picture)
	if err := cmp.Or(t.shrinker.fetchEdges(&filtered, t.picture), t.shrinker.device.Wait()); err != nil {
		return sample{}, err
	}
	s := newSample(strings.ToValidUTF8(name, "\uFFFD"), picture)
	s.edges = filtered
	return s, nil
}

// checkRoom fails unless that many bytes would still leave Go's heap room to grow, since Go aborts when it cannot.
// The heap holds the pictures, and as much again in garbage.
func (t *Trainer) checkRoom(bytes int) error {
	const slack = 96 << 20 // for the decoders, and for new threads
	pictures := len(t.gallery.samples) + len(t.evidence.own.chosen) + len(t.evidence.clutter.chosen) + len(t.evidence.background.chosen) + 1
	block, err := allocate(bytes + slack + 2*pictures*t.options.Size.Area())
	if err != nil {
		return errors.New("out of memory; train at a smaller size, or raise the limit")
	}
	free(block)
	return nil
}

// closeLabel turns the gallery into an eigenspace.
func (t *Trainer) closeLabel() error {
	if len(t.gallery.samples) == 0 {
		return nil
	}
	if err := t.fit(t.gallery.samples); err != nil {
		return fmt.Errorf("label %s: %w", t.label, err)
	}
	t.gallery = gallery{capacity: t.gallery.capacity}
	return nil
}

func (t *Trainer) fit(samples []sample) error {
	products, members := gram(samples), make([]int, len(samples))
	entry := indexLabel{Name: t.label}
	for i, s := range samples {
		members[i], entry.Views = i, append(entry.Views, s.name)
	}
	space, err := componentWeights(products, members, t.options.Components)
	if err != nil {
		return err
	}
	heldOut, err := heldOutErrors(products, t.options.Components)
	if err != nil {
		return err
	}

	length := rowLength(t.options.Size)
	if t.bytes += len(space) * length; t.bytes > MaxBytes {
		return errTooLarge
	}
	if err := t.checkRoom(len(space) * length); err != nil {
		return err
	}
	rows, err := allocate(len(space) * length)
	if err != nil {
		return err
	}
	t.rows = append(t.rows, rows)
	numbers, err := tabulate(rows, length, quantize(rows, length, samples, space), samples)
	if err != nil {
		return err
	}
	// Strangers say nothing where labels are few or unlike, so a label's limits start from its own pictures.
	likenesses := heldOutLikenesses(samples)
	entry.Components, entry.Threshold, entry.Outline = len(space)-1, minThreshold+2*Quantile(heldOut, 0.9), newOutline(samples, likenesses)
	for i, s := range samples {
		own := candidate{len(t.index.Labels), math.NaN(), likenesses[i]}
		if heldOut != nil {
			own.error = heldOut[i]
		}
		t.evidence.own.enter(s, own)
	}
	t.index.Labels, t.numbers = append(t.index.Labels, entry), append(t.numbers, numbers)
	return nil
}

// Finish returns the model, which the caller must Release, and how well it does.
func (t *Trainer) Finish() (*Model, Report, error) {
	if err := t.closeLabel(); err != nil {
		return nil, Report{}, err
	}
	if len(t.index.Labels) == 0 {
		return nil, Report{}, errors.New("there is no picture to learn from")
	}
	report, err := t.calibrate()
	if err != nil {
		return nil, Report{}, err
	}
	model, err := assemble(&t.index, t.rows, t.numbers)
	return model, report, err
}

// calibrate tries a draft of the model, and puts the limits in the index.
func (t *Trainer) calibrate() (Report, error) {
	if err := cmp.Or(t.addClutter(), t.checkRoom(t.bytes)); err != nil {
		return Report{}, err
	}
	draft, err := assemble(&t.index, t.rows, t.numbers)
	if err != nil {
		return Report{}, err
	}
	defer draft.Release()
	m, err := NewMatcher(draft, t.shrinker.device)
	if err != nil {
		return Report{}, err
	}
	defer m.Close()
	e := &t.evidence
	if err := cmp.Or(e.own.run(m), e.clutter.run(m), e.background.run(m)); err != nil {
		return Report{}, err
	}
	e.labels = t.index.Labels
	report := e.report(draft)
	t.index.Ratio = draft.ratio
	for i, l := range draft.Labels {
		entry := &t.index.Labels[i]
		entry.Threshold, entry.Outline.Presence, entry.Outline.Cosine = l.Threshold, l.outline.Presence, l.outline.Cosine
	}
	return report, nil
}
