package eigen

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/mgvision/mgvision/internal/compute"
)

// trials are a bounded random choice of pictures, each matched against every label but its own. The bound keeps
// training time in proportion to the number of labels.
type trials struct {
	chosen   []trial
	capacity int
	seen     int
	random   *rand.Rand
}

type trial struct {
	sample
	own    candidate // when held out of its label; the error is NaN for a label's only picture, and the label -1 for none
	rivals ranking
}

func newTrials(pictureBytes int) trials {
	const bytes, maximum = 64 << 20, 500
	return trials{capacity: min(bytes/pictureBytes, maximum), random: rand.New(rand.NewPCG(1, 1))}
}

// noLabel is the own candidate of a picture that shows no label.
var noLabel = candidate{label: -1, error: math.Inf(1)}

// enter offers a picture. Those that are chosen stay in their order.
func (t *trials) enter(s sample, own candidate) {
	if t.seen++; len(t.chosen) == t.capacity {
		at := t.random.IntN(t.seen)
		if at >= t.capacity {
			return
		}
		t.chosen = append(t.chosen[:at], t.chosen[at+1:]...)
	}
	t.chosen = append(t.chosen, trial{s, own, newRanking()})
}

func (t *trials) run(m *Matcher) error {
	if err := m.reserve(1); err != nil {
		return err
	}
	device := m.shrinker.device
	for i := range t.chosen {
		entry := &t.chosen[i]
		device.Upload(m.parts[0].picture, compute.AsBytes(entry.picture))
		if err := cmp.Or(m.project(1), device.Wait()); err != nil {
			return err
		}
		entry.rivals = m.rank(0, entry.own.label)
		for place, c := range entry.rivals.taken() {
			entry.rivals[place].likeness = m.comparer.compare(entry.edges, m.model.Labels[c.label].outline.edges)
		}
	}
	return nil
}

// taken returns the label that a model gives the picture, or -1.
func (t *trial) taken(model *Model) int {
	all := t.rivals
	all.enter(t.own)
	place := model.choose(&all, func(c candidate) likeness { return c.likeness })
	if place < 0 {
		return -1
	}
	return all[place].label
}
