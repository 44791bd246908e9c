package camera

import (
	"errors"
	"io"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"

	"github.com/mgvision/mgvision/internal/gst/media"
)

// forwarder hands the encoded frames to the outputs until live is closed. An output that fails stops
// neither the others nor the camera, and is tried again with each frame.
func (c *Camera) forwarder(live *media.Live) {
	var (
		at       time.Time
		previous time.Duration
	)
	for c.live.Load() == live {
		content, timestamp, err := live.Encoded()
		if errors.Is(err, io.EOF) {
			time.Sleep(10 * time.Millisecond) // it may not have started yet
		}
		var unit h264.AnnexB
		if err != nil || unit.Unmarshal(content) != nil {
			continue
		}
		// The stream's own spacing, unless its timestamps jump or stray from the clock.
		next := at.Add(timestamp - previous)
		if now := time.Now(); timestamp <= previous || now.Sub(next).Abs() > maxLag {
			next = now
		}
		if !next.After(at) {
			next = at.Add(time.Millisecond)
		}
		at, previous = next, timestamp
		for _, output := range c.Outputs {
			if err := output.Write(unit, at); err != nil {
				c.Complain(err)
			}
		}
	}
	for _, output := range c.Outputs {
		output.Pause()
	}
}
