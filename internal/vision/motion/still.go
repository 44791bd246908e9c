package motion

import (
	"slices"

	"github.com/mgvision/mgvision/internal/vision/flow"
)

// A picture has changed if minChanged samples differ by outlier times the mean difference, which for normal noise is
// 4.8 standard deviations. Brightness is from 0 to 255.
const (
	outlier, minChanged = 6, 2
	minChange           = 2.5 // under which coding noise has outliers too
	maxNoise            = 2   // a mean difference above this is the whole picture's change
)

// IsStill reports whether nothing is being followed, and a picture is that of the last Step but for noise and what is ignored.
func (d *Detector) IsStill(p *flow.Picture) bool {
	if d.salience.Area() == 0 || len(d.tracker.objects) > 0 || slices.ContainsFunc(d.zones, func(z zone) bool { return z.active }) {
		return false
	}
	d.changes = d.changes[:0]
	sum := float32(0)
	for y := range p.Height {
		cells, last := d.salience.cells[y/2*d.salience.Width:], d.last[y*p.Width:][:p.Width]
		for x, value := range p.Values[y*p.Width:][:p.Width] {
			if !cells[x/2].ignored {
				change := abs(value - last[x])
				d.changes, sum = append(d.changes, change), sum+change
			}
		}
	}
	mean, changed := sum/float32(max(len(d.changes), 1)), 0
	limit := max(outlier*mean, minChange)
	for _, change := range d.changes {
		if change > limit {
			changed++
		}
	}
	return mean <= maxNoise && changed < minChanged
}
