package motion

import (
	"image"
	"math"
	"slices"

	"github.com/mgvision/mgvision/internal/vision/flow"
)

// cell is what is known of one cell of the last frame.
type cell struct {
	ignored bool
	state   state
	u, v    float64 // its motion less the camera's, in pixels
	target  int     // the cell that it has moved to
}

type state int8

const (
	still     state = iota
	uncertain       // it seems to move, but shows too little to tell
	moving
	claimed // by a region
)

// minConfidence is the confidence from which a vector counts. Noise alone stays below it.
const minConfidence = 70

// thresholdFactor is how much further a vector must reach, since noise pushes the flow about more on a faint texture.
func thresholdFactor(confidence float32) float64 { return max(math.Pow(180/float64(confidence), 2), 1) }

// markMoving finds the cells that move against the camera by more than the flow's errors explain.
func (d *Detector) markMoving(t *flow.Thumbnail, summary flow.Summary, sensitivity float64) {
	place := func(i int) (x, y float64) {
		return (float64(i%t.Width)+0.5)/float64(t.Width) - 0.5, (float64(i/t.Width)+0.5)/float64(t.Height) - 0.5
	}
	d.samples = d.samples[:0]
	for i, w := range t.Vectors {
		if x, y := place(i); t.Confidence[i] >= minConfidence && !d.cells[i].ignored {
			d.samples = append(d.samples, sample{x, y, float64(w[0]), float64(w[1])})
		}
	}
	precision := 0.1 * t.Pitch
	c, scatter := d.fitCamera(summary.GlobalX, summary.GlobalY, precision)
	// Interpolation errs more when the camera moves, and near things move more than far ones.
	shake := math.Hypot(c[0][0], c[1][0])
	minimum := math.Pow(3, 1-2*sensitivity) * (precision + 4*scatter + min(shake, precision) + 0.1*shake)

	for i, w := range t.Vectors {
		at := &d.cells[i]
		x, y := place(i)
		u, v := c.at(x, y)
		at.u, at.v, at.state = float64(w[0])-u, float64(w[1])-v, still
		column := int(math.Floor((x + 0.5 + float64(w[0])/float64(t.Frame.Width)) * float64(t.Width)))
		row := int(math.Floor((y + 0.5 + float64(w[1])/float64(t.Frame.Height)) * float64(t.Height)))
		at.target = min(max(row, 0), t.Height-1)*t.Width + min(max(column, 0), t.Width-1)
		if at.ignored || d.cells[at.target].ignored || at.u*at.u+at.v*at.v < minimum*minimum {
			continue
		}
		if at.state = uncertain; t.Confidence[i] >= minConfidence && math.Hypot(at.u, at.v) >= minimum*thresholdFactor(t.Confidence[i]) {
			at.state = moving
		}
	}
}

// findRegions joins moving cells that touch or have one doubtful cell between them. It keeps the regions
// of at least that many cells: their boxes, and their cells in members.
func (d *Detector) findRegions(t *flow.Thumbnail, minCells int) {
	d.members, d.boxes = d.members[:0], d.boxes[:0]
	for seed := range d.cells {
		if d.cells[seed].state != moving {
			continue
		}
		first := len(d.members)
		d.members, d.cells[seed].state = append(d.members, seed), claimed
		for next := first; next < len(d.members); next++ {
			d.claimAround(t, d.members[next])
		}
		if d.trim(first); len(d.members)-first < minCells {
			d.members = d.members[:first]
			continue
		}
		d.boxes = append(d.boxes, d.box(t, d.members[first:]))
	}
}

// trim drops the slow fringe of the members from first on: the flow fades out past an object's edge.
func (d *Detector) trim(first int) {
	speed := func(i int) float64 { return math.Hypot(d.cells[i].u, d.cells[i].v) }
	mean := 0.0
	for _, i := range d.members[first:] {
		mean += speed(i) / float64(len(d.members)-first)
	}
	d.members = d.members[:first+len(slices.DeleteFunc(d.members[first:], func(i int) bool { return speed(i) < mean/2 }))]
}

func (d *Detector) claimAround(t *flow.Thumbnail, i int) {
	for k := range 9 {
		dx, dy := k%3-1, k/3-1
		for x, y, steps := i%t.Width+dx, i/t.Width+dy, 0; steps < 2 && x >= 0 && y >= 0 && x < t.Width && y < t.Height; steps++ {
			at := &d.cells[y*t.Width+x]
			if at.state == moving {
				d.members, at.state = append(d.members, y*t.Width+x), claimed
			}
			if at.state != uncertain {
				break
			}
			x, y = x+dx, y+dy
		}
	}
}

// box returns where the cells are in this frame, in pixels.
func (d *Detector) box(t *flow.Thumbnail, members []int) (box image.Rectangle) {
	for _, i := range members {
		x, y := d.cells[i].target%t.Width, d.cells[i].target/t.Width
		box = box.Union(image.Rect(x, y, x+1, y+1))
	}
	return image.Rect(box.Min.X*t.Frame.Width/t.Width, box.Min.Y*t.Frame.Height/t.Height,
		box.Max.X*t.Frame.Width/t.Width, box.Max.Y*t.Frame.Height/t.Height)
}
