package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

const (
	// sizeStep is the factor from one level to the next. Training's jitter covers half of it.
	sizeStep = 1.12
	// finestLevel enlarges the frame by 1.4. Beyond that a window has more samples than the thing has pixels to tell it by.
	finestLevel = -3
	// overhang is the coarse samples by which a window may leave the region.
	overhang = 2
	// sizeRange is the factor by which the default heights pass those of the crops.
	sizeRange = 1.4
	// smallestLogo is the least default height of a logo, as a fraction of the frame's.
	smallestLogo = 0.05
)

// level is one scale of the coarse windows.
type level struct {
	step   float64
	labels []int
	window compute.Size // holds each of theirs
	cost   float64      // of scanning all of it, in multiplications
}

// around returns the pose and the size of the level's part that holds every window that touches a box.
func (l *level) around(b, bounds box) (pose, compute.Size) {
	grow := func(b box, across, down float64) box {
		return box{b.left - across*l.step, b.top - down*l.step, b.right + across*l.step, b.bottom + down*l.step}
	}
	b = grow(b, float64(l.window.Width), float64(l.window.Height)).intersect(grow(bounds, overhang, overhang))
	size := compute.Size{Width: int(math.Ceil((b.right - b.left) / l.step)), Height: int(math.Ceil((b.bottom - b.top) / l.step))}
	return pose{x: (b.left + b.right) / 2, y: (b.top + b.bottom) / 2, step: l.step}, size
}

// extent is what decides the levels.
type extent struct {
	bounds           box
	frameHeight      int
	minSize, maxSize float64
}

// heights returns the least and the greatest height at which a target is searched for, in pixels.
func (e extent) heights(t *eigen.Target) (low, high float64) {
	frame := float64(e.frameHeight)
	low, high = t.Heights[0]/sizeRange, t.Heights[1]*sizeRange
	if t.IsLogo() {
		low, high = smallestLogo*frame, frame
	}
	switch {
	case e.minSize >= 0 && e.maxSize >= 0:
		return e.minSize * frame, e.maxSize * frame
	case e.minSize >= 0:
		return e.minSize * frame, max(high, sizeRange*e.minSize*frame)
	case e.maxSize >= 0:
		return min(low, e.maxSize*frame/sizeRange), e.maxSize * frame
	}
	return low, high
}

// levels returns the levels, finest first, and the labels that fit none of them.
func (e extent) levels(labels []eigen.Label) (levels []*level, unfit []string) {
	var all []*level
	for i, l := range labels {
		t, fits := l.Target, false
		number := func(height float64) int {
			return int(math.Round(math.Log(max(height, 1)*t.Ratio/float64(t.Fine.Height)) / math.Log(sizeStep)))
		}
		low, high := e.heights(t)
		for n := max(number(low), finestLevel); n <= number(high); n++ {
			for len(all) <= n-finestLevel {
				all = append(all, &level{step: math.Pow(sizeStep, float64(len(all)+finestLevel))})
			}
			at := all[n-finestLevel]
			_, size := at.around(e.bounds, e.bounds)
			if size.Width < t.Coarse.Width || size.Height < t.Coarse.Height {
				break
			}
			at.labels, fits = append(at.labels, i), true
			at.window = compute.Size{Width: max(at.window.Width, t.Coarse.Width), Height: max(at.window.Height, t.Coarse.Height)}
			at.cost += float64(size.Area() * len(t.Coarse.Basis))
		}
		if !fits {
			unfit = append(unfit, l.Name)
		}
	}
	return slices.DeleteFunc(all, func(l *level) bool { return len(l.labels) == 0 }), unfit
}

// spread divides the levels into rounds of even cost, one for each frame while something is followed.
func spread(levels []*level) [][]*level {
	const (
		frameCost = 40e6 // about half a millisecond of a CPU
		maxRounds = 5    // the finest level is a fifth of the whole, so more would not be even
	)
	total := 0.0
	for _, l := range levels {
		total += l.cost
	}
	rounds := make([][]*level, max(min(int(math.Ceil(total/frameCost)), maxRounds, len(levels)), 1))
	costs := make([]float64, len(rounds))
	for _, l := range slices.SortedStableFunc(slices.Values(levels), func(a, b *level) int { return cmp.Compare(b.cost, a.cost) }) {
		cheapest := slices.Index(costs, slices.Min(costs))
		rounds[cheapest], costs[cheapest] = append(rounds[cheapest], l), costs[cheapest]+l.cost
	}
	return rounds
}
