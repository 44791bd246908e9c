package flow

import (
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/multigrid"
)

// fas is Grossauer and Thoman's solver: the full approximation scheme with point-coupled damped
// Jacobi, whose coarse grids average the motion tensors and take their own nonlinear weights. It is a
// multigrid.Problem.
type fas struct {
	device compute.Device
	arena  *compute.Arena

	from, to, warped compute.Plane
	levels           []fasLevel // views of the top left corners serve smaller pictures

	size compute.Size
	plan Plan
}

type fasLevel struct {
	tensors     compute.Plane
	base        compute.Vectors // where the tensors were taken
	flow, spare compute.Vectors // take turns
	start       compute.Vectors // the flow as it was restricted
	rhs         compute.Vectors // absent on the finest level
}

const (
	jacobiOmega = 2.0 / 3 // the textbook's damping for a smoother
	// coarsestSide is the longest side of the last grid.
	coarsestSide = 4
	// correctionShare damps the coarse correction, which now and then overshoots at motion edges.
	correctionShare = 0.8
	// A Gaussian of standard deviation 0.9 smooths both pictures first.
	presmoothNear, presmoothFar = 0.24, 0.0376
)

func (f *fas) reserve(size compute.Size) {
	if f.levels != nil {
		return
	}
	a := f.arena
	f.from, f.to, f.warped = a.Plane(size), a.Plane(size), a.Plane(size)
	for level := range multigrid.Depth(size, coarsestSide) {
		grid := multigrid.Grid(size, level)
		l := fasLevel{tensors: a.Plane(stacked(grid)), base: a.Vectors(grid)}
		if level > 0 {
			l.flow, l.spare, l.start, l.rhs = a.Vectors(grid), a.Vectors(grid), a.Vectors(grid), a.Vectors(grid)
		}
		f.levels = append(f.levels, l)
	}
}

func stacked(size compute.Size) compute.Size {
	return compute.Size{Width: size.Width, Height: compute.TensorLayers * size.Height}
}

// solve improves the pair's flow in place, with the help of a spare field.
func (f *fas) solve(pair compute.Pair, spare compute.Vectors, plan Plan, warps int) {
	f.size, f.plan = pair.From.Size(), plan
	from, to := f.from.Cut(f.size), f.to.Cut(f.size)
	f.device.Blur(compute.Blurring{Out: from, In: pair.From, Near: presmoothNear, Far: presmoothFar})
	f.device.Blur(compute.Blurring{Out: to, In: pair.To, Near: presmoothNear, Far: presmoothFar})
	pair.From, pair.To = from, f.warped.Cut(f.size)
	// Every smoothing has an even number of steps, so the result ends where it began.
	f.levels[0].flow, f.levels[0].spare = pair.Flow, spare
	cycle := multigrid.Cycle{Levels: multigrid.Depth(f.size, coarsestSide), Pre: 2, Post: 2, Coarsest: 4}
	for range warps {
		f.device.Warp(compute.Warping{Out: pair.To, In: to, Flow: pair.Flow})
		f.device.MotionTensors(compute.Linearization{Pair: pair, Tensors: f.level(0).tensors})
		f.combine(f.level(0).base, 1, pair.Flow, 0, compute.Vectors{})
		for level := 1; level < cycle.Levels; level++ {
			fine, coarse := f.level(level-1), f.level(level)
			for i := range compute.TensorLayers {
				f.average(coarse.tensors.Layer(i, compute.TensorLayers), fine.tensors.Layer(i, compute.TensorLayers), 1)
			}
			f.restrict(coarse.base, fine.base, 1)
		}
		for range plan.Cycles {
			cycle.Run(f)
		}
	}
}

// level returns a level's planes, cut to the current picture.
func (f *fas) level(level int) fasLevel {
	l, size := f.levels[level], multigrid.Grid(f.size, level)
	return fasLevel{l.tensors.Cut(stacked(size)), l.base.Cut(size), l.flow.Cut(size), l.spare.Cut(size), l.start.Cut(size), l.rhs.Cut(size)}
}

func (f *fas) step(level int) compute.FlowStep {
	l := f.level(level)
	return compute.FlowStep{
		Tensors: l.tensors, Base: l.base, Flow: l.flow, Out: l.spare, RHS: l.rhs, Spacing: float32(int(1) << level),
		GradientWeight: float32(f.plan.GradientWeight), Smoothness: float32(f.plan.Smoothness), Omega: jacobiOmega,
	}
}

// Smooth implements multigrid.Problem.
func (f *fas) Smooth(level, sweeps int) {
	for range sweeps {
		f.device.JacobiFlow(f.step(level))
		l := &f.levels[level]
		l.flow, l.spare = l.spare, l.flow
	}
}

// Restrict implements multigrid.Problem. The coarse right-hand side is the restricted residual plus
// the coarse operator on the restricted flow, which is minus the residual of minus the former.
func (f *fas) Restrict(level int) {
	fine, coarse := f.level(level), f.level(level+1)
	residual := f.step(level)
	residual.Residual, residual.Omega = 1, 1
	f.device.JacobiFlow(residual)
	f.restrict(coarse.spare, fine.spare, -1)
	f.restrict(coarse.flow, fine.flow, 1)
	f.restrict(coarse.start, fine.flow, 1)
	rhs := f.step(level + 1)
	rhs.Residual, rhs.Omega, rhs.RHS, rhs.Out = 1, -1, coarse.spare, coarse.rhs
	f.device.JacobiFlow(rhs)
}

// Correct implements multigrid.Problem.
func (f *fas) Correct(level int) {
	fine, coarse := f.level(level), f.level(level+1)
	f.combine(coarse.spare, 1, coarse.flow, -1, coarse.start)
	f.device.Resample(compute.Resampling{
		Out: fine.spare.Planes(), In: coarse.spare.Planes(), ScaleX: 0.5, ScaleY: 0.5, Gain: [2]float32{1, 1},
	})
	f.combine(fine.flow, 1, fine.flow, correctionShare, fine.spare)
}

func (f *fas) average(out, in compute.Plane, gain float32) {
	f.device.Halve(compute.Halving{Out: out, In: in, Gain: gain})
}

func (f *fas) restrict(out, in compute.Vectors, gain float32) {
	f.average(out.U, in.U, gain)
	f.average(out.V, in.V, gain)
}

// combine writes ka·a + kb·b, where b may be absent.
func (f *fas) combine(out compute.Vectors, ka float32, a compute.Vectors, kb float32, b compute.Vectors) {
	for i, plane := range out.Planes() {
		f.device.Mix(compute.Mix{
			Out: [3]compute.Plane{plane}, In: [3]compute.Plane{a.Planes()[i], b.Planes()[i]}, Matrix: [3][4]float32{{ka, kb}},
		})
	}
}
