package flow

import (
	"math"
	"slices"
)

// Summary is what the host learns about a frame's flow.
type Summary struct {
	Solved   bool // the frame has a predecessor in its scene
	Camera   Camera
	Cut      bool
	Mismatch float64 // the share of the texture that the flow does not explain
}

// summaryCells is enough for a Summary.
const summaryCells = 32

// Summarize returns the frame's summary, once the device has finished.
func (t *Tracker) Summarize() Summary {
	if t.summarized {
		return t.summary
	}
	t.summary, t.summarized = Summary{}, true
	if !t.field.U.Absent() {
		t.summary = Summary{Cut: t.light[0].Continuity == 0, Mismatch: float64(t.light[0].Mismatch)}
		for _, k := range t.current.tracks {
			k.solver.usualMismatch += 0.3 * (t.light[0].Mismatch - k.solver.usualMismatch)
		}
	}
	if t.summary.Cut {
		for _, k := range t.current.tracks {
			k.solver.Reset()
		}
	}
	if t.field.U.Absent() || t.summary.Cut {
		t.camera.reset()
	} else {
		t.summary.Solved, t.summary.Camera = true, t.camera.fit(&t.thumbnail)
	}
	return t.summary
}

// MaxMotion returns the length in pixels that all but the very longest vectors stay within, once the device has finished.
func (t *Tracker) MaxMotion() float64 {
	if t.field.U.Absent() {
		return 0
	}
	t.lengths = t.lengths[:0]
	for _, w := range t.thumbnail.Vectors {
		t.lengths = append(t.lengths, w[0]*w[0]+w[1]*w[1])
	}
	slices.Sort(t.lengths)
	return math.Sqrt(float64(t.lengths[len(t.lengths)*995/1000]))
}
