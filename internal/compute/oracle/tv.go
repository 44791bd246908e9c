package oracle

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

// TV is a compute.TV problem with its numbers at hand.
type TV struct {
	F, W            grid.Grid
	Lambda, Epsilon float64
}

// ReadTV returns the problem that a job poses.
func (d *Device) ReadTV(tv compute.TV) TV {
	f, variance := d.read(tv.F), d.readOr(tv.Variance, tv.F.Size().Cells(), 1)
	weights := f.Map(func(x, y int, _ float64) float64 {
		return 1 / math.Sqrt(variance.At(x/compute.CellSide, y/compute.CellSide))
	})
	return TV{f, weights, float64(tv.Lambda), float64(tv.Epsilon)}
}

// weight returns a·w at a sample.
func (p TV) weight(x, y int) float64 {
	weight := p.W.At(x, y)
	if x == 0 || x == p.F.Width-1 {
		weight /= 2
	}
	if y == 0 || y == p.F.Height-1 {
		weight /= 2
	}
	return weight
}

// variation returns √(|∇u|² + ε²) for each cell.
func (p TV) variation(u grid.Grid) grid.Grid {
	return grid.Tabulate(compute.Size{Width: u.Width - 1, Height: u.Height - 1}, func(x, y int) float64 {
		around := [...]float64{u.At(x, y), u.At(x+1, y), u.At(x+1, y+1), u.At(x, y+1)}
		squares := 0.0
		for i, value := range around {
			side := value - around[(i+1)%4]
			squares += side * side
		}
		return math.Sqrt(squares/2 + p.Epsilon*p.Epsilon)
	})
}

// Energy returns what the problem minimizes.
func (p TV) Energy(u grid.Grid) float64 {
	energy := 0.0
	u.Each(func(x, y int, value float64) { energy += p.weight(x, y) * math.Pow(value-p.F.At(x, y), 2) / 2 })
	for _, value := range p.variation(u).Values {
		energy += p.Lambda * value
	}
	return energy
}

// freeze returns the energy's gradient at u as a linear system, divided by λ/√2 as on the devices.
func (p TV) freeze(u grid.Grid) system {
	scale := math.Sqrt2 / p.Lambda
	side := p.variation(u).Map(func(_, _ int, value float64) float64 { return scale * p.Lambda / (2 * value) })
	mass := grid.Tabulate(u.Size, func(x, y int) float64 { return scale * p.weight(x, y) })
	return system{
		mass:  mass,
		east:  grid.Tabulate(u.Size, func(x, y int) float64 { return side.At(x, y-1) + side.At(x, y) }),
		south: grid.Tabulate(u.Size, func(x, y int) float64 { return side.At(x-1, y) + side.At(x, y) }),
		rhs:   mass.Map(func(x, y int, value float64) float64 { return value * p.F.At(x, y) }),
	}
}

// SmoothTV implements compute.TVOps.
func (d *Device) SmoothTV(job compute.TVSmoothing) {
	p := d.ReadTV(job.TV)
	u := p.F
	if !job.U.Absent() {
		u = d.read(job.U)
	}
	u = d.corrected(u, job.Correction)
	for range job.Sweeps {
		u = p.freeze(u).sweep(u, compute.RedBlack, float64(job.Omega))
	}
	d.write(job.Out, u.Map(func(x, y int, value float64) float64 {
		return keepLegal(value, p.F.At(x, y), job.Low, job.High)
	}))
}

func keepLegal(value, f float64, low, high float32) float64 {
	return min(max(value, min(f, float64(low))), max(f, float64(high)))
}

// FreezeTV implements compute.TVOps.
func (d *Device) FreezeTV(job compute.TVLinearization) {
	d.writeSystem(job.Out, d.ReadTV(job.TV).freeze(d.read(job.U)))
}

// RestrictTV implements compute.TVOps.
func (d *Device) RestrictTV(job compute.TVLinearization) {
	u := d.read(job.U)
	d.writeSystem(job.Out, d.ReadTV(job.TV).freeze(u).restrict(u))
}
