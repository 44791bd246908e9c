package matching

import (
	"cmp"
	"image"
	"slices"

	"github.com/mgvision/mgvision/elements/internal/base"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

// views matches fixed parts of a frame: the region, or upstream's boxes.
type views struct {
	*eigen.Matcher
	boxes []image.Rectangle
	parts []area.Rect // of the boxes that lie in the frame, or else the only one
}

func (v *views) plan(j *job, s *Settings) (work bool) {
	v.boxes, v.parts = j.boxes, v.parts[:0]
	if s.ROIType == "" {
		v.parts = append(v.parts, cmp.Or(s.part, v.Model().Region))
	}
	width, height := float64(j.size.Width), float64(j.size.Height)
	for _, box := range j.boxes {
		if !box.Empty() {
			v.parts = append(v.parts, area.Rect{
				Left: float64(box.Min.X) / width, Top: float64(box.Min.Y) / height,
				Right: float64(box.Max.X) / width, Bottom: float64(box.Max.Y) / height,
			})
		}
	}
	return len(v.parts) > 0
}

func (v *views) process(f *base.Frame) error {
	return v.Process(&f.In, f.Element.Colorimetry(), v.parts)
}

func (v *views) collect(o *frameResult, s *Settings) {
	count, part := 1, 0
	if o.byRegion, o.searched = s.ROIType != "", false; o.byRegion {
		count = len(v.boxes)
	}
	o.best, o.results = result{}, slices.Grow(o.results[:0], count)[:count]
	for i := range o.results {
		r := &o.results[i]
		if *r = (result{Result: eigen.Result{Coefficients: r.Coefficients[:0]}}); o.byRegion {
			if r.Box = v.boxes[i]; r.Box.Empty() {
				continue
			}
		}
		v.Result(part, s.Threshold, &r.Result)
		known, bestKnown := r.Label != "", o.best.Label != ""
		if part == 0 || known && !bestKnown || known == bestKnown && r.Error < o.best.Error {
			o.best = *r
		}
		part++
	}
	o.state = o.best.Label
}

func (*views) Reset() {}
