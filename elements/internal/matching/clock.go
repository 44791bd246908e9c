package matching

import (
	"cmp"
	"time"

	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// frameClock measures a stream's time since a mark. Where timestamps are missing, stand still or go back, frames count
// by their durations.
type frameClock struct {
	elapsed        uint64 // from the mark until the last frame began
	before, length uint64 // that frame's timestamp and duration
	started        bool   // there is such a frame
}

// sinceMark returns the time until the next frame begins.
func (c *frameClock) sinceMark(t gstbridge.Timing) time.Duration {
	step := cmp.Or(c.length, uint64(time.Second/25))
	if c.started && t.Timestamp != gstbridge.NoTime && t.Timestamp > c.before {
		step = t.Timestamp - c.before
	}
	return time.Duration(min(c.elapsed+step, 1<<62))
}

// advance goes on to the next frame. frameTime is that of the caps, or 0.
func (c *frameClock) advance(t gstbridge.Timing, frameTime uint64) {
	c.elapsed, c.started = uint64(c.sinceMark(t)), true
	if c.before, c.length = t.Timestamp, t.Duration; c.length == gstbridge.NoTime || c.length == 0 {
		c.length = frameTime
	}
}

// mark is at the beginning of the last frame.
func (c *frameClock) mark() { c.elapsed = 0 }
