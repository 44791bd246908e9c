// Package edges compares small pictures of edges, as compute.SearchOps.Edges makes them, on the host.
package edges

import (
	"image"

	"gonum.org/v1/gonum/blas/gonum"

	"github.com/mgvision/mgvision/internal/compute"
)

// Floor is that of the EdgeFiltering, for brightness from 0 to 255: edges of under two levels fade.
const Floor = 4

// Picture is samples in reading order.
type Picture struct {
	compute.Size
	Values []float32
}

// Resize gives the picture that size, in the memory that it has if that is enough. Its values are then arbitrary.
func (p *Picture) Resize(size compute.Size) {
	if cap(p.Values) < size.Area() {
		p.Values = make([]float32, size.Area())
	}
	p.Size, p.Values = size, p.Values[:size.Area()]
}

// Row returns one row's samples.
func (p Picture) Row(y int) []float32 { return p.Values[y*p.Width:][:p.Width] }

// InsetTo makes out a copy without that many samples at each side. A negative margin adds zeros.
func (p Picture) InsetTo(out *Picture, margin int) {
	out.Resize(compute.Size{Width: p.Width - 2*margin, Height: p.Height - 2*margin})
	clear(out.Values)
	cut, added := max(margin, 0), max(-margin, 0)
	for y := range min(p.Height, out.Height) {
		copy(out.Row(y + added)[added:], p.Row(y + cut)[cut:])
	}
}

// PlaneAt returns the view of a device's memory that is laid out as a Picture of that size.
func PlaneAt(addr compute.Addr, size compute.Size) compute.Plane {
	return compute.Plane{Addr: addr, Stride: 4 * size.Width, Encoding: compute.Float32, Step: 4}.Cut(size)
}

// Dot returns the product of a with as much of b.
func Dot(a, b []float32) float32 { return gonum.Implementation{}.Sdot(len(a), a, 1, b, 1) }

// AddScaled adds factor·a to sum.
func AddScaled(sum []float32, factor float32, a []float32) {
	gonum.Implementation{}.Saxpy(len(a), factor, a, 1, sum, 1)
}

// Correlator finds where a template fits a picture. It holds only scratch memory.
type Correlator struct{ padded Picture }

// Best tries the template's corner at every place that keeps it within the picture. It returns the place of the
// greatest product, and the product at the peak of a parabola through the places beside it.
func (c *Correlator) Best(p, template Picture) (product float32, corner image.Point) {
	// With the picture's row length, a place is one long product.
	c.padded.Resize(compute.Size{Width: p.Width, Height: template.Height})
	clear(c.padded.Values)
	for y := range template.Height {
		copy(c.padded.Row(y), template.Row(y))
	}
	weights := c.padded.Values[:len(c.padded.Values)-p.Width+template.Width]
	places := image.Rect(0, 0, p.Width-template.Width+1, p.Height-template.Height+1)
	at := func(q image.Point) float32 { return Dot(weights, p.Values[q.Y*p.Width+q.X:]) }
	corner = places.Max.Div(2)
	best := at(corner)
	for y := range places.Max.Y {
		for x := range places.Max.X {
			if here := at(image.Pt(x, y)); here > best {
				best, corner = here, image.Pt(x, y)
			}
		}
	}
	product = best
	for _, step := range [...]image.Point{{X: 1}, {Y: 1}} {
		if before, after := corner.Sub(step), corner.Add(step); before.In(places) && after.In(places) {
			a, b := at(before), at(after)
			product += (a - b) * (a - b) / (8*(2*best-a-b) + 1e-6)
		}
	}
	return product, corner
}
