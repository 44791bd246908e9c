package oracle

import (
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

type system struct{ mass, east, south, rhs grid.Grid }

func (d *Device) readSystem(s compute.System) system {
	return system{d.read(s.Mass), d.read(s.East), d.read(s.South), d.read(s.RHS)}
}

func (d *Device) writeSystem(out compute.System, s system) {
	d.write(out.Mass, s.mass)
	d.write(out.East, s.east)
	d.write(out.South, s.south)
	d.write(out.RHS, s.rhs)
}

// equation returns the residual and the diagonal at one sample.
func (s system) equation(u grid.Grid, x, y int) (residual, diagonal float64) {
	west, east, north, south := s.east.At(x-1, y), s.east.At(x, y), s.south.At(x, y-1), s.south.At(x, y)
	diagonal = s.mass.At(x, y) + west + east + north + south
	around := west*u.At(x-1, y) + east*u.At(x+1, y) + north*u.At(x, y-1) + south*u.At(x, y+1)
	return s.rhs.At(x, y) + around - diagonal*u.At(x, y), diagonal
}

func (s system) sweep(u grid.Grid, smoother compute.Smoother, omega float64) grid.Grid {
	step := func(moves func(x, y int) bool) {
		u = u.Map(func(x, y int, old float64) float64 {
			if !moves(x, y) {
				return old
			}
			residual, diagonal := s.equation(u, x, y)
			return old + omega*residual/diagonal
		})
	}
	switch smoother {
	case compute.Jacobi:
		step(func(int, int) bool { return true })
	case compute.RedBlack:
		step(func(x, y int) bool { return (x+y)%2 == 0 })
		step(func(x, y int) bool { return (x+y)%2 == 1 })
	case compute.SlidingWindow, compute.TiledWindow, compute.Asynchronous:
		u.Each(func(x, y int, old float64) {
			residual, diagonal := s.equation(u, x, y)
			u.Set(x, y, old+omega*residual/diagonal)
		})
	}
	return u
}

func (s system) restrict(u grid.Grid) system {
	half := u.Half()
	sum := func(g grid.Grid) grid.Grid {
		return grid.Tabulate(half, func(x, y int) float64 {
			return g.At(2*x, 2*y) + g.At(2*x+1, 2*y) + g.At(2*x, 2*y+1) + g.At(2*x+1, 2*y+1)
		})
	}
	return system{
		mass: sum(s.mass),
		east: grid.Tabulate(half, func(x, y int) float64 {
			return compute.CoarseConductance * (s.east.At(2*x+1, 2*y) + s.east.At(2*x+1, 2*y+1))
		}),
		south: grid.Tabulate(half, func(x, y int) float64 {
			return compute.CoarseConductance * (s.south.At(2*x, 2*y+1) + s.south.At(2*x+1, 2*y+1))
		}),
		rhs: sum(grid.Tabulate(u.Size, func(x, y int) float64 {
			residual, _ := s.equation(u, x, y)
			return residual
		})),
	}
}

func (d *Device) corrected(u grid.Grid, correction compute.Plane) grid.Grid {
	coarse := d.readOr(correction, u.Half(), 0)
	return u.Map(func(x, y int, value float64) float64 { return value + coarse.At(x/2, y/2) })
}

// Relax implements compute.LinearOps.
func (d *Device) Relax(job compute.Relaxation) {
	s := d.readSystem(job.System)
	u := d.corrected(d.readOr(job.X, job.Mass.Size(), 0), job.Correction)
	for range job.Sweeps {
		u = s.sweep(u, job.Smoother, float64(job.Omega))
	}
	d.write(job.Out, u)
}

// Restrict implements compute.LinearOps.
func (d *Device) Restrict(job compute.Restriction) {
	d.writeSystem(job.Out, d.readSystem(job.System).restrict(d.read(job.X)))
}
