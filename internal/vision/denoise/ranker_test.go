package denoise

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
)

func TestLowestTakesItsShareAndLosesNoBlock(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	byMean := func(a, b compute.BlockStats) int {
		return cmp.Or(cmp.Compare(a.Mean, b.Mean), cmp.Compare(a.Ties, b.Ties))
	}
	var r ranker
	for _, count := range []int{0, 1, 2, 7, lumaBlocks} {
		for _, distinct := range []int{1, 20, 1e6} {
			blocks := make(blockSet, count)
			for i := range blocks {
				blocks[i] = compute.BlockStats{Mean: float32(random.IntN(distinct)), Ties: float32(i)}
			}
			want := slices.SortedFunc(slices.Values(blocks), byMean)
			dark := r.lowest(blocks, 0.5, brightness)
			if slices.SortFunc(dark, byMean); !slices.EqualFunc(dark, want[:(count+1)/2], func(a, b compute.BlockStats) bool { return a.Mean == b.Mean }) {
				t.Errorf("of %d blocks, took %d that are not the darker half", count, len(dark))
			}
			if slices.SortFunc(blocks, byMean); !slices.Equal(blocks, want) {
				t.Errorf("of %d blocks, some are lost", count)
			}
		}
	}
}

func TestSelectionEndsOnAnyValues(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	if got := nthSmallest([]float32{inf, 3, inf, inf, 1}, 3); got != inf {
		t.Errorf("got %g", got)
	}
	if got := nthSmallest([]float32{nan, nan, nan}, 1); !math.IsNaN(float64(got)) {
		t.Errorf("got %g", got)
	}
}
