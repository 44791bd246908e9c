package camera

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mgvision/mgvision/internal/gst/media"
)

// Place gives each camera the card that its elements name, or else the one with the fewest cameras. One that
// has been placed keeps its card.
func Place(cameras []*Camera, cards int) {
	load := make([]int, cards)
	var free []*Camera
	for _, c := range cameras {
		if c.placed {
			if c.gpu >= 0 {
				load[c.gpu]++
			}
			continue
		}
		named, wanted := c.namedGPU()
		switch c.gpu, c.placed = -1, true; {
		case cards == 0 || !wanted || named >= cards: // the element reports a card that is missing
		case named >= 0:
			c.gpu = named
			load[named]++
		default:
			free = append(free, c)
		}
	}
	for _, c := range free {
		c.gpu = slices.Index(load, slices.Min(load))
		load[c.gpu]++
	}
}

// namedGPU returns the first card that an element names, or -1; and false if all keep to the CPU.
func (c *Camera) namedGPU() (named int, wanted bool) {
	filters := filters(c.Camera)
	for _, e := range filters {
		if e.Properties["backend"] == "cpu" {
			continue
		}
		wanted = true
		first, _, _ := strings.Cut(e.Properties["cuda-devices"], ",")
		for _, text := range []string{e.Properties["cuda-device-id"], first} {
			if id, err := strconv.Atoi(strings.TrimSpace(text)); err == nil && id >= 0 {
				return id, true
			}
		}
	}
	return -1, wanted || len(filters) == 0
}

// decoding remembers whether a camera has gone back to a software decoder.
type decoding struct {
	cause  error // nil while hardware may be used
	proven bool  // software has given frames
}

// after takes in how a connection ended. Hardware is suspect if it fails, or has had data and given no
// result. If software then gives none either, the camera was to blame, and hardware is tried again.
func (d *decoding) after(err error, usedHardware, wasOnline bool) {
	switch {
	case d.cause != nil && !d.proven:
		d.cause = nil
	case d.cause == nil && (media.IsHardwareError(err) || usedHardware && !wasOnline):
		d.cause = err
	}
}
