package oracle

import (
	"cmp"
	"math"
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/grid"
)

type blockPower struct {
	low, middle, high, ties float64
}

var cosines = func() (basis [8][8]float64) {
	for k := range basis {
		for i := range basis[k] {
			basis[k][i] = math.Cos(math.Pi*float64(k)*(float64(i)+0.5)/8) / 2
			if k == 0 {
				basis[k][i] /= math.Sqrt2
			}
		}
	}
	return basis
}()

func measureBlock(block grid.Grid) blockPower {
	var low, middle, high []float64
	for index := 1; index < 64; index++ {
		i, j, coefficient := index%8, index/8, 0.0
		block.Each(func(x, y int, value float64) { coefficient += value * cosines[i][x] * cosines[j][y] })
		power := coefficient * coefficient
		switch {
		case i+j >= 10:
			high = append(high, power)
		case i+j >= 4:
			middle = append(middle, power)
		default:
			low = append(low, power)
		}
	}
	counts := map[float64]float64{}
	for _, value := range block.Values {
		counts[value]++
	}
	return blockPower{mean(low), mean(middle), mean(high), max(counts[slices.Min(block.Values)], counts[slices.Max(block.Values)])}
}

func blockAt(g grid.Grid, left, top int) grid.Grid {
	return grid.Tabulate(compute.Size{Width: 8, Height: 8}, func(x, y int) float64 { return g.At(left+x, top+y) })
}

// MeasureBlocks implements compute.NoiseOps.
func (d *Device) MeasureBlocks(job compute.BlockSurvey) {
	in := d.read(job.In)
	before, motion := in, func(float64, float64) (u, v float64) { return 0, 0 }
	if !job.Before.Absent() {
		before, motion = d.read(job.Before), d.readMotion(job.Motion)
	}
	var blocks []compute.Block
	for top := 0; top+8 <= in.Height; top += job.Spacing {
		for left := 0; left+8 <= in.Width; left += job.Spacing {
			u, v := motion(float64(left)+3.5, float64(top)+3.5)
			twin := blockAt(before, min(max(left+int(math.RoundToEven(u)), 0), in.Width-8), min(max(top+int(math.RoundToEven(v)), 0), in.Height-8))
			block := blockAt(in, left, top)
			p := measureBlock(block)
			c := measureBlock(block.Map(func(x, y int, value float64) float64 { return (value - twin.At(x, y)) / math.Sqrt2 }))
			blocks = append(blocks, compute.Block{
				Mean: float32(mean(block.Values)), Ties: float32(p.ties),
				Power:  [3]float32{float32(p.low), float32(p.middle), float32(p.high)},
				Change: [3]float32{float32(c.low), float32(c.middle), float32(c.high)},
				Drift:  float32(32 * square(mean(block.Values)-mean(twin.Values))),
			})
		}
	}
	d.Upload(job.Out, compute.AsBytes(blocks))
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return sum / float64(max(len(values), 1))
}

// SurveyNoise implements compute.NoiseOps. It sorts the blocks where the devices bin them.
func (d *Device) SurveyNoise(job compute.NoiseSurvey) {
	in := d.read(job.In)
	var blocks []blockPower
	for top := 0; top+8 <= in.Height; top += job.Spacing {
		for left := 0; left+8 <= in.Width; left += job.Spacing {
			blocks = append(blocks, measureBlock(blockAt(in, left, top)))
		}
	}
	usable := slices.DeleteFunc(slices.Clone(blocks), func(b blockPower) bool { return b.ties >= 6 })
	if 20*len(usable) >= len(blocks) {
		blocks = usable
	}

	sigma := float64(job.Sigma)
	if sigma < 0 {
		slices.SortFunc(blocks, func(a, b blockPower) int { return cmp.Compare(9*a.low+39*a.middle, 9*b.low+39*b.middle) })
		var quiet []float64
		for _, b := range blocks[:min(max(len(blocks)/10, 8), len(blocks))] {
			quiet = append(quiet, b.high)
		}
		sigma = math.Sqrt(mean(quiet))
	}
	shares := []float64{1}
	if len(blocks) > 0 {
		shares = nil
	}
	for _, b := range blocks {
		shares = append(shares, min(1, sigma*sigma/max(b.middle, 1.0/64)))
	}
	d.Upload(job.Out, compute.AsBytes([]compute.Noise{{Lambda: float32(0.85 * sigma * mean(shares)), Sigma: float32(sigma)}}))
}
