package matching

import (
	"cmp"
	"time"

	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// labelDebouncer decides which of a stream's results are posted: the first, and each change of label that lasts.
type labelDebouncer struct {
	started        bool
	posted, latest string // labels
	lasted         uint64 // of latest, until the frame before began
	before, length uint64 // that frame's timestamp and duration
}

// due takes each frame's outcome in turn. frameTime is that of the caps, or 0.
func (h *labelDebouncer) due(o *frameResult, t gstbridge.Timing, frameTime, hold uint64) bool {
	// Where timestamps are missing, stand still or go back, frames count by their durations.
	step := cmp.Or(h.length, uint64(time.Second/25))
	if t.Timestamp != gstbridge.NoTime && t.Timestamp > h.before {
		step = t.Timestamp - h.before
	}
	if h.before, h.length = t.Timestamp, t.Duration; h.length == gstbridge.NoTime || h.length == 0 {
		h.length = frameTime
	}
	if h.lasted += step; o.best.Label != h.latest {
		h.latest, h.lasted = o.best.Label, 0
	}
	// A repeated result is no evidence that the label has lasted.
	if h.started && (h.latest == h.posted || !o.fresh || h.lasted+h.length < hold) {
		return false
	}
	h.started, h.posted = true, h.latest
	return true
}
