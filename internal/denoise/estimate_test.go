package denoise

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
)

func TestQuietestTakesItsShareAndLosesNoBlock(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	byPower := func(a, b compute.Block) int {
		return cmp.Or(cmp.Compare(a.Power[1], b.Power[1]), cmp.Compare(a.Mean, b.Mean))
	}
	for _, count := range []int{0, 1, 7, 2 * measuredBlocks} {
		blocks := make([]compute.Block, count)
		for i := range blocks {
			blocks[i] = compute.Block{Mean: float32(i), Power: [3]float32{1: float32(random.IntN(20))}} // with ties
		}
		want := slices.SortedFunc(slices.Values(blocks), byPower)
		quiet := quietest(blocks, 0.5)
		if slices.SortFunc(quiet, byPower); !slices.Equal(quiet, want[:(count+1)/2]) {
			t.Errorf("of %d blocks, took %d that are not the quieter half", count, len(quiet))
		}
		if slices.SortFunc(blocks, byPower); !slices.Equal(blocks, want) {
			t.Errorf("of %d blocks, some are lost", count)
		}
		if allocations := testing.AllocsPerRun(3, func() { quietest(blocks, 0.5) }); allocations > 0 {
			t.Errorf("%d blocks take %v allocations", count, allocations)
		}
	}
}
