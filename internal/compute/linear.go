package compute

// System is a linear diffusion problem on a grid, in Float32 planes of one size. At each sample
//
//	Mass·x + Σ over the four neighbors c·(x − neighbor) = RHS,
//
// where c is the conductance between the two. East is zero in the last column, South in the last row.
type System struct {
	Mass, East, South, RHS Plane
}

// Cut returns the view of the system's top left corner that has the given size.
func (s System) Cut(size Size) System {
	return System{s.Mass.Cut(size), s.East.Cut(size), s.South.Cut(size), s.RHS.Cut(size)}
}

// System allocates a system.
func (a *Arena) System(size Size) System {
	return System{a.Plane(size), a.Plane(size), a.Plane(size), a.Plane(size)}
}

// Smoother is the order in which a sweep visits the samples.
type Smoother int

// The smoothers.
//
//compute:mirror
const (
	RedBlack Smoother = iota // samples with an even x+y, then the others
	Jacobi                   // all at once
	// In reading order, by three parallel schedules; see WavefrontSchedule.
	SlidingWindow
	TiledWindow
	Asynchronous
)

// CoarseConductance multiplies the two fine conductances that a coarse one replaces. At 1 the
// coarse system is Galerkin's, whose corrections never overshoot but fall short of smooth errors by
// half; at 1/2 it is the rediscretized one, whose overshoots at edges compound from level to level.
const CoarseConductance = 0.625

// LinearOps work on linear systems.
type LinearOps interface {
	// Relax runs sweeps of x += Omega·residual/diagonal. The lexicographic smoothers work in place:
	// their Out is of adjacent floats, and may be X.
	Relax(Relaxation)
	// Restrict writes the system of half the size whose solution corrects X. It sums masses and
	// residuals over 2×2 samples, and inherits conductances as CoarseConductance says.
	Restrict(Restriction)
}

// Relaxation is the job of LinearOps.Relax.
type Relaxation struct {
	System
	Out        Plane
	X          Plane // the start; absent for zero
	Correction Plane // of half the size, added to the start; may be absent
	Smoother   Smoother
	Sweeps     int // 0 to MaxSweeps
	Window     int // the most rows in a lexicographic smoother's window; 0 leaves it to the device
	Omega      float32
}

// Restriction is the job of LinearOps.Restrict.
type Restriction struct {
	System
	X   Plane
	Out System
}
