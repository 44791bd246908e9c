package eigen

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
)

// trials are a bounded random choice of the training pictures, each matched against every other label.
// The bound keeps training time in proportion to the number of labels.
type trials struct {
	chosen   []trial
	capacity int
	seen     int
	random   *rand.Rand
	spreads  []float64 // by label: the held-out error that nine in ten of its pictures stay within
}

type trial struct {
	picture []int16
	label   int
	own     float64 // its error when held out of its label; NaN for a label's only picture
	rival   string  // the best other label
	rivals  ranking // their errors
}

func newTrials(pictureBytes int) trials {
	const bytes, maximum = 64 << 20, 500
	return trials{capacity: min(bytes/pictureBytes, maximum), random: rand.New(rand.NewPCG(1, 1))}
}

// quantile returns the value that a share of the sorted values lie below, or 0 if there are none.
func quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[int(share*float64(len(values)))]
}

func (t *trials) enter(label int, samples []sample, heldOut []float64) {
	t.spreads = append(t.spreads, quantile(heldOut, 0.9))
	for i, s := range samples {
		entry := trial{picture: s.picture, label: label, own: math.NaN(), rivals: newRanking()}
		if heldOut != nil {
			entry.own = heldOut[i]
		}
		if t.seen++; len(t.chosen) < t.capacity {
			t.chosen = append(t.chosen, entry)
		} else if at := t.random.IntN(t.seen); at < t.capacity {
			t.chosen[at] = entry
		}
	}
}

func (t *trials) run(model *Model, device compute.Device) error {
	m, err := NewMatcher(model, device)
	if err != nil {
		return err
	}
	defer m.Close()
	if err := m.reserve(1); err != nil {
		return err
	}
	for i := range t.chosen {
		entry := &t.chosen[i]
		device.Upload(m.pictures[0], compute.AsBytes(entry.picture))
		if err := cmp.Or(m.project(1), device.Wait()); err != nil {
			return err
		}
		m.eachError(0, func(l *Label, e float64, _ []float64) {
			if l != &model.Labels[entry.label] && entry.rivals.enter(e) {
				entry.rival = l.Name
			}
		})
	}
	return nil
}

// The bounds of a threshold. The least leaves room for scaling and coding; unrelated pictures have
// errors of 1 to 2.
const minThreshold, maxThreshold = 0.08, 0.6

// calibrate sets the limits of a match. A picture of one label is a stranger to the others, so their
// errors show what strangers score, and how little their best label stands out from the next ones. That
// says nothing where labels are few or unlike, so a threshold is also bound by the label's own spread.
func (t *trials) calibrate(x *index) {
	var errors, ratios []float64
	for _, entry := range t.chosen {
		if e := entry.rivals[0]; e > minThreshold && !math.IsInf(e, 1) { // else the two labels are variants of one picture
			errors, ratios = append(errors, e), append(ratios, e/mean(entry.rivals[1:]))
		}
	}
	strangers := min(cmp.Or(quantile(errors, 0.2), maxThreshold), maxThreshold)
	for label, spread := range t.spreads {
		x.Labels[label].Threshold = min(strangers, minThreshold+2*spread)
	}
	x.Ratio = quantile(ratios, 0.03) // 0 if there are too few labels
}

// Report says how a model does on training pictures that were held out of their label's eigenspace.
type Report struct {
	Pictures   int // that were tried: up to 500, from the labels that have more than one
	Nearest    int // of those, whose own label was the best
	Accepted   int // and also within its threshold
	Confusions []Confusion
}

// Confusion is a label and the one that comes closest to taking its pictures. A report has the worst first.
type Confusion struct {
	Label, With string
	Mistakes    int     // pictures of Label that were taken for With
	Margin      float64 // the least by which With's error was above Label's
}

func (t *trials) report(model *Model) Report {
	var r Report
	places := map[[2]string]int{}
	for _, entry := range t.chosen {
		label, own := &model.Labels[entry.label], entry.own
		if math.IsNaN(own) {
			own = 0
		} else if r.Pictures++; own < entry.rivals[0] {
			r.Nearest++
			if model.accepts(label, own, entry.rivals[:cohort]) {
				r.Accepted++
			}
		}
		if entry.rival == "" {
			continue
		}
		pair := [2]string{label.Name, entry.rival}
		if _, listed := places[pair]; !listed {
			places[pair], r.Confusions = len(r.Confusions), append(r.Confusions, Confusion{pair[0], pair[1], 0, math.Inf(1)})
		}
		c := &r.Confusions[places[pair]]
		if c.Margin = min(c.Margin, entry.rivals[0]-own); entry.rivals[0] <= own {
			c.Mistakes++
		}
	}
	return r
}
