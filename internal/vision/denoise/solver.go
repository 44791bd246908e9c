package denoise

import (
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/multigrid"
)

// The relaxation factors, each the fastest to converge on noisy stills. Jacobi's is the textbook's 4/5 for five points.
const (
	fineOmega   = 1.55
	coarseOmega = 1.2
	jacobiOmega = 0.8
	frozenOmega = 1.3 // of the lexicographic smoothers on the finest grid
)

// solver minimizes the ROF energy of one plane at a time; it is a multigrid.Problem.
//
// Only the finest grid is nonlinear. The coarse ones inherit its diffusivities, because diffusivities
// taken from a coarse picture stall the cycle at high strength. With a linear coarse operator the
// FAS equation can be solved for its difference from the restricted approximation, which starts at
// zero and is the correction itself.
//
// Work on a level is put off until its result is needed. A correction thus joins the sweeps that
// follow it, one cycle's last sweeps join the next one's first, and the very last pass writes the
// output in its own encoding.
type solver struct {
	device   compute.Device
	arena    *compute.Arena
	capacity compute.Size // of the largest plane
	levels   []level

	problem  compute.TV
	legal    legalRange
	smoother compute.Smoother
}

type level struct {
	system compute.System   // on the finest level, only for smoothers that freeze the diffusivities
	planes [2]compute.Plane // take turns holding the approximation

	x          compute.Plane // the approximation; absent while it is still the start
	correction compute.Plane // put off
	sweeps     int           // put off
}

// solve writes the solution of a problem to out.
func (s *solver) solve(out compute.Plane, problem compute.TV, legal legalRange, p plan) error {
	if err := s.reserve(p); err != nil {
		return err
	}
	s.problem, s.legal, s.smoother = problem, legal, p.smoother
	s.levels[0].x = compute.Plane{}
	for range p.cycles {
		p.Run(s)
	}
	s.finish(out)
	return nil
}

// reserve allocates what the plan needs and earlier ones did not. The common plan, a single fused
// pass, needs nothing.
func (s *solver) reserve(p plan) error {
	for len(s.levels) < p.Levels {
		s.levels = append(s.levels, level{})
	}
	fused := p.smoother == compute.RedBlack
	if fused && p.Levels == 1 && p.cycles*p.Coarsest <= compute.MaxSweeps {
		return nil
	}
	for i := range p.Levels {
		l, size := &s.levels[i], multigrid.Grid(s.capacity, i)
		s.arena.Need(&l.planes[0], size)
		s.arena.Need(&l.planes[1], size)
		if l.system.RHS.Absent() && (i > 0 || !fused) {
			l.system = s.arena.System(size)
		}
	}
	return s.arena.Err()
}

// Smooth implements multigrid.Problem.
func (s *solver) Smooth(level, sweeps int) {
	s.levels[level].sweeps += sweeps
	if level == 0 && s.smoother != compute.RedBlack {
		s.catchUp(0) // so that each smoothing freezes the diffusivities anew
	}
}

// Restrict implements multigrid.Problem.
func (s *solver) Restrict(level int) {
	s.catchUp(level)
	x, coarse := s.levels[level].x, s.system(level+1)
	if level == 0 {
		s.device.RestrictTV(compute.TVLinearization{TV: s.problem, U: x, Out: coarse})
	} else {
		s.device.Restrict(compute.Restriction{System: s.system(level), X: x, Out: coarse})
	}
	s.levels[level+1].x = compute.Plane{}
}

// Correct implements multigrid.Problem.
func (s *solver) Correct(level int) {
	s.catchUp(level + 1)
	s.levels[level].correction = s.levels[level+1].x
}

// catchUp does the work that was put off on a level.
func (s *solver) catchUp(level int) {
	for s.levels[level].sweeps > 0 {
		s.advance(level, s.spare(level))
	}
}

func (s *solver) finish(out compute.Plane) {
	for s.levels[0].sweeps > compute.MaxSweeps {
		s.advance(0, s.spare(0))
	}
	s.advance(0, out)
}

// advance does as much of a level's put-off work as one operation can, into out.
func (s *solver) advance(level int, out compute.Plane) {
	l := &s.levels[level]
	sweeps := min(l.sweeps, compute.MaxSweeps)
	switch {
	case level > 0:
		s.relax(level, out, sweeps)
	case s.smoother == compute.RedBlack || sweeps == 0:
		s.device.SmoothTV(compute.TVSmoothing{
			TV: s.problem, Out: out, U: l.x, Correction: l.correction,
			Sweeps: sweeps, Omega: fineOmega, Low: s.legal.low, High: s.legal.high,
		})
	default:
		if l.x.Absent() {
			l.x = s.problem.F
		}
		s.device.FreezeTV(compute.TVLinearization{TV: s.problem, U: l.x, Out: s.system(0)})
		s.relax(0, out, sweeps)
	}
	l.x, l.correction, l.sweeps = out, compute.Plane{}, l.sweeps-sweeps
}

func (s *solver) relax(level int, out compute.Plane, sweeps int) {
	l, omega := &s.levels[level], float32(coarseOmega)
	if s.smoother == compute.Jacobi {
		omega = jacobiOmega
	} else if s.smoother.Lexicographic() && level == 0 {
		omega = frozenOmega
	}
	s.device.Relax(compute.Relaxation{
		System: s.system(level), Out: out, X: l.x, Correction: l.correction,
		Smoother: s.smoother, Sweeps: sweeps, Omega: omega,
	})
}

func (s *solver) size(level int) compute.Size { return multigrid.Grid(s.problem.F.Size(), level) }

func (s *solver) system(level int) compute.System { return s.levels[level].system.Cut(s.size(level)) }

// spare returns the level's plane that does not hold its approximation.
func (s *solver) spare(level int) compute.Plane {
	l := &s.levels[level]
	if l.x.Addr == l.planes[0].Addr {
		return l.planes[1].Cut(s.size(level))
	}
	return l.planes[0].Cut(s.size(level))
}
