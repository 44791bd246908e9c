package flow

import (
	"math"
	"slices"
)

// Camera is the affine motion of the whole picture, in pixels: for u and for v, the motion of the frame's
// center, and its change with x and with y.
type Camera [2][3]float64

// At returns the motion of a place that lies that many pixels from the center.
func (c *Camera) At(x, y float64) (u, v float64) {
	return c[0][0] + c[0][1]*x + c[0][2]*y, c[1][0] + c[1][1]*x + c[1][2]*y
}

// Rotation returns the picture's turn in degrees clockwise.
func (c *Camera) Rotation() float64 {
	return math.Atan2(c[1][1]-c[0][2], 2+c[0][1]+c[1][2]) * 180 / math.Pi
}

// Zoom returns the factor by which the picture grows.
func (c *Camera) Zoom() float64 { return math.Hypot(c[1][1]-c[0][2], 2+c[0][1]+c[1][2]) / 2 }

// cameraFitter finds the camera's motion in a stream's flow. It remembers which cells have disagreed with it,
// so that a mover stays one even when it has come to fill most of the frame.
type cameraFitter struct {
	agreement []float32 // by cell, from 0 to 1
	samples   []cameraSample
	sorted    []float32
	moved     bool // in the last frame
}

type cameraSample struct {
	x, y, u, v, weight float32
	part               uint8 // of 4×4
}

// The lengths are in samples of the solved flow. All were set on the fixed cameras and the hand-held clips of
// docs/performance.md, and on synthetic pans.
const (
	flowPrecision = 0.04 // the scatter of good vectors about the camera's motion
	relativeError = 0.03 // and its growth with that motion
	// A slight motion is the camera's only if nearly all vectors follow it. Otherwise it is the flow's spill from
	// movers, which would add up.
	maxLagging      = 0.1
	noiseConfidence = 50 // is about what noise alone gives
	stillBonus      = 2  // a camera that stood still is believed to move only if that explains twice as much
	// minParts is over how many of 4×4 parts the vectors must agree: before a blank wall, only an object shows motion.
	minParts, minPartWeight = 6, 0.04
)

func (f *cameraFitter) reset() { f.agreement, f.moved = f.agreement[:0], false }

func (f *cameraFitter) fit(t *Thumbnail) (c Camera) {
	f.collect(t)
	precision := float32(flowPrecision * t.Pitch)
	moving := Camera{{f.median(0)}, {f.median(1)}}
	moving = f.refine(moving, float32(math.Inf(1)), precision, 6)
	if slack := float64(precision); math.Hypot(moving[0][0], moving[1][0]) > slack || f.reach(t, &moving) > 2*slack {
		if c = f.refine(c, precision, precision, 1); f.reach(t, &c) > 4*slack {
			c = Camera{} // nothing stands still, and the fit has run off
		}
		stillScore, _ := f.score(&c, 2*precision)
		score, parts := f.score(&moving, 2*precision+relativeError*float32(f.reach(t, &moving)))
		if !f.moved {
			stillScore *= stillBonus
		}
		if score > stillScore && parts >= minParts {
			c = moving
		}
	} else {
		c = moving
	}
	if f.reach(t, &c) < 4*float64(precision) && f.lagging(&c) > maxLagging {
		c = Camera{}
	}
	f.moved = f.reach(t, &c) > 4*float64(precision)
	f.remember(&c, 3*precision+relativeError*float32(f.reach(t, &c)))
	return c
}

// reach returns about the most that a place in the frame moves.
func (*cameraFitter) reach(t *Thumbnail, c *Camera) float64 {
	x, y := float64(t.Frame.Width)/2, float64(t.Frame.Height)/2
	return math.Hypot(math.Abs(c[0][0])+math.Abs(c[0][1])*x+math.Abs(c[0][2])*y, math.Abs(c[1][0])+math.Abs(c[1][1])*x+math.Abs(c[1][2])*y)
}

// collect weighs the vectors. Confidence counts only up to a point, or a textured object would outvote a plainer background.
func (f *cameraFitter) collect(t *Thumbnail) {
	for len(f.agreement) < t.Area() {
		f.agreement = append(f.agreement, 1)
	}
	f.samples = f.samples[:0]
	for i, w := range t.Vectors {
		x, y := (float32(i%t.Width)+0.5)/float32(t.Width), (float32(i/t.Width)+0.5)/float32(t.Height)
		f.samples = append(f.samples, cameraSample{
			(x - 0.5) * float32(t.Frame.Width), (y - 0.5) * float32(t.Frame.Height), w[0], w[1],
			(0.01 + min(max(t.Confidence[i]-noiseConfidence, 0)/60, 1)) * (0.02 + f.agreement[i]), uint8(4*int(4*y) + int(4*x)),
		})
	}
}

// median returns that of u or v, over some of the samples that have more than half the mean weight.
func (f *cameraFitter) median(axis int) float64 {
	total := float32(0)
	for i := range f.samples {
		total += f.samples[i].weight
	}
	f.sorted = f.sorted[:0]
	for i := 0; i < len(f.samples); i += 1 + 4*min(len(f.samples)/200, 1) {
		if s := &f.samples[i]; 2*s.weight*float32(len(f.samples)) >= total {
			f.sorted = append(f.sorted, [2]float32{s.u, s.v}[axis])
		}
	}
	if len(f.sorted) == 0 {
		return 0
	}
	slices.Sort(f.sorted)
	return float64(f.sorted[len(f.sorted)/2])
}

// affine is a Camera for inner loops.
type affine struct{ u, ux, uy, v, vx, vy float32 }

func (c *Camera) affine() affine {
	return affine{float32(c[0][0]), float32(c[0][1]), float32(c[0][2]), float32(c[1][0]), float32(c[1][1]), float32(c[1][2])}
}

// miss returns the squared distance of a sample from the motion.
func (a *affine) miss(s *cameraSample) float32 {
	du, dv := s.u-a.u-a.ux*s.x-a.uy*s.y, s.v-a.v-a.vx*s.x-a.vy*s.y
	return du*du + dv*dv
}

// inlier is Geman and McClure's weight of a squared miss.
func inlier(miss, scale float32) float32 {
	w := scale * scale / (scale*scale + miss)
	return w * w
}

// refine reweights a least-squares fit, with a scale that shrinks toward the precision.
func (f *cameraFitter) refine(c Camera, scale, precision float32, rounds int) Camera {
	if scale > 1e9 {
		scale = f.typicalMiss(&c) + precision
	}
	for range rounds {
		a := c.affine()
		var n, x, y, xx, yy, xy, u, ux, uy, v, vx, vy, misses float32
		for i := range f.samples {
			s := &f.samples[i]
			miss := a.miss(s)
			w := s.weight * inlier(miss, scale)
			wx, wy := w*s.x, w*s.y
			n, x, y, xx, yy, xy, misses = n+w, x+wx, y+wy, xx+wx*s.x, yy+wy*s.y, xy+wx*s.y, misses+w*miss
			u, ux, uy, v, vx, vy = u+w*s.u, ux+wx*s.u, uy+wy*s.u, v+w*s.v, vx+wx*s.v, vy+wy*s.v
		}
		if n < 1e-6 {
			break
		}
		corner := &f.samples[0]
		ridge := 1e-3 * n * (1 + corner.x*corner.x + corner.y*corner.y) // samples in one line say nothing about the slope across it
		xx, yy, xy = xx-x*x/n+ridge, yy-y*y/n+ridge, xy-x*y/n
		for k, sum := range [2][3]float32{{u, ux, uy}, {v, vx, vy}} {
			wx, wy := sum[1]-sum[0]*x/n+ridge*float32(c[k][1]), sum[2]-sum[0]*y/n+ridge*float32(c[k][2])
			alongX, alongY := (wx*yy-wy*xy)/(xx*yy-xy*xy), (wy*xx-wx*xy)/(xx*yy-xy*xy)
			c[k] = [3]float64{float64((sum[0] - alongX*x - alongY*y) / n), float64(alongX), float64(alongY)}
		}
		if scale <= precision {
			break
		}
		scale = min(scale, max(1.5*float32(math.Sqrt(float64(misses/n))), precision))
	}
	return c
}

func (f *cameraFitter) typicalMiss(c *Camera) float32 {
	a, sum, total := c.affine(), float32(0), float32(0)
	for i := range f.samples {
		s := &f.samples[i]
		sum, total = sum+s.weight*float32(math.Sqrt(float64(a.miss(s)))), total+s.weight
	}
	return sum / total
}

// score returns the weight of the samples that agree with a motion, and over how many parts they are spread.
func (f *cameraFitter) score(c *Camera, scale float32) (sum float32, parts int) {
	a := c.affine()
	var sums [16]float32
	for i := range f.samples {
		s := &f.samples[i]
		w := s.weight * inlier(a.miss(s), 2*scale)
		sum, sums[s.part] = sum+w, sums[s.part]+w*w // so a few clear edges count for more than much noise
	}
	// Where no vector is sure, as in a pattern that repeats, all parts are weak.
	enough := min(minPartWeight*float32(len(f.samples))/16, 0.1*slices.Max(sums[:]))
	for _, part := range sums {
		if part > enough {
			parts++
		}
	}
	return sum, parts
}

// lagging returns the share of the samples that go less than half as far as the motion says.
func (f *cameraFitter) lagging(c *Camera) float32 {
	a, behind, total := c.affine(), float32(0), float32(1e-20)
	for i := range f.samples {
		s := &f.samples[i]
		u, v := a.u+a.ux*s.x+a.uy*s.y, a.v+a.vx*s.x+a.vy*s.y
		squared := u*u + v*v
		if total += s.weight * squared; 2*(s.u*u+s.v*v) < squared {
			behind += s.weight * squared
		}
	}
	return behind / total
}

func (f *cameraFitter) remember(c *Camera, scale float32) {
	a := c.affine()
	for i := range f.samples {
		f.agreement[i] += 0.5 * (inlier(a.miss(&f.samples[i]), 2*scale) - f.agreement[i])
	}
}
