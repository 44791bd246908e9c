package matching

import "github.com/mgvision/mgvision/internal/gst/gstbridge"

// labelDebouncer decides which of a stream's results are posted: the first, and each change of state that lasts.
type labelDebouncer struct {
	started        bool
	posted, latest string     // states
	clock          frameClock // marks where latest began
}

// due takes each frame's result in turn. frameTime is that of the caps, or 0.
func (h *labelDebouncer) due(o *frameResult, t gstbridge.Timing, frameTime, hold uint64) bool {
	if h.clock.advance(t, frameTime); o.state != h.latest {
		h.latest = o.state
		h.clock.mark()
	}
	// A repeated result is no evidence that the label has lasted.
	if h.started && (h.latest == h.posted || !o.fresh || h.clock.elapsed+h.clock.length < hold) {
		return false
	}
	h.started, h.posted = true, h.latest
	return true
}
