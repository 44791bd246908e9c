package poisson

/*
#cgo CFLAGS: -O3 -std=gnu11 -Wall
#include "sequential.h"
*/
import "C"

import (
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/vision/multigrid"
)

// solver is one method at work on one problem.
type solver interface {
	// restart goes back to zero.
	restart()
	// advance runs at least that many sweeps of the finest grid, waits for them, and returns how many it ran.
	advance(sweeps int) (int, error)
	solution() (grid.Grid, error)
}

// sequential is a scalar loop on one thread of the host.
type sequential struct {
	side                    int
	omega                   float32
	constant                bool      // whether the loop has this equation's coefficients built in
	u, f, mass, east, south []C.float // with a border
}

func newSequential(e equation, omega float32, constant bool) *sequential {
	s := &sequential{side: e.f.Width, omega: omega, constant: constant}
	bordered := func(g grid.Grid) []C.float {
		values := make([]C.float, (s.side+2)*(s.side+2))
		g.Each(func(x, y int, value float64) { values[s.index(x, y)] = C.float(value) })
		return values
	}
	s.u, s.f, s.mass, s.east, s.south = bordered(grid.Grid{}), bordered(e.f), bordered(e.mass), bordered(e.east), bordered(e.south)
	return s
}

func (s *sequential) index(x, y int) int { return (y+1)*(s.side+2) + x + 1 }

func (s *sequential) restart() { clear(s.u) }

func (s *sequential) advance(sweeps int) (int, error) {
	if s.constant {
		C.sweep_laplacian(&s.u[0], &s.f[0], C.int(s.side), C.int(sweeps), C.float(s.omega))
	} else {
		C.sweep_system(&s.u[0], &s.f[0], &s.mass[0], &s.east[0], &s.south[0], C.int(s.side), C.int(sweeps), C.float(s.omega))
	}
	return sweeps, nil
}

func (s *sequential) solution() (grid.Grid, error) {
	size := compute.Size{Width: s.side, Height: s.side}
	return grid.Tabulate(size, func(x, y int) float64 { return float64(s.u[s.index(x, y)]) }), nil
}

// level is one grid on a device.
type level struct {
	system        compute.System
	planes        [2]compute.Plane // take turns holding the approximation
	x, correction compute.Plane    // absent for zero
}

// onDevice runs a cycle of a device's operations; it is a multigrid.Problem. A smoother on its own is
// the cycle of one level.
type onDevice struct {
	device   compute.Device
	levels   []level
	cycle    multigrid.Cycle
	smoother compute.Smoother
	omega    float32
	sweeps   int // of the finest grid, in this advance
}

func (d *onDevice) restart() { d.levels[0].x = compute.Plane{} }

func (d *onDevice) advance(sweeps int) (int, error) {
	for d.sweeps = 0; d.sweeps < sweeps; {
		d.cycle.Run(d)
	}
	return d.sweeps, d.device.Wait()
}

func (d *onDevice) solution() (grid.Grid, error) { return grid.Read(d.device, d.levels[0].x) }

// Smooth implements multigrid.Problem.
func (d *onDevice) Smooth(level, sweeps int) {
	l := &d.levels[level]
	out := l.planes[0]
	if l.x == out && !d.smoother.Lexicographic() {
		out = l.planes[1]
	}
	d.device.Relax(compute.Relaxation{
		System: l.system, Out: out, X: l.x, Correction: l.correction, Smoother: d.smoother, Sweeps: sweeps, Omega: d.omega,
	})
	l.x, l.correction = out, compute.Plane{}
	if level == 0 {
		d.sweeps += sweeps
	}
}

// Restrict implements multigrid.Problem.
func (d *onDevice) Restrict(level int) {
	fine, coarse := &d.levels[level], &d.levels[level+1]
	d.device.Restrict(compute.Restriction{System: fine.system, X: fine.x, Out: coarse.system})
	coarse.x = compute.Plane{}
}

// Correct implements multigrid.Problem.
func (d *onDevice) Correct(level int) { d.levels[level].correction = d.levels[level+1].x }
