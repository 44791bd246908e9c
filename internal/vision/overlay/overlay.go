// Package overlay turns outlines and text into the strokes that a device paints over a frame.
package overlay

import (
	"image"

	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"

	"github.com/mgvision/mgvision/internal/compute"
)

// Color is red, green and blue from 0 to 1.
type Color = [3]float32

// Point is a place in pixels.
type Point struct{ X, Y float32 }

// Overlay collects the strokes of one frame. They grow with the frame, so that they look the same at any size.
type Overlay struct {
	Strokes []compute.Stroke
	frame   compute.Size
	scale   int
}

// Reset begins a frame of that size.
func (o *Overlay) Reset(frame compute.Size) {
	o.Strokes, o.frame, o.scale = o.Strokes[:0], frame, max((min(frame.Width, frame.Height)+180)/540, 1)
}

// Line joins the points, over a dark rim that shows it on any picture. A weight of 1 is thin.
func (o *Overlay) Line(color Color, weight float32, points ...Point) {
	radius := 0.6 * weight * float32(o.scale)
	for _, pass := range [...]compute.Stroke{{Radius: radius + 0.7}, {Radius: radius, Color: color}} {
		for i := 1; i < len(points); i++ {
			pass.X0, pass.Y0, pass.X1, pass.Y1 = points[i-1].X, points[i-1].Y, points[i].X, points[i].Y
			o.Strokes = append(o.Strokes, pass)
		}
	}
}

// Box outlines a rectangle.
func (o *Overlay) Box(color Color, weight float32, r image.Rectangle) {
	a, b := Point{float32(r.Min.X), float32(r.Min.Y)}, Point{float32(r.Max.X), float32(r.Max.Y)}
	o.Line(color, weight, a, Point{b.X, a.Y}, b, Point{a.X, b.Y}, a)
}

// Label writes black text on a plate, whose lower left corner is at the point unless it would leave the frame.
func (o *Overlay) Label(color Color, at Point, text string) {
	const margin, height, baseline = 2, 15, 12
	face := inconsolata.Regular8x16
	width := min(font.MeasureString(face, text).Ceil(), o.frame.Width/o.scale) + 2*margin
	mask := image.NewAlpha(image.Rect(0, 0, width, height))
	(&font.Drawer{Dst: mask, Src: image.Opaque, Face: face, Dot: fixed.P(margin, baseline)}).DrawString(text)
	corner := image.Pt(max(min(int(at.X), o.frame.Width-width*o.scale), 0), max(min(int(at.Y), o.frame.Height)-height*o.scale, 0))
	fill := func(color Color, r image.Rectangle) {
		r = image.Rectangle{r.Min.Mul(o.scale), r.Max.Mul(o.scale)}.Add(corner)
		o.Strokes = append(o.Strokes, compute.Stroke{X0: float32(r.Min.X), Y0: float32(r.Min.Y), X1: float32(r.Max.X), Y1: float32(r.Max.Y), Color: color})
	}
	fill(color, mask.Rect)
	for y := range height {
		for x := 0; x < width; x++ {
			first := x
			for x < width && mask.AlphaAt(x, y).A >= 96 {
				x++
			}
			if x > first {
				fill(Color{}, image.Rect(first, y, x, y+1))
			}
		}
	}
}

// Distinct returns a bright color that differs from those of the numbers beside it.
func Distinct(n int) Color {
	colors := [...]Color{{1, 0.9, 0.1}, {0.2, 1, 1}, {1, 0.5, 1}, {0.4, 1, 0.3}, {1, 0.65, 0.25}, {0.6, 0.75, 1}}
	return colors[n%len(colors)]
}
