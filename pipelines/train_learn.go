package pipelines

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

// learner reads examples into a trainer.
type learner struct {
	reporter
	device  compute.Device
	trainer *eigen.Trainer

	pictures    int      // learned so far
	transparent []string // the files whose pictures were flattened
	broken      error    // the trainer's failure, after which no file can help
}

// learn reads every example, even after a bad one, so that one run names them all.
func (l *learner) learn(ctx context.Context, examples []example) error {
	var total, done int64
	for _, e := range examples {
		total += e.bytes + 1
	}
	var failures []error
	empty := true // the current label, so far
	for i, e := range examples {
		before := l.pictures
		err := l.file(ctx, e, func(part float64) {
			l.progress(l.pictures, (float64(done)+max(part, 0)*float64(e.bytes))/float64(total))
		})
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case l.broken != nil:
			return fmt.Errorf("%s: %w", e.path, l.broken)
		case err != nil:
			failures = append(failures, err)
		}
		done, empty = done+e.bytes+1, empty && err == nil && l.pictures == before
		if i+1 == len(examples) || examples[i+1].label != e.label {
			if empty {
				l.skip(strings.TrimSuffix(e.path, e.name)+e.label, emptyLabel)
			}
			empty = true
		}
	}
	if len(failures) > 0 {
		return errors.Join(append(failures, errors.New("no model is written; replace or remove each file that is named above"))...)
	}
	if count := len(l.transparent); count == 1 {
		l.notice(l.transparent[0] + ": its transparent parts count as gray")
	} else if count > 1 {
		l.notice(fmt.Sprintf("%s and %d more: their transparent parts count as gray", l.transparent[0], count-1))
	}
	return nil
}

// file learns an example, and tells advance what part of it is done.
func (l *learner) file(ctx context.Context, e example, advance func(part float64)) error {
	err := eachPage(e.path, func(page int, p *picture.Picture) error {
		advance(0)
		view, flat := e.name, p.Flatten()
		if page > 0 {
			view = fmt.Sprintf("%s#%d", view, page)
		}
		if flat != p && page <= 1 {
			l.transparent = append(l.transparent, e.path)
		}
		return errors.Join(l.still(e.label, view, flat), ctx.Err())
	})
	if !errors.Is(err, picture.ErrNotPicture) || picture.HasExtension(e.path) {
		return err
	}

	before := l.pictures
	observer := media.Observer{Progress: func(_ int, part float64) { advance(part) }, Notice: l.notice}
	err = media.EachFrame(ctx, e.path, []media.Branch{{Elements: []media.Element{media.Computable()}}}, observer, func(frames []media.Frame) error {
		l.broken = frames[0].Compute(func(frame *compute.Frame, colors compute.Colorimetry) error {
			return l.add(e.label, e.name+"@"+media.Clock(frames[0].Time), frame, colors)
		})
		return l.broken
	})
	if err != nil && ctx.Err() == nil && l.pictures == before && !media.HasExtension(e.path) {
		l.skip(e.path, notMedia)
		return nil
	}
	return err
}

// still copies a picture to the device, and learns it.
func (l *learner) still(label, view string, p *picture.Picture) error {
	arena := compute.NewArena(l.device)
	defer arena.Release()
	frame := compute.Frame{
		Format: compute.FormatNamed(string(p.Format)), Size: compute.Size{Width: p.Width, Height: p.Height},
		Addrs: [4]compute.Addr{arena.Bytes(len(p.Pix))}, Strides: [4]int{p.Stride},
	}
	if l.broken = arena.Err(); l.broken == nil {
		l.device.Upload(frame.Addrs[0], p.Pix)
		l.broken = l.add(label, view, &frame, compute.Colorimetry{})
	}
	return l.broken
}

func (l *learner) add(label, view string, frame *compute.Frame, colors compute.Colorimetry) error {
	l.pictures++
	return l.trainer.Add(label, view, frame, colors)
}
