package stabilize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// match is a place, where the flow takes it, and how sure that is.
type match struct{ x, y, toX, toY, weight float64 }

// fitter finds the homography that most of a picture follows. It holds only scratch memory.
type fitter struct {
	matches []match
	misses  []float64
}

// fit reweights a least-squares fit of that many params, of which the first rounds take only a similarity's. precision
// is the scatter of good matches.
func (f *fitter) fit(start homography, count int, precision float64) homography {
	const rounds, similarityRounds = 6, 1
	h := start
	for round := range rounds {
		n := count
		if round < similarityRounds {
			n = min(n, zoom+1)
		}
		h = f.solve(h, n, max(1.5*1.5*f.medianMiss(&h), precision*precision))
	}
	return h
}

// medianMiss fills in the squared misses, and returns their weighted median.
func (f *fitter) medianMiss(h *homography) float64 {
	// Bins of a quarter of an octave are fine enough, and need no sorting.
	const binsPerOctave, minMiss = 4, 1e-12
	var bins [48 * binsPerOctave]float64
	f.misses = f.misses[:0]
	total := 0.0
	for _, m := range f.matches {
		x, y := h.apply(m.x, m.y)
		miss := (m.toX-x)*(m.toX-x) + (m.toY-y)*(m.toY-y)
		bin := int(math.Float64bits(miss+minMiss)>>50) - int(math.Float64bits(minMiss)>>50) // the exponent, and two bits
		f.misses, total, bins[min(bin, len(bins)-1)] = append(f.misses, miss), total+m.weight, bins[min(bin, len(bins)-1)]+m.weight
	}
	bin := 0
	for below := bins[0]; below < total/2 && bin+1 < len(bins); below += bins[bin] {
		bin++
	}
	return minMiss * math.Exp2((float64(bin)+0.5)/binsPerOctave)
}

// solve weighs the matches after Geman and McClure. What they say nothing about stays as it is, or at 0 beyond a similarity.
func (f *fitter) solve(h homography, n int, variance float64) homography {
	const ridge = 1e-5
	var normal [8][8]float64
	var right params
	total := 1e-12
	for i, m := range f.matches {
		w := variance / (variance + f.misses[i])
		w *= w * m.weight
		across := params{1, 0, -m.y, m.x, m.x, m.y, -m.x * m.toX, -m.y * m.toX}
		down := params{0, 1, m.x, m.y, -m.y, m.x, -m.x * m.toY, -m.y * m.toY}
		for j := range n {
			a, b := w*across[j], w*down[j]
			right[j] += a*(m.toX-m.x) + b*(m.toY-m.y)
			for k := j; k < n; k++ {
				normal[j][k] += a*across[k] + b*down[k]
			}
		}
		total += w
	}
	system, before := mat.NewSymDense(n, nil), h.params()
	for j := range n {
		if normal[j][j] += ridge * total; j <= zoom {
			right[j] += ridge * total * before[j]
		}
		for k := j; k < n; k++ {
			system.SetSym(j, k, normal[j][k])
		}
	}
	var factors mat.Cholesky
	var p params
	if !factors.Factorize(system) || factors.SolveVecTo(mat.NewVecDense(n, p[:n]), mat.NewVecDense(n, right[:n])) != nil {
		return h
	}
	return p.homography()
}

// plausible reports whether a homography can be a camera's motion from one frame to the next.
func plausible(h homography) bool {
	p := h.params()
	return !slices.ContainsFunc(p[turn:], func(x float64) bool { return !(x > -0.25 && x < 0.25) })
}
