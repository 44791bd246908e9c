package matching

import "github.com/mgvision/mgvision/internal/gst/gstbridge"

// labelDebouncer decides which of a stream's results are posted: the first, and each change of state that lasts.
type labelDebouncer struct {
	started        bool
	posted, latest string     // states
	clock          frameClock // marks where latest began
}

// due takes each frame's result in turn. frameTime is that of the caps, or 0.
func (d *labelDebouncer) due(o *frameResult, t gstbridge.Timing, frameTime, hold uint64) bool {
	if d.clock.advance(t, frameTime); o.state != d.latest {
		d.latest = o.state
		d.clock.mark()
	}
	// A repeated result is no evidence that the label has lasted.
	if d.started && (d.latest == d.posted || !o.fresh || d.clock.elapsed+d.clock.length < hold) {
		return false
	}
	d.started, d.posted = true, d.latest
	return true
}
