package camera

import (
	"errors"
	"fmt"
	"time"

	"github.com/mgvision/mgvision/internal/gst/media"
)

const (
	// keyFrameWait is allowed for the first frame, on top of the camera's timeout.
	keyFrameWait = 12 * time.Second
	// maxLag is how far decoding may fall behind. Encoded frames cannot be dropped one by one, so
	// the backlog goes with the connection.
	maxLag = 5 * time.Second
)

// pace judges how the frames of one connection come.
type pace struct {
	timeout time.Duration
	counts  media.FrameCounts
	frameAt time.Time // when the last frame arrived, or the connection began
	busyAt  time.Time // when the elements got a frame after their last result; zero if they have none
	epoch   time.Time // the earliest that timestamp zero could have arrived
}

// observe takes in the frame counts, and reports a stall, stuck elements or a growing delay.
func (p *pace) observe(counts media.FrameCounts, now time.Time) error {
	before := p.counts
	p.counts = counts
	switch {
	case counts.Processed != before.Processed:
		p.busyAt = time.Time{}
	case counts.Arrived == before.Arrived:
	case p.busyAt.IsZero():
		p.busyAt = now
	case now.Sub(p.busyAt)-hangLimit > p.timeout:
		return errors.New("frames arrive, but the elements have stopped giving results")
	}
	if counts.Arrived == before.Arrived {
		timeout := p.timeout
		if counts.Arrived == 0 {
			timeout += keyFrameWait
		}
		if now.Sub(p.frameAt) > timeout {
			return fmt.Errorf("no frame for %v", timeout)
		}
		return nil
	}
	p.frameAt = now
	if counts.Latest < 0 {
		return nil
	}
	epoch := now.Add(-counts.Latest)
	if p.epoch.IsZero() || epoch.Before(p.epoch) || counts.Latest < before.Latest-time.Second {
		p.epoch = epoch
	}
	if epoch.Sub(p.epoch) > maxLag {
		return fmt.Errorf("frames came more than %v late; use a smaller stream or fewer cameras", maxLag)
	}
	return nil
}
