package eigen

import "math"

// cohort is how many runners-up a match must stand out from.
const cohort = 4

// candidate is how well a label fits a picture.
type candidate struct {
	label int
	error float64
	likeness
}

// ranking is the labels with the least errors so far, in rising order, with an infinite error in the places still free.
type ranking [1 + cohort]candidate

func newRanking() (r ranking) {
	for i := range r {
		r[i].error = math.Inf(1)
	}
	return r
}

func (r *ranking) enter(c candidate) {
	if c.error >= r[cohort].error {
		return
	}
	for i, held := range r {
		if c.error < held.error {
			r[i], c = c, held
		}
	}
}

// taken returns the places that are not free.
func (r *ranking) taken() []candidate {
	for i, c := range r {
		if math.IsInf(c.error, 1) {
			return r[:i]
		}
	}
	return r[:]
}

// ratio returns the least error over the mean of the others, or 0 if a place is free.
func (r *ranking) ratio() float64 {
	mean := 0.0
	for _, c := range r[1:] {
		mean += c.error / cohort
	}
	return r[0].error / (mean + 1e-12)
}

// choose returns the place of the label that is a match by the model's own limits, or -1. It asks only for the
// likenesses that it needs.
func (m *Model) choose(r *ranking, compare func(candidate) likeness) int {
	// A stranger is about as close to several labels, so a large error must also be well below the runners-up's.
	l, e := &m.Labels[r[0].label], r[0].error
	fits := e <= l.Threshold && (m.ratio == 0 || e <= minThreshold || r.ratio() <= m.ratio)
	switch {
	case fits && (l.outline == nil || l.outline.Presence == 0 || e <= exactError || compare(r[0]).presence >= l.outline.Presence):
		return 0
	case l.outline == nil:
		return -1
	}
	place, best := 0, likeness{cosine: -1}
	for i, c := range r.taken() {
		if like := compare(c); like.cosine > best.cosine {
			place, best = i, like
		}
	}
	if o := m.Labels[r[place].label].outline; best.cosine < o.Cosine || best.presence < o.Presence {
		return -1
	}
	return place
}
