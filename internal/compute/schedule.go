package compute

import "errors"

// Lexicographic reports whether the smoother is a schedule of Gauss-Seidel in reading order.
//
// All of those give the bits of the sequential loop, because a sample's update is fixed to the last
// rounding. With g = Omega/((Mass + (west + east)) + (north + south)) for its conductances, it starts
// from g·RHS and adds (1 − Omega)·x, then (g·c)·neighbor for east, south, north and west. Each
// addition is fused with its product where the device has that instruction.
func (s Smoother) Lexicographic() bool { return s >= SlidingWindow }

// Check returns an error for a lexicographic job whose sweeps cannot run in place in Out.
func (r Relaxation) Check() error {
	if r.Out.Encoding != Float32 || r.Out.Step != 4 {
		return errors.New("internal error: a lexicographic smoother needs an output of adjacent floats")
	}
	return nil
}

// InPlace reports whether Out already holds the start.
func (r Relaxation) InPlace() bool { return r.X == r.Out && r.Correction.Absent() }

// WavefrontSchedule is how a lexicographic smoother divides its work. Each worker takes the same number of steps,
// and may begin step i once the worker before it has finished i + Lead of them, or all. Nothing else
// orders them. Workers start in turn, so none waits for one that has not started.
//
//	smoother       a worker is                    a step is
//	SlidingWindow  one sweep                      a window, row after row
//	TiledWindow    its share of the sweeps        a window, as a wavefront
//	Asynchronous   one window, with every sweep   a span of the wavefront's diagonals
//
// In a wavefront each row is one sample behind the row above. Where it carries several sweeps, each
// works one row higher than the sweep before it, and so needs nothing of the next window.
//
//compute:mirror
type WavefrontSchedule struct {
	Workers, Steps, Lead int
	Window               int // rows
	Diagonals            int // that a wavefront passes, from the left edge to beyond the right
}

// overhang bounds the diagonals by which a wavefront's reads and writes trail its first sweep.
const overhang = 16

// Schedule plans a lexicographic job of at least one sweep, for a device with that many workers whose
// windows have at most that many rows, and whose asynchronous steps span that many diagonals.
func (r Relaxation) Schedule(workers, rows, span int) WavefrontSchedule {
	if r.Window > 0 {
		rows = min(rows, r.Window)
	}
	schedule := WavefrontSchedule{Window: rows, Diagonals: r.Out.Width + rows + overhang}
	windows := func(sweeps int) int { return CeilDiv(r.Out.Height+sweeps-1, rows) }
	switch r.Smoother {
	case SlidingWindow:
		schedule.Workers, schedule.Steps, schedule.Lead = r.Sweeps, windows(1), 2
	case TiledWindow:
		schedule.Workers = min(r.Sweeps, workers)
		share := CeilDiv(r.Sweeps, schedule.Workers)
		schedule.Steps, schedule.Lead = windows(share), 1+CeilDiv(share, rows)
	default:
		schedule.Workers, schedule.Steps = windows(r.Sweeps), CeilDiv(schedule.Diagonals, span)
		schedule.Lead = 1 + CeilDiv(rows+overhang, span)
	}
	return schedule
}
