package pipelines

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/vision/search"
)

// learner reads examples into a trainer.
type learner struct {
	reporter
	trainer trainer

	pictures    int      // read so far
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
		if e.label == "" && len(failures) > 0 && examples[i-1].label != "" {
			break // backgrounds are tried against the labels
		}
		err := l.file(ctx, e, func(part float64) {
			l.progress(l.pictures, (float64(done)+max(part, 0)*float64(e.bytes))/float64(total))
		})
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case l.broken != nil:
			return errors.Join(append(failures, l.broken)...)
		case err != nil:
			failures = append(failures, err)
		}
		done, empty = done+e.bytes+1, empty && err == nil && l.pictures == before
		if i+1 == len(examples) || examples[i+1].label != e.label {
			if empty && e.label != "" {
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
		view := e.name
		if page > 0 {
			view = fmt.Sprintf("%s#%d", view, page)
		}
		if page <= 1 && l.trainer.flattens(e.label) && !p.Opaque() {
			l.transparent = append(l.transparent, e.path)
		}
		return errors.Join(l.note(e, l.trainer.still(e.label, view, p)), ctx.Err())
	})
	if !errors.Is(err, picture.ErrNotPicture) || picture.HasExtension(e.path) {
		return err
	}

	before := l.pictures
	observer := media.Observer{Progress: func(_ int, part float64) { advance(part) }, Notice: l.notice}
	next := time.Duration(0)
	err = media.EachFrame(ctx, e.path, []media.Branch{l.trainer.branch(e.label)}, observer, func(frames []media.Frame) error {
		const backgroundStep = 200 * time.Millisecond // nearer frames tell nothing new
		f := frames[0]
		if e.label == "" && f.Time < next && next <= f.Time+backgroundStep {
			return nil
		}
		next = f.Time + backgroundStep
		return l.note(e, l.trainer.frame(e.label, e.name+"@"+media.Clock(f.Time), f))
	})
	if err != nil && ctx.Err() == nil && l.pictures == before && !media.HasExtension(e.path) {
		l.skip(e.path, notMedia)
		return nil
	}
	return err
}

// note counts a picture, and returns the trainer's error for it with the file's name.
func (l *learner) note(e example, err error) error {
	if l.pictures++; err == nil {
		return nil
	}
	if errors.As(err, new(search.ShapeError)) { // of the label before, and it names the files
		l.broken = err
		return err
	}
	if err = fmt.Errorf("%s: %w", e.path, err); !errors.As(err, new(search.UnfitError)) {
		l.broken = err
	}
	return err
}
