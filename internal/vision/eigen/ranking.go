package eigen

import "math"

// cohort is how many runners-up a match must stand out from.
const cohort = 4

// ranking is the least errors so far, in rising order, with infinity in the places still free.
type ranking [1 + cohort]float64

func newRanking() (r ranking) {
	for i := range r {
		r[i] = math.Inf(1)
	}
	return r
}

// enter reports whether the error is the least so far.
func (r *ranking) enter(e float64) (first bool) {
	first = e < r[0]
	for i, held := range r {
		if e < held {
			r[i], e = e, held
		}
	}
	return first
}

func mean(values []float64) (mean float64) {
	for _, value := range values {
		mean += value / float64(len(values))
	}
	return mean
}

// accepts reports whether the best label's error is a match by the model's own limits. A stranger is
// about as close to several labels, so a large error must also be well below the runners-up's.
func (m *Model) accepts(l *Label, e float64, runnersUp []float64) bool {
	return e <= l.Threshold && (m.ratio == 0 || e <= minThreshold || e <= m.ratio*mean(runnersUp))
}
