package motion

import (
	"fmt"
	"strconv"

	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/overlay"
)

var (
	quietColor   = overlay.Color{1, 1, 1}
	activeColor  = overlay.Color{1, 0.3, 0.25}
	ignoredColor = overlay.Color{0.55, 0.55, 0.55}
	lineColor    = overlay.Color{0.3, 0.9, 1}
)

// Draw shows the last frame's zones, lines with their counts, and objects with their trails.
func (d *Detector) Draw(o *overlay.Overlay) {
	for _, ignored := range d.settings.Ignore {
		o.Line(ignoredColor, 1, d.outline(ignored.Polygon)...)
	}
	for _, active := range [...]bool{false, true} { // the active ones on top
		for i, z := range d.zones {
			color, weight, points := quietColor, float32(1), d.outline(d.settings.Zones[i].Polygon)
			if active {
				color, weight = activeColor, 2
			}
			if z.active == active {
				o.Line(color, weight, points...)
				o.Label(color, lowest(points), z.name)
			}
		}
	}
	for _, l := range d.lines {
		d.drawLine(o, &l)
	}
	for _, object := range d.tracker.objects {
		if shown, color := d.export(object), overlay.Distinct(object.id); object.hiddenFor == 0 {
			o.Line(color, 1, d.points(append(object.trail, object.box.center())...)...)
			o.Box(color, 1.5, shown.Box)
			o.Label(color, overlay.Point{X: float32(shown.Box.Min.X), Y: float32(shown.Box.Min.Y)}, strconv.Itoa(object.id))
		}
	}
}

// drawLine marks the forward direction with an arrow.
func (d *Detector) drawLine(o *overlay.Overlay, l *line) {
	points := d.points(l.points...)
	o.Line(lineColor, 2, points...)
	along := l.points[1].minus(l.points[0])
	along = along.times(1 / max(along.length(), 1e-3))
	forward, middle := vec{-along.y, along.x}, l.points[0].toward(l.points[1], 0.5)
	tip := middle.plus(forward.times(2))
	o.Line(lineColor, 1.5, d.points(middle.minus(along), tip, middle.plus(along))...)
	o.Label(lineColor, points[0], fmt.Sprintf("%s %d/%d", l.name, l.Forward, l.Backward))
}

func (d *Detector) points(places ...vec) (points []overlay.Point) {
	for _, p := range places {
		points = append(points, overlay.Point{X: p.x * d.pixels().x, Y: p.y * d.pixels().y})
	}
	return points
}

func (d *Detector) outline(polygon area.Polygon) (points []overlay.Point) {
	for _, p := range polygon {
		points = append(points, overlay.Point{X: float32(p.X * float64(d.frame.Width)), Y: float32(p.Y * float64(d.frame.Height))})
	}
	return append(points, points[0])
}

// lowest returns the point that is nearest to the lower left.
func lowest(points []overlay.Point) overlay.Point {
	best := points[0]
	for _, p := range points {
		if p.Y-p.X > best.Y-best.X {
			best = p
		}
	}
	return best
}
