package denoise

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/multigrid"
)

// Preset is an amount of work a frame.
type Preset int

// The presets.
const (
	Fast Preset = iota
	Balanced
	Best
)

// Settings say how to denoise a frame. They may change from one frame to the next.
type Settings struct {
	Strength       float64 // multiple of the weight that the noise calls for; 0 changes nothing
	ChromaStrength float64 // further multiple for the colour components
	Sigma          float64 // in 1/255 of full scale; negative estimates it
	Temporal       bool
	Preset         Preset
	Smoother       compute.Smoother
	Cycles         int // less than 1 takes the preset's
}

// Defaults returns the settings that suit most video.
func Defaults() Settings {
	return Settings{Strength: 1, ChromaStrength: 1, Sigma: -1, Preset: Balanced, Cycles: -1}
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
	cycles       int // with coarse grids, at a strength of 1
}{
	Fast:     {fineStrength: 2, fineSweeps: 3, cycles: 0},
	Balanced: {fineStrength: 1.5, fineSweeps: 5, cycles: 1},
	Best:     {fineStrength: 0, cycles: 3},
}

// plan is how one plane is solved.
type plan struct {
	multigrid.Cycle
	cycles   int
	smoother compute.Smoother
}

// plan chooses the work for a plane. The features that total variation flattens grow in proportion
// to λ, so each doubling of the strength adds a grid; the picture's size only caps their number.
func (s Settings) plan(strength float64, size compute.Size) plan {
	effort := efforts[s.Preset]
	p := plan{Cycle: multigrid.Cycle{Levels: 1, Coarsest: effort.fineSweeps}, cycles: 1, smoother: s.Smoother}
	if strength > effort.fineStrength || s.Smoother != compute.RedBlack {
		doublings := int(math.Ceil(math.Log2(max(strength, 1))))
		p.Cycle = multigrid.Cycle{Levels: min(2+doublings, multigrid.Depth(size, 1)), Pre: 2, Post: 2, Coarsest: 4}
		p.cycles = max(effort.cycles+compute.CeilDiv(doublings, 2), 1)
	}
	if s.Smoother != compute.RedBlack {
		p.cycles *= 3 // with frozen diffusivities and little over-relaxation
	}
	if s.Cycles > 0 {
		p.cycles = s.Cycles
	}
	return p
}
