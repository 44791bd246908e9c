package denoise

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

// ranker finds order statistics of blocks without allocating. Other threads wait meanwhile, so it selects
// where it could sort.
type ranker struct{ values []float32 }

// quantile returns the value that has that share of the blocks below it, or 0 if there are none.
func (r *ranker) quantile(s blockSet, share float64, of func(*compute.BlockStats) float64) float64 {
	if len(s) == 0 {
		return 0
	}
	r.values = r.values[:0]
	for i := range s {
		r.values = append(r.values, float32(of(&s[i])))
	}
	return float64(nthSmallest(r.values, int(share*float64(len(s)-1)+0.5)))
}

// lowest moves that share of the blocks to the front, those with the least of something, and returns them.
func (r *ranker) lowest(s blockSet, share float64, of func(*compute.BlockStats) float64) blockSet {
	limit, front := float32(r.quantile(s, share, of)), 0
	count := int(math.Ceil(share * float64(len(s))))
	for _, ties := range [...]bool{false, true} {
		for i := front; i < len(s) && front < count; i++ {
			if value := float32(of(&s[i])); value < limit || ties && value == limit {
				s[front], s[i] = s[i], s[front]
				front++
			}
		}
	}
	return s[:front]
}

// byBrightness fills bins, whose number is a power of two, with equal shares of the blocks, the darkest first.
func (r *ranker) byBrightness(s blockSet, bins []blockSet) {
	if len(bins) == 1 {
		bins[0] = s
		return
	}
	dark := r.lowest(s, 0.5, brightness)
	r.byBrightness(dark, bins[:len(bins)/2])
	r.byBrightness(s[len(dark):], bins[len(bins)/2:])
}

// percentile is a share of the blocks, and the power that each band of white noise of variance 1 has there.
type percentile struct {
	share float64
	noise bands
}

var (
	p15 = percentile{0.15, bands{0.557, 0.664, 0.749}}
	p50 = percentile{0.5, bands{0.934, 0.963, 0.980}}
)

// power returns the power in one band of the noise that would have the blocks' percentile.
func (r *ranker) power(s blockSet, p percentile, band int) float64 {
	return r.quantile(s, p.share, func(b *compute.BlockStats) float64 { return float64(b.Power[band] + b.Change[band]/2) })/p.noise[band] + tiny
}

func (r *ranker) powers(s blockSet, p percentile) bands {
	return bands{r.power(s, p, lowBand), r.power(s, p, middleBand), r.power(s, p, highBand)}
}

// nthSmallest is Hoare's selection, with Lomuto's partition in a form that has no branch to mispredict.
func nthSmallest(values []float32, n int) float32 {
	for len(values) > 1 {
		a, b, c := values[0], values[len(values)/2], values[len(values)-1]
		pivot := max(min(a, b), min(max(a, b), c))
		below := partition(values, pivot)
		if below == 0 { // take all that equal the pivot
			if below = partition(values, math.Nextafter32(pivot, float32(math.Inf(1)))); n < below || below == 0 {
				return pivot
			}
		}
		if n < below {
			values = values[:below]
		} else {
			values, n = values[below:], n-below
		}
	}
	return values[0]
}

// partition moves the values below the pivot to the front, and counts them.
func partition(values []float32, pivot float32) (below int) {
	for i, value := range values {
		values[i], values[below] = values[below], value
		step := 0
		if value < pivot {
			step = 1
		}
		below += step
	}
	return below
}
