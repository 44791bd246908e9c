package main

import (
	"fmt"
	"slices"

	"github.com/mgvision/mgvision/pipelines"
)

// shownConfusions is the most pairs of labels that the report lists.
const shownConfusions = 5

func share(n, of int) string { return fmt.Sprintf("%d (%.1f%%)", n, 100*float64(n)/float64(of)) }

func confusionReport(r pipelines.TrainResult) string {
	text := "held out  none; that takes a label with two pictures\n"
	if r.HeldOut > 0 {
		text = fmt.Sprintf("held out  of %d pictures, %s are nearest to their own label and %s are recognized\n",
			r.HeldOut, share(r.Nearest, r.HeldOut), share(r.Accepted, r.HeldOut))
	}
	listed := map[[2]string]bool{}
	for _, c := range r.Confusions {
		switch {
		case len(listed) == shownConfusions || c.Mistakes == 0 && listed[[2]string{c.With, c.Label}]:
			continue
		case c.Mistakes > 0:
			text += fmt.Sprintf("confused  %s of %q taken for %q\n", count(c.Mistakes, "picture"), c.Label, c.With)
		default:
			text += fmt.Sprintf("closest   %q to %q, with a margin of %.3f\n", c.Label, c.With, c.Margin)
		}
		listed[[2]string{c.Label, c.With}] = true
	}
	return text
}

func ratesReport(rates []pipelines.Rates) (text string) {
	for _, r := range rates {
		switch {
		case r.With == 0:
			text += fmt.Sprintf("found     %q: not measured; that takes two pictures\n", r.Label)
		case r.Logo:
			text += fmt.Sprintf("found     %q in %s of %s of it on synthetic clutter, 40 to 100%% opaque\n", r.Label, share(r.Found, r.With), count(r.With, "picture"))
		default:
			text += fmt.Sprintf("found     %q in %s of %s\n", r.Label, share(r.Found, r.With), count(r.With, "held-out picture"))
		}
		if r.Closest == "" {
			text += fmt.Sprintf("false     %q in %s of %s of synthetic clutter\n", r.Label, share(r.False, r.Without), count(r.Without, "picture"))
		} else {
			text += fmt.Sprintf("false     %q in %s of %s; most like it is %s\n", r.Label, share(r.False, r.Without), count(r.Without, "background picture"), r.Closest)
		}
	}
	if slices.ContainsFunc(rates, func(r pipelines.Rates) bool { return r.Closest == "" }) {
		text += "          your own footage may hold closer look-alikes; --background measures that, and refuses them\n"
	}
	return text
}
