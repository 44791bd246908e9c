package eigen

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/area"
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

	index   index
	rows    [][]byte // by label, from allocate
	numbers [][]float64
	bytes   int
	known   map[string]bool
	trials  trials
}

// NewTrainer returns a trainer for frames on that device. Close releases its memory.
func NewTrainer(device compute.Device, o Options) (*Trainer, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	const galleryBytes, maxViews = 256 << 20, MaxComponents + 1
	arena, bytes := compute.NewArena(device), 2*rowLength(o.Size)
	t := &Trainer{
		options: o, shrinker: shrinker{device: device, arena: arena, size: o.Size}, picture: arena.Bytes(bytes),
		gallery: gallery{capacity: min(galleryBytes/bytes, maxViews)}, known: map[string]bool{},
		index:  index{Width: o.Size.Width, Height: o.Size.Height, Region: [4]float64{o.Region.Left, o.Region.Top, o.Region.Right, o.Region.Bottom}},
		trials: newTrials(bytes),
	}
	return t, arena.Err()
}

// Close releases the trainer's memory.
func (t *Trainer) Close() {
	t.shrinker.arena.Release()
	for _, rows := range t.rows {
		free(rows)
	}
	t.rows = nil
}

// Add learns one picture, whose name a match reports as its view. A label's pictures come together.
func (t *Trainer) Add(label, view string, frame *compute.Frame, colors compute.Colorimetry) error {
	if label != t.label || label == "" {
		if !validName(label) || t.known[label] {
			return fmt.Errorf("the label %q is empty, is not UTF-8, or comes twice; rename it", label)
		}
		if err := t.closeLabel(); err != nil {
			return err
		}
		t.label, t.known[label] = label, true
	}
	if err := t.shrinker.shrink(t.picture, frame, colors, t.options.Region); err != nil {
		return err
	}
	if err := t.checkRoom(0); err != nil {
		return err
	}
	picture := make([]int16, t.options.Size.Area())
	t.shrinker.device.Download(compute.AsBytes(picture), t.picture)
	if err := t.shrinker.device.Wait(); err != nil {
		return err
	}
	t.gallery.add(newSample(strings.ToValidUTF8(view, "\uFFFD"), picture))
	return nil
}

// checkRoom fails unless that many bytes would still leave Go's heap room to grow, since Go aborts when it cannot.
// The heap holds the pictures, and as much again in garbage.
func (t *Trainer) checkRoom(bytes int) error {
	const slack = 96 << 20 // for the decoders, and for new threads
	pictures := len(t.gallery.samples) + len(t.trials.chosen) + 1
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
	entry.Components = len(space) - 1
	t.trials.enter(len(t.index.Labels), samples, heldOut)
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
	if err := t.checkRoom(t.bytes); err != nil {
		return nil, Report{}, err
	}
	draft, err := assemble(&t.index, t.rows, t.numbers)
	if err != nil {
		return nil, Report{}, err
	}
	err = t.trials.run(draft, t.shrinker.device)
	if draft.Release(); err != nil {
		return nil, Report{}, err
	}
	t.trials.calibrate(&t.index)
	model, err := assemble(&t.index, t.rows, t.numbers)
	if err != nil {
		return nil, Report{}, err
	}
	report := t.trials.report(model)
	slices.SortStableFunc(report.Confusions, func(a, b Confusion) int {
		return cmp.Or(b.Mistakes-a.Mistakes, cmp.Compare(a.Margin, b.Margin))
	})
	return model, report, nil
}
