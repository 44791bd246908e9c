package scene

import (
	"math"

	"github.com/mgvision/mgvision/internal/files/picture"
)

// rgba is a premultiplied color: red, green and blue to 255, and alpha to 1.
type rgba [4]float32

func rgb(r, g, b float32) rgba { return rgba{r, g, b, 1} }

// mix blends towards d by t, which is clamped to 0..1.
func (c rgba) mix(d rgba, t float64) rgba {
	share := float32(min(max(t, 0), 1))
	for i := range c {
		c[i] += (d[i] - c[i]) * share
	}
	return c
}

func (c rgba) shade(gain float64) rgba {
	return rgba{c[0] * float32(gain), c[1] * float32(gain), c[2] * float32(gain), c[3]}
}

// layer is a painting that moves as a whole.
type layer struct {
	left, top     int // of pix, in pixels from the layer's origin
	width, height int
	pix           []rgba
}

// paint samples a color function between two corners, at unit pixels to a
// unit of its coordinates, with four samples a pixel to smooth the edges.
func paint(unit float64, from, to Vector, color func(x, y float64) rgba) *layer {
	const margin = 4 // covers the reach of the interpolation
	l := &layer{left: int(from.X*unit) - margin, top: int(from.Y*unit) - margin}
	l.width, l.height = int(to.X*unit)+margin+1-l.left, int(to.Y*unit)+margin+1-l.top
	l.pix = make([]rgba, l.width*l.height)
	offsets := []Vector{{0.375, 0.125}, {0.875, 0.375}, {0.625, 0.875}, {0.125, 0.625}}
	for i := range l.pix {
		x, y := float64(l.left+i%l.width), float64(l.top+i/l.width)
		for n, offset := range offsets {
			l.pix[i] = l.pix[i].mix(color((x+offset.X)/unit, (y+offset.Y)/unit), 1/float64(n+1))
		}
	}
	return l
}

// covers reports whether the layer is mostly opaque at that distance from its origin.
func (l *layer) covers(at Vector) bool {
	x, y := int(math.Round(at.X))-l.left, int(math.Round(at.Y))-l.top
	return x >= 0 && x < l.width && y >= 0 && y < l.height && l.pix[y*l.width+x][3] > 0.5
}

// drawOver lays the layer over an RGB picture, with its origin at that position.
func (l *layer) drawOver(p *picture.Picture, at Vector) {
	// Pixel (x, y) of p blends the 4x4 pixels of the layer from (x+dx, y+dy).
	dx, across := catmullRom(-at.X - float64(l.left))
	dy, down := catmullRom(-at.Y - float64(l.top))
	line := make([]rgba, l.width)
	for y := max(0, -dy); y < min(p.Height, l.height-3-dy); y++ {
		rows := l.pix[(y+dy)*l.width:]
		for x := range line {
			line[x] = blend(rows[x:], l.width, &down)
		}
		row := p.Row(y)
		for x := max(0, -dx); x < min(p.Width, l.width-3-dx); x++ {
			c := blend(line[x+dx:], 1, &across)
			for i, under := range row[3*x:][:3] {
				row[3*x+i] = toByte(c[i] + (1-c[3])*float32(under))
			}
		}
	}
}

// catmullRom returns the first of the four samples around a position, and their weights.
func catmullRom(position float64) (first int, weights [4]float32) {
	whole := math.Floor(position)
	t := float32(position - whole)
	u := 1 - t
	return int(whole) - 1, [4]float32{-t * u * u / 2, 1 + t*t*(1.5*t-2.5), 1 + u*u*(1.5*u-2.5), -u * t * t / 2}
}

func blend(pix []rgba, step int, weights *[4]float32) (sum rgba) {
	a, b, c, d := &pix[0], &pix[step], &pix[2*step], &pix[3*step]
	for i := range sum {
		sum[i] = weights[0]*a[i] + weights[1]*b[i] + weights[2]*c[i] + weights[3]*d[i]
	}
	return sum
}
