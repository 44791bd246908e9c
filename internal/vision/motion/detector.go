// Package motion turns optical flow into events: a zone starts or stops moving.
//
// Only motion counts, so a change of light or noise raises nothing. It is measured against the camera's
// own, and must last three frames, since a broken frame disturbs two.
package motion

import (
	"image"
	"math"
	"slices"
	"time"

	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/flow"
)

// Cells is the number of cells along the longer side of the thumbnails that a detector is given.
const Cells = 80

// Settings say what counts as motion. The lists are replaced, never changed in place.
type Settings struct {
	Zones, Ignore []area.Zone
	Sensitivity   float64 // 0 to 1
	MinArea       float64 // of a region, as a fraction of the frame
	Hold          time.Duration
}

// Defaults returns settings with no zones.
func Defaults() Settings { return Settings{Sensitivity: 0.5, MinArea: 0.002, Hold: time.Second} }

// Event says that a zone has started or stopped moving. The figures of a stop are zero.
type Event struct {
	Zone      string
	Active    bool
	Area      float64 // the fraction of the zone that moves
	Direction float64 // degrees clockwise from up
	Speed     float64 // frame widths a second
}

// Detector follows the zones of one stream. Its zero value is ready for use.
type Detector struct {
	zones    []zone
	settings Settings // whose lists the zones and the cells reflect
	anywhere streak

	cells   []cell
	samples []sample
	misses  []float64
	members []int
	boxes   []image.Rectangle
	events  []Event
}

type zone struct {
	name   string
	covers []bool // by cell
	cells  int
	streak
	active bool
	idle   time.Duration // since motion that lasted; a stray frame does not prolong an event
}

// streak counts frames with motion that follow each other closely.
type streak struct {
	frames int
	quiet  time.Duration // since the last of them
}

const (
	minFrames = 3
	// longestGap lets a streak outlast repeated frames.
	longestGap = 300 * time.Millisecond
)

// advance reports whether the frame has motion that has lasted.
func (s *streak) advance(moves bool, elapsed time.Duration) bool {
	if moves {
		s.frames, s.quiet = min(s.frames+1, minFrames), 0
	} else if s.quiet += elapsed; s.quiet > longestGap {
		s.frames = 0
	}
	return moves && s.frames == minFrames
}

// Step takes a frame that came that long after the last. It returns its events and the boxes of its
// moving regions, both valid until the next call.
func (d *Detector) Step(t *flow.Thumbnail, summary flow.Summary, elapsed time.Duration, s Settings) ([]Event, []image.Rectangle) {
	d.events = d.events[:0]
	if len(d.cells) != t.Area() || !same(s.Zones, d.settings.Zones) || !same(s.Ignore, d.settings.Ignore) {
		d.configure(t, s)
	}
	minCells := max(int(math.Round(s.MinArea*float64(t.Area()))), 1)
	if d.members, d.boxes = d.members[:0], d.boxes[:0]; t.Pitch > 0 && !summary.Cut {
		d.markMoving(t, summary, s.Sensitivity)
		d.findRegions(t, minCells)
	}
	for i := range d.zones {
		z := &d.zones[i]
		var count, u, v, length float64
		for _, member := range d.members {
			if c := &d.cells[member]; z.covers[c.target] {
				count, u, v, length = count+1, u+c.u, v+c.v, length+math.Hypot(c.u, c.v)
			}
		}
		// The flow spills a little past an object, so a region that grazes a zone is not yet in it.
		moves := count > 0 && count >= float64(min(minCells, z.cells/2))
		lasted := z.advance(moves, elapsed)
		if z.idle += elapsed; lasted {
			z.idle = 0
		}
		if lasted && !z.active {
			z.active = true
			d.events = append(d.events, Event{
				z.name, true, min(count/float64(z.cells), 1), math.Mod(math.Atan2(u, -v)*180/math.Pi+360, 360),
				length / count / float64(t.Frame.Width) / elapsed.Seconds(),
			})
		} else if z.active && !moves && z.idle >= s.Hold {
			d.end(z)
		}
	}
	if !d.anywhere.advance(len(d.boxes) > 0, elapsed) {
		return d.events, nil
	}
	return d.events, d.boxes
}

func same(a, b []area.Zone) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

func (d *Detector) end(z *zone) {
	if z.active {
		d.events = append(d.events, Event{Zone: z.name})
	}
	z.active, z.streak = false, streak{}
}

// Finish ends the events that are open, and returns their stops.
func (d *Detector) Finish() []Event {
	d.events = d.events[:0]
	for i := range d.zones {
		d.end(&d.zones[i])
	}
	return d.events
}

// configure lays the zones over the cells. A zone that keeps its name keeps its event.
func (d *Detector) configure(t *flow.Thumbnail, s Settings) {
	old := d.zones
	d.zones, d.settings, d.cells = nil, s, make([]cell, t.Area())
	for _, ignored := range s.Ignore {
		for i, covered := range cover(t, ignored.Polygon) {
			d.cells[i].ignored = d.cells[i].ignored || covered
		}
	}
	for _, wanted := range s.Zones {
		z := zone{name: wanted.Name, covers: cover(t, wanted.Polygon)}
		for _, covered := range z.covers {
			if covered {
				z.cells++
			}
		}
		if i := slices.IndexFunc(old, func(o zone) bool { return o.name == z.name }); i >= 0 {
			z.streak, z.idle, z.active, old[i].active = old[i].streak, old[i].idle, old[i].active, false
		}
		d.zones = append(d.zones, z)
	}
	for i := range old {
		d.end(&old[i])
	}
}

// cover returns the cells whose centers lie in a polygon, or if there are none, those that its outline crosses.
func cover(t *flow.Thumbnail, p area.Polygon) []bool {
	covers := make([]bool, t.Area())
	for i := range covers {
		covers[i] = p.Contains(area.Point{X: (float64(i%t.Width) + 0.5) / float64(t.Width), Y: (float64(i/t.Width) + 0.5) / float64(t.Height)})
	}
	if slices.Contains(covers, true) {
		return covers
	}
	for i, a := range p {
		for step, b := 0.0, p[(i+1)%len(p)]; step < 1; step += 0.5 / Cells {
			x, y := int((a.X+step*(b.X-a.X))*float64(t.Width)), int((a.Y+step*(b.Y-a.Y))*float64(t.Height))
			covers[min(y, t.Height-1)*t.Width+min(x, t.Width-1)] = true
		}
	}
	return covers
}
