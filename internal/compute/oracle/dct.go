package oracle

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

// mirroredBlock returns 8×8 samples of a grid that is mirrored once at its borders, and repeats beyond that.
func mirroredBlock(g grid.Grid, left, top int) grid.Grid {
	mirror := func(at, length int) int { return min(max(at, -1-at), 2*length-1-at) }
	return grid.Tabulate(compute.Size{Width: 8, Height: 8}, func(x, y int) float64 {
		return g.Nearest(mirror(left+x, g.Width), mirror(top+y, g.Height))
	})
}

// FilterDCT implements compute.DCTOps.
func (d *Device) FilterDCT(job compute.DCTFilter) {
	const side = compute.CellSide
	window := [8]float64{5, 7, 9, 11, 11, 9, 7, 5}
	in := d.read(job.In)
	pilot, coarse, variance := d.readOr(job.Pilot, in.Size, 0), d.readOr(job.Coarse, in.Half(), 0), d.readOr(job.Variance, in.Cells(), 1)
	out := d.readOr(compute.Plane{}, in.Size, 0)
	for top := -side; top < in.Height; top += side {
		for left := -side; left < in.Width; left += side {
			block := mirroredBlock(in, left, top).Map(func(x, y int, value float64) float64 {
				return value + coarse.Bilinear(float64(left+x)/2-0.25, float64(top+y)/2-0.25)
			})
			guide, blockVariance := transform(mirroredBlock(pilot, left, top), false), filter(variance, left/side, top/side, 0.5, 0.5)
			transform(transform(block, false).Map(func(u, v int, c float64) float64 {
				share := min(max((math.Hypot(float64(u), float64(v))-2.2)/(4.3-2.2), 0), 1)
				noise := square((1-share)*float64(job.LowSigma)+share*float64(job.HighSigma)) * blockVariance
				switch {
				case u+v == 0 || noise == 0:
					return c
				case job.Pilot.Absent():
					return c * square(c*c) / (square(c*c) + square(noise))
				}
				return c * square(guide.At(u, v)) / (square(guide.At(u, v)) + noise)
			}), true).Each(func(x, y int, value float64) {
				if out.Has(left+x, top+y) {
					out.Set(left+x, top+y, out.At(left+x, top+y)+window[x]*window[y]/256*value)
				}
			})
		}
	}
	d.write(job.Out, out.Map(func(x, y int, value float64) float64 {
		if job.Change != 0 {
			return value - in.At(x, y)
		}
		return keepLegal(value, in.At(x, y), job.Low, job.High)
	}))
}
