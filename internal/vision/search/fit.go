package search

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/edges"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

// These were tuned on the public tracking sequences.
const (
	floorShare = 0.02 // of energyFloor, a sample
	coverCost  = 0.3  // the robust error of a thing that is wholly covered
	coverScale = 0.7  // the share of a cell's energy that is left where it counts as half covered
	damping    = 0.7  // of a step; a whole one overshoots on edges that are a sample wide
	maxSteps   = 6
)

// energyFloor is added to a window's energy, so that one with hardly an edge matches nothing. A busy one has 0.8 a sample.
func energyFloor(window compute.Size) float32 { return floorShare * float32(window.Area()) }

// fit is how well an eigenspace explains a window.
type fit struct {
	pose
	error  float64 // the share of its edges' energy that is left
	robust float64 // the same without the parts that seem covered, plus a price for those
}

// fitter aligns a window with an eigenspace, after Black and Jepson, "EigenTracking: robust matching and tracking of
// articulated objects using a view-based representation". Its lists are those of the last pose that it evaluated.
type fitter struct {
	window, rebuilt, filled, weights edges.Picture
	coefficients                     []float32
	cells                            [][2]float32
}

// sample reads the window from a patch of edges, at a pose in the patch's samples.
func (f *fitter) sample(patch edges.Picture, size compute.Size, at pose) {
	f.window.Resize(size)
	corner := at.then(pose{x: float64(1-size.Width) / 2, y: float64(1-size.Height) / 2})
	sin, cos := math.Sincos(at.angle)
	dx, dy := float32(at.step*cos), float32(at.step*sin)
	right, bottom := float32(patch.Width)-1.001, float32(patch.Height)-1.001
	for j := range size.Height {
		x, y := float32(corner.x)+right/2-dy*float32(j), float32(corner.y)+bottom/2+dx*float32(j)
		row := f.window.Row(j)
		for i := range row {
			if row[i] = 0; x >= 0 && x <= right && y >= 0 && y <= bottom {
				left, top := int(x), int(y)
				s, t, p := x-float32(left), y-float32(top), patch.Values[top*patch.Width+left:][:patch.Width+2]
				upper, lower := p[0]+s*(p[1]-p[0]), p[patch.Width]+s*(p[patch.Width+1]-p[patch.Width])
				row[i] = upper + t*(lower-upper)
			}
			x, y = x+dx, y+dy
		}
	}
}

// project finds a picture's coefficients and rebuilds it from them. It returns the energy that they explain.
func (f *fitter) project(t *eigen.Target, picture []float32) (explained float32) {
	f.coefficients = f.coefficients[:0]
	f.rebuilt.Resize(t.Fine.Size())
	clear(f.rebuilt.Values)
	for k := range t.Fine.Components {
		c := edges.Dot(picture, t.Fine.Component(k))
		edges.AddScaled(f.rebuilt.Values, c, t.Fine.Component(k))
		f.coefficients, explained = append(f.coefficients, c), explained+c*c
	}
	if f.coefficients[0] < 0 && !t.EitherSign {
		clear(f.rebuilt.Values)
		return 0
	}
	if t.Variation > 0 {
		return min(explained, float32(1+t.Variation)*f.coefficients[0]*f.coefficients[0])
	}
	return explained
}

// weigh gives each sample a weight by how well the cell that it lies in is rebuilt. One sample alone cannot tell cover from chance.
func (f *fitter) weigh() {
	const side = 4
	across := compute.CeilDiv(f.window.Width, side)
	f.cells = append(f.cells[:0], make([][2]float32, across*compute.CeilDiv(f.window.Height, side))...)
	for y := range f.window.Height {
		cells, rebuilt := f.cells[y/side*across:], f.rebuilt.Row(y)
		for x, v := range f.window.Row(y) {
			c, r := &cells[x/side], rebuilt[x]
			c[0], c[1] = c[0]+(v-r)*(v-r), c[1]+v*v+r*r
		}
	}
	for i, c := range f.cells {
		q := c[0] / (c[1] + side*side*floorShare) / coverScale
		f.cells[i][0] = 1 / (1 + q*q*q*q)
	}
	for y := range f.window.Height {
		cells, weights := f.cells[y/side*across:], f.weights.Row(y)
		for x := range weights {
			weights[x] = cells[x/side][0]
		}
	}
}

// evaluate measures the errors at a pose. Unless robust, both are the plain one.
func (f *fitter) evaluate(t *eigen.Target, patch edges.Picture, at pose, robust bool) fit {
	size := t.Fine.Size()
	f.sample(patch, size, at)
	window, floor := f.window.Values, energyFloor(size)
	e := max(1-float64(f.project(t, window)/(edges.Dot(window, window)+floor)), 0)
	if !robust {
		return fit{at, e, e}
	}
	f.weights.Resize(size)
	f.filled.Resize(size)
	for range 2 { // what is covered is taken from the reconstruction, which then no longer bends toward the cover
		f.weigh()
		for i, w := range f.weights.Values {
			f.filled.Values[i] = w*window[i] + (1-w)*f.rebuilt.Values[i]
		}
		f.project(t, f.filled.Values)
	}
	left, energy, expected, seen := floor, floor, floor, float32(0)
	for i, w := range f.weights.Values {
		v, r := window[i], f.rebuilt.Values[i]
		left, energy, expected, seen = left+w*(v-r)*(v-r), energy+w*v*v, expected+r*r, seen+w*r*r
	}
	return fit{at, e, float64(left/energy) + coverCost*float64(1-seen/expected)}
}

// step returns the Gauss-Newton step from the last pose, in its own samples.
func (f *fitter) step(robust bool) pose {
	var h00, h01, h02, h03, h11, h12, h13, h22, h23, h33, b0, b1, b2, b3 float32
	size := f.window.Size
	for y := 1; y < size.Height-1; y++ {
		above, row, below, window := f.rebuilt.Row(y-1), f.rebuilt.Row(y), f.rebuilt.Row(y+1), f.window.Row(y)
		v := float32(y) - float32(size.Height-1)/2
		for x := 1; x < size.Width-1; x++ {
			u, w := float32(x)-float32(size.Width-1)/2, float32(0.5)
			if robust {
				w *= f.weights.Values[y*size.Width+x]
			}
			gx, gy := w*(row[x+1]-row[x-1]), w*(below[x]-above[x])
			zoom, turn, r := gx*u+gy*v, gy*u-gx*v, 2*w*(row[x]-window[x])
			h00, h01, h02, h03, h11 = h00+gx*gx, h01+gx*gy, h02+gx*zoom, h03+gx*turn, h11+gy*gy
			h12, h13, h22, h23, h33 = h12+gy*zoom, h13+gy*turn, h22+zoom*zoom, h23+zoom*turn, h33+turn*turn
			b0, b1, b2, b3 = b0+gx*r, b1+gy*r, b2+zoom*r, b3+turn*r
		}
	}
	// The system is nearly diagonal, so a few Gauss-Seidel sweeps solve it.
	var d0, d1, d2, d3 float32
	for range 4 {
		d0 = (b0 - h01*d1 - h02*d2 - h03*d3) / (h00 + 1)
		d1 = (b1 - h01*d0 - h12*d2 - h13*d3) / (h11 + 1)
		d2 = (b2 - h02*d0 - h12*d1 - h23*d3) / (h22 + 100)
		d3 = (b3 - h03*d0 - h13*d1 - h23*d2) / (h33 + 100)
	}
	limit := func(d float32, bound float64) float64 { return min(max(damping*float64(d), -bound), bound) }
	return pose{limit(d0, 1), limit(d1, 1), 1 + limit(d2, 0.06), limit(d3, 0.06)}
}

// align improves a pose within a patch, by the robust error or the plain one. It gives up on an error that stays above hopeless.
func (f *fitter) align(t *eigen.Target, patch edges.Picture, start pose, robust bool, hopeless float64) fit {
	const settled = 0.002
	best := f.evaluate(t, patch, start, robust)
	for i := range maxSteps {
		next := f.evaluate(t, patch, best.then(f.step(robust)), robust)
		if !(next.robust < best.robust) {
			return f.evaluate(t, patch, best.pose, robust)
		}
		gain := best.robust - next.robust
		if best = next; gain < settled || best.robust-gain*float64(maxSteps-1-i) > hopeless {
			break
		}
	}
	return best
}
