package stabilize

import "math"

// homography maps places in square pixels from the frame's center, over a frame's radius.
type homography [3][3]float64

var identity = homography{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}

func shift(x, y float64) homography   { return homography{{1, 0, x}, {0, 1, y}, {0, 0, 1}} }
func scaling(x, y float64) homography { return homography{{x, 0, 0}, {0, y, 0}, {0, 0, 1}} }

// product returns the map that applies the last factor first.
func product(factors ...homography) homography {
	a := factors[0]
	for _, b := range factors[1:] {
		var c homography
		for i := range 9 {
			c[i/3][i%3] = a[i/3][0]*b[0][i%3] + a[i/3][1]*b[1][i%3] + a[i/3][2]*b[2][i%3]
		}
		a = c
	}
	return a.normalized()
}

func (h homography) normalized() homography {
	for i := range 9 {
		h[i/3][i%3] /= h[2][2] // which changes last
	}
	return h
}

func (h homography) inverse() (adjugate homography) {
	for i := range 9 {
		r, c := i/3, i%3
		adjugate[c][r] = h[(r+1)%3][(c+1)%3]*h[(r+2)%3][(c+2)%3] - h[(r+1)%3][(c+2)%3]*h[(r+2)%3][(c+1)%3]
	}
	return adjugate.normalized()
}

func (h *homography) apply(x, y float64) (float64, float64) {
	depth := h[2][0]*x + h[2][1]*y + h[2][2]
	return (h[0][0]*x + h[0][1]*y + h[0][2]) / depth, (h[1][0]*x + h[1][1]*y + h[1][2]) / depth
}

// params are how a homography differs from the identity. The first four make a similarity.
type params [8]float64

const (
	shiftX = iota
	shiftY
	turn
	zoom
	stretch
	shear
	tiltX
	tiltY
)

func (p params) homography() homography {
	return homography{
		{1 + p[zoom] + p[stretch], p[shear] - p[turn], p[shiftX]},
		{p[shear] + p[turn], 1 + p[zoom] - p[stretch], p[shiftY]},
		{p[tiltX], p[tiltY], 1},
	}
}

func (h homography) params() params {
	return params{h[0][2], h[1][2], (h[1][0] - h[0][1]) / 2, (h[0][0]+h[1][1])/2 - 1, (h[0][0] - h[1][1]) / 2, (h[0][1] + h[1][0]) / 2, h[2][0], h[2][1]}
}

// rigid returns the shift and the turn alone.
func (h homography) rigid() homography {
	p := h.params()
	clear(p[zoom:])
	return p.homography()
}

func (p params) times(factor float64) params {
	for i := range p {
		p[i] *= factor
	}
	return p
}

// view is the part of a frame that is shown, as half its sides.
type view struct{ frame, shown [2]float64 }

func (v view) margin(axis int) float64 { return v.frame[axis] - v.shown[axis] }

// bounds returns the least and the greatest place of the shown corners, on each axis.
func (v view) bounds(w homography) (low, high [2]float64) {
	low, high = [2]float64{math.Inf(1), math.Inf(1)}, [2]float64{math.Inf(-1), math.Inf(-1)}
	for _, corner := range [4][2]float64{{-1, -1}, {1, -1}, {-1, 1}, {1, 1}} {
		x, y := w.apply(corner[0]*v.shown[0], corner[1]*v.shown[1])
		low, high = [2]float64{min(low[0], x), min(low[1], y)}, [2]float64{max(high[0], x), max(high[1], y)}
	}
	return low, high
}

// squash softly limits all of a correction but its shift to a share of the margin.
func (v view) squash(w homography, share float64) homography {
	p, used := w.params(), 1e-9
	p[shiftX], p[shiftY] = 0, 0
	low, high := v.bounds(p.homography())
	for axis := range 2 {
		used = max(used, math.Abs(high[axis]-v.shown[axis])/(v.margin(axis)+1e-12), math.Abs(low[axis]+v.shown[axis])/(v.margin(axis)+1e-12))
	}
	p = p.times(share * math.Tanh(used/share) / used)
	p[shiftX], p[shiftY] = w[0][2], w[1][2]
	return p.homography()
}

// clip returns the least shift after which a correction shows nothing beyond the frame.
func (v view) clip(w homography) homography {
	low, high := v.bounds(w)
	by := func(axis int) float64 { return max(-v.frame[axis]-low[axis], 0) + min(v.frame[axis]-high[axis], 0) }
	return shift(by(0), by(1))
}
