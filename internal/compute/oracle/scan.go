package oracle

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

// WarpAffine implements compute.SearchOps.
func (d *Device) WarpAffine(job compute.AffineWarping) {
	in := d.read(job.In)
	d.write(job.Out, grid.Tabulate(job.Out.Size(), func(x, y int) float64 {
		place := func(m [3]float32) float64 { return float64(m[0]) + float64(m[1])*float64(x) + float64(m[2])*float64(y) }
		return float64(job.Gain) * in.Bilinear(place(job.Map[0]), place(job.Map[1]))
	}))
}

// convolve returns the samples of g around which the taps fit, filtered across and down.
func convolve(g grid.Grid, taps []float64) grid.Grid {
	return grid.Tabulate(compute.Size{Width: g.Width - len(taps) + 1, Height: g.Height - len(taps) + 1}, func(x, y int) (sum float64) {
		for j, down := range taps {
			for i, across := range taps {
				sum += down * across * g.At(x+i, y+j)
			}
		}
		return sum
	})
}

// Edges implements compute.SearchOps.
func (d *Device) Edges(job compute.EdgeFiltering) {
	const r = compute.EdgeRadius
	narrow := []float64{0, 0, 0, 0.17, 0.66, 0.17, 0, 0, 0}
	wide := []float64{0.028, 0.066, 0.124, 0.180, 0.204, 0.180, 0.124, 0.066, 0.028}
	in := d.read(job.In)
	padded := grid.Tabulate(compute.Size{Width: in.Width + 4*r, Height: in.Height + 4*r}, func(x, y int) float64 { return in.Nearest(x-2*r, y-2*r) })
	surround := convolve(padded, wide)
	band := convolve(padded, narrow).Map(func(x, y int, center float64) float64 { return center - surround.At(x, y) })
	power := convolve(band.Map(func(_, _ int, b float64) float64 { return b * b }), wide)
	d.write(job.Out, power.Map(func(x, y int, p float64) float64 { return band.At(x+r, y+r) / math.Sqrt(p+float64(job.Floor)) }))
}

// Scan implements compute.SearchOps.
func (d *Device) Scan(job compute.Scanning) {
	in, area := d.read(job.In), job.Width*job.Height
	basis := make([]float32, job.Components*area)
	d.Download(compute.AsBytes(basis), job.Basis)
	errors := grid.Tabulate(job.Places(), func(x, y int) float64 {
		energy, explained, coefficients := float64(job.Floor), 0.0, make([]float64, job.Components)
		for i := range area {
			sample := in.At(x+i%job.Width, y+i/job.Width)
			energy += sample * sample
			for k := range coefficients {
				coefficients[k] += sample * float64(basis[k*area+i])
			}
		}
		for _, c := range coefficients {
			explained += c * c
		}
		if job.EitherSign == 0 && coefficients[0] < 0 {
			return 1
		}
		return max(1-explained/energy, 0.001)
	})
	d.write(job.Out, grid.Tabulate(job.Cells(), func(column, row int) float64 {
		least := float32(2)
		for i := range compute.ScanCell * compute.ScanCell {
			if x, y := column*compute.ScanCell+i%compute.ScanCell, row*compute.ScanCell+i/compute.ScanCell; errors.Has(x, y) {
				least = min(least, math.Float32frombits(math.Float32bits(float32(errors.At(x, y)))&^15|uint32(i)))
			}
		}
		return float64(least)
	}))
}
