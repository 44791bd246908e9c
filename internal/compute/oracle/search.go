package oracle

import (
	"image"
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

const cell = compute.SearchCell

// cost returns the mean squared difference of two patches, or infinity if one leaves its picture.
func (p pair) cost(from, to image.Point) float64 {
	corners := image.Rect(0, 0, p.from.Width-cell+1, p.from.Height-cell+1)
	if !from.In(corners) || !to.In(corners) {
		return math.Inf(1)
	}
	sum := 0.0
	for i := range cell * cell {
		sum += square(p.gain*p.to.At(to.X+i%cell, to.Y+i/cell) + p.offset - p.from.At(from.X+i%cell, from.Y+i/cell))
	}
	return sum / (cell * cell)
}

// whole returns a vector, divided by scale and made whole.
func (w field) whole(at image.Point, scale int, round func(float64) float64) image.Point {
	at = at.Mul(scale)
	return image.Pt(int(round(w[0].Nearest(at.X, at.Y)/float64(scale))), int(round(w[1].Nearest(at.X, at.Y)/float64(scale))))
}

// lattice returns side×side points from a corner, that far apart, in reading order.
func lattice(corner image.Point, side, step int) []image.Point {
	var points []image.Point
	for i := range side * side {
		points = append(points, corner.Add(image.Pt(i%side, i/side).Mul(step)))
	}
	return points
}

func cheapest(shifts []image.Point, cost func(image.Point) float64) (image.Point, float64) {
	best, minimum := shifts[0], cost(shifts[0])
	for _, shift := range shifts[1:] {
		if c := cost(shift); c < minimum {
			best, minimum = shift, c
		}
	}
	return best, minimum
}

// patchVariance returns a patch's mean square about the mean of a quincunx of its samples.
func (p pair) patchVariance(patch image.Point) float64 {
	center, sum := 0.0, 0.0
	for _, at := range lattice(image.Point{}, cell/2, 2) {
		center += p.from.At(patch.X+at.X+at.Y/2%2, patch.Y+at.Y) / 16
	}
	for _, at := range lattice(patch, cell, 1) {
		sum += square(p.from.At(at.X, at.Y) - center)
	}
	return sum / (cell * cell)
}

// match returns a clearly better shift for a patch, if there is one.
func (p pair) match(job compute.Searching, prior field, patch image.Point, noise float64) (image.Point, bool) {
	cost := func(shift image.Point) float64 { return p.cost(patch, patch.Add(shift)) }
	middle := image.Pt(cell/2, cell/2)
	own, variance := p.flow.whole(patch.Add(middle), 1, math.Floor), p.patchVariance(patch)
	_, now := cheapest(lattice(own, 2, 1), cost)
	if math.IsInf(now, 1) || now < noise+0.2*variance {
		return own, false
	}
	var borrowed []image.Point
	for _, at := range lattice(patch.Sub(middle), 3, cell) {
		borrowed = append(borrowed, p.flow.whole(at, 1, math.RoundToEven))
	}
	borrowed[4] = image.Point{}
	if !job.Prior.U.Absent() {
		for _, at := range lattice(patch.Sub(middle), 3, cell) {
			borrowed = append(borrowed, prior.whole(at, job.PriorScale, math.RoundToEven))
		}
	}
	best, minimum := cheapest(borrowed, cost)
	if job.Radius > 0 && min(minimum, now) > noise+0.4*variance && variance > 15*noise {
		best, _ = cheapest(append([]image.Point{best}, lattice(own.Sub(image.Pt(job.Radius, job.Radius)), job.Radius+1, 2)...), cost)
	}
	best, minimum = cheapest(lattice(best.Sub(image.Pt(1, 1)), 3, 1), cost)
	if minimum+noise > 0.6*(now+noise) || minimum > variance+noise {
		return own, false
	}
	target := patch.Add(best)
	theirs := p.flow.whole(target.Add(middle), 1, math.Floor)
	_, rival := cheapest(lattice(theirs, 2, 1), func(shift image.Point) float64 { return p.cost(target.Sub(shift), target) })
	apart := theirs.Sub(best)
	return best, max(apart.X, -apart.X)+max(apart.Y, -apart.Y) <= 3 || minimum+noise <= 0.4*(rival+noise)
}

// Search implements compute.FlowOps.
func (d *Device) Search(job compute.Searching) {
	p, out := d.readPair(job.Pair), d.readField(job.Flow)
	var prior field
	if !job.Prior.U.Absent() {
		prior = d.readField(job.Prior)
	}
	noise := 3.5*square(p.unit) + 2*p.variance
	for i := range job.Cells().Area() {
		corner := image.Pt(i%job.Cells().Width, i/job.Cells().Width).Mul(cell)
		patch := image.Pt(min(corner.X, p.from.Width-cell), min(corner.Y, p.from.Height-cell))
		best, found := p.match(job, prior, patch, noise)
		if !found {
			continue
		}
		vector := [2]float64{float64(best.X), float64(best.Y)}
		for k, step := range [...]image.Point{{X: 1}, {Y: 1}} {
			to := patch.Add(best)
			before, at, after := p.cost(patch, to.Sub(step)), p.cost(patch, to), p.cost(patch, to.Add(step))
			if bend := before + after - 2*at; bend > 0 && !math.IsInf(bend, 1) {
				vector[k] += min(max((before-after)/(2*bend), -0.5), 0.5)
			}
		}
		for _, at := range lattice(corner, cell, 1) {
			miss := func(shift image.Point) float64 {
				return math.Abs(p.gain*p.to.Nearest(at.X+shift.X, at.Y+shift.Y) + p.offset - p.from.At(at.X, at.Y))
			}
			if p.from.Has(at.X, at.Y) && miss(best)+math.Sqrt(noise) <= 0.7*miss(p.flow.whole(at, 1, math.RoundToEven)) {
				out[0].Set(at.X, at.Y, vector[0])
				out[1].Set(at.X, at.Y, vector[1])
			}
		}
	}
	d.writeField(job.Out, out)
}
