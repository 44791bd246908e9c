// Package poisson measures the time that sequential Gauss-Seidel, each smoother and multigrid take to
// solve Poisson's equation.
//
// The equation is the five-point one, 4u − Σ neighbors = f, on a square with zeros around it. f is
// seeded white noise, which holds every frequency, and each method starts from zero.
package poisson

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/vision/multigrid"
)

// Tolerance is the norm of the residual that counts as solved, as a share of f's.
const Tolerance = 1e-3

// CheckSide returns an error for a size that the experiment does not take. Past the largest, float32's
// rounding keeps the residual of over-relaxed sweeps near Tolerance.
func CheckSide(side int) error {
	const minimum, maximum = 8, 2048
	if side < minimum || side > maximum {
		return fmt.Errorf("a size cannot be %d; give sides from %d to %d", side, minimum, maximum)
	}
	return nil
}

// Result is how one method did.
type Result struct {
	Method   string
	Sweeps   int           // of the finest grid
	Residual float64       // as a share of f's norm; above Tolerance if the method was given up
	Time     time.Duration // of the fastest run, without the checks of the residual
	SpeedUp  float64       // the first method's Time over this one's
}

// Solved reports whether the method reached Tolerance.
func (r Result) Solved() bool { return r.Residual <= Tolerance }

// Run solves the problem of side × side unknowns by each method, and reports each result as it comes.
// The first is the sequential loop's, on the host. A method's runs are repeated until they have taken
// that long in all.
func Run(ctx context.Context, device compute.Device, side int, duration time.Duration, report func(Result) error) error {
	if err := CheckSide(side); err != nil {
		return err
	}
	arena, e := compute.NewArena(device), newEquation(side)
	defer arena.Release()
	levels, err := e.pose(device, arena)
	if err != nil {
		return err
	}
	var baseline time.Duration
	for _, m := range methods(device, levels, e) {
		result, err := m.measure(ctx, e.f, duration)
		if err != nil {
			return fmt.Errorf("%s at size %d: %w", m.name, side, err)
		}
		baseline = cmp.Or(baseline, result.Time)
		result.SpeedUp = baseline.Seconds() / result.Time.Seconds()
		if err := report(result); err != nil {
			return err
		}
	}
	return nil
}

// equation is the problem as a compute.System. A neighbor beyond the border is zero, and so counts as mass.
type equation struct{ mass, east, south, f grid.Grid }

func newEquation(side int) equation {
	random := rand.New(rand.NewPCG(1, 1))
	f := grid.Tabulate(compute.Size{Width: side, Height: side}, func(int, int) float64 { return float64(float32(random.NormFloat64())) })
	has := func(x, y int) float64 {
		if f.Has(x, y) {
			return 1
		}
		return 0
	}
	return equation{
		mass:  grid.Tabulate(f.Size, func(x, y int) float64 { return 4 - has(x-1, y) - has(x+1, y) - has(x, y-1) - has(x, y+1) }),
		east:  grid.Tabulate(f.Size, func(x, y int) float64 { return has(x+1, y) }),
		south: grid.Tabulate(f.Size, func(x, y int) float64 { return has(x, y+1) }),
		f:     f,
	}
}

// pose puts the equation on the device, with room for the coarser grids.
func (e equation) pose(device compute.Device, arena *compute.Arena) ([]level, error) {
	levels := make([]level, multigrid.Depth(e.f.Size, 2))
	for i := range levels {
		size := multigrid.Grid(e.f.Size, i)
		levels[i] = level{system: arena.System(size), planes: [2]compute.Plane{arena.Plane(size), arena.Plane(size)}}
	}
	if err := arena.Err(); err != nil {
		return nil, err
	}
	s := levels[0].system
	return levels, cmp.Or(grid.Write(device, s.Mass, e.mass), grid.Write(device, s.East, e.east),
		grid.Write(device, s.South, e.south), grid.Write(device, s.RHS, e.f))
}

type method struct {
	name string
	solver
	interval int // sweeps between checks of the residual
}

func methods(device compute.Device, levels []level, e equation) []method {
	// With the best over-relaxation the sweeps needed grow as the side does; without, as its square.
	omega := float32(2 / (1 + math.Sin(math.Pi/float64(e.f.Width+1))))
	interval := compute.RoundUp(compute.CeilDiv(e.f.Width, 24), compute.MaxSweeps)
	alone := func(name string, smoother compute.Smoother, omega float32) method {
		cycle := multigrid.Cycle{Levels: 1, Coarsest: compute.MaxSweeps}
		return method{name, &onDevice{device: device, levels: levels, cycle: cycle, smoother: smoother, omega: omega}, interval}
	}
	vCycle := multigrid.Cycle{Levels: len(levels), Pre: 2, Post: 2, Coarsest: 4}
	return []method{
		{"sequential", newSequential(e, omega, false), interval},
		{"sequential-constant", newSequential(e, omega, true), interval},
		alone("sliding-window", compute.SlidingWindow, omega),
		alone("tiled-window", compute.TiledWindow, omega),
		alone("asynchronous", compute.Asynchronous, omega),
		alone("red-black", compute.RedBlack, omega),
		alone("jacobi", compute.Jacobi, 0.8),
		{"multigrid", &onDevice{device: device, levels: levels, cycle: vCycle, smoother: compute.RedBlack, omega: 1.2}, 1},
	}
}

// measure finds the sweeps that the method needs, and then times runs of that many. It gives up at about
// twice what over-relaxed sweeps need.
func (m method) measure(ctx context.Context, f grid.Grid, duration time.Duration) (Result, error) {
	r := Result{Method: m.name, Residual: 1}
	for m.restart(); !r.Solved() && r.Sweeps < 2*f.Width+16; {
		sweeps, took, err := m.timed(ctx)
		if err != nil {
			return r, err
		}
		u, err := m.solution()
		if err != nil {
			return r, err
		}
		r.Sweeps, r.Time, r.Residual = r.Sweeps+sweeps, r.Time+took, residual(u, f)
	}
	for spent := r.Time; r.Solved() && spent < duration; {
		var total time.Duration
		m.restart()
		for done := 0; done < r.Sweeps; {
			sweeps, took, err := m.timed(ctx)
			if err != nil {
				return r, err
			}
			done, total = done+sweeps, total+took
		}
		r.Time, spent = min(r.Time, total), spent+total
	}
	return r, nil
}

func (m method) timed(ctx context.Context) (int, time.Duration, error) {
	began := time.Now()
	sweeps, err := m.advance(m.interval)
	return sweeps, time.Since(began), cmp.Or(err, ctx.Err())
}

// residual returns the norm of u's residual as a share of f's, in float64 and apart from any device.
func residual(u, f grid.Grid) float64 {
	var left, whole float64
	for y := range f.Height {
		for x := range f.Width {
			source := f.At(x, y)
			r := source - 4*u.At(x, y) + u.At(x-1, y) + u.At(x+1, y) + u.At(x, y-1) + u.At(x, y+1)
			left, whole = left+r*r, whole+source*source
		}
	}
	return math.Sqrt(left / whole)
}
