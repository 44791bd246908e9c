package denoise

import (
	"cmp"
	"math"
	"slices"
)

// tracker steadies a plane's estimate from frame to frame.
type tracker struct {
	noise
	recent [5]noise // the latest estimates, the newest first
	count  int
}

// restart takes an estimate that the next will replace.
func (t *tracker) restart(n noise) { t.noise, t.recent[0], t.count = n, n, 0 }

// update follows the median of five estimates, which a key frame or a flash does not move. It settles, so
// that the strength does not pump, but a change of gain is followed within a few frames.
func (t *tracker) update(fresh noise) {
	copy(t.recent[1:], t.recent[:])
	t.recent[0], t.count = fresh, t.count+1
	var all [len(t.recent)]*noise
	known := all[:min(t.count, len(all))]
	for i := range known {
		known[i] = &t.recent[i]
	}
	slices.SortFunc(known, func(a, b *noise) int { return cmp.Compare(a.mean(), b.mean()) })
	median := known[(len(known)-1)/2]
	jump := math.Abs(math.Log((median.variance() + tiny) / (t.variance() + tiny)))
	t.towards(median, max(1/float64(t.count), 0.08+0.2*ramp(jump, 0.5, 1.2)))
}
