package eigen

import (
	"cmp"
	"math"
	"slices"
)

// Quantile returns the value that a share of the values lie below, or 0 if there are none.
func Quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[int(share*float64(len(values)))]
}

// The bounds of a threshold. The least leaves room for scaling and coding; unrelated pictures have
// errors of 1 to 2.
const minThreshold, maxThreshold = 0.08, 0.6

// evidence is what a model's limits are set from.
type evidence struct {
	labels              []indexLabel // with the limits that their own pictures give
	own                 trials
	clutter, background trials
}

// calibrate sets a draft's limits, with that much of the background. A picture of one label is a stranger to the others,
// so their errors show what strangers score, and how little their best label stands out from the next ones.
func (e *evidence) calibrate(draft *Model, background []trial) {
	var errors, ratios []float64
	for _, t := range e.own.chosen {
		if rival := t.rivals[0].error; rival > minThreshold && !math.IsInf(rival, 1) { // else the two labels are variants of one picture
			errors, ratios = append(errors, rival), append(ratios, t.rivals.ratio())
		}
	}
	draft.ratio = Quantile(ratios, 0.03) // 0 if there are too few labels
	strangers := min(cmp.Or(Quantile(errors, 0.2), maxThreshold), maxThreshold)
	for i, own := range e.labels {
		l := &draft.Labels[i]
		l.Threshold, l.outline.Presence, l.outline.Cosine = min(strangers, own.Threshold), own.Outline.Presence, own.Outline.Cosine
	}
	for _, t := range slices.Concat(e.own.chosen, e.clutter.chosen, background) {
		for _, c := range t.rivals.taken() {
			if o := draft.Labels[c.label].outline; c.presence >= o.Presence {
				o.Cosine = max(o.Cosine, c.cosine+strangerGap*(1-c.cosine))
			}
		}
	}
	for _, t := range slices.Concat(e.clutter.chosen, background) {
		if t.taken(draft) == t.rivals[0].label {
			e.refuse(draft, t.rivals[0])
		}
	}
}

// refuse tightens the limit that keeps a picture from a label at less cost to the label's own pictures, unless that is half of them.
func (e *evidence) refuse(draft *Model, c candidate) {
	const gap = 0.05
	l := &draft.Labels[c.label]
	threshold, presence := c.error*(1-gap), c.presence+gap
	all, byError, byPresence := 0, 0, 0
	for _, t := range e.own.chosen {
		if t.own.label != c.label {
			continue
		}
		if all++; t.own.error > threshold {
			byError++
		}
		if t.own.presence < presence || c.error <= exactError {
			byPresence++
		}
	}
	switch {
	case 2*min(byError, byPresence) > all:
	case byPresence <= byError && c.error > exactError:
		l.outline.Presence = max(l.outline.Presence, presence)
	default:
		l.Threshold = min(l.Threshold, threshold)
	}
}
