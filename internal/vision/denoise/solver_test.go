package denoise

import (
	"math"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/compute/oracle"
)

var smoothers = map[string]compute.Smoother{
	"red-black": compute.RedBlack, "jacobi": compute.Jacobi,
	"sliding-window": compute.SlidingWindow, "tiled-window": compute.TiledWindow, "asynchronous": compute.Asynchronous,
}

// experiment is one ROF problem with noise of standard deviation 25.
type experiment struct {
	*ct.Rig
	oracle.TV
	solver   solver
	f, out   compute.Plane
	strength float64
}

func newExperiment(t *testing.T, size compute.Size, strength float64) *experiment {
	const unit = 18
	r, f := ct.New(t), ct.Noisy(ct.Shapes(size), 25, 1)
	return &experiment{
		Rig: r, TV: oracle.TV{F: f, W: ct.Flat(size, 1), Lambda: unit * strength, Epsilon: unit * epsilon},
		solver: solver{device: r.Device, arena: r.Arena, capacity: size},
		f:      r.Plane(f), out: r.Plane(f), strength: strength,
	}
}

func (e *experiment) solve(s Settings) grid.Grid {
	problem := compute.TV{F: e.f, Lambda: float32(e.Lambda), Epsilon: float32(e.Epsilon)}
	e.Must(e.solver.solve(e.out, problem, legalRange{low: -math.MaxFloat32, high: math.MaxFloat32}, s.plan(e.strength, e.F.Size, false)))
	return e.Read(e.out)
}

func TestEnergyFallsAtEveryStrength(t *testing.T) {
	for name, smoother := range smoothers {
		for _, strength := range []float64{0.05, 1, 3, 10, 100} {
			e := newExperiment(t, ct.Size(101, 75), strength)
			last := e.Energy(e.F)
			for cycles := 1; cycles <= 8; cycles++ {
				energy := e.Energy(e.solve(Settings{Preset: Balanced, Smoother: smoother, Cycles: cycles}))
				if !(energy <= last*(1+1e-7)) {
					t.Errorf("%s at strength %g: cycle %d raised the energy from %g to %g", name, strength, cycles, last, energy)
				}
				last = energy
			}
		}
	}
}

func TestCyclesDoNotGrowWithThePicture(t *testing.T) {
	for _, strength := range []float64{1, 6} {
		var needed []int
		for _, side := range []int{96, 288, 768} {
			e := newExperiment(t, ct.Size(side, side), strength)
			solution, cycles := e.solve(Settings{Preset: Best, Cycles: 40}), 1
			for cycles < 20 && ct.RMS(e.solve(Settings{Preset: Best, Cycles: cycles}), solution) > 0.25 {
				cycles++
			}
			needed = append(needed, cycles)
		}
		if needed[2] > needed[0]+1 || needed[2] > needed[1] || needed[2] > 10 {
			t.Errorf("strength %g: cycles needed from the smallest picture to the largest: %v", strength, needed)
		}
	}
}

func TestSmoothersAgreeOnTheSolution(t *testing.T) {
	e := newExperiment(t, ct.Size(90, 67), 2)
	want := e.solve(Settings{Preset: Best, Cycles: 30})
	for name, smoother := range smoothers {
		if rms := ct.RMS(e.solve(Settings{Preset: Fast, Smoother: smoother, Cycles: 80}), want); rms > 0.02 {
			t.Errorf("%s ends %g from the solution", name, rms)
		}
	}
}

func TestPresetsComeCloserInTurn(t *testing.T) {
	for _, strength := range []float64{0.5, 1, 2, 4} {
		e := newExperiment(t, ct.Size(128, 96), strength)
		solution := e.solve(Settings{Preset: Best, Cycles: 40})
		for preset, bound := range []float64{Fast: 5, Balanced: 2, Best: 0.25} {
			if rms := ct.RMS(e.solve(Settings{Preset: Preset(preset)}), solution); rms > bound {
				t.Errorf("preset %d at strength %g ends %.2f from the solution, want at most %g", preset, strength, rms, bound)
			}
		}
	}
}

func TestSchedulesGiveOnePictureAsGoodAsRedBlacks(t *testing.T) {
	for _, strength := range []float64{1, 4, 16} {
		e := newExperiment(t, ct.Size(128, 96), strength)
		solution := e.solve(Settings{Preset: Best, Cycles: 40})
		for _, preset := range []Preset{Fast, Balanced, Best} {
			want, got := ct.RMS(e.solve(Settings{Preset: preset}), solution), e.solve(Settings{Preset: preset, Smoother: compute.SlidingWindow})
			if rms := ct.RMS(got, solution); rms > want+0.05 {
				t.Errorf("preset %d at strength %g ends %.2f from the solution, and red-black %.2f", preset, strength, rms, want)
			}
			for _, smoother := range []compute.Smoother{compute.TiledWindow, compute.Asynchronous} {
				if rms := ct.RMS(e.solve(Settings{Preset: preset, Smoother: smoother}), got); rms != 0 {
					t.Errorf("preset %d at strength %g: smoother %d is %g from the sliding window", preset, strength, smoother, rms)
				}
			}
		}
	}
}
