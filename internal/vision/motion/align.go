package motion

import (
	"math/bits"

	"github.com/mgvision/mgvision/internal/vision/flow"
)

// chooseProbes takes the sample with the steepest slope from each block of the background.
func (b *background) chooseProbes() {
	const side = 8
	b.probes = b.probes[:0]
	for top := 1; top < b.Height-1; top += side {
		for left := 1; left < b.Width-1; left += side {
			best, steepest := -1, float32(0)
			for y := top; y < min(top+side, b.Height-1); y += 3 {
				for i := y*b.Width + left; i < y*b.Width+min(left+side, b.Width-1); i += 2 {
					if g := b.slope(i); g.dot(g) > steepest && b.weight[i-b.Width-1] > 0 && b.weight[i+b.Width+1] > 0 {
						best, steepest = i, g.dot(g)
					}
				}
			}
			if best >= 0 {
				b.probes = append(b.probes, best)
			}
		}
	}
}

func (b *background) slope(i int) vec {
	return vec{(b.mean[i+1] - b.mean[i-1]) / 2, (b.mean[i+b.Width] - b.mean[i-b.Width]) / 2}
}

// align finds where the background lies in a frame, and reports whether it has. The camera's motion alone would
// drift, and errs where a mover fills the frame, so it only gives a start, as do the last place and the first.
func (b *background) align(p *flow.Picture, camera transform, objects []cell) bool {
	const sure, doubtful = 0.7, 0.45 // of the probes agree
	best, score := camera.after(b.toFrame), float32(-1)
	if !b.isTextured() {
		b.toFrame = best
		return true
	}
	try := func(start transform) {
		refined, agreement := b.improve(p, start, objects, 1)
		if start != identity || refined.reach(b.Size) > minShake {
			refined, _ = b.improve(p, refined, objects, 1)
			refined, agreement = b.improve(p, refined, objects, 1)
		}
		if agreement > score {
			best, score = refined, agreement
		}
	}
	if try(best); score < sure && camera != identity {
		try(b.toFrame)
	}
	if score < sure && b.toFrame != identity {
		try(identity)
	}
	if score < doubtful {
		try(b.scan(p, objects))
	}
	if score < doubtful {
		best = camera.after(b.toFrame)
	}
	if b.toFrame = best; best.reach(b.Size) <= minShake {
		b.toFrame = identity
	}
	return score >= doubtful
}

// isTextured reports whether there is texture all over the background. Otherwise what there is may be one object.
func (b *background) isTextured() bool {
	const minParts = 6 // of 4×4
	parts := uint16(0)
	for _, i := range b.probes {
		if g := b.slope(i); g.dot(g) > 1.5*b.noise {
			parts |= 1 << (i/b.Width*4/b.Height*4 + i%b.Width*4/b.Width)
		}
	}
	return b.noise > 0 && bits.OnesCount16(parts) >= minParts
}

// scan returns the best of a coarse grid of shifts.
func (b *background) scan(p *flow.Picture, objects []cell) (best transform) {
	const reach, step, sparseness = 10, 2, 5
	score := float32(-1)
	for y := -reach; y <= reach; y += step {
		for x := -reach; x <= reach; x += step {
			t := transform{vec{float32(x), float32(y)}, identity.x, identity.y}
			if _, agreement := b.improve(p, t, objects, sparseness); agreement > score {
				best, score = t, agreement
			}
		}
	}
	return best
}

// minShake is the samples by which the background must be off before the frame is warped onto it.
const minShake = 0.15

// improve takes a step of Lucas and Kanade's method on a shift, a turn and a zoom. It also returns the share of the probes that agreed
// before it, of which it takes every nth.
func (b *background) improve(p *flow.Picture, t transform, objects []cell, nth int) (better transform, agreement float32) {
	var system [4][5]float32
	center, radius := whole(b.Size).center(), float32(b.Width)/2
	total := float32(1)
	agreement = total // a blank scene agrees
	for n := 0; n < len(b.probes); n += nth {
		i := b.probes[n]
		place := b.place(i)
		at := t.apply(place)
		value, inside := sample(p.Values, b.Size, at)
		if !inside || b.isCovered(at, objects) {
			continue
		}
		g, miss, arm := b.slope(i), b.mean[i]-b.gain*value, place.minus(center).times(1/radius)
		scale := 0.25*g.dot(g) + 4*b.noise + 1e-3 // half a sample
		fit := scale / (scale + miss*miss)
		worth := g.dot(g) / (g.dot(g) + 4*(b.noise+b.variance[i]) + 1e-3)
		agreement, total = agreement+worth*fit, total+worth
		row, weight := [5]float32{g.x, g.y, g.dot(arm), arm.cross(g), miss}, fit/(scale+b.variance[i])
		for k := range system {
			for j := k; j < len(row); j++ {
				system[k][j] += weight * row[k] * row[j]
			}
		}
	}
	step := solve(system)
	zoom, turn := step[2]/radius, step[3]/radius
	change := transform{x: vec{1 + zoom, turn}, y: vec{-turn, 1 + zoom}}
	change.shift = center.plus(vec{step[0], step[1]}).minus(change.turn(center))
	return t.after(change), agreement / total
}

// solve takes the upper half of a symmetric system, with its right-hand side. Damping holds what no probe decides.
func solve(m [4][5]float32) (x [4]float32) {
	const damping = 10
	for k := range m {
		m[k][k] += damping
	}
	for k := range m {
		for i := k + 1; i < len(m); i++ {
			for j := i; j < len(m[i]); j++ {
				m[i][j] -= m[k][i] * m[k][j] / m[k][k]
			}
		}
	}
	for k := len(m) - 1; k >= 0; k-- {
		x[k] = m[k][4]
		for j := k + 1; j < len(m); j++ {
			x[k] -= m[k][j] * x[j]
		}
		x[k] /= m[k][k]
	}
	return x
}
