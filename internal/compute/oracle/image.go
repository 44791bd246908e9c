package oracle

import (
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

// filter returns the sum of taps[i]·taps[j] times the sample i right of and j below a corner.
func filter(g grid.Grid, left, top int, taps ...float64) float64 {
	sum := 0.0
	for j, down := range taps {
		for i, across := range taps {
			sum += down * across * g.Nearest(left+i, top+j)
		}
	}
	return sum
}

// Halve implements compute.ImageOps.
func (d *Device) Halve(job compute.Halving) {
	in, outer := d.read(job.In), float64(job.Outer)
	d.write(job.Out, grid.Tabulate(job.Out.Size(), func(x, y int) float64 {
		return float64(job.Gain) * filter(in, 2*x-1, 2*y-1, outer, 0.5-outer, 0.5-outer, outer)
	}))
}

// Blur implements compute.ImageOps.
func (d *Device) Blur(job compute.Blurring) {
	in, near, far := d.read(job.In), float64(job.Near), float64(job.Far)
	d.write(job.Out, grid.Tabulate(in.Size, func(x, y int) float64 {
		return filter(in, x-2, y-2, far, near, 1-2*(near+far), near, far)
	}))
}

// Resample implements compute.ImageOps.
func (d *Device) Resample(job compute.Resampling) {
	factor := 1.0
	if job.Factor != 0 {
		factor = d.float(job.Factor)
	}
	for i, plane := range job.In {
		if plane.Absent() {
			continue
		}
		in := d.read(plane)
		d.write(job.Out[i], grid.Tabulate(job.Out[i].Size(), func(x, y int) float64 {
			return factor * float64(job.Gain[i]) *
				in.Bilinear((float64(x)+0.5)*float64(job.ScaleX)-0.5, (float64(y)+0.5)*float64(job.ScaleY)-0.5)
		}))
	}
}

// Median implements compute.ImageOps.
func (d *Device) Median(job compute.Medians) {
	for i, plane := range job.In.Planes() {
		in := d.read(plane)
		d.write(job.Out.Planes()[i], grid.Tabulate(in.Size, func(x, y int) float64 {
			var nine [9]float64
			for k := range nine {
				nine[k] = in.Nearest(x+k%3-1, y+k/3-1)
			}
			slices.Sort(nine[:])
			return nine[4]
		}))
	}
}

// field is a compute.Vectors with its numbers at hand.
type field [2]grid.Grid

func (d *Device) readField(w compute.Vectors) field { return field{d.read(w.U), d.read(w.V)} }

func (d *Device) writeField(out compute.Vectors, w field) {
	d.write(out.U, w[0])
	d.write(out.V, w[1])
}

// target returns where the vector at a place ends.
func (w field) target(x, y int) (float64, float64) {
	return float64(x) + w[0].At(x, y), float64(y) + w[1].At(x, y)
}

// inside returns 1 where the vector ends on the field, else 0.
func (w field) inside(x, y int) float64 {
	tx, ty := w.target(x, y)
	return truth(tx >= 0 && ty >= 0 && tx <= float64(w[0].Width-1) && ty <= float64(w[0].Height-1))
}

func (w field) warp(g grid.Grid) grid.Grid {
	return grid.Tabulate(g.Size, func(x, y int) float64 { return g.Cubic(w.target(x, y)) })
}

func truth(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// Warp implements compute.WarpOps.
func (d *Device) Warp(job compute.Warping) {
	d.write(job.Out, d.readField(job.Flow).warp(d.read(job.In)))
}
