package motion

import (
	"math"
	"math/bits"
	"slices"
)

// camera is the affine motion of the whole picture: for u and for v, a constant and the weights of x and y.
type camera [2][3]float64

func (c *camera) at(x, y float64) (u, v float64) {
	return c[0][0] + c[0][1]*x + c[0][2]*y, c[1][0] + c[1][1]*x + c[1][2]*y
}

// sample is a cell whose vector can be believed. Its place is from −1/2 to 1/2.
type sample struct{ x, y, u, v float64 }

func (c *camera) miss(s sample) float64 {
	u, v := c.at(s.x, s.y)
	return math.Sqrt((s.u-u)*(s.u-u) + (s.v-v)*(s.v-v))
}

// scatter returns the distance from the camera's motion that half of the samples stay within.
func (d *Detector) scatter(c *camera) float64 {
	d.misses = d.misses[:0]
	for i := 0; i < len(d.samples); i += 1 + len(d.samples)/256 {
		d.misses = append(d.misses, c.miss(d.samples[i]))
	}
	slices.Sort(d.misses)
	return d.misses[len(d.misses)/2]
}

// fitCamera returns the motion that most samples share, and their scatter about it. The samples that
// agree must be spread over the frame: before a blank wall, an object is all that shows any motion.
func (d *Detector) fitCamera(startU, startV, precision float64) (c camera, scatter float64) {
	const minSamples, minParts = 12, 7 // of 4×4
	if len(d.samples) < minSamples {
		return c, 0
	}
	c[0][0], c[1][0] = startU, startV
	var parts uint16
	for range 4 {
		limit := 2*d.scatter(&c) + precision
		var n, x, y, xx, yy, xy float64
		var sums [2][3]float64
		parts = 0
		for _, s := range d.samples {
			if c.miss(s) > limit {
				continue
			}
			parts |= 1 << (4*int(4*s.y+2) + int(4*s.x+2))
			n, x, y, xx, yy, xy = n+1, x+s.x, y+s.y, xx+s.x*s.x, yy+s.y*s.y, xy+s.x*s.y
			for k, w := range [...]float64{s.u, s.v} {
				sums[k] = [3]float64{sums[k][0] + w, sums[k][1] + w*s.x, sums[k][2] + w*s.y}
			}
		}
		ridge := 1e-3 * n // samples in one line say nothing about the slope across it
		xx, yy, xy = xx-x*x/n+ridge, yy-y*y/n+ridge, xy-x*y/n
		for k, sum := range sums {
			wx, wy := sum[1]-sum[0]*x/n, sum[2]-sum[0]*y/n
			c[k][1], c[k][2] = (wx*yy-wy*xy)/(xx*yy-xy*xy), (wy*xx-wx*xy)/(xx*yy-xy*xy)
			c[k][0] = (sum[0] - c[k][1]*x - c[k][2]*y) / n
		}
	}
	if scatter = d.scatter(&c); bits.OnesCount16(parts) < minParts {
		return camera{}, scatter
	}
	return c, scatter
}
