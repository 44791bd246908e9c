package matching

import (
	"testing"
	"time"

	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// A search gives a find credit by the time since the last frame.
func TestTheFirstFrameCountsAlikeAtAnyTimestamp(t *testing.T) {
	for _, start := range []time.Duration{0, time.Millisecond, time.Hour} {
		var c frameClock
		if got := c.sinceMark(gstbridge.Timing{Timestamp: uint64(start)}); got != 40*time.Millisecond {
			t.Errorf("a first frame at %v counts for %v", start, got)
		}
	}
}
