package eigen

import (
	"cmp"
	"math"
	"slices"
)

// Report says how a model does on training pictures that were held out of their label's eigenspace.
type Report struct {
	Pictures   int // that were tried: up to 500, from the labels that have more than one
	Nearest    int // of those, whose own label was the best
	Accepted   int // and also a match
	Confusions []Confusion
	Rates      []Rates // of every label that is searched for or has a background, and of an only one
}

// Confusion is a label and the one that comes closest to taking its pictures. A report has the worst first.
type Confusion struct {
	Label, With string
	Mistakes    int     // pictures of Label that were taken for With
	Margin      float64 // the least by which With's error was above Label's
}

// Rates say how often a label was found in pictures that set neither its eigenspace nor, for False, its limits.
type Rates struct {
	Label          string
	Logo           bool // the pictures with it were composed over clutter
	With, Found    int
	Without, False int
	Closest        string // of the background; empty if the pictures without it were clutter
}

// report leaves the draft calibrated with all the evidence.
func (e *evidence) report(draft *Model) (r Report) {
	rates := e.falseRates(draft)
	e.calibrate(draft, e.background.chosen)
	places := map[[2]string]int{}
	for _, t := range e.own.chosen {
		own := t.own.error
		if math.IsNaN(own) {
			own = 0
		} else {
			r.Pictures++
			rates[t.own.label].With++
			matched := t.taken(draft) == t.own.label
			if matched || own < t.rivals[0].error {
				r.Nearest++
			}
			if matched {
				r.Accepted++
				rates[t.own.label].Found++
			}
		}
		if len(t.rivals.taken()) == 0 {
			continue
		}
		pair := [2]string{draft.Labels[t.own.label].Name, draft.Labels[t.rivals[0].label].Name}
		if _, listed := places[pair]; !listed {
			places[pair], r.Confusions = len(r.Confusions), append(r.Confusions, Confusion{pair[0], pair[1], 0, math.Inf(1)})
		}
		c := &r.Confusions[places[pair]]
		if c.Margin = min(c.Margin, t.rivals[0].error-own); t.rivals[0].error <= own {
			c.Mistakes++
		}
	}
	slices.SortStableFunc(r.Confusions, func(a, b Confusion) int { return cmp.Or(b.Mistakes-a.Mistakes, cmp.Compare(a.Margin, b.Margin)) })
	if len(rates) == 1 || len(e.background.chosen) > 0 {
		r.Rates = rates
	}
	return r
}

// falseRates judges each half of the background, or else of the clutter, by the limits that the other half gives.
func (e *evidence) falseRates(draft *Model) []Rates {
	rates, closest := make([]Rates, len(draft.Labels)), slices.Repeat([]float64{math.Inf(1)}, len(draft.Labels))
	tried, rest := e.background.chosen, *e
	if len(tried) == 0 {
		tried, rest.clutter.chosen = e.clutter.chosen, nil
	}
	halves := [2][]trial{tried[:len(tried)/2], tried[len(tried)/2:]}
	for i, half := range halves {
		rest.calibrate(draft, halves[1-i])
		for _, t := range half {
			if label := t.taken(draft); label >= 0 {
				rates[label].False++
			}
			for _, c := range t.rivals.taken() {
				if c.error < closest[c.label] {
					closest[c.label], rates[c.label].Closest = c.error, t.name
				}
			}
		}
	}
	for i := range rates {
		rates[i].Label, rates[i].Without = draft.Labels[i].Name, len(tried)
		rates[i].Closest = cmp.Or(rates[i].Closest, tried[0].name)
	}
	return rates
}
