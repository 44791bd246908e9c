package stabilize

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// tuning weighs, beside 1 for the output's squared acceleration, its squared speed, the squared correction, and
// the square of a shift's excess over a soft bound.
type tuning struct {
	shift, turn, rest, speed, excess float64
	bound                            float64 // a share of the margin
	share                            float64 // of the margin, for all but the shift
	beyond, memory                   float64 // the frames that are predicted, and those in the running mean of the motion
}

// These were tuned on hand-held clips at 30 frames a second, for no look-ahead and for one of farSight frames.
var (
	blind      = tuning{0.003, 0.1, 0.3, 0.3, 0.1, 0.7, 0.5, 2, 4}
	farSighted = tuning{1e-5, 0.01, 0.03, 0.003, 0.1, 0.9, 0.9, 5, 15}
)

const (
	farSight = 15
	// decay is what is left after a frame of the motion's difference from its running mean.
	decay = 0.8
)

func tuningFor(lookahead int) tuning {
	far := math.Sqrt(min(float64(lookahead)/farSight, 1))
	mix := func(a, b float64) float64 { return a * math.Pow(b/a, far) }
	a, b := blind, farSighted
	return tuning{
		mix(a.shift, b.shift), mix(a.turn, b.turn), mix(a.rest, b.rest), mix(a.speed, b.speed), mix(a.excess, b.excess),
		mix(a.bound, b.bound), mix(a.share, b.share), mix(a.beyond, b.beyond), mix(a.memory, b.memory),
	}
}

// planner chooses each frame's correction, which leads from a place in the output to one in the input. It plans
// the smoothest path over the frames that it knows, and takes the first step.
type planner struct {
	correction homography // of the last frame, before squash
	speed      params     // the output's motion into that frame
	known      int        // frames of this shot so far

	motions, band, right, sides []float64
	paths                       [len(params{})][]float64
	room                        [][2][2]float64 // for each frame and axis, the least and the greatest shift
}

// next returns the correction of the first step.
func (p *planner) next(steps []step, v view, t tuning) homography {
	if !steps[0].continues {
		p.correction, p.speed, p.known = identity, params{}, 0
	}
	count := 1
	for count < len(steps) && steps[count].continues {
		count++
	}
	var planned params
	before, last := p.correction.params(), steps[count-1]
	// As seen in the output, the first motion adds to the correction exactly. The later ones do nearly.
	first := product(p.correction.inverse(), steps[0].motion.homography(), p.correction).params()
	for k := len(planned) - 1; k >= 0; k-- { // the shifts get the room that the others leave
		p.motions = append(p.motions[:0], first[k])
		for _, s := range steps[1:count] {
			p.motions = append(p.motions, s.motion[k])
		}
		for i := 1.0; i < t.beyond+0.5; i++ {
			p.motions = append(p.motions, last.mean[k]+math.Pow(decay, i)*(last.motion[k]-last.mean[k]))
		}
		if k == shiftY {
			p.findRoom(v, t)
		}
		p.solve(k, before[k], t)
		planned[k] = first[k] - (p.paths[k][0] - before[k])
	}
	w := product(steps[0].motion.homography(), p.correction, planned.homography().inverse())
	if !plausible(w) {
		w = identity
	}
	shown := v.squash(w, t.share)
	clip := v.clip(shown)
	w = product(clip, w)
	p.correction, p.speed, p.known = w, product(w.inverse(), steps[0].motion.homography(), p.correction).params(), p.known+1
	return product(clip, shown)
}

func (p *planner) findRoom(v view, t tuning) {
	p.room = p.room[:0]
	for i := range p.motions {
		var others params
		for k := turn; k < len(others); k++ {
			others[k] = p.paths[k][i]
		}
		var room [2][2]float64
		low, high := v.bounds(v.squash(others.homography(), t.share))
		for axis := range room {
			left, right := -v.frame[axis]-low[axis], v.frame[axis]-high[axis]
			spare := (1 - t.bound) * (right - left) / 2
			room[axis] = [2]float64{left + spare, right - spare}
		}
		p.room = append(p.room, room)
	}
}

func zeros(list []float64, n int) []float64 { return append(list[:0], make([]float64, n)...) }

// solve finds the path c of one param that minimizes the cost. The output moves by motions[i] − (c[i] − c[i−1]).
func (p *planner) solve(k int, before float64, t tuning) {
	const activeSetRounds = 12
	n, m, speed, weight := len(p.motions), p.motions, p.speed[k], [...]float64{t.shift, t.shift, t.turn, t.rest}[min(k, zoom)]
	p.sides, p.paths[k] = zeros(p.sides, n), zeros(p.paths[k], n)
	for range activeSetRounds {
		p.band, p.right = zeros(p.band, 3*n), zeros(p.right, n)
		for i := range n {
			p.add(weight, 0, i, before, 1)
			if p.sides[i] != 0 {
				p.add(t.excess, p.room[i][k][int(p.sides[i]+1)/2], i, before, 1)
			}
			if p.known+i >= 1 {
				p.add(t.speed, m[i], i, before, 1, -1)
			}
			if p.known+i >= 2 && i == 0 {
				p.add(1, m[0]-speed, i, before, 1, -1)
			} else if p.known+i >= 2 {
				p.add(1, m[i]-m[i-1], i, before, 1, -2, 1)
			}
		}
		var factors mat.BandCholesky
		if !factors.Factorize(mat.NewSymBandDense(n, 2, p.band)) || factors.SolveVecTo(mat.NewVecDense(n, p.paths[k]), mat.NewVecDense(n, p.right)) != nil || k > shiftY {
			return
		}
		settled := true
		for i, c := range p.paths[k] {
			side := 0.0
			if room := p.room[i][k]; c < room[0] || c > room[1] {
				side = math.Copysign(1, c-room[0])
			}
			p.sides[i], settled = side, settled && side == p.sides[i]
		}
		if settled {
			return
		}
	}
}

// add puts weight·(Σ factors[j]·c[i−j] − target)² into the normal equations, where c[−1] is before.
func (p *planner) add(weight, target float64, i int, before float64, factors ...float64) {
	if len(factors) > i+1 {
		target, factors = target-factors[i+1]*before, factors[:i+1]
	}
	for j, a := range factors {
		p.right[i-j] += weight * a * target
		for k, b := range factors[:j+1] {
			p.band[3*(i-j)+j-k] += weight * a * b
		}
	}
}
