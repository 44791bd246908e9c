package denoise

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/multigrid"
)

// Preset is an amount of work a frame.
type Preset int

// The presets.
const (
	Fast Preset = iota
	Balanced
	Best
)

// Model is a kind of noise.
type Model int

// The models.
const (
	Gaussian Model = iota // the same at any brightness
	Poisson               // white, with a variance that rises with the brightness
	Speckle               // grains of a few pixels, with a variance in proportion to the brightness
	Auto                  // whatever is measured: its grain, and how it follows the brightness
)

// Output is what a frame is made to show.
type Output int

// The outputs.
const (
	Video   Output = iota
	Split          // the left half as it came
	Removed        // what was taken out, enlarged about middle gray
)

// Settings say how to denoise a frame. They may change from one frame to the next.
type Settings struct {
	Strength       float64 // multiple of the noise to remove; 0 changes nothing
	ChromaStrength float64 // further multiple for the color components
	Sigma          float64 // in 1/255 of full scale; negative estimates it
	Model          Model
	Output         Output
	Temporal       bool
	Preset         Preset
	Smoother       compute.Smoother
	Cycles         int // less than 1 takes the preset's
}

// Defaults returns the settings that suit most video.
func Defaults() Settings {
	return Settings{Strength: 1, ChromaStrength: 1, Sigma: -1, Model: Auto, Temporal: true, Preset: Balanced, Cycles: -1}
}

// epsilon is the ROF model's ε as a share of the weight that the noise calls for. Tying the two
// makes the problem the same at any scale of the codes, and its stiffness λ/ε a function of the
// strength alone, so that the grids can be chosen before the noise is known.
const epsilon = 0.08

// efforts gives each preset's work. Up to fineStrength, over-relaxed sweeps on the finest grid alone
// converge sooner than they would with coarse grids.
var efforts = [...]struct {
	fineStrength float64
	fineSweeps   int
	meanSweeps   int // on a running mean, which has less noise
	cycles       int // with coarse grids, at a strength of 1
}{
	Fast:     {fineStrength: 2, fineSweeps: 3, meanSweeps: 2, cycles: 0},
	Balanced: {fineStrength: 1.5, fineSweeps: 3, meanSweeps: 2, cycles: 1},
	Best:     {fineStrength: 0, cycles: 3},
}

// piloted reports whether the luma's filter gets a pilot. The fast preset does without, unless the solver was
// asked for.
func (s Settings) piloted() bool {
	return s.Preset != Fast || s.Cycles > 0 || s.Smoother != compute.RedBlack
}

// plan is how one plane is solved.
type plan struct {
	multigrid.Cycle
	cycles   int
	smoother compute.Smoother
}

// plan chooses the work for a plane. The features that total variation flattens grow in proportion
// to λ, so each doubling of the strength adds a grid; the picture's size only caps their number.
func (s Settings) plan(strength float64, size compute.Size, onMean bool) plan {
	effort := efforts[s.Preset]
	p := plan{Cycle: multigrid.Cycle{Levels: 1, Coarsest: effort.fineSweeps}, cycles: 1, smoother: s.Smoother}
	if onMean {
		p.Coarsest = effort.meanSweeps
	}
	if strength > effort.fineStrength || s.Smoother != compute.RedBlack {
		doublings := int(math.Ceil(math.Log2(max(strength, 1))))
		p.Cycle = multigrid.Cycle{Levels: min(2+doublings, multigrid.Depth(size, 1)), Pre: 2, Post: 2, Coarsest: 4}
		p.cycles = max(effort.cycles+compute.CeilDiv(doublings, 2), 1)
	}
	if s.Smoother == compute.Jacobi {
		p.cycles *= 3 // with frozen diffusivities and little over-relaxation
	} else if s.Smoother.Lexicographic() {
		p.cycles = max(p.cycles+2*effort.cycles+1, 3) // frozen too; these end about as near as red-black
	}
	if s.Cycles > 0 {
		p.cycles = s.Cycles
	}
	return p
}
