// Package flow estimates dense optical flow between frames by a variational method.
//
// A Pyramid holds one picture at every scale, and a Solver finds the field between any two. A Tracker
// does both for a stream, and draws or exports the result.
package flow

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

// Preset is a method and an amount of work a frame.
type Preset int

// The presets. The last two are Grossauer and Thoman's GPU-RT and GPU schemes.
const (
	Fast Preset = iota
	Balanced
	Best
	ReferenceRT
	Reference
)

// Settings say how to estimate the flow. They may change from one frame to the next.
type Settings struct {
	Preset         Preset
	GradientWeight float64 // α; negative takes the preset's
	Smoothness     float64 // β; negative takes the preset's
}

// Defaults returns the settings that suit most video.
func Defaults() Settings { return Settings{Preset: Balanced, GradientWeight: -1, Smoothness: -1} }

// Plan is the work on one pair of pictures. Level 0 of a pyramid has their size, and each further one half.
type Plan struct {
	Finest int    // the last level that is solved
	Warps  [4]int // on the finest level, the next and so on; the last number serves all coarser ones
	// The finest levels with a patch search, and with an exhaustive one within Radius samples.
	Search, Exhaustive, Radius int
	// Cycles is the FAS V-cycles after each warp. At 0, fused over-relaxed sweeps take their place.
	Cycles                     int
	GradientWeight, Smoothness float64
}

// The weights and the plans were tuned for endpoint error in a given time, on Middlebury's and KITTI's pairs and on the
// synthetic scenes of bench/. The reference presets' were tuned on Yosemite.
const (
	gradientWeight, smoothness                   = 1.8, 1.9
	referenceGradientWeight, referenceSmoothness = 16, 110
)

var plans = [...]Plan{
	Fast:        {2, [4]int{3, 2, 6, 8}, 2, 3, 8, 0, gradientWeight, smoothness},
	Balanced:    {1, [4]int{2, 3, 6, 8}, 1, 2, 16, 0, gradientWeight, smoothness},
	Best:        {0, [4]int{5, 8, 10, 12}, 0, 1, 24, 0, gradientWeight, 2.5},
	ReferenceRT: {0, [4]int{5, 5, 5, 5}, 0, 0, 0, 1, referenceGradientWeight, referenceSmoothness},
	Reference:   {0, [4]int{10, 10, 10, 10}, 0, 0, 0, 2, referenceGradientWeight, referenceSmoothness},
}

// minSolved is the samples below which a preset solves on a finer level than its own.
const minSolved = 80 * 45

// Plan returns the work for pictures of that size.
func (s Settings) Plan(size compute.Size) Plan {
	p := plans[s.Preset]
	for p.Finest > 0 && size.Area()>>(2*p.Finest) < minSolved {
		p.Finest--
	}
	if s.GradientWeight >= 0 {
		p.GradientWeight = s.GradientWeight
	}
	if s.Smoothness >= 0 {
		p.Smoothness = s.Smoothness
	}
	return p
}

// omega is the relaxation factor. The more the smoothness term rules, the more over-relaxation pays.
func (p Plan) omega() float32 {
	return float32(1 + 0.9*min(math.Sqrt(2*p.Smoothness), 1))
}
