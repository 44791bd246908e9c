// Package motion finds what moves before a camera: objects, the zones that they enter and the lines that they cross.
// It also tells when the picture itself is at fault.
//
// A cell counts if it differs from a learnt background, and if the flow has carried it somewhere rather than to and fro.
// docs/motion.md has the method.
package motion

import (
	"image"
	"math"
	"slices"
	"time"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/flow"
)

// Cells is the number of cells along the longer side of the thumbnails that a detector is given.
const Cells = 80

// Settings say what counts as motion. The lists are replaced, never changed in place.
type Settings struct {
	Zones, Ignore, Lines []area.Zone
	Sensitivity          float64      // 0 to 1
	ZoneSensitivity      []area.Value // in place of that, within those zones
	MinArea              float64      // of an object, as a fraction of the frame
	Hold                 time.Duration
}

// Defaults returns settings with no zones.
func Defaults() Settings { return Settings{Sensitivity: 0.5, MinArea: 0.002, Hold: time.Second} }

// Object is a mover that is in view.
type Object struct {
	ID        int
	Box       image.Rectangle
	Speed     float64 // frame widths a second, less the camera's motion
	Direction float64 // degrees clockwise from up
	Age       time.Duration
}

// Result is what a frame has brought.
type Result struct {
	Events    []Event
	Crossings []Crossing
	Objects   []Object
	Blind     []string // the zones that new settings leave wholly ignored
	Unknown   []string // the names in their ZoneSensitivity that no zone has
}

// Detector follows one stream. Its zero value is ready for use.
type Detector struct {
	settings Settings // whose lists the zones, the lines and the cells reflect
	frame    compute.Size
	zones    []zone
	lines    []line

	salience   salience
	background background
	creep      creep
	tracker    tracker
	owned      []int32 // the cells of objects

	last, changes    []float32 // the picture, and scratch for IsStill
	sameFor, pending float32   // seconds for which it has been repeated, and since a frame was followed
	result           Result
}

// maxRepeat is the seconds for which the same picture again is only a frame rate that was raised.
const maxRepeat = 0.3

// Step takes a frame that came that long after the last. The result is valid until the next call.
func (d *Detector) Step(t *flow.Thumbnail, p *flow.Picture, summary flow.Summary, elapsed time.Duration, s Settings) *Result {
	d.clearResult()
	fresh := d.salience.Size != t.Size
	if fresh || !summary.Solved {
		d.restart(t, p)
	}
	if fresh || !same(s.Zones, d.settings.Zones) || !same(s.Ignore, d.settings.Ignore) {
		d.configureZones(s)
	}
	if fresh || s.Sensitivity != d.settings.Sensitivity || !same(s.Zones, d.settings.Zones) || !same(s.ZoneSensitivity, d.settings.ZoneSensitivity) {
		d.configureSensitivity(s)
	}
	if fresh || !same(s.Lines, d.settings.Lines) {
		d.configureLines(s.Lines)
	}
	d.settings = s
	seconds, minCells := float32(elapsed.Seconds()), max(int(math.Round(s.MinArea*float64(t.Area()))), 1)
	if d.sameFor += seconds; !slices.Equal(p.Values, d.last) {
		d.sameFor = 0
	}
	if d.pending += seconds; fresh || !summary.Solved {
		d.pending = 0
	} else if d.sameFor == 0 || d.sameFor > maxRepeat {
		d.follow(t, p, &summary.Camera, d.pending, minCells)
		d.pending = 0
	}
	d.last = append(d.last[:0], p.Values...)
	for i := range d.zones {
		d.watchZone(&d.zones[i], seconds, minCells)
	}
	for _, o := range d.tracker.objects {
		d.watchLines(o)
		if shown := d.export(o); o.hiddenFor == 0 && !shown.Box.Empty() {
			d.result.Objects = append(d.result.Objects, shown)
		}
	}
	return &d.result
}

func (d *Detector) clearResult() {
	d.result = Result{d.result.Events[:0], d.result.Crossings[:0], d.result.Objects[:0], nil, nil}
}

func same[T any](a, b []T) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// restart begins with a new scene.
func (d *Detector) restart(t *flow.Thumbnail, p *flow.Picture) {
	d.frame, d.owned = t.Frame, d.owned[:0]
	d.salience.reset(t.Size)
	d.background.reset(p)
	d.creep.reset()
	d.tracker.salience, d.tracker.objects = &d.salience, nil
}

func (d *Detector) follow(t *flow.Thumbnail, p *flow.Picture, camera *flow.Camera, elapsed float32, minCells int) {
	cells := d.salience.cells
	moved := d.background.compare(p, d.cameraOn(p.Size, camera), cells)
	// From samples, counted from the first one's center, to cells.
	moved.shift = moved.apply(vec{-0.5, -0.5}).plus(vec{0.5, 0.5}).times(0.5)
	d.salience.takeFlow(t, moved)
	d.background.mark(cells)
	d.salience.advance(elapsed)
	d.creep.advance(&d.salience, elapsed, minCells)
	d.tracker.advance(&d.background, elapsed, minCells)
	if d.background.learn(elapsed, cells); d.background.lostFor > maxLost {
		d.restart(t, p)
	}
	d.owned = d.owned[:0]
	for i := range cells {
		if cells[i].owner != nil {
			d.owned = append(d.owned, int32(i))
		}
	}
}

// cameraOn returns the camera's motion on a grid over the frame, whose places count from the center of its first sample.
func (d *Detector) cameraOn(grid compute.Size, c *flow.Camera) transform {
	across, down := float64(d.frame.Width)/float64(grid.Width), float64(d.frame.Height)/float64(grid.Height)
	u, v := c.At((across-float64(d.frame.Width))/2, (down-float64(d.frame.Height))/2)
	return transform{
		vec{float32(u / across), float32(v / down)},
		vec{float32(1 + c[0][1]), float32(c[1][1] * across / down)}, vec{float32(c[0][2] * down / across), float32(1 + c[1][2])},
	}
}

// pixels returns the size of a cell.
func (d *Detector) pixels() vec {
	return vec{float32(d.frame.Width) / float32(d.salience.Width), float32(d.frame.Height) / float32(d.salience.Height)}
}

func (d *Detector) export(o *object) Object {
	velocity := vec{o.velocity.x * d.pixels().x, o.velocity.y * d.pixels().y}
	return Object{
		ID: o.id, Box: o.box.scaled(d.pixels(), d.frame), Speed: float64(velocity.length()) / float64(d.frame.Width),
		Direction: velocity.heading(), Age: time.Duration(o.age * 1e9),
	}
}

// Finish ends the events that are open, and returns their stops. The next frame begins a new scene.
func (d *Detector) Finish() *Result {
	d.clearResult()
	for i := range d.zones {
		d.end(&d.zones[i])
	}
	d.salience.Size = compute.Size{}
	return &d.result
}
