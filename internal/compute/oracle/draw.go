package oracle

import (
	"math"
	"math/cmplx"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

// wheelColor interpolates between the six corners of the Middlebury wheel.
func wheelColor(hue float64) (rgb [3]float64) {
	corners := [...][3]float64{{1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 1, 1}, {0, 0, 1}, {1, 0, 1}, {1, 0, 0}}
	for i, steps := range [...]float64{15, 6, 4, 11, 13, 6} {
		if hue <= steps {
			for c := range rgb {
				rgb[c] = corners[i][c] + hue/steps*(corners[i+1][c]-corners[i][c])
			}
			break
		}
		hue -= steps
	}
	return rgb
}

// Wheel implements compute.DrawOps.
func (d *Device) Wheel(job compute.Coloring) {
	w := d.readField(job.In)
	for i, out := range job.Out {
		if out.Absent() {
			continue
		}
		d.write(out, grid.Tabulate(out.Size(), func(x, y int) float64 {
			length, angle := cmplx.Polar(complex(w[0].At(x, y), w[1].At(x, y)))
			sum := float64(job.Matrix[i][3])
			for c, value := range wheelColor(54 * math.Mod(angle/(2*math.Pi)+1, 1)) {
				sum += float64(job.Matrix[i][c]) * (1 - min(length*float64(job.Gain), 1)*(1-value))
			}
			return sum
		}))
	}
}

// Arrows implements compute.DrawOps.
func (d *Device) Arrows(job compute.Drawing) {
	w, side := d.readField(job.In), float64(job.Cell)
	stroke := 0.4 + side/64
	d.write(job.Out, d.read(job.Out).Map(func(x, y int, value float64) float64 {
		column, row := x<<job.SubX/job.Cell, y<<job.SubY/job.Cell
		reach, angle := cmplx.Polar(complex(w[0].At(column, row), w[1].At(column, row)))
		length := min(reach*float64(job.Gain), 1) * (side - 2*stroke - 2)
		if length < 2 {
			return value
		}
		// The sample as seen from the arrow's tip, with the arrow along the real axis.
		at := complex(math.Ldexp(float64(x)+0.5, job.SubX)-(float64(column)+0.5)*side, math.Ldexp(float64(y)+0.5, job.SubY)-(float64(row)+0.5)*side)
		at = at*cmplx.Rect(1, -angle) - complex(length/2, 0)
		barb, distance := min(length/2, side/5), math.Inf(1)
		for _, end := range [...]complex128{complex(-length, 0), complex(-barb, 0.6*barb), complex(-barb, -0.6*barb)} {
			distance = min(distance, cmplx.Abs(at-end*complex(min(max(real(at/end), 0), 1), 0)))
		}
		value += 0.6 * min(max(stroke+1.5-distance, 0), 1) * (float64(job.Outline) - value)
		return value + min(max(stroke+0.5-distance, 0), 1)*(float64(job.Ink)-value)
	}))
}

// Paint implements compute.DrawOps.
func (d *Device) Paint(job compute.Painting) {
	strokes := make([]compute.Stroke, job.Count)
	d.Download(compute.AsBytes(strokes), job.Strokes)
	for _, s := range strokes {
		from, to := complex(float64(s.X0), float64(s.Y0)), complex(float64(s.X1), float64(s.Y1))
		ink := float64(job.Ink[0]*s.Color[0] + job.Ink[1]*s.Color[1] + job.Ink[2]*s.Color[2] + job.Ink[3])
		d.write(job.Out, d.read(job.Out).Map(func(x, y int, value float64) float64 {
			at, nearest := complex(math.Ldexp(float64(x)+0.5, job.SubX), math.Ldexp(float64(y)+0.5, job.SubY)), from
			if to != from {
				nearest += (to - from) * complex(min(max(real((at-from)/(to-from)), 0), 1), 0)
			}
			cover := min(max(float64(s.Radius)+0.5-cmplx.Abs(at-nearest), 0), 1)
			if s.Radius == 0 {
				cover = truth(real(at) >= real(from) && real(at) < real(to) && imag(at) >= imag(from) && imag(at) < imag(to))
			}
			return value + cover*(ink-value)
		}))
	}
}
