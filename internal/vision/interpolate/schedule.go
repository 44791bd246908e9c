package interpolate

import (
	"math"
	"math/bits"
	"time"
)

// Schedule says when each output is, and what it shows. Times are in nanoseconds of the input. Its zero value, with
// the rate and Speed set, is ready for a stream's first frame.
type Schedule struct {
	Num, Den int     // outputs a second; Num is 0 for one output an input
	Speed    float64 // the input's seconds in one of the output's

	frames         int
	origin         uint64 // of the first output
	previous, last uint64
	duration       uint64 // of the last frame
	gap            bool   // lies between the two
	next           uint64 // the number of an output
}

const (
	// usualFrame is the duration of a frame that says nothing of it.
	usualFrame = uint64(40 * time.Millisecond)
	// An interval is a gap if it is longer than gapFrames of the frames' own duration, and than minGap. One or two lost
	// frames are still interpolated.
	gapFrames, minGap = 3.5, uint64(200 * time.Millisecond)
	// maxFill is the most of a gap that is filled with repeats, on the input's clock and on the output's.
	maxFill = uint64(time.Minute)
	// None is an unknown time.
	None = math.MaxUint64
)

// SetRate sets Num and Den. After a change in midstream, the outputs count from the next frame.
func (s *Schedule) SetRate(num, den int) {
	if num != s.Num || den != s.Den {
		s.Num, s.Den, s.frames, s.next = num, den, 0, 0
	}
}

// Add takes a frame, whose timestamp is not before the last one's. nominal is a frame's duration by the stream's rate, or 0.
func (s *Schedule) Add(timestamp, duration, nominal uint64) {
	if timestamp == None && s.frames == 0 {
		timestamp = 0
	} else if timestamp == None || s.frames > 0 && timestamp < s.last {
		timestamp = s.last + s.duration
	}
	if s.frames++; s.frames == 1 {
		s.origin, s.last = timestamp, timestamp
	}
	interval, expected := timestamp-s.last, nominal
	if expected == 0 { // a frame of a variable rate lasts until the next, so only the interval before tells
		expected = min(s.last-s.previous, maxFill/4) // or a gap after a gap would be filled without bound
	}
	s.gap = interval > max(minGap, uint64(gapFrames*float64(expected)))
	if duration == None || duration == 0 {
		duration = nominal
	}
	if duration == 0 && !s.gap {
		duration = interval
	}
	if s.previous, s.last, s.duration = s.last, timestamp, duration; duration == 0 {
		s.duration = usualFrame
	}
}

// offset returns an output's time since the first, on the output's clock. It is exact, so nothing drifts.
func (s *Schedule) offset(n uint64) uint64 {
	high, low := bits.Mul64(n, uint64(s.Den)*1e9)
	if high >= uint64(s.Num) {
		return None / 2
	}
	quotient, _ := bits.Div64(high, low, uint64(s.Num))
	return quotient
}

// Slot is an output.
type Slot struct {
	Origin           uint64 // the input's time of the first output
	Offset, Duration uint64 // on the output's clock, since that one
	// Time is where it lies between the last two frames. At exactly 0 or 1 it is that frame.
	Time float64
}

// Due returns the next output, if the frames so far decide it. When draining, no frame follows.
func (s *Schedule) Due(draining bool) (slot Slot, due bool) {
	if s.frames == 0 {
		return slot, false
	}
	if s.Num == 0 {
		return Slot{s.last, 0, uint64(float64(s.duration) / s.Speed), 1}, s.next < uint64(s.frames)
	}
	previous, last := float64(s.previous-s.origin), float64(s.last-s.origin)
	// Containers round timestamps to milliseconds.
	slack := min(1e6, 0.05*float64(s.duration), 0.25*s.Speed*float64(s.offset(1)))
	if float64(s.offset(s.next))*s.Speed > previous+float64(maxFill)*min(s.Speed, 1) && s.gap {
		s.next = max(s.next, uint64(math.Ceil((last-slack)/s.Speed*float64(s.Num)/float64(s.Den)/1e9)))
	}
	slot = Slot{Origin: s.origin, Offset: s.offset(s.next), Duration: s.offset(s.next+1) - s.offset(s.next)}
	switch at := float64(slot.Offset) * s.Speed; {
	case at >= last-slack:
		slot.Time = 1
		return slot, at <= last+slack || draining && at < last+float64(min(s.duration, maxFill))-slack
	case at > previous+slack && !s.gap:
		slot.Time = (at - previous) / (last - previous)
	}
	return slot, true
}

// Advance follows an output.
func (s *Schedule) Advance() { s.next++ }

// Between reports whether an output lies strictly between the last two frames.
func (s Schedule) Between() bool {
	for ; !s.gap; s.next++ {
		if slot, due := s.Due(false); !due || slot.Time > 0 {
			return due && slot.Time < 1
		}
	}
	return false
}
