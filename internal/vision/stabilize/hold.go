package stabilize

import (
	"math"
	"time"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/flow"
)

// These were set on a camera on a shaking pole, and on synthetic dusk and turns.
const (
	// maxLostTime is how long the reference is kept while it is not found, or lies beyond the margin.
	maxLostTime = 2 * time.Second
	// maxSurprise is the samples by which the reference may lie from its predicted place, before it is also looked for where it began.
	maxSurprise = 2
	// A reference has aged when its mismatch, averaged over agingTime, is that much above what it was at first. Each new
	// one adds its own small error to the view, so none is taken without need.
	agingTime, maxAging = 10 * time.Second, 0.15
	// glideTime is about how long the view takes to reach a new one.
	glideTime = 400 * time.Millisecond
)

// holder keeps the view of a reference picture.
type holder struct {
	*meter
	warped compute.Plane

	has        bool
	correction homography // from the reference's places to the last frame's
	glide      params     // what is left of the step to a new view
	shown      homography
	cut        bool // since the reference was last found

	lostFor, outFor, age    time.Duration
	mismatch, firstMismatch float64 // lately, and when the reference was new
}

// next returns the correction of a picture, which has moved as measured since the last.
func (h *holder) next(p picture, moved measurement, v view, preset flow.Preset, elapsed time.Duration) (homography, error) {
	if !h.has {
		h.shown, h.glide = identity, params{}
		return identity, h.adopt(p, identity, preset)
	}
	predicted := product(moved.motion, h.correction).rigid()
	if !plausible(predicted) {
		predicted = identity
	}
	found, err := h.find(p, predicted, preset)
	if miss := math.Hypot(found.motion[0][2]-predicted[0][2], found.motion[1][2]-predicted[1][2]); err == nil && (!found.solved || miss > maxSurprise*p.places[0][0]) {
		var other measurement
		if other, err = h.find(p, identity, preset); other.solved && other.mismatch < found.mismatch {
			found = other
		}
	}
	if err != nil {
		return identity, err
	}
	h.correction = found.motion
	h.updateTimers(found, moved, v, elapsed)
	switch {
	case h.outFor > maxLostTime || h.lostFor > maxLostTime && h.cut:
		h.glide, err = h.shown.params(), h.adopt(p, identity, preset)
	case h.lostFor > maxLostTime || h.age > 2*agingTime && h.mismatch > h.firstMismatch+maxAging && h.outFor == 0:
		err = h.adopt(p, h.correction, preset)
	}
	h.glide = h.glide.times(math.Exp(-elapsed.Seconds() / glideTime.Seconds()))
	w := v.squash(product(h.correction, h.glide.homography()), farSighted.share)
	h.shown = product(v.clip(w), w)
	return h.shown, err
}

func (h *holder) updateTimers(found, moved measurement, v view, elapsed time.Duration) {
	if h.lostFor, h.cut = h.lostFor+elapsed, h.cut || !moved.solved; found.solved {
		h.lostFor, h.cut = 0, false
		h.age += elapsed
		h.mismatch += (found.mismatch - h.mismatch) * min(elapsed.Seconds()/(min(h.age, agingTime).Seconds()+1e-9), 1)
	}
	if h.age <= agingTime {
		h.firstMismatch = h.mismatch
	}
	if h.outFor += elapsed; v.clip(h.correction) == identity {
		h.outFor = 0
	}
}

func (h *holder) warp(p picture, w homography) picture {
	h.device.WarpPerspective(compute.PerspectiveWarping{Out: h.warped, In: p.Plane, Map: inSamples(w, p.places)})
	return picture{h.warped, p.places}
}

// find looks for the reference in a picture, near a guess. Its motion is the correction, or else the guess.
func (h *holder) find(p picture, guess homography, preset flow.Preset) (measurement, error) {
	found, err := h.measure(h.warp(p, guess), preset, turn+1)
	if err == nil {
		h.rewind()
	}
	found.motion = product(guess, found.motion)
	return found, err
}

// adopt makes a picture the reference, as a correction shows it.
func (h *holder) adopt(p picture, w homography, preset flow.Preset) error {
	h.has, h.correction, h.cut, h.lostFor, h.outFor, h.age = true, w, false, 0, 0, 0
	h.tracker.Reset()
	_, err := h.measure(h.warp(p, w), preset, turn+1)
	return err
}
