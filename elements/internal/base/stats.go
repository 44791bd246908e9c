package base

import (
	"fmt"
	"time"

	"github.com/go-gst/go-glib/glib"

	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// Stat is one of an element's own numbers in the stats property.
type Stat struct {
	Name  string
	Value float64
}

func (s Stat) String() string { return fmt.Sprintf("%s=%.4g", s.Name, s.Value) }

// stats are counted from the element's start, and stay readable after it stops.
type stats struct {
	backend, device string
	frames          uint64
	total, worst    time.Duration
	last            time.Duration
	stats           []Stat
}

func statsSpec() *glib.ParamSpec {
	return gstbridge.NewStructureParam("stats",
		"The backend and device in use, frames, mean-time and worst-time in nanoseconds, and the element's own figures")
}

func (s *stats) record(d *Device, took time.Duration, stats []Stat) {
	s.backend, s.device = d.backend, d.name
	s.frames++
	s.last, s.stats = 0, append(s.stats[:0], stats...)
	s.extend(took)
}

// extend adds to the time of the last frame.
func (s *stats) extend(took time.Duration) {
	s.last += took
	s.total, s.worst = s.total+took, max(s.worst, s.last)
}

func (s *stats) structure() gstbridge.Structure {
	out := gstbridge.NewStructure("stats")
	out.SetString("backend", s.backend)
	out.SetString("device", s.device)
	out.SetUint64("frames", s.frames)
	out.SetUint64("mean-time", uint64(s.total)/max(s.frames, 1))
	out.SetUint64("worst-time", uint64(s.worst))
	for _, f := range s.stats {
		out.SetDouble(f.Name, f.Value)
	}
	return out
}
