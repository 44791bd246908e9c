// Package grid holds a plane's samples as float64 in Go's memory, for checking what devices compute.
// It is plain and slow, and has no place on the frame path.
package grid

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

// Grid is a plane of float64 samples, row after row.
type Grid struct {
	compute.Size
	Values []float64
}

// Tabulate returns the grid of a function's values, which it asks for in reading order.
func Tabulate(size compute.Size, value func(x, y int) float64) Grid {
	g := Grid{size, make([]float64, size.Area())}
	for i := range g.Values {
		g.Values[i] = value(i%size.Width, i/size.Width)
	}
	return g
}

// Has reports whether the place is inside the grid.
func (g Grid) Has(x, y int) bool { return x >= 0 && y >= 0 && x < g.Width && y < g.Height }

// At returns a sample, or zero outside the grid.
func (g Grid) At(x, y int) float64 {
	if !g.Has(x, y) {
		return 0
	}
	return g.Values[y*g.Width+x]
}

// Set changes a sample.
func (g Grid) Set(x, y int, value float64) { g.Values[y*g.Width+x] = value }

// Each visits the samples in reading order.
func (g Grid) Each(visit func(x, y int, value float64)) {
	for i, value := range g.Values {
		visit(i%g.Width, i/g.Width, value)
	}
}

// Map returns the grid of a function of each sample.
func (g Grid) Map(change func(x, y int, value float64) float64) Grid {
	return Tabulate(g.Size, func(x, y int) float64 { return change(x, y, g.At(x, y)) })
}

// Nearest returns a sample, repeating the outer ones beyond the borders.
func (g Grid) Nearest(x, y int) float64 {
	return g.Values[min(max(y, 0), g.Height-1)*g.Width+min(max(x, 0), g.Width-1)]
}

// Bilinear interpolates between the samples that Nearest gives.
func (g Grid) Bilinear(x, y float64) float64 {
	return g.interpolate(x, y, func(distance float64) float64 { return max(1-distance, 0) })
}

// Cubic is Bilinear with the Catmull-Rom kernel.
func (g Grid) Cubic(x, y float64) float64 {
	return g.interpolate(x, y, func(d float64) float64 {
		if d < 1 {
			return (1.5*d-2.5)*d*d + 1
		}
		return ((-0.5*d+2.5)*d-4)*d + 2
	})
}

// Sharp is Cubic with a = −0.75.
func (g Grid) Sharp(x, y float64) float64 {
	return g.interpolate(x, y, func(d float64) float64 {
		if d < 1 {
			return (1.25*d-2.25)*d*d + 1
		}
		return ((-0.75*d+3.75)*d-6)*d + 3
	})
}

func (g Grid) interpolate(x, y float64, kernel func(distance float64) float64) float64 {
	left, top, sum := int(math.Floor(x))-1, int(math.Floor(y))-1, 0.0
	for j := top; j < top+4; j++ {
		row := 0.0
		for i := left; i < left+4; i++ {
			row += kernel(math.Abs(x-float64(i))) * g.Nearest(i, j)
		}
		sum += kernel(math.Abs(y-float64(j))) * row
	}
	return sum
}
